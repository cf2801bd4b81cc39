//! The inverted index: for each term, the list of the passages that hold it.

use foldhash::HashMap;

/// A stem that is shorter than this is never taken for a form of another stem.
const PREFIX_BYTES: usize = 5;
/// Two stems are forms of one word if one is the other with at most this many bytes added.
const MAX_ENDING_BYTES: usize = 3;

/// A passage that holds a term, and how often it does, packed into four bytes. The count is in the
/// lowest bits.
#[derive(Clone, Copy, Debug)]
pub struct Posting(u32);

impl Posting {
    const COUNT_BITS: u32 = 3;
    const MAX_COUNT: u32 = (1 << Self::COUNT_BITS) - 1;

    /// The number of the passage.
    pub fn passage(self) -> usize {
        (self.0 >> Self::COUNT_BITS) as usize
    }

    /// How often the passage holds the term, up to 7. BM25 would give little for any more.
    pub fn count(self) -> u32 {
        self.0 & Self::MAX_COUNT
    }
}

#[derive(Default)]
pub struct Postings {
    by_term: HashMap<Box<str>, Vec<Posting>>,
    /// The stems that begin with each run of [`PREFIX_BYTES`] bytes.
    by_prefix: HashMap<[u8; PREFIX_BYTES], Vec<Box<str>>>,
    /// The number of terms in all the passages, with repeats.
    total_terms: usize,
}

/// The first [`PREFIX_BYTES`] of a term, if it is that long and has only the letters a to z.
fn prefix_of(term: &str) -> Option<[u8; PREFIX_BYTES]> {
    term.as_bytes().first_chunk().copied().filter(|_| term.bytes().all(|b| b.is_ascii_lowercase()))
}

/// Pushes onto a list that grows by a quarter at a time. With the usual doubling, about a third of
/// the postings' memory would be unused.
fn push_sparingly(postings: &mut Vec<Posting>, posting: Posting) {
    if postings.len() == postings.capacity() {
        postings.reserve_exact(postings.len() / 4 + 1);
    }
    postings.push(posting);
}

impl Postings {
    /// Adds the terms of a passage, whose number must be the highest so far. Returns how many terms
    /// the passage has.
    pub fn add<'a>(&mut self, passage: u32, terms: impl Iterator<Item = &'a str>) -> u16 {
        let first = Posting(passage << Posting::COUNT_BITS | 1);
        let mut length: u16 = 0;
        for term in terms {
            length = length.saturating_add(1);
            let Some(postings) = self.by_term.get_mut(term) else {
                self.by_term.insert(term.into(), vec![first]);
                if let Some(prefix) = prefix_of(term) {
                    self.by_prefix.entry(prefix).or_default().push(term.into());
                }
                continue;
            };
            match postings.last_mut().filter(|last| last.passage() == passage as usize) {
                Some(last) => last.0 += u32::from(last.count() < Posting::MAX_COUNT),
                None => push_sparingly(postings, first),
            }
        }
        self.total_terms += usize::from(length);
        length
    }

    /// The postings of a term, in the order of the passages' numbers.
    pub fn of(&self, term: &str) -> &[Posting] {
        self.by_term.get(term).map_or(&[], Vec::as_slice)
    }

    /// Whether a passage holds a term.
    pub fn holds(&self, term: &str, passage: usize) -> bool {
        self.of(term).binary_search_by_key(&passage, |posting| posting.passage()).is_ok()
    }

    /// The indexed stems that are probably the same word as `term`, though the stemmer keeps them
    /// apart. "allergies" has the stem "allergi", and "allergic" has "allerg".
    pub fn other_forms<'a>(&'a self, term: &'a str) -> impl Iterator<Item = &'a str> {
        let same_prefix = prefix_of(term).and_then(|prefix| self.by_prefix.get(&prefix));
        same_prefix.into_iter().flatten().map(AsRef::as_ref).filter(move |other: &&str| {
            let shared = term.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
            let shorter = term.len().min(other.len());
            let longer = term.len().max(other.len());
            *other != term && shared == shorter && longer - shared <= MAX_ENDING_BYTES
        })
    }

    /// An estimate of the bytes of memory that the postings take.
    pub fn bytes(&self) -> usize {
        // A term costs its entry in both maps, its text twice, and the head of its list.
        const TERM_BYTES: usize = 120;
        self.total_terms * size_of::<Posting>() + self.by_term.len() * TERM_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_has_one_posting_for_a_term_and_its_count_stops_at_seven() {
        let mut postings = Postings::default();
        postings.add(0, ["boat", "sail", "boat"].into_iter());
        postings.add(1, ["boat"; 9].into_iter());
        let found = postings.of("boat").iter().map(|posting| (posting.passage(), posting.count()));
        assert_eq!(found.collect::<Vec<_>>(), [(0, 2), (1, 7)]);
    }

    #[test]
    fn other_forms_differ_only_by_a_short_ending() {
        let mut postings = Postings::default();
        postings.add(0, ["allerg", "allergi", "allergologist", "allert"].into_iter());
        assert_eq!(postings.other_forms("allerg").collect::<Vec<_>>(), ["allergi"]);
    }
}
