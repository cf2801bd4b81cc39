//! Memory that is shared with others: promotions, which copy an assertion to another space, and
//! facts about the users of chat rooms.

pub mod commands;
pub mod promotion;
pub mod room;
