//! What a caller can ask Kith to write. Values here are unchecked; [`decide`](crate::decide())
//! checks them.
//!
//! The requests are defined in the folder of their subject, and are all exported from here.

use serde::Deserialize;
use utoipa::ToSchema;

#[allow(deprecated)]
#[doc(hidden)]
pub use crate::compat::{Arrival, Fate, Figure, FigureKind, Telling};
use crate::{
    Id,
    identity::duplicates::Proposal,
    record::{Choices, Policy, Withholding},
};
pub use crate::{
    assertions::commands::*,
    dossiers::commands::*,
    draft::{
        fields::Patch,
        references::{EndpointKind, EndpointRef, Ref, Target},
    },
    erasure::commands::*,
    formation::findings::*,
    identity::commands::*,
    imports::{card::*, commands::*},
    interactions::commands::*,
    notes::commands::*,
    people::commands::*,
    policy::commands::*,
    sharing::commands::*,
    sources::commands::*,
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
    // A caller cannot put the commands from here on in a batch. The service builds them.
    #[serde(skip)]
    ReclassifySource(Id, Reclassification),
    #[serde(skip)]
    ReclassifyConversation(Id, Reclassification),
    /// Stores a message, and forms records from what was found in it.
    #[serde(skip)]
    Tell(Box<IngestMessage>),
    /// Stores a note, and all that an assistant drew from it.
    #[serde(skip)]
    Note(Box<NoteWithRoles>),
    /// Forms records from what an extractor found in messages that are stored already. Each pair is
    /// the id of a message and its findings.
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
    /// Changes the dossier of the person with this id.
    #[serde(skip)]
    Dossier(Id, Box<DossierStep>),
    #[serde(skip)]
    Identity(IdentityRequest),
    #[serde(skip)]
    DecideSuggestion {
        id: Id,
        decision: SuggestionDecision,
    },
    /// Acts on what the duplicate pass found.
    #[serde(skip)]
    Dedupe(Vec<Proposal>),
    /// Asks for an erasure. The service works out what it reaches, and turns it into an
    /// `ErasureStep`; `decide` refuses it as it is.
    #[serde(skip)]
    Erase(ErasureRequest),
    /// Like `Erase`, with the owner's choices for the preview of forgetting someone.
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
    /// The first command of the epoch that begins when a backup is restored.
    #[serde(skip)]
    RestatePolicy,
    /// The first command of every log.
    #[serde(skip)]
    OpenSpace,
}

/// Writes that succeed or fail together.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    #[schema(min_items = 1, max_items = 1000)]
    pub writes: Vec<Command>,
}
