//! The ties between records that decide who may see a passage, and whom it is about.

use kith_domain::{
    Id, Record, Revision,
    record::{Mention, Role, Withholding},
};

use crate::text::Span;

/// The numbers are stored.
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
    /// `target` is a person or an organization. The link carries how sensitive they are.
    Party = 6,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub kind: LinkKind,
    pub source: Id,
    pub span: Span,
    pub target: Id,
}

impl Link {
    pub fn all_of(revision: &Revision) -> Vec<Link> {
        let link = |kind, source, span, target| Link { kind, source, span, target };
        match &revision.record {
            Record::Mention(mention) => Vec::from_iter(of_mention(mention)),
            Record::Evidence(cited) if cited.end > cited.start => {
                vec![link(LinkKind::Evidence, cited.source, cited.start..cited.end, cited.subject)]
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

fn of_mention(mention: &Mention) -> Option<Link> {
    let (kind, span) = match mention.role {
        Role::Sender => (LinkKind::Sender, Withholding::WHOLE_MESSAGE),
        Role::Recipient | Role::Participant => (LinkKind::Recipient, Withholding::WHOLE_MESSAGE),
        Role::Mentioned => (LinkKind::Mention, mention.start..mention.end),
    };
    Some(Link { kind, source: mention.source, span, target: mention.resolution.person? })
}
