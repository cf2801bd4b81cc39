//! The embedding vectors of the passages, kept at one byte for each dimension, and their cosine
//! with a question's vector.

use kith_domain::Id;

use super::{Index, Visible};
use crate::document::DocumentKind;

/// The entry in `slot_of` for a passage that has no vector.
const NO_SLOT: u32 = u32::MAX;
/// Vectors are kept in blocks of this many, so that growing never copies all of them.
const BLOCK_VECTORS: usize = 1024;

/// A vector as the database has it.
pub struct StoredVector {
    pub record: Id,
    /// The digest of the passage's words.
    pub digest: i64,
    /// A number that rises with each vector that is stored.
    pub serial: i64,
    /// The vector as [`quantise`] gives it.
    pub bytes: Vec<u8>,
}

/// Turns a vector into signed bytes, scaled so that its largest number becomes 127 or -127. The
/// scale is not kept, because a cosine does not depend on it.
pub fn quantise(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
    vector.iter().map(|x| ((x / largest * 127.0).round() as i8).cast_unsigned()).collect()
}

/// What is kept of a vector beside its numbers.
#[derive(Clone, Copy)]
struct Slot {
    /// 1 divided by the length of the vector.
    inverse_length: f32,
    serial: i64,
}

/// All the vectors of an index. Each has a slot, which passages with the same words can share.
#[derive(Default)]
pub struct Vectors {
    dimensions: usize,
    /// The numbers of the vectors, end to end in the order of their slots.
    blocks: Vec<Vec<i8>>,
    slots: Vec<Slot>,
    /// The slot of each passage. The list may be shorter than that of the passages.
    slot_of: Vec<u32>,
}

impl Vectors {
    fn slot(&self, passage: usize) -> Option<usize> {
        self.slot_of.get(passage).filter(|slot| **slot != NO_SLOT).map(|slot| *slot as usize)
    }

    fn assign(&mut self, passage: usize, slot: usize) {
        self.slot_of.resize(self.slot_of.len().max(passage + 1), NO_SLOT);
        self.slot_of[passage] = slot as u32;
    }

    /// Stores a vector in a new slot, and returns the slot.
    fn push(&mut self, stored: &StoredVector) -> usize {
        self.dimensions = stored.bytes.len();
        let slot = self.slots.len();
        if slot.is_multiple_of(BLOCK_VECTORS) {
            self.blocks.push(Vec::with_capacity(BLOCK_VECTORS * self.dimensions));
        }
        let numbers = stored.bytes.iter().map(|byte| byte.cast_signed());
        let squares: i32 = numbers.clone().map(|number| i32::from(number).pow(2)).sum();
        self.blocks[slot / BLOCK_VECTORS].extend(numbers);
        let inverse_length = (squares.max(1) as f32).sqrt().recip();
        self.slots.push(Slot { inverse_length, serial: stored.serial });
        slot
    }

    fn numbers(&self, slot: usize) -> &[i8] {
        let start = slot % BLOCK_VECTORS * self.dimensions;
        &self.blocks[slot / BLOCK_VECTORS][start..start + self.dimensions]
    }

    /// The cosine of a passage's vector and a `question` from [`widen`]. Vectors that were
    /// stored after `last_serial` count as missing.
    pub fn cosine(&self, passage: usize, question: &[i16], last_serial: i64) -> Option<f32> {
        let slot = self.slot(passage)?;
        let Slot { inverse_length, serial } = self.slots[slot];
        let product = || dot(self.numbers(slot), question) as f32 / f32::from(i16::MAX);
        (serial <= last_serial).then(|| product() * inverse_length)
    }

    /// The numbers of a passage's vector, scaled to length 1. There are none if it has no vector.
    pub fn unit_vector(&self, passage: usize) -> impl Iterator<Item = f32> {
        self.slot(passage).into_iter().flat_map(move |slot| {
            self.numbers(slot)
                .iter()
                .map(move |number| f32::from(*number) * self.slots[slot].inverse_length)
        })
    }

    /// An estimate of the bytes of memory that the vectors take.
    pub fn bytes(&self) -> usize {
        self.slots.len() * (self.dimensions + size_of::<Slot>() + size_of::<u32>())
    }
}

/// Turns a vector of length 1 into 16-bit integers, which are quick to multiply with stored bytes.
pub fn widen(vector: &[f32]) -> Vec<i16> {
    vector.iter().map(|x| (x * f32::from(i16::MAX)) as i16).collect()
}

/// The dot product. It adds with wrapping, so that the compiler can use SIMD multiply-adds.
fn dot(stored: &[i8], question: &[i16]) -> i32 {
    let products = stored.iter().zip(question).map(|(a, b)| i32::from(*a) * i32::from(*b));
    products.fold(0, i32::wrapping_add)
}

impl Index {
    /// Gives a vector to the passages whose words it was made from.
    pub fn put_vector(&mut self, stored: &StoredVector) {
        let has_the_words = |number: &usize| self.passages[*number].digest == stored.digest;
        let passages: Vec<usize> = self.passages_of(stored.record).filter(has_the_words).collect();
        if !passages.is_empty() {
            let slot = self.vectors.push(stored);
            passages.into_iter().for_each(|passage| self.vectors.assign(passage, slot));
        }
    }

    /// Gives each passage of a new document the vector of an earlier revision's passage with the
    /// same words. Most revisions change no words, and so need no new vectors.
    pub(super) fn share_vectors_of_earlier_revisions(&mut self, document: usize) {
        let record = self.documents[document].stamp.record;
        for passage in self.documents[document].passages.clone() {
            let digest = self.passages[passage].digest;
            let same_words =
                self.passages_of(record).filter(|old| self.passages[*old].digest == digest);
            if let Some(slot) = same_words.filter_map(|old| self.vectors.slot(old)).last() {
                self.vectors.assign(passage, slot);
            }
        }
    }

    /// Whether a passage should have a vector and has none yet. The summary of a message gets none,
    /// because it only repeats the message.
    fn lacks_vector(&self, passage: usize) -> bool {
        self.vectors.slot(passage).is_none()
            && self.passages[passage].part.is_content()
            && self.document_of(passage).kind != DocumentKind::MessageSummary
    }

    /// How many of the passages that a caller sees still wait for a vector.
    pub fn pending(&self, visible: &Visible) -> usize {
        visible.numbers().filter(|passage| self.lacks_vector(*passage)).count()
    }

    /// The passages of every revision that wait for a vector, newest first. A claim or a summary
    /// without a time is as new as its id.
    pub fn waiting_for_vectors(&self) -> Vec<usize> {
        let all = 0..self.passages.len();
        let mut waiting: Vec<usize> = all.filter(|passage| self.lacks_vector(*passage)).collect();
        waiting.sort_by_key(|passage| {
            let document = self.document_of(*passage);
            let is_dated = document.occurred.known().is_some() || document.kind.is_message();
            let time = if is_dated { document.occurred } else { document.stamp.record.minted_at() };
            std::cmp::Reverse((time, document.stamp.from))
        });
        waiting
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantised_vector_keeps_its_cosine() {
        let mut vectors = Vectors::default();
        let bytes = quantise(&[0.6, -0.8, 0.0]);
        let slot = vectors.push(&StoredVector { record: Id::NIL, digest: 0, serial: 7, bytes });
        vectors.assign(2, slot);
        let question = widen(&[0.0, -1.0, 0.0]);
        assert!((vectors.cosine(2, &question, 7).unwrap() - 0.8).abs() < 0.005);
        assert_eq!(vectors.cosine(2, &question, 6), None);
        assert_eq!(vectors.cosine(1, &question, 7), None);
    }

    #[test]
    fn quantising_fills_a_signed_byte_and_leaves_zeros_alone() {
        for (vector, expected) in [([0.1, -0.4, 0.0], [32, -127, 0]), ([0.0; 3], [0_i8; 3])] {
            assert_eq!(quantise(&vector), expected.map(i8::cast_unsigned));
        }
    }
}
