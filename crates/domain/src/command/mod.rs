//! What a caller can ask Kith to write. Values here are unchecked; [`crate::decide`] checks them.

mod assertion;
mod erasure;
mod findings;
mod identity;
mod import;
mod interaction;
mod note;
mod person;
mod recall;
mod sharing;

pub use assertion::*;
pub use erasure::*;
pub use findings::*;
pub use identity::*;
pub use import::*;
pub use interaction::*;
pub use note::*;
pub use person::*;
pub use recall::*;
use serde::{Deserialize, Deserializer};
pub use sharing::*;
use utoipa::ToSchema;

#[allow(deprecated)]
#[doc(hidden)]
pub use crate::compat::{Figure, FigureKind, Telling};
use crate::{
    Id, Sensitivity,
    identity::duplicates::Proposal,
    policy::Policy,
    record::{Choices, Withholding},
};

/// One write. In a batch it is an object with a single key, which names the write.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    CreatePerson(NewPerson),
    UpdatePerson {
        id: Ref,
        change: PersonChange,
    },
    CreateOrganization(NewOrganization),
    UpdateOrganization {
        id: Ref,
        change: OrganizationChange,
    },
    UpdateOwner(OwnerChange),
    CreateAssertion(Box<AssertionFields>),
    CorrectAssertion(Box<Correction>),
    CreateInteraction(InteractionFields),
    CorrectInteraction {
        id: Ref,
        correction: InteractionCorrection,
    },
    CreateSource(NewSource),
    #[serde(skip)]
    ReclassifySource(Id, Reclassification),
    #[serde(skip)]
    ReclassifyConversation(Id, Reclassification),
    #[serde(skip)]
    Tell(Box<IngestMessage>),
    #[serde(skip)]
    Note(Box<NoteWithRoles>),
    /// What an extractor found in messages that are stored already.
    #[serde(skip)]
    Form(Vec<(Id, Findings)>),
    #[serde(skip)]
    Relink(Relinking),
    #[serde(skip)]
    Rule(RuleStep),
    #[serde(skip)]
    Promotion(Box<PromotionStep>),
    #[serde(skip)]
    ProposeRoomFact(Box<NewRoomFact>),
    #[serde(skip)]
    EditRoomFact(Id, RoomFactChange),
    #[serde(skip)]
    Dossier(Id, Box<DossierStep>),
    #[serde(skip)]
    Identity(IdentityRequest),
    #[serde(skip)]
    DecideSuggestion {
        id: Id,
        decision: SuggestionDecision,
    },
    #[serde(skip)]
    Dedupe(Vec<Proposal>),
    /// The service turns this into steps, once it has worked out what is reached.
    #[serde(skip)]
    Erase(ErasureRequest),
    /// The same, with the owner's choices for the preview of forgetting someone.
    #[serde(skip)]
    EraseWith(ErasureRequest, Choices),
    #[serde(skip)]
    ErasureStep(Box<ErasureStep>),
    /// Takes words of stored messages out of search.
    #[serde(skip)]
    Withhold(Vec<Withholding>),
    #[serde(skip)]
    Readmit(NewReadmission),
    #[serde(skip)]
    Import(Box<ImportStep>),
    #[serde(skip)]
    Batch(Batch),
    #[serde(skip)]
    ApplyPolicy(Box<Policy>),
    /// The first command of a later epoch.
    #[serde(skip)]
    RestatePolicy,
    /// The first command of every log.
    #[serde(skip)]
    OpenSpace,
}

/// A new sensitivity for a message or a conversation.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reclassification {
    pub sensitivity: Sensitivity,
    pub expected_revision: Option<u32>,
}

/// Writes that succeed or fail together.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    #[schema(min_items = 1, max_items = 1000)]
    pub writes: Vec<Command>,
}

/// A record's id or, inside a batch, `$N` for the record that write number N (from 0) returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ToSchema)]
#[schema(value_type = String)]
pub struct Ref(pub Target);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Id(Id),
    Earlier(usize),
}

impl From<Id> for Ref {
    fn from(id: Id) -> Ref {
        Ref(Target::Id(id))
    }
}

impl<'de> Deserialize<'de> for Ref {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let target = match text.strip_prefix('$') {
            Some(index) => index.parse().ok().map(Target::Earlier),
            None => text.parse().ok().map(Target::Id),
        };
        target.map(Ref).ok_or_else(|| serde::de::Error::custom("must be a UUID"))
    }
}

/// A field that can be left alone (absent), cleared (`null`) or set.
pub type Patch<T> = Option<Option<T>>;

fn patch<'de, T: Deserialize<'de>, D: Deserializer<'de>>(input: D) -> Result<Patch<T>, D::Error> {
    Option::deserialize(input).map(Some)
}
