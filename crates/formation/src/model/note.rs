//! A model's answer, which has the lists of a note, and its items as proposals.

use itertools::Itertools;
use kith_domain::{
    command::Stance,
    limits,
    record::{Act, Category, CommitmentState, InteractionKind, Predicate},
};
use serde::Deserialize;

use super::{
    Segment,
    grounds::{Grounds, person},
};
use crate::{
    MentionKind, Proposal, ProposalKind, Proposals, gate::locate, proposal::each_alone,
    reading::Reading,
};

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
    pub fn proposals(self, reading: &Reading, segment: &Segment) -> Proposals {
        let mut grounds = Grounds::of(reading, segment);
        let mut items = Vec::new();
        items.extend(first(self.relationships).map(|tie| tie.proposal(&mut grounds)));
        items.extend(first(self.facts).map(|fact| fact.proposal(&mut grounds)));
        items.extend(first(self.commitments).map(|promise| promise.proposal(&mut grounds)));
        items.extend(first(self.interactions).map(|event| event.proposal(&mut grounds)));
        Proposals { mentions: grounds.mentions.into_iter().map(Some).collect(), items }
    }
}

fn first<T>(items: Vec<Option<T>>) -> impl Iterator<Item = T> {
    items.into_iter().flatten().take(limits::PROPOSALS)
}

impl Fact {
    fn proposal(self, grounds: &mut Grounds) -> Option<Proposal> {
        let (quoting, ids) = grounds.find(&[person(&self.about)], Some(&self.statement))?;
        // A statement of one or two words, such as "nurse", needs its sentence to be understood.
        let is_sentence = self.statement.split_whitespace().count() > 2;
        Some(Proposal {
            kind: Some(ProposalKind::Fact),
            subject: ids.into_iter().next(),
            statement: is_sentence.then_some(self.statement),
            category: self.category,
            ..quoting
        })
    }
}

impl Relationship {
    fn proposal(self, grounds: &mut Grounds) -> Option<Proposal> {
        use Predicate::{BoardMember, Employment, Founder, Investor};
        let other = match matches!(self.predicate, Employment | Founder | BoardMember | Investor) {
            true => (
                self.organization.as_ref().or(self.object.as_ref())?.as_str(),
                MentionKind::Organization,
            ),
            false => person(self.object.as_ref()?),
        };
        let (quoting, ids) = grounds.find(&[person(&self.subject), other], None)?;
        let (subject, object) = ids.into_iter().collect_tuple()?;
        Some(Proposal {
            kind: Some(ProposalKind::Relationship),
            subject: Some(subject),
            predicate: Some(self.predicate),
            object: Some(object),
            stance: self.ended.then_some(Stance::Ended),
            valid_from: written_date(&quoting, self.valid_from),
            valid_to: written_date(&quoting, self.valid_to),
            ..quoting
        })
    }
}

impl Commitment {
    fn proposal(self, grounds: &mut Grounds) -> Option<Proposal> {
        let parties = [person(&self.debtor), person(&self.beneficiary)];
        let (quoting, ids) = grounds.find(&parties, Some(&self.description))?;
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
            due: written_date(&quoting, self.due),
            state,
            ..quoting
        })
    }
}

impl Interaction {
    fn proposal(self, grounds: &mut Grounds) -> Option<Proposal> {
        let names = self.with.iter().map(String::as_str).chain(["me"]);
        let (quoting, ids) = grounds.find(&names.map(person).collect_vec(), None)?;
        let participants = ids.into_iter().unique().collect_vec();
        (participants.len() > 1).then(|| Proposal {
            kind: Some(ProposalKind::Interaction),
            interaction: self.kind,
            participants,
            occurred_at: written_date(&quoting, self.occurred_at),
            ..quoting
        })
    }
}

/// A model is not told when the message was sent, so a date counts only in the message's own words.
fn written_date(quoting: &Proposal, date: Option<String>) -> Option<String> {
    date.filter(|words| locate(&quoting.quote, words, None).is_ok())
}
