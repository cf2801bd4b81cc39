//! Taking in a message of a conversation, and forming memories from it before the reply.

use kith_domain::{
    Instant, Refusal, Scope, Sensitivity,
    command::{Command, IngestMessage, NewSource},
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
    pub async fn ingest_message(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        new: NewMessage,
    ) -> Result<Answer<Formed>> {
        caller.require(Scope::PeopleWrite)?;
        let NewMessage {
            conversation,
            key,
            role,
            sent_at,
            text,
            author,
            timezone,
            proposals,
            sensitivity,
        } = new;
        let at: Instant =
            sent_at.parse().map_err(|problem| Refusal::invalid("sent_at", problem))?;
        Zone::parse(timezone.as_deref())?;
        limits::check_chars("text", &text, limits::SOURCE_CHARS)?;
        let timezone = match timezone.or_else(|| offset_of(&sent_at)) {
            None => self.store.owner_record(caller.space).await?.timezone,
            given => given,
        };
        let message = Message {
            text: &text,
            author: role,
            channel: None,
            at,
            timezone: timezone.as_deref(),
            passages: &[],
        };
        let findings =
            proposals.as_ref().map_or_else(|| message.extract(), |own| message.check(own, CALLER));
        let source = NewSource {
            conversation: Some(conversation),
            account: None,
            key,
            role,
            sent_at,
            text,
            mentions: Vec::new(),
            sensitivity,
        };
        self.follow_with_model(caller.space).await?;
        let telling =
            IngestMessage { source, speaker: author, is_proposed: proposals.is_some(), findings };
        let Answer { mut position, body } =
            self.writes.write(caller, idempotency, Command::Tell(Box::new(telling))).await?;
        let Written::Formed(mut formed) = body else { return Err(Error::Crashed) };
        for asked in &mut formed.forget {
            let preview =
                self.erasures.preview_forgetting(caller, formed.source_id, asked.person_id).await?;
            position = position.max(preview.position);
            asked.preview = Some(preview.body);
        }
        Ok(Answer { position, body: *formed })
    }
}
