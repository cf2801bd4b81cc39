//! The ties between records that decide who may see a passage, and whom it is about.

use kith_domain::{
    Id, Record, Revision,
    record::{Mention, Role, Withholding},
};

use crate::text::Span;

/// What a [`Link`] says about its `source` and `target`. The numbers are stored, and must not
/// change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i16)]
pub enum LinkKind {
    /// The message `source` was written by the person `target`.
    Sender = 0,
    /// The message `source` went to the person `target`.
    Recipient = 1,
    /// The span of the message `source` names the person `target`.
    Mention = 2,
    /// The span of the message `source` is evidence for the claim or interaction `target`.
    Evidence = 3,
    /// The span of the message `source` must not be found.
    Withheld = 4,
    /// The person `source` is merged into the person `target`.
    Merge = 5,
    /// `target` is a person or an organization. This link has no source. It exists so that the
    /// index knows the sensitivity of `target`, which is stored with every row.
    Party = 6,
}

/// A tie from one record, or from a span of its text, to another. A field that its kind does not
/// use is [`Id::NIL`] or an empty span.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub kind: LinkKind,
    pub source: Id,
    pub span: Span,
    pub target: Id,
}

impl Link {
    /// The links that a revision makes. Most kinds of record make none.
    pub fn all_of(revision: &Revision) -> Vec<Link> {
        let link = |kind, source, span, target| Link { kind, source, span, target };
        match &revision.record {
            Record::Mention(mention) => Vec::from_iter(of_mention(mention)),
            Record::Evidence(evidence) if evidence.end > evidence.start => {
                vec![link(
                    LinkKind::Evidence,
                    evidence.source,
                    evidence.start..evidence.end,
                    evidence.subject,
                )]
            }
            Record::Withholding(withheld) => {
                let spans = withheld.spans.iter().map(|[start, end]| *start..*end);
                spans.map(|span| link(LinkKind::Withheld, withheld.source, span, Id::NIL)).collect()
            }
            Record::Redirect(merge) if merge.active => {
                vec![link(LinkKind::Merge, merge.from, 0..0, merge.to)]
            }
            Record::Person(_) | Record::Organization(_) => {
                vec![link(LinkKind::Party, Id::NIL, 0..0, revision.id)]
            }
            _ => Vec::new(),
        }
    }
}

/// The link of a mention that has been resolved to a person. A sender or a recipient is linked to
/// the whole message, and anyone else only to the span that names them.
fn of_mention(mention: &Mention) -> Option<Link> {
    let (kind, span) = match mention.role {
        Role::Sender => (LinkKind::Sender, Withholding::WHOLE_MESSAGE),
        Role::Recipient | Role::Participant => (LinkKind::Recipient, Withholding::WHOLE_MESSAGE),
        Role::Mentioned => (LinkKind::Mention, mention.start..mention.end),
    };
    Some(Link { kind, source: mention.source, span, target: mention.resolution.person? })
}
