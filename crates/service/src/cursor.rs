//! Cursors. One pins a walk to a position and a time, and is signed together with who asked
//! and what for, so it can be neither forged nor moved to another list.

use std::fmt::Debug;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use kith_domain::{
    Id, Instant, Position, Refusal, Scope, limits,
    record::{Erasure, Operation},
};
use kith_log::{Hash, Head};
use kith_projections::{Page, Paging, Place, Reader};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Answer, Caller, Kith, Known, Moment, Result, keys::Keys};

/// Which page of a list is wanted.
#[derive(Clone, Debug)]
pub struct Listing {
    pub moment: Moment,
    pub cursor: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Paged<T> {
    pub items: Vec<T>,
    /// Send it back as `cursor`, with the other parameters unchanged.
    pub next_cursor: Option<String>,
}

#[derive(Clone, Copy)]
struct Cursor {
    epoch: i64,
    /// The head when the walk began.
    began: Position,
    position: Position,
    as_of: Instant,
    after: Place,
}

impl Cursor {
    fn encode(&self, keys: &Keys, binding: &Hash) -> String {
        let numbers = [self.epoch, self.began.0, self.position.0, self.as_of.0, self.after.rank];
        let mut bytes = numbers.map(i64::to_be_bytes).concat();
        bytes.extend(self.after.id.0.as_bytes());
        bytes.extend(keys.hash("cursor", &[&bytes, binding]));
        BASE64_URL_SAFE_NO_PAD.encode(bytes)
    }

    fn decode(text: &str, keys: &Keys, binding: &Hash) -> Option<Cursor> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (payload, signature) = bytes.split_first_chunk::<56>()?;
        // Comparing as a BLAKE3 hash takes constant time.
        if blake3::Hash::from(keys.hash("cursor", &[payload, binding])) != *signature {
            return None;
        }
        let number = |at: usize| i64::from_be_bytes(payload.as_chunks::<8>().0[at]);
        let after = Place { rank: number(4), id: Id(Uuid::from_slice(&payload[40..]).ok()?) };
        Some(Cursor {
            epoch: number(0),
            began: Position(number(1)),
            position: Position(number(2)),
            as_of: Instant(number(3)),
            after,
        })
    }
}

/// One page of a list being read.
pub(crate) struct Walk<'a> {
    pub reader: Reader,
    /// The head of the snapshot, which may be later than the reader's cutoff.
    pub head: Head,
    pub paging: Paging,
    /// The next cursor, but for its place.
    cursor: Cursor,
    binding: Hash,
    keys: &'a Keys,
}

impl Walk<'_> {
    pub fn finish<T>(&self, page: Page<T>) -> Answer<Paged<T>> {
        let position = self.reader.cut.position;
        let cursor = page.next.map(|after| Cursor { after, ..self.cursor });
        let next_cursor = cursor.map(|cursor| cursor.encode(self.keys, &self.binding));
        Answer { position, body: Paged { items: page.items, next_cursor } }
    }
}

fn restart() -> Refusal {
    let advice =
        "the list changed in a way that this walk cannot follow; start again with no cursor";
    Refusal::conflict("cursor", "cursor_conflict", advice)
}

impl Kith {
    /// Opens a page. `what` names the list and its filters.
    pub(crate) async fn walk(
        &self,
        (caller, scope): (&Caller, Scope),
        listing: &Listing,
        what: &(dyn Debug + Sync),
    ) -> Result<Walk<'_>> {
        caller.require(scope)?;
        let limit = listing.limit.unwrap_or(limits::PAGE_DEFAULT);
        if !(1..=limits::PAGE_MAX).contains(&limit) {
            let problem = format!("must be from 1 to {}", limits::PAGE_MAX);
            return Err(Refusal::invalid("limit", problem).into());
        }
        let asked =
            Moment { ceiling: listing.moment.ceiling.min(caller.ceiling), ..listing.moment };
        let binding = format!("{} {} {asked:?} {what:?}", caller.space, caller.actor.id);
        let binding = blake3::hash(binding.as_bytes()).into();
        let Some(text) = &listing.cursor else {
            let (reader, head) = self.reader(caller, &asked).await?;
            let paging = Paging::first(limit);
            let position = reader.cut.position;
            let as_of = reader.cut.as_of;
            let cursor = Cursor {
                epoch: head.epoch,
                began: head.position,
                position,
                as_of,
                after: Place::TOP,
            };
            return Ok(Walk { reader, head, paging, cursor, binding, keys: &self.keys });
        };
        let problem = "was not issued for this list, these parameters and this token";
        let cursor = Cursor::decode(text, &self.keys, &binding);
        let cursor = cursor.ok_or(Refusal::invalid("cursor", problem))?;
        let known = Some(Known::Position(cursor.position));
        let pinned = Moment { as_of: Some(cursor.as_of), known, ..asked };
        let (mut reader, head) =
            self.reader(caller, &pinned).await.map_err(|error| match error {
                // The position lies in the future only if a backup was restored.
                crate::Error::Refused(_) => restart().into(),
                other => other,
            })?;
        // A walk at the present would go on showing people who have since been merged or split.
        let follows_present = asked.known.is_none() && scope == Scope::PeopleRead;
        // An erasure may have taken the very item that the cursor rests on.
        let is_erased = scope != Scope::Audit
            && reader.has_since(Erasure::upheaval_key(), cursor.began).await?;
        if head.epoch != cursor.epoch
            || is_erased
            || (follows_present
                && reader.has_since(Operation::upheaval_key(), cursor.began).await?)
        {
            return Err(restart().into());
        }
        let paging = Paging { after: Some(cursor.after), limit };
        Ok(Walk { reader, head, paging, cursor, binding, keys: &self.keys })
    }
}
