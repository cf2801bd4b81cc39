//! Messages, and the steps by which other subjects store them, cite them and keep erased things out
//! of them.

pub mod citations;
pub mod commands;
pub mod forgotten;
pub mod messages;
pub mod reclassify;
