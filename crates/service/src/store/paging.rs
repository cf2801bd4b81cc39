//! Reading a list a page at a time.
//!
//! A cursor pins all pages of a list to the position and time of the first. It is signed together with
//! who asked and what for, so it can be neither forged nor moved to another list.

use std::fmt::Debug;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use kith_domain::{
    Id, Instant, Key, Position, Refusal, Scope, limits,
    record::{Erasure, Operation},
};
use kith_log::{Hash, Head};
use kith_projections::{Page, Paging, Place, Reader, answer::Renderer};
use uuid::Uuid;

use super::{
    Store,
    caller::Caller,
    keys::Keys,
    reading::{Known, Moment},
};
use crate::{Answer, Error, Paged, Result, validation::number_within};

/// Which page of a list is wanted.
#[derive(Clone, Debug)]
pub struct Listing {
    pub moment: Moment,
    pub cursor: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Clone, Copy)]
struct Cursor {
    epoch: i64,
    /// The head of the log when the first page was read.
    began: Position,
    /// The knowledge cutoff of every page.
    position: Position,
    as_of: Instant,
    /// The place of the last item that was returned.
    after: Place,
}

impl Cursor {
    /// Writes five numbers and an id, which are 56 bytes, and then signs them together with `binding`.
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

/// A page that is ready to be read: query `reader` with `paging`, and then call [`OpenPage::finish`].
pub struct OpenPage<'a> {
    pub reader: Reader,
    /// The head of the log, which may be later than the reader's cutoff.
    pub head: Head,
    pub paging: Paging,
    /// The next page's cursor is this one with a new `after`.
    cursor: Cursor,
    /// A hash of the caller, the list and its filters.
    binding: Hash,
    keys: &'a Keys,
}

impl OpenPage<'_> {
    /// Answers with the items that were read, and with a cursor if there are more.
    pub fn finish<T>(&self, page: Page<T>) -> Answer<Paged<T>> {
        let position = self.reader.cut.position;
        let cursor = page.next.map(|after| Cursor { after, ..self.cursor });
        let next_cursor = cursor.map(|cursor| cursor.encode(self.keys, &self.binding));
        Answer { position, body: Paged { items: page.items, next_cursor } }
    }
}

fn must_start_again() -> Error {
    let advice =
        "the list changed in a way that this walk cannot follow; start again with no cursor";
    Refusal::conflict("cursor", "cursor_conflict", advice).into()
}

impl Store {
    /// Opens a page for a caller who must have `scope`. `list` is any value whose `Debug` output names
    /// the list and its filters; a cursor is accepted only with the same one.
    pub async fn open_page(
        &self,
        caller: &Caller,
        scope: Scope,
        listing: &Listing,
        list: &(dyn Debug + Sync),
    ) -> Result<OpenPage<'_>> {
        caller.require(scope)?;
        let limit = listing.limit.unwrap_or(limits::PAGE_DEFAULT);
        let limit = number_within("limit", limit, 1..=limits::PAGE_MAX)?;
        let ceiling = listing.moment.ceiling.min(caller.ceiling);
        let moment = Moment { ceiling, ..listing.moment };
        let binding = format!("{} {} {moment:?} {list:?}", caller.space, caller.actor.id);
        let binding = blake3::hash(binding.as_bytes()).into();
        let keys = &self.keys;
        let Some(text) = &listing.cursor else {
            let (reader, head) = self.reader_and_head(caller, &moment).await?;
            let cursor = Cursor {
                epoch: head.epoch,
                began: head.position,
                position: reader.cut.position,
                as_of: reader.cut.as_of,
                after: Place::TOP,
            };
            return Ok(OpenPage {
                reader,
                head,
                paging: Paging::first(limit),
                cursor,
                binding,
                keys,
            });
        };
        let problem = "was not issued for this list, these parameters and this token";
        let cursor =
            Cursor::decode(text, keys, &binding).ok_or(Refusal::invalid("cursor", problem))?;
        let (reader, head) = self.resume(caller, scope, &moment, cursor).await?;
        let paging = Paging { after: Some(cursor.after), limit };
        Ok(OpenPage { reader, head, paging, cursor, binding, keys })
    }

    /// Opens a reader where a cursor's first page was read, unless the list can no longer be continued.
    async fn resume(
        &self,
        caller: &Caller,
        scope: Scope,
        moment: &Moment,
        cursor: Cursor,
    ) -> Result<(Reader, Head)> {
        let known = Some(Known::Position(cursor.position));
        let pinned = Moment { as_of: Some(cursor.as_of), known, ..*moment };
        let (mut reader, head) = match self.reader_and_head(caller, &pinned).await {
            // The position lies in the future only if a backup was restored.
            Err(Error::Refused(_)) => return Err(must_start_again()),
            opened => opened?,
        };
        // An erasure may have taken the very item that the cursor rests on.
        let has_erasure = scope != Scope::Audit
            && reader.has_since(Erasure::upheaval_key(), cursor.began).await?;
        // A list of the present would go on showing people who have since been merged or split.
        let lists_present_people = moment.known.is_none() && scope == Scope::PeopleRead;
        let has_identity_operation = lists_present_people
            && reader.has_since(Operation::upheaval_key(), cursor.began).await?;
        if head.epoch != cursor.epoch || has_erasure || has_identity_operation {
            return Err(must_start_again());
        }
        Ok((reader, head))
    }

    /// Lists the records that are filed under a lookup key, newest first. A record is left out if
    /// `render` gives nothing for it.
    pub async fn list_by_key<T>(
        &self,
        caller: &Caller,
        scope: Scope,
        listing: &Listing,
        key: Key,
        render: impl Fn(&Renderer, Id) -> Option<T>,
    ) -> Result<Answer<Paged<T>>> {
        let mut open = self.open_page(caller, scope, listing, &key).await?;
        let page = open.reader.keyed(key, open.paging, render).await?;
        Ok(open.finish(page))
    }
}
