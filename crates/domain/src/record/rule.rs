//! The `never_remember` rules, which forbid storing facts of a category.

use serde::{Deserialize, Serialize};

use super::{Category, Kind, Links};
use crate::{Id, Instant, Key};

/// A `never_remember` rule for one category of fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub category: Category,
    /// Why Kith learned the rule, or `None` if a caller made it. A learned rule binds only agents
    /// and extractors, and not the owner.
    pub learned: Option<Lesson>,
    /// False once the rule is deleted.
    pub active: bool,
}

/// The grounds of a learned rule. Agents made `sample` facts of the category in `[from, until)`,
/// and in that time the owner removed `deleted` of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub from: Instant,
    pub until: Instant,
    pub deleted: usize,
    pub sample: usize,
}

impl Links for Rule {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        vec![Kind::Rule.key()]
    }
}
