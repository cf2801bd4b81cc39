//! What is indexed of one revision of a record: its words as a [`Document`], and its ties to other
//! records as [`Link`]s. Both are pure functions of the revision, and both are stored as
//! projections.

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

/// What kind of record a document was made from. The numbers are stored, and must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i16)]
pub enum DocumentKind {
    /// A message that is not mail, such as one turn of a chat.
    Turn = 0,
    Mail = 1,
    /// An active assertion, such as a fact or a relationship.
    Claim = 2,
    /// The summary of an interaction, as someone wrote it.
    Summary = 3,
    /// A summary that repeats words of a message. It is searched only when messages are not.
    MessageSummary = 4,
    /// A name or an address of a person. It has no passages, so it is never found. It is indexed so
    /// that text which holds it can be hidden from a caller who may not see the person.
    Label = 5,
}

impl DocumentKind {
    pub fn is_message(self) -> bool {
        matches!(self, Self::Turn | Self::Mail)
    }
}

/// The searchable form of one revision of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub kind: DocumentKind,
    /// Who wrote a message. It is `None` for every other kind.
    pub author: Option<Author>,
    /// For a turn, the normalised name or address of its speaker, if it names one. For a label, the
    /// normalised name or address itself.
    pub speaker: String,
    /// When a message was sent, or a claim was first known to hold. Summaries have no time of their
    /// own.
    pub occurred: Instant,
    /// The minutes by which the sender's clock was ahead of UTC, if the message gave an offset.
    pub utc_offset: Option<i16>,
    /// The conversation of a turn, or the interaction of a summary.
    pub group: Id,
    /// The key of the matter that a claim belongs to. Every other document has the key for no
    /// matter.
    pub matter: Key,
    /// The records that showing this document would reveal, such as the people in a claim.
    pub about: Vec<Id>,
    /// One line for each passage, as [`Passage::parse`] reads it.
    pub passages: String,
}

impl Document {
    /// The document of a record, or `None` if it has nothing to index. `withheld` holds the spans
    /// of a message that must not be found.
    pub fn of(record: &Record, withheld: &[Span]) -> Option<Document> {
        let lines = passage_texts(record, withheld).iter().map(PassageText::stored_line).collect();
        let base = Document {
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
            Record::Identifier(identifier)
                if identifier.status == Status::Active
                    && identifier.label.kind != IdentifierKind::Role =>
            {
                Document {
                    kind: DocumentKind::Label,
                    speaker: identifier.label.normalised.clone(),
                    ..base
                }
            }
            _ if base.passages.is_empty() => return None,
            Record::Source(source) => of_message(source, base)?,
            Record::Assertion(claim) => of_claim(claim, base),
            Record::Summary(summary) => of_summary(summary, base),
            _ => return None,
        };
        Some(document)
    }
}

fn of_message(source: &Source, base: Document) -> Option<Document> {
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
        ..base
    })
}

/// The minutes of an offset such as `+01:00`. A named zone such as `Europe/Oslo` gives `None`,
/// because its rules come from a library, and a stored row must not depend on the library's
/// version.
fn fixed_offset(timezone: Option<&str>) -> Option<i16> {
    let offset = timezone.filter(|zone| zone.starts_with(['+', '-']))?;
    Some(Zone::parse(Some(offset)).ok()?.offset_minutes(Instant::UNKNOWN))
}

fn of_claim(claim: &Assertion, base: Document) -> Document {
    Document {
        occurred: claim.first_evidence_at,
        matter: matter_key(claim.making.sharing.matter.as_deref()),
        ..base
    }
}

fn of_summary(summary: &Summary, base: Document) -> Document {
    let has_own_source = summary.source.is_some();
    let kind = if has_own_source { DocumentKind::Summary } else { DocumentKind::MessageSummary };
    Document { kind, group: summary.interaction, ..base }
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

/// The words by which a claim is found. A relationship is stored as a predicate, so it is given the
/// words with which people ask about it, such as "manager" and "boss" for `ReportsTo`.
fn claim_words(claim: &Assertion) -> String {
    let Claim::Relationship { predicate, qualifier, .. } = &claim.claim else {
        return claim.words();
    };
    let usual_words = match predicate {
        Predicate::Employment => "works at, job, employer",
        Predicate::ReportsTo => "reports to, manager, boss",
        Predicate::Spouse => "married to, spouse",
        Predicate::Parent | Predicate::Child => "parent and child",
        Predicate::IntroducedBy => "introduced by",
        Predicate::BoardMember => "board member",
        Predicate::Other => "",
        plain => plain.into(),
    };
    let words = [claim.statement.as_deref(), qualifier.as_deref(), Some(usual_words)];
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
