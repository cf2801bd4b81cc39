//! The requests that make, delete and learn `never_remember` rules.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    Id,
    record::{Category, Lesson},
};

// A request never to remember facts of a category.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRule {
    pub category: Category,
}

/// A change to the `never_remember` rules.
#[derive(Clone, Debug)]
pub enum RuleStep {
    Create(NewRule),
    Delete(Id),
    /// Learns a rule for each of these categories, from the facts that the owner removed.
    Learn(Vec<(Category, Lesson)>),
}
