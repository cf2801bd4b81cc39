//! The policy: the data that steers freshness and identity. Each space's log begins with its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Category, Kind, Links};
use crate::{Id, Key};

/// The word lists and time limits that a space's rules use. `policy.toml` holds the standard
/// values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub resolver_version: u32,
    pub normalisation_version: u32,
    /// The local parts of addresses that belong to a function and not to a person, such as
    /// `billing`.
    pub role_mailboxes: BTreeSet<String>,
    /// Words that mark a label as a group, company or service.
    pub group_words: BTreeSet<String>,
    /// Words that stand for a person without naming them, such as "she".
    pub pronouns: BTreeSet<String>,
    /// Labels that name nobody in particular, such as "unknown".
    pub anonymous_labels: BTreeSet<String>,
    pub freshness: Horizons,
    /// The familiar forms of each given name. They can suggest a merge, and never make one.
    pub nicknames: BTreeMap<String, BTreeSet<String>>,
}

/// For each sort of claim, the number of days after its latest evidence at which it becomes only
/// `last_known`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Horizons {
    pub fact: u32,
    pub preference: u32,
    pub relationship: u32,
    pub commitment: u32,
    pub playbook_rule: u32,
    pub entity: u32,
}

impl Horizons {
    /// Returns the number of days for which a fact of a category stays current.
    pub fn of(&self, category: Category) -> u32 {
        match category {
            Category::Fact => self.fact,
            Category::Preference => self.preference,
            Category::PlaybookRule => self.playbook_rule,
            Category::Entity => self.entity,
        }
    }
}

impl Policy {
    /// The policy that a new space starts with.
    pub fn standard() -> &'static Policy {
        static STANDARD: std::sync::LazyLock<Policy> = std::sync::LazyLock::new(|| {
            toml::from_str(include_str!("policy.toml")).expect("the built-in policy is valid")
        });
        &STANDARD
    }
}

impl Links for Policy {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        vec![Kind::Policy.key()]
    }
}
