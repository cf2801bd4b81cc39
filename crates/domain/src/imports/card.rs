//! A card from an address book, in the one form that every reader of contacts returns.

use serde::{Deserialize, Serialize};

/// What an address book says of one person or firm. Values are decoded and trimmed, but not checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    /// The id that the address book gives the card. It stays the same when the card is edited.
    pub uid: Option<String>,
    /// The person's name as it is to be shown, without titles such as "Dr".
    pub name: Option<String>,
    /// Nicknames, maiden names and other names that they go by.
    pub other_names: Vec<String>,
    pub emails: Vec<String>,
    pub phones: Vec<String>,
    /// Where they work or, if `is_organization`, the firm that the card is for.
    pub organization: Option<String>,
    /// Their job title.
    pub title: Option<String>,
    /// Whether the card is for a firm or a group, and so is no person.
    pub is_organization: bool,
    /// `1988-05-03`, or `--05-03` if the year is not known.
    pub birthday: Option<String>,
    pub related: Vec<RelatedName>,
    pub note: Option<String>,
}

impl Contact {
    /// The topic of the fact that a card's note is stored as.
    pub const NOTE_TOPIC: &str = "card note";
}

/// Someone whom a card names as related to its person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelatedName {
    pub name: String,
    /// What they are to the card's person, in lower case, such as "mother", "spouse" or "manager". It
    /// is empty if the card does not say.
    pub relation: String,
}
