//! Small indexes for unit tests.

use kith_domain::{Id, Instant, Matters, Position, Sensitivity, matter_key, record::Author};

use crate::{
    document::{Document, DocumentKind, Part},
    index::{Index, Scope, Stamp},
    text::term_texts,
};

/// The scope of a caller who may see everything.
pub const EVERYTHING: Scope = Scope {
    position: Position(1000),
    sent_by: Instant::MAX,
    ceiling: Sensitivity::Restricted,
    matters: Matters::All,
    with_messages: true,
};

pub fn id(number: usize) -> Id {
    Id::mint(Instant(1), number as u32, 0)
}

/// The stamp of the record `id(number)`, which was written at position `number` and still holds.
pub fn stamp(number: usize) -> Stamp {
    let from = Position(number as i64);
    Stamp { record: id(number), from, to: Position::END, level: Sensitivity::Internal }
}

/// A turn of one passage by the owner. All such turns are in one conversation.
pub fn turn(text: &str) -> Document {
    let part = if text.ends_with('?') { Part::Question } else { Part::Own };
    Document {
        kind: DocumentKind::Turn,
        author: Some(Author::Owner),
        speaker: String::new(),
        occurred: Instant(1),
        utc_offset: None,
        group: Id::NIL,
        matter: matter_key(None),
        about: Vec::new(),
        passages: format!("0 {} {} 0 {}\n", text.len(), part as u8, term_texts(text).join(" ")),
    }
}

/// An index in which the document at each place `n` has `stamp(n)`.
pub fn index_of(documents: impl IntoIterator<Item = Document>) -> Index {
    let mut index = Index::default();
    for (number, document) in documents.into_iter().enumerate() {
        index.put_document(stamp(number), document);
    }
    index
}
