//! The shapes of answers that several use cases give.

use kith_domain::Position;
use kith_projections::answer::Person;
use serde::Serialize;
use utoipa::ToSchema;

/// A result, and the log position at which it was answered or committed.
#[derive(Debug)]
pub struct Answer<T> {
    pub position: Position,
    pub body: T,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Paged<T> {
    pub items: Vec<T>,
    /// Send it back as `cursor`, with the other parameters unchanged.
    pub next_cursor: Option<String>,
}

/// A person, with what tells them from a namesake.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Candidate {
    #[serde(flatten)]
    pub person: Person,
    /// What they are to the owner and where they work, and the latest that is known of them.
    pub description: String,
    pub addresses: Vec<String>,
    pub last_contact: Option<String>,
}
