//! What is indexed of one revision: its words as a [`Document`], and its ties as [`Link`]s.
//! Both are pure functions of the revision, and both are stored as projections.

mod link;
mod message;
mod passage;

use kith_domain::{
    Id, Instant, Key, Record,
    dates::Zone,
    matter_key, normalise,
    record::{
        Assertion, Author, Channel, Claim, IdentifierKind, Predicate, Source, Status, Summary,
    },
};
pub use link::{Link, LinkKind};
pub use message::mail_sender;
pub use passage::{Part, Passage, PassageText};

use crate::text::{self, Span};

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i16)]
pub enum DocumentKind {
    /// A message of a conversation.
    Turn = 0,
    Mail = 1,
    Claim = 2,
    /// The summary of an interaction, as someone wrote it.
    Summary = 3,
    /// A summary that repeats words of a message. It is searched only when messages are not.
    MessageSummary = 4,
    /// A name or an address of a person. It has no passages, and only hides text when they are hidden.
    Label = 5,
}

impl DocumentKind {
    pub fn is_message(self) -> bool {
        matches!(self, Self::Turn | Self::Mail)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub kind: DocumentKind,
    /// Who wrote a message.
    pub author: Option<Author>,
    /// The normalised name or address that came with someone else's turn, or that a label is.
    pub speaker: String,
    /// When a message was sent, or a claim was first known to hold. Summaries have no time of their own.
    pub occurred: Instant,
    /// The minutes by which the sender's clock was ahead of UTC, if the message gave an offset.
    pub utc_offset: Option<i16>,
    /// The conversation of a turn, or the interaction of a summary.
    pub group: Id,
    pub matter: Key,
    /// The records that a claim or a summary would reveal.
    pub about: Vec<Id>,
    /// One line for each passage, as [`Passage::parse`] reads it.
    pub passages: String,
}

impl Document {
    /// `withheld` are the spans of a message that must not be found.
    pub fn of(record: &Record, withheld: &[Span]) -> Option<Document> {
        let lines = passage_texts(record, withheld).iter().map(PassageText::line).collect();
        let blank = Document {
            kind: DocumentKind::Claim,
            author: None,
            speaker: String::new(),
            occurred: Instant::UNKNOWN,
            utc_offset: None,
            group: Id::NIL,
            matter: matter_key(None),
            about: record.reveals(),
            passages: lines,
        };
        let document = match record {
            Record::Identifier(held)
                if held.status == Status::Active && held.label.kind != IdentifierKind::Role =>
            {
                Document {
                    kind: DocumentKind::Label,
                    speaker: held.label.normalised.clone(),
                    ..blank
                }
            }
            _ if blank.passages.is_empty() => return None,
            Record::Source(source) => of_message(source, blank)?,
            Record::Assertion(claim) => of_claim(claim, blank),
            Record::Summary(summary) => of_summary(summary, blank),
            _ => return None,
        };
        Some(document)
    }
}

fn of_message(source: &Source, blank: Document) -> Option<Document> {
    let message = source.message()?;
    let is_mail = message.form.channel == Some(Channel::Email);
    let speaker = message.form.speaker.as_deref().unwrap_or_default();
    let address = normalise::contact(speaker, None).map(|label| label.normalised);
    Some(Document {
        kind: if is_mail { DocumentKind::Mail } else { DocumentKind::Turn },
        author: Some(message.author),
        speaker: address.unwrap_or_else(|| normalise::name(speaker)),
        occurred: source.at,
        utc_offset: fixed_offset(message.form.timezone.as_deref()),
        group: message.origin,
        ..blank
    })
}

/// A named zone gives none, because its rules come from a library and may change.
fn fixed_offset(timezone: Option<&str>) -> Option<i16> {
    let offset = timezone.filter(|zone| zone.starts_with(['+', '-']))?;
    Some(Zone::parse(Some(offset)).ok()?.offset_minutes(Instant::UNKNOWN))
}

fn of_claim(claim: &Assertion, blank: Document) -> Document {
    Document {
        occurred: claim.first_evidence_at,
        matter: matter_key(claim.making.sharing.matter.as_deref()),
        ..blank
    }
}

fn of_summary(summary: &Summary, blank: Document) -> Document {
    let is_written = summary.source.is_some();
    let kind = if is_written { DocumentKind::Summary } else { DocumentKind::MessageSummary };
    Document { kind, group: summary.interaction, ..blank }
}

/// The passages of a record, with the words that are indexed and embedded for each.
pub fn passage_texts(record: &Record, withheld: &[Span]) -> Vec<PassageText> {
    match record {
        Record::Source(source) => message::passage_texts(source, withheld),
        Record::Assertion(claim) if claim.status == Status::Active => {
            vec![PassageText::whole(claim_words(claim))]
        }
        Record::Summary(summary) if !text::gives_a_credential(&summary.text) => {
            vec![PassageText::whole(summary.text.clone())]
        }
        _ => Vec::new(),
    }
}

/// A relationship is stored without words, so it is given those by which people ask about one.
fn claim_words(claim: &Assertion) -> String {
    let Claim::Relationship { predicate, qualifier, .. } = &claim.claim else {
        return claim.words();
    };
    let usual = match predicate {
        Predicate::Employment => "works at, job, employer",
        Predicate::ReportsTo => "reports to, manager, boss",
        Predicate::Spouse => "married to, spouse",
        Predicate::Parent | Predicate::Child => "parent and child",
        Predicate::IntroducedBy => "introduced by",
        Predicate::BoardMember => "board member",
        Predicate::Other => "",
        plain => plain.into(),
    };
    let words = [claim.statement.as_deref(), qualifier.as_deref(), Some(usual)];
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
