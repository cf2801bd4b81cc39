//! Storing one message of a conversation, together with the claims that are found in it.

use kith_domain::{
    Id, Instant, Refusal, Scope, Sensitivity,
    command::{Command, Findings, IngestMessage, NewSource},
    dates::{Zone, offset_of},
    limits,
    record::Author,
};
use kith_formation::{CALLER, Message, Proposals};
use kith_projections::answer::{Formed, Written};
use serde::Deserialize;
use utoipa::ToSchema;

use super::Messages;
use crate::{Answer, Caller, Error, Idempotency, Result};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    /// The conversation's name. It is made when it is first used.
    pub conversation: String,
    /// The message's id within the conversation. Sending a message again adds nothing.
    pub key: String,
    pub role: Author,
    pub sent_at: String,
    #[schema(max_length = 100000)]
    pub text: String,
    /// The name or address of whoever wrote it, if that is neither the owner nor the assistant.
    pub author: Option<String>,
    /// Where "yesterday" was said. By default the offset of `sent_at`, or else the owner's zone.
    pub timezone: Option<String>,
    /// What the caller read in it. With these, no other extractor runs.
    pub proposals: Option<Proposals>,
    pub sensitivity: Option<Sensitivity>,
}

impl Messages {
    /// Stores a message, and answers with what was formed from it. The findings are the caller's own
    /// proposals if there are any, and otherwise those of the built-in extractor.
    pub async fn ingest_message(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        new: NewMessage,
    ) -> Result<Answer<Formed>> {
        caller.require(Scope::PeopleWrite)?;
        let findings = self.findings_in(caller.space, &new).await?;
        let source = NewSource {
            conversation: Some(new.conversation),
            account: None,
            key: new.key,
            role: new.role,
            sent_at: new.sent_at,
            text: new.text,
            mentions: Vec::new(),
            sensitivity: new.sensitivity,
        };
        self.ensure_following_job(caller.space).await?;
        let is_proposed = new.proposals.is_some();
        let message = IngestMessage { source, speaker: new.author, is_proposed, findings };
        let Answer { mut position, body } =
            self.writes.write(caller, idempotency, Command::Tell(Box::new(message))).await?;
        let Written::Formed(mut formed) = body else { return Err(Error::Crashed) };
        // "Forget Maya" erases nothing by itself. It is answered with a preview for the owner to apply.
        for request in &mut formed.forget {
            let person = request.person_id;
            let preview =
                self.erasures.preview_forgetting(caller, formed.source_id, person).await?;
            position = position.max(preview.position);
            request.preview = Some(preview.body);
        }
        Ok(Answer { position, body: *formed })
    }

    /// Checks a message's time, zone and length, and then finds the claims in it.
    async fn findings_in(&self, space: Id, new: &NewMessage) -> Result<Findings> {
        let at: Instant =
            new.sent_at.parse().map_err(|problem| Refusal::invalid("sent_at", problem))?;
        Zone::parse(new.timezone.as_deref())?;
        limits::check_chars("text", &new.text, limits::SOURCE_CHARS)?;
        let timezone = match new.timezone.clone().or_else(|| offset_of(&new.sent_at)) {
            None => self.store.owner_record(space).await?.timezone,
            given => given,
        };
        let message = Message {
            text: &new.text,
            author: new.role,
            channel: None,
            at,
            timezone: timezone.as_deref(),
            passages: &[],
        };
        Ok(match &new.proposals {
            Some(proposals) => message.check(proposals, CALLER),
            None => message.extract(),
        })
    }
}
