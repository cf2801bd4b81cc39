//! Earlier names of public items, which keep code that uses them compiling.

#[doc(hidden)]
#[deprecated(note = "use `Input`")]
pub type Place = crate::Input;
