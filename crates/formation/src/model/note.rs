//! Parses a model's answer, and converts its items into proposals. The answer has the lists of a
//! note, as `schema` describes them.

use itertools::Itertools;
use kith_domain::{
    command::Stance,
    limits,
    record::{Act, Category, CommitmentState, InteractionKind, Predicate},
};
use serde::Deserialize;

use super::{
    quote_finder::{Party, QuoteFinder, Quoted, person},
    segment::Segment,
};
use crate::{
    gate::quotes::locate,
    parsed::ParsedMessage,
    proposal::{MentionKind, Proposal, ProposalKind, Proposals, each_alone},
};

/// A model's answer. An item that cannot be parsed is `None`, and is skipped.
#[derive(Deserialize)]
pub struct Note {
    #[serde(default, deserialize_with = "each_alone")]
    relationships: Vec<Option<Relationship>>,
    #[serde(default, deserialize_with = "each_alone")]
    facts: Vec<Option<Fact>>,
    #[serde(default, deserialize_with = "each_alone")]
    commitments: Vec<Option<Commitment>>,
    #[serde(default, deserialize_with = "each_alone")]
    interactions: Vec<Option<Interaction>>,
}

#[derive(Deserialize)]
struct Fact {
    about: String,
    statement: String,
    category: Option<Category>,
}

#[derive(Deserialize)]
struct Relationship {
    subject: String,
    predicate: Predicate,
    object: Option<String>,
    organization: Option<String>,
    #[serde(default)]
    ended: bool,
    valid_from: Option<String>,
    valid_to: Option<String>,
}

#[derive(Deserialize)]
struct Commitment {
    debtor: String,
    beneficiary: String,
    description: String,
    act: Option<Act>,
    due: Option<String>,
    state: Option<CommitmentState>,
}

#[derive(Deserialize)]
struct Interaction {
    with: Vec<String>,
    kind: Option<InteractionKind>,
    occurred_at: Option<String>,
}

impl Note {
    /// Converts each item into a proposal. An item for which the segment has no statement becomes
    /// `None`, which the gate reports as malformed.
    pub fn proposals(self, parsed: &ParsedMessage, segment: &Segment) -> Proposals {
        let mut finder = QuoteFinder::of(parsed, segment);
        let mut items = Vec::new();
        items.extend(
            usable(self.relationships).map(|relationship| relationship.proposal(&mut finder)),
        );
        items.extend(usable(self.facts).map(|fact| fact.proposal(&mut finder)));
        items.extend(usable(self.commitments).map(|promise| promise.proposal(&mut finder)));
        items.extend(usable(self.interactions).map(|event| event.proposal(&mut finder)));
        Proposals { mentions: finder.mentions.into_iter().map(Some).collect(), items }
    }
}

/// The items that could be parsed, up to the limit on proposals.
fn usable<T>(items: Vec<Option<T>>) -> impl Iterator<Item = T> {
    items.into_iter().flatten().take(limits::PROPOSALS)
}

impl Fact {
    fn proposal(self, finder: &mut QuoteFinder) -> Option<Proposal> {
        let Quoted { proposal: quoted, ids } =
            finder.find(&[person(&self.about)], Some(&self.statement))?;
        // A statement of one or two words, such as "nurse", is replaced by its sentence.
        let is_sentence = self.statement.split_whitespace().count() > 2;
        Some(Proposal {
            kind: Some(ProposalKind::Fact),
            subject: ids.into_iter().next(),
            statement: is_sentence.then_some(self.statement),
            category: self.category,
            ..quoted
        })
    }
}

impl Relationship {
    fn proposal(self, finder: &mut QuoteFinder) -> Option<Proposal> {
        use Predicate::{BoardMember, Employment, Founder, Investor};
        let other = match matches!(self.predicate, Employment | Founder | BoardMember | Investor) {
            true => Party {
                name: self.organization.as_ref().or(self.object.as_ref())?,
                kind: MentionKind::Organization,
            },
            false => person(self.object.as_ref()?),
        };
        let Quoted { proposal: quoted, ids } =
            finder.find(&[person(&self.subject), other], None)?;
        let (subject, object) = ids.into_iter().collect_tuple()?;
        Some(Proposal {
            kind: Some(ProposalKind::Relationship),
            subject: Some(subject),
            predicate: Some(self.predicate),
            object: Some(object),
            stance: self.ended.then_some(Stance::Ended),
            valid_from: written_date(&quoted, self.valid_from),
            valid_to: written_date(&quoted, self.valid_to),
            ..quoted
        })
    }
}

impl Commitment {
    fn proposal(self, finder: &mut QuoteFinder) -> Option<Proposal> {
        let parties = [person(&self.debtor), person(&self.beneficiary)];
        let Quoted { proposal: quoted, ids } = finder.find(&parties, Some(&self.description))?;
        let (debtor, beneficiary) = ids.into_iter().collect_tuple()?;
        let state = self.state.filter(|state| *state != CommitmentState::Open);
        Some(Proposal {
            kind: Some(if state.is_some() {
                ProposalKind::Transition
            } else {
                ProposalKind::Commitment
            }),
            debtor: Some(debtor),
            beneficiary: Some(beneficiary),
            description: Some(self.description),
            act: self.act,
            due: written_date(&quoted, self.due),
            state,
            ..quoted
        })
    }
}

impl Interaction {
    fn proposal(self, finder: &mut QuoteFinder) -> Option<Proposal> {
        let names = self.with.iter().map(String::as_str).chain(["me"]);
        let Quoted { proposal: quoted, ids } =
            finder.find(&names.map(person).collect_vec(), None)?;
        let participants = ids.into_iter().unique().collect_vec();
        (participants.len() > 1).then(|| Proposal {
            kind: Some(ProposalKind::Interaction),
            interaction: self.kind,
            participants,
            occurred_at: written_date(&quoted, self.occurred_at),
            ..quoted
        })
    }
}

/// Keeps a date only if it is words of the quote. The model is not told when the message was sent,
/// so any other date is a guess.
fn written_date(quoted: &Proposal, date: Option<String>) -> Option<String> {
    date.filter(|words| locate(&quoted.quote, words, None).is_ok())
}
