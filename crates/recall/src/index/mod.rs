//! One space's documents in memory, with every revision and the interval in which it was believed.
//!
//! The index only grows. When anything is erased or newly withheld, its owner throws it away and
//! loads a new one, so that no trace of the words stays in the process.

mod postings;
mod vectors;
mod visibility;

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use foldhash::{HashMap, HashSet};
use kith_domain::{Id, Instant, Key, Position, Sensitivity, record::Author};
pub use postings::Posting;
use postings::Postings;
use smallvec::SmallVec;
use vectors::Vectors;
pub(crate) use vectors::widen;
pub use vectors::{StoredVector, quantise};
pub use visibility::{Scope, Visible};

use crate::{
    document::{Document, DocumentKind, Link, LinkKind, Part, Passage},
    text::{self, Span},
};

/// Room is made for this many passages in each document. What is never filled takes no memory.
const USUAL_PASSAGES: usize = 8;

/// Which revision a row came from, when it was believed, and how sensitive it is.
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub record: Id,
    pub from: Position,
    pub to: Position,
    pub level: Sensitivity,
}

impl Stamp {
    pub fn holds_at(&self, position: Position) -> bool {
        self.from <= position && position < self.to
    }
}

/// A [`Document`] whose passages have gone into the postings.
#[derive(Debug)]
pub struct IndexedDocument {
    pub stamp: Stamp,
    pub kind: DocumentKind,
    pub author: Option<Author>,
    pub speaker: Box<str>,
    pub occurred: Instant,
    pub utc_offset: Option<i16>,
    pub group: Id,
    pub matter: Key,
    pub about: Box<[Id]>,
    /// The numbers of its passages.
    pub passages: Range<usize>,
}

#[derive(Debug)]
pub struct IndexedPassage {
    pub document: u32,
    start: u32,
    end: u32,
    /// How many terms it has.
    pub length: u16,
    pub part: Part,
    pub digest: i64,
}

impl IndexedPassage {
    pub fn span(&self) -> Span {
        self.start as usize..self.end as usize
    }
}

/// Documents and passages are known by their numbers, which are their places in these lists.
#[derive(Default)]
pub struct Index {
    pub(crate) documents: Vec<IndexedDocument>,
    pub(crate) passages: Vec<IndexedPassage>,
    pub(crate) postings: Postings,
    pub(crate) vectors: Vectors,
    pub(crate) links: Vec<(Stamp, Link)>,
    /// The documents of each record, one for each revision.
    revisions: HashMap<Id, SmallVec<[u32; 2]>>,
    /// The link of the revision at each position.
    link_at: HashMap<Position, u32>,
    /// The turns of each conversation, in the order in which they were sent.
    conversations: HashMap<Id, Vec<u32>>,
    withheld: HashMap<Id, Vec<Span>>,
    /// What the latest search could see. The next one mostly has the same scope.
    last_visible: Mutex<Option<(Scope, Arc<Visible>)>>,
}

impl Index {
    /// Adds a revision's document or, if the index has it already, brings its stamp up to date.
    pub fn put_document(&mut self, stamp: Stamp, document: Document) {
        self.last_visible = Mutex::default();
        let known =
            self.documents_of(stamp.record).find(|at| self.documents[*at].stamp.from == stamp.from);
        if let Some(known) = known {
            self.documents[known].stamp = stamp;
            return;
        }
        let number = self.documents.len() as u32;
        let first_passage = self.passages.len();
        for passage in document.passages.lines().filter_map(Passage::parse) {
            let length = self.postings.add(self.passages.len() as u32, passage.terms());
            self.passages.push(IndexedPassage {
                document: number,
                start: passage.span.start as u32,
                end: passage.span.end as u32,
                length,
                part: passage.part,
                digest: passage.digest,
            });
        }
        self.documents.push(IndexedDocument {
            stamp,
            kind: document.kind,
            author: document.author,
            speaker: document.speaker.into(),
            occurred: document.occurred,
            utc_offset: document.utc_offset,
            group: document.group,
            matter: document.matter,
            about: document.about.into(),
            passages: first_passage..self.passages.len(),
        });
        self.share_vectors_of_earlier_revisions(number as usize);
        self.revisions.entry(stamp.record).or_default().push(number);
        if document.kind == DocumentKind::Turn {
            self.add_turn(number);
        }
    }

    /// Makes room for so many more documents and links. Growing by steps would briefly hold each list twice.
    pub fn reserve(&mut self, documents: usize, links: usize) {
        self.documents.reserve(documents);
        self.passages.reserve(USUAL_PASSAGES * documents);
        self.revisions.reserve(documents);
        self.links.reserve(links);
        self.link_at.reserve(links);
    }

    fn add_turn(&mut self, number: u32) {
        let documents = &self.documents;
        let turns = self.conversations.entry(documents[number as usize].group).or_default();
        let place =
            turns.partition_point(|turn| order(documents, *turn) < order(documents, number));
        turns.insert(place, number);
    }

    /// Adds a revision's link or, if the index has it already, brings its stamp up to date.
    pub fn put_link(&mut self, stamp: Stamp, link: Link) {
        self.last_visible = Mutex::default();
        if link.kind == LinkKind::Withheld {
            self.withheld.entry(link.source).or_default().push(link.span);
        } else if let Some(known) = self.link_at.get(&stamp.from) {
            self.links[*known as usize].0 = stamp;
        } else {
            self.link_at.insert(stamp.from, self.links.len() as u32);
            self.links.push((stamp, link));
        }
    }

    pub fn document(&self, number: usize) -> &IndexedDocument {
        &self.documents[number]
    }

    pub fn passage(&self, number: usize) -> &IndexedPassage {
        &self.passages[number]
    }

    pub fn document_of(&self, passage: usize) -> &IndexedDocument {
        &self.documents[self.passages[passage].document as usize]
    }

    /// The numbers of a record's documents, one for each revision.
    pub fn documents_of(&self, record: Id) -> impl Iterator<Item = usize> {
        self.revisions.get(&record).into_iter().flatten().map(|number| *number as usize)
    }

    /// The numbers of the passages of every revision of a record.
    pub fn passages_of(&self, record: Id) -> impl Iterator<Item = usize> {
        self.documents_of(record).flat_map(|number| self.documents[number].passages.clone())
    }

    /// The passages of a message that a link's span touches.
    pub(crate) fn passages_under(&self, link: &Link) -> impl Iterator<Item = usize> {
        let touches = |number: &usize| text::overlap(&self.passages[*number].span(), &link.span);
        self.passages_of(link.source).filter(touches)
    }

    /// The passages that hold all of some terms.
    pub(crate) fn holding_all(&self, terms: &[String]) -> impl Iterator<Item = usize> {
        let rarest = terms.iter().map(|term| self.postings.of(term)).min_by_key(|list| list.len());
        let passages = rarest.unwrap_or_default().iter().map(|posting| posting.passage());
        passages.filter(|passage| terms.iter().all(|term| self.postings.holds(term, *passage)))
    }

    /// The visible claims about any of some people that hold any of some terms.
    pub fn claims_holding(&self, visible: &Visible, people: &[Id], terms: &[String]) -> Vec<Id> {
        let holders = terms.iter().flat_map(|term| self.postings.of(term));
        let passages = holders.map(|posting| posting.passage()).filter(|one| visible.has(*one));
        let is_theirs = |document: &&IndexedDocument| {
            document.kind == DocumentKind::Claim
                && document.about.iter().any(|id| people.contains(id))
        };
        let documents = passages.map(|passage| self.document_of(passage));
        documents.filter(is_theirs).map(|document| document.stamp.record).collect()
    }

    /// The names and addresses that stand beside other people's visible turns.
    pub fn speakers(&self, visible: &Visible) -> HashSet<&str> {
        let turns = self.documents.iter().filter(|document| !document.speaker.is_empty());
        let shown = turns.filter(|turn| turn.passages.clone().any(|one| visible.has(one)));
        shown.map(|turn| &*turn.speaker).collect()
    }

    /// Whether a span of a message lies inside one of its visible passages.
    pub fn shows(&self, visible: &Visible, source: Id, span: &Span) -> bool {
        let mut own = self.passages_of(source).filter(|passage| visible.has(*passage));
        own.any(|passage| {
            let whole = self.passages[passage].span();
            whole.start <= span.start && span.end <= whole.end
        })
    }

    /// The spans of a message that must not be found.
    pub fn withheld(&self, source: Id) -> &[Span] {
        self.withheld.get(&source).map_or(&[], Vec::as_slice)
    }

    /// The turns of the conversation before and after a turn, each list in the order of time.
    pub(crate) fn turns_around(&self, number: usize) -> (&[u32], &[u32]) {
        let turns = self.conversations.get(&self.documents[number].group);
        let turns = turns.map_or(&[][..], Vec::as_slice);
        let own = order(&self.documents, number as u32);
        match turns.binary_search_by_key(&own, |turn| order(&self.documents, *turn)) {
            Ok(place) => (&turns[..place], &turns[place + 1..]),
            Err(_) => (&[], &[]),
        }
    }

    /// About how much memory the index takes.
    pub fn bytes(&self) -> usize {
        // The factor allows for the maps that lead to each document and link.
        2 * size_of_val(&self.documents[..])
            + 2 * size_of_val(&self.links[..])
            + size_of_val(&self.passages[..])
            + self.postings.bytes()
            + self.vectors.bytes()
    }
}

/// Turns that were sent at the same time are in the order in which they were stored.
fn order(documents: &[IndexedDocument], number: u32) -> (Instant, Position) {
    let document = &documents[number as usize];
    (document.occurred, document.stamp.from)
}
