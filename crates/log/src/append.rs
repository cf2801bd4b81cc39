//! Chaining commands onto locked heads, and storing them in one statement.

use kith_domain::{Id, Instant, Revision};

use crate::{Content, Envelope, Event, Head, Result, Tx};

const SALT_BYTES: usize = 16;

/// The events of one transaction, for any number of spaces.
#[derive(Default)]
pub struct Appender {
    events: Vec<Event>,
}

impl Appender {
    /// Chains one command's revisions onto `head`, which must be locked, and returns its events.
    pub fn command<'r>(
        &mut self,
        head: &mut Head,
        actor: Id,
        revisions: impl ExactSizeIterator<Item = &'r Revision>,
    ) -> &[Event] {
        let start = self.events.len();
        let count = revisions.len();
        let seed = rand::random();
        for (step, revision) in revisions.enumerate() {
            assert_eq!(revision.position, head.position.next(), "positions are gapless");
            let envelope = Envelope {
                space: head.space,
                epoch: head.epoch,
                position: revision.position,
                recorded_at: revision.recorded_at,
                kind: revision.kind() as i16,
                version: Revision::VERSION,
                record: revision.id,
                revision: revision.number,
                command: Id::mint(revision.recorded_at, 0, seed),
                step: step as u32,
                ends_command: step + 1 == count,
                actor,
            };
            let salt = rand::random::<[u8; SALT_BYTES]>().to_vec();
            let content = Content { salt, bytes: revision.encode() };
            let digest = content.digest();
            head.hash = envelope.chain(&head.hash, &digest);
            head.position = envelope.position;
            head.sealed_until = Instant::max(head.sealed_until, envelope.recorded_at);
            self.events.push(Event { envelope, digest, hash: head.hash, content: Some(content) });
        }
        &self.events[start..]
    }

    /// Inserts the events, and moves each space's head to its last one.
    pub async fn store(self, tx: &mut Tx) -> Result<Vec<Event>> {
        if self.events.is_empty() {
            return Ok(self.events);
        }
        macro_rules! column {
            ($event:ident => $value:expr) => {
                self.events.iter().map(|$event| $value).collect::<Vec<_>>()
            };
        }
        sqlx::query(
            "WITH appended AS (
                INSERT INTO kith.event
                SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::bigint[], $4::bigint[],
                    $5::uuid[], $6::uuid[], $7::uuid[], $8::integer[], $9::integer[],
                    $10::smallint[], $11::smallint[], $12::boolean[],
                    $13::bytea[], $14::bytea[], $15::bytea[], $16::bytea[])
                RETURNING space, position, epoch, recorded_at, hash, ends_command
            )
            UPDATE kith.head h
            SET position = e.position, epoch = e.epoch, hash = e.hash, sealed_until = e.recorded_at
            FROM (SELECT DISTINCT ON (space) * FROM appended WHERE ends_command
                  ORDER BY space, position DESC) e
            WHERE h.space = e.space",
        )
        .bind(column!(event => event.envelope.space.0))
        .bind(column!(event => event.envelope.position.0))
        .bind(column!(event => event.envelope.epoch))
        .bind(column!(event => event.envelope.recorded_at.0))
        .bind(column!(event => event.envelope.record.0))
        .bind(column!(event => event.envelope.command.0))
        .bind(column!(event => event.envelope.actor.0))
        .bind(column!(event => event.envelope.revision as i32))
        .bind(column!(event => event.envelope.step as i32))
        .bind(column!(event => event.envelope.kind))
        .bind(column!(event => event.envelope.version))
        .bind(column!(event => event.envelope.ends_command))
        .bind(column!(event => &event.digest[..]))
        .bind(column!(event => &event.hash[..]))
        .bind(column!(event => event.content.as_ref().map(|content| &content.salt[..])))
        .bind(column!(event => event.content.as_ref().map(|content| &content.bytes[..])))
        .execute(tx.connection())
        .await?;
        Ok(self.events)
    }
}
