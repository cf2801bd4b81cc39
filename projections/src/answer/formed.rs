//! The reply to a message that was sent to Kith: the records that were formed from it, and the
//! proposals that were rejected.

use itertools::Itertools;
use kith_domain::{
    Id,
    command::{Formation, Rejection},
    record,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Assertion, Interaction, Operation, Person, Renderer};

// What became of one message.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Formed {
    pub source_id: Id,
    /// What the message made, added evidence to, or changed.
    pub formed: Vec<FormedRecord>,
    pub rejected: Vec<Rejection>,
    /// The people in the directory whom those records are about.
    pub people: Vec<Person>,
    /// Whom the owner asked to have forgotten. Nothing is erased until the owner applies a preview.
    pub forget: Vec<ToForget>,
}

// A record that a message made, supported or changed.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(tag = "record", rename_all = "snake_case")]
pub enum FormedRecord {
    Assertion(Box<Assertion>),
    Interaction(Box<Interaction>),
    Operation(Box<Operation>),
}

// Someone whom the message asks Kith to forget, with the preview of that erasure.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ToForget {
    pub person_id: Id,
    #[serde(flatten)]
    pub preview: Option<Operation>,
}

impl Renderer<'_> {
    /// Renders the outcome of a message, leaving out the records that the caller may not see. The
    /// previews in `forget` are left empty, because making one is a write of its own.
    pub fn formed(&self, formation: &Formation) -> Option<Formed> {
        let render = |id: &Id| {
            (self.assertion(*id).map(Box::new).map(FormedRecord::Assertion))
                .or_else(|| self.interaction(*id).map(Box::new).map(FormedRecord::Interaction))
                .or_else(|| self.operation(*id).map(Box::new).map(FormedRecord::Operation))
        };
        let mentions = self.view.state.referrers::<record::Mention>(formation.source);
        let people = mentions.iter().filter_map(|mention| mention.resolution.person);
        let people = people.map(|id| self.view.survivor(id)).unique();
        Some(Formed {
            formed: formation.formed.iter().filter_map(render).collect(),
            rejected: formation.rejected.clone(),
            people: people.filter_map(|id| self.person(id)).collect(),
            forget: formation
                .to_forget
                .iter()
                .map(|id| ToForget { person_id: *id, preview: None })
                .collect(),
            source_id: self.view.get::<record::Source>(formation.source)?.id(),
        })
    }
}
