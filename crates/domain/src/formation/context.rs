//! A stored message as formation sees it: who wrote it, when, and with what authority.

use std::ops::Range;

use super::findings::{Finding, Findings, Found, Objection, Stance, Who};
use crate::{
    Id, Instant, Sensitivity, When,
    draft::Draft,
    record::{
        Author, Authority, Channel, Fingerprint, Label, Mention, Message, Predicate, Reason,
        Resolution, Role, Source,
    },
};

/// The result of forming something from a finding. An objection rejects that finding, and not the
/// command.
pub type Verdict<T> = std::result::Result<T, Objection>;

/// The message that findings are being formed from.
pub struct MessageContext<'a> {
    pub source: Id,
    pub text: String,
    /// When the message was sent.
    pub at: Instant,
    /// When the message was recorded in the log.
    pub stored_at: Instant,
    pub sensitivity: Sensitivity,
    /// The message's conversation, author and form.
    pub details: Message,
    pub fingerprint: Fingerprint,
    pub findings: &'a Findings,
}

impl<'a> MessageContext<'a> {
    /// Looks up a message. Returns `None` if it is not visible, is an assistant's, or is the text
    /// of a direct write.
    pub fn of(draft: &Draft, id: Id, findings: &'a Findings) -> Option<MessageContext<'a>> {
        let source = draft.view().get::<Source>(id)?;
        Some(MessageContext {
            source: id,
            details: source
                .message()
                .filter(|message| message.author != Author::Assistant)?
                .clone(),
            text: source.text.clone(),
            at: source.at,
            stored_at: source.revision.recorded_at,
            sensitivity: source.revision.level,
            fingerprint: draft.context.secret.source(&source)?,
            findings,
        })
    }

    /// Whether the message is a mail, and not a turn of a conversation.
    pub fn is_mail(&self) -> bool {
        self.details.form.channel == Some(Channel::Email)
    }

    /// Whether the owner wrote the message in a conversation. Mail counts only as a report, even if
    /// the owner wrote it: it can form claims, but its words add nobody to the directory.
    pub fn is_owners_chat(&self) -> bool {
        self.details.author == Author::Owner && !self.is_mail()
    }

    /// Whether a party of a finding is the owner.
    pub fn is_owner(&self, who: Who) -> bool {
        who == Who::Owner || (who == Who::Author && self.details.author == Author::Owner)
    }

    /// Whether a finding may add its other parties to the directory. The owner must firmly state a
    /// relationship other than a job, a commitment or an interaction between themselves and those
    /// parties.
    pub fn may_admit(&self, finding: &Finding) -> bool {
        let has_owner = finding.found.parties().into_iter().any(|who| self.is_owner(who));
        let can_tie = match finding.found {
            Found::Relationship { predicate: Predicate::Employment, .. } => false,
            Found::Relationship { .. } | Found::Commitment { .. } | Found::Interaction { .. } => {
                true
            }
            _ => false,
        };
        let is_firm = !(finding.is_tentative || finding.is_hearsay || finding.is_amendment);
        self.is_owners_chat() && has_owner && can_tie && is_firm && finding.stance != Stance::Never
    }

    /// Returns the authority of a claim that is formed from a finding.
    pub fn authority(&self, finding: &Finding) -> Authority {
        match self.is_owners_chat() && !finding.is_hearsay {
            true if finding.is_tentative => Authority::Agent,
            true => Authority::OwnerStated,
            false => Authority::Reported,
        }
    }

    /// Returns the time of the message as a date. It stands in for the date of something that had
    /// happened by then.
    pub fn sent_date(&self) -> When {
        When::sent(self.at)
    }

    /// Returns the words in a span, or nothing if the span is not in the text.
    pub fn quote(&self, span: &Range<usize>) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// Builds an unresolved mention of a label at a span of the message.
    pub fn mention(&self, label: Label, span: &Range<usize>) -> Mention {
        Mention {
            source: self.source,
            message: self.fingerprint.hash.clone(),
            start: span.start,
            end: span.end,
            label,
            name: None,
            role: Role::Mentioned,
            at: self.at,
            context: self.details.origin,
            by_owner: self.is_owners_chat(),
            admits: false,
            resolution: Resolution::none(Reason::Unknown),
            described: None,
        }
    }
}
