//! A stored message as formation sees it: who spoke, when, and with what authority.

use std::ops::Range;

use super::super::draft::Draft;
use crate::{
    Id, Instant, Sensitivity, When,
    command::{Finding, Findings, Found, Stance, Who},
    record::{
        Author, Authority, Channel, Fingerprint, Label, Mention, Message, Predicate, Reason,
        Resolution, Role, Source,
    },
};

pub struct Scene<'a> {
    pub source: Id,
    pub text: String,
    pub at: Instant,
    pub stored_at: Instant,
    pub sensitivity: Sensitivity,
    pub message: Message,
    pub print: Fingerprint,
    pub findings: &'a Findings,
}

impl<'a> Scene<'a> {
    pub fn of(draft: &Draft, id: Id, findings: &'a Findings) -> Option<Scene<'a>> {
        let source = draft.view().get::<Source>(id)?;
        Some(Scene {
            source: id,
            message: source
                .message()
                .filter(|message| message.author != Author::Assistant)?
                .clone(),
            text: source.text.clone(),
            at: source.at,
            stored_at: source.revision.recorded_at,
            sensitivity: source.revision.level,
            print: draft.context.secret.source(&source)?,
            findings,
        })
    }

    pub fn is_mail(&self) -> bool {
        self.message.form.channel == Some(Channel::Email)
    }

    /// Mail is only ever a report, even the owner's own: it forms claims, and admits nobody.
    pub fn is_owners_chat(&self) -> bool {
        self.message.author == Author::Owner && !self.is_mail()
    }

    pub fn is_owner(&self, who: Who) -> bool {
        who == Who::Owner || (who == Who::Author && self.message.author == Author::Owner)
    }

    /// Whether a finding brings the others in it into the directory.
    pub fn ties(&self, finding: &Finding) -> bool {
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

    pub fn authority(&self, finding: &Finding) -> Authority {
        match self.is_owners_chat() && !finding.is_hearsay {
            true if finding.is_tentative => Authority::Agent,
            true => Authority::OwnerStated,
            false => Authority::Reported,
        }
    }

    /// The date of something that had happened by the time of the message.
    pub fn by_then(&self) -> When {
        When::sent(self.at)
    }

    pub fn quote(&self, span: &Range<usize>) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    pub fn mention(&self, label: Label, span: &Range<usize>) -> Mention {
        Mention {
            source: self.source,
            message: self.print.hash.clone(),
            start: span.start,
            end: span.end,
            label,
            name: None,
            role: Role::Mentioned,
            at: self.at,
            context: self.message.origin,
            by_owner: self.is_owners_chat(),
            admits: false,
            resolution: Resolution::none(Reason::Unknown),
            described: None,
        }
    }
}
