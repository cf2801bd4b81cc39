//! For each term, the passages that hold it.

use foldhash::HashMap;

/// Two stems are forms of one word if they begin with at least this many of the same bytes.
const SHARED_START: usize = 5;
/// The longer of two such stems may go on for this many bytes after they part.
const LONGEST_ENDING: usize = 3;

/// A passage that holds a term, and how often it does. Both fit in four bytes.
#[derive(Clone, Copy, Debug)]
pub struct Posting(u32);

impl Posting {
    const COUNT_BITS: u32 = 3;
    const HIGHEST_COUNT: u32 = (1 << Self::COUNT_BITS) - 1;

    pub fn passage(self) -> usize {
        (self.0 >> Self::COUNT_BITS) as usize
    }

    /// It stops rising at 7, by when BM25 gives little for one more.
    pub fn count(self) -> u32 {
        self.0 & Self::HIGHEST_COUNT
    }
}

#[derive(Default)]
pub struct Postings {
    by_term: HashMap<Box<str>, Vec<Posting>>,
    /// The stems that begin with each run of [`SHARED_START`] bytes.
    by_start: HashMap<[u8; SHARED_START], Vec<Box<str>>>,
    total: usize,
}

fn start_of(term: &str) -> Option<[u8; SHARED_START]> {
    term.as_bytes().first_chunk().copied().filter(|_| term.bytes().all(|b| b.is_ascii_lowercase()))
}

/// A list grows by a quarter at a time. Doubling would leave a third of the index's postings as spare room.
fn push_sparingly(postings: &mut Vec<Posting>, posting: Posting) {
    if postings.len() == postings.capacity() {
        postings.reserve_exact(postings.len() / 4 + 1);
    }
    postings.push(posting);
}

impl Postings {
    /// Adds the terms of a passage, whose number must be the highest so far. Returns how many it has.
    pub fn add<'a>(&mut self, passage: u32, terms: impl Iterator<Item = &'a str>) -> u16 {
        let first = Posting(passage << Posting::COUNT_BITS | 1);
        let mut length: u16 = 0;
        for term in terms {
            length = length.saturating_add(1);
            let Some(postings) = self.by_term.get_mut(term) else {
                self.by_term.insert(term.into(), vec![first]);
                if let Some(start) = start_of(term) {
                    self.by_start.entry(start).or_default().push(term.into());
                }
                continue;
            };
            match postings.last_mut().filter(|last| last.passage() == passage as usize) {
                Some(last) => last.0 += u32::from(last.count() < Posting::HIGHEST_COUNT),
                None => push_sparingly(postings, first),
            }
        }
        self.total += usize::from(length);
        length
    }

    /// In the order of the passages' numbers.
    pub fn of(&self, term: &str) -> &[Posting] {
        self.by_term.get(term).map_or(&[], Vec::as_slice)
    }

    pub fn holds(&self, term: &str, passage: usize) -> bool {
        self.of(term).binary_search_by_key(&passage, |posting| posting.passage()).is_ok()
    }

    /// Other stems of the same word that the stemmer keeps apart, as it does those of "allergies"
    /// and "allergic".
    pub fn other_forms<'a>(&'a self, term: &'a str) -> impl Iterator<Item = &'a str> {
        let alike = start_of(term).and_then(|start| self.by_start.get(&start));
        alike.into_iter().flatten().map(AsRef::as_ref).filter(move |other: &&str| {
            let shared = term.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
            let shorter = term.len().min(other.len());
            let longer = term.len().max(other.len());
            *other != term && shared == shorter && longer - shared <= LONGEST_ENDING
        })
    }

    pub fn bytes(&self) -> usize {
        // A term costs its entry in both maps, its text twice, and the start of its list.
        const TERM_BYTES: usize = 120;
        self.total * size_of::<Posting>() + self.by_term.len() * TERM_BYTES
    }
}
