//! Interactions, such as meetings and calls. `write` decides those that a caller writes directly,
//! and `reported` has the step that messages and notes share. An import makes its own in `imports`.

pub mod commands;
pub mod reported;
pub mod write;
