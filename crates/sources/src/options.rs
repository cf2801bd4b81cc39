//! What the readers need to know that the files themselves do not say.

use kith_domain::{Instant, record::DateOrder};

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The present. A message that is dated later is taken to be wrongly dated, and a later meeting
    /// has not happened.
    pub now: Instant,
    /// The owner's addresses and numbers, as far as they are known before the inputs are read.
    pub own_addresses: Vec<String>,
    /// The names by which a chat export may call the owner.
    pub own_names: Vec<String>,
    /// The owner's time zone, in which a time with no zone is read. Without one, that is UTC.
    pub timezone: Option<String>,
    /// How to read the dates of a chat export that does not show it.
    pub date_order: Option<DateOrder>,
    /// Whether the words of text messages are kept.
    pub with_text: bool,
}
