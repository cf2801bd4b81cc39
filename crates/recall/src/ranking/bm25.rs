//! Scoring passages by the question's words, with Okapi BM25.

use super::query::{Query, QueryTerm, TermRole};
use crate::{
    document::DocumentKind,
    index::{Index, Visible},
};

/// How quickly further uses of a term stop counting.
const K1: f32 = 1.2;
/// How much a long passage is held against its matches. Passages vary less than whole documents do.
const B: f32 = 0.5;
/// A long task is searched by this many of its terms: those that tell most.
const TELLING_TERMS: usize = 32;
const FRAME_WEIGHT: f32 = 0.3;
/// What another form of a word counts for, beside the form that was asked for.
const OTHER_FORM_WEIGHT: f32 = 0.7;

/// The share of a mail passage's score that comes from its whole mail. What a question asks of a mail is
/// often spread over its subject, its greeting and several paragraphs.
const WHOLE_MAIL_SHARE: f32 = 0.6;
/// A mail of this many passages is taken for one of usual length.
const USUAL_MAIL_PASSAGES: f32 = 8.0;

/// How one passage matches the words.
#[derive(Clone, Copy, Default)]
pub struct WordMatch {
    pub bm25: f32,
    /// The sum of the weights of the topic's terms that it holds.
    pub topic: f32,
    /// How many of the terms of the question's dates it holds.
    pub date_terms: u8,
    /// How many of the topic's terms the whole of its mail holds. It is 0 outside mail.
    pub terms_in_mail: u8,
}

pub struct WordMatches {
    pub by_passage: Vec<WordMatch>,
    /// The sum of the weights of all of the topic's terms, found or not.
    pub topic: f32,
}

/// The weight of a term that `holders` of the visible passages hold.
pub fn rarity(holders: usize, visible: &Visible) -> f32 {
    let holders = holders.max(1) as f32;
    (1.0 + ((visible.count as f32 - holders).max(0.0) + 0.5) / (holders + 0.5)).ln()
}

/// The visible passages that hold some form of a term, each once, with how often it does.
fn holders(index: &Index, visible: &Visible, term: &str) -> Vec<(usize, f32)> {
    let others = index.postings.other_forms(term).map(|form| (form, OTHER_FORM_WEIGHT));
    let mut holders: Vec<(usize, f32)> = Vec::new();
    for (form, weight) in [(term, 1.0)].into_iter().chain(others) {
        let postings = index.postings.of(form).iter().filter(|one| visible.has(one.passage()));
        holders.extend(postings.map(|one| (one.passage(), weight * one.count() as f32)));
    }
    holders.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    holders.dedup_by_key(|holder| holder.0);
    holders
}

struct WeighedTerm {
    role: TermRole,
    weight: f32,
    holders: Vec<(usize, f32)>,
}

fn weigh(index: &Index, visible: &Visible, term: &QueryTerm) -> WeighedTerm {
    let holders = holders(index, visible, &term.text);
    let emphasis = if term.role == TermRole::Frame { FRAME_WEIGHT } else { 1.0 };
    let weight = rarity(holders.len(), visible) * emphasis * (1.0 + (term.count as f32).ln() / 2.0);
    WeighedTerm { role: term.role, weight, holders }
}

pub fn score(index: &Index, visible: &Visible, query: &Query) -> WordMatches {
    let mut terms: Vec<_> = query.terms.iter().map(|term| weigh(index, visible, term)).collect();
    // A term that nothing holds can find nothing, so it is the first to go from a long task.
    terms.sort_by(|a, b| {
        a.holders.is_empty().cmp(&b.holders.is_empty()).then(b.weight.total_cmp(&a.weight))
    });
    terms.truncate(TELLING_TERMS);
    let mut by_passage = vec![WordMatch::default(); index.passages.len()];
    for term in &terms {
        for &(passage, count) in &term.holders {
            let length = f32::from(index.passages[passage].length) / visible.mean_length;
            let found = &mut by_passage[passage];
            found.bm25 += term.weight * saturated(count, length);
            match term.role {
                TermRole::Topic => found.topic += term.weight,
                TermRole::Date => found.date_terms += 1,
                TermRole::Frame | TermRole::Hint => {}
            }
        }
    }
    add_whole_mails(index, visible, &terms, &mut by_passage);
    let topical = terms.iter().filter(|term| term.role == TermRole::Topic);
    WordMatches { by_passage, topic: topical.map(|term| term.weight).sum() }
}

/// `length` is relative to the usual one.
fn saturated(count: f32, length: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * length))
}

/// Mixes the score of each mail as a whole into the scores of its passages.
fn add_whole_mails(
    index: &Index,
    visible: &Visible,
    terms: &[WeighedTerm],
    by_passage: &mut [WordMatch],
) {
    let mut by_document = vec![(0.0, 0); index.documents.len()];
    let document_of = |passage: usize| index.passages[passage].document as usize;
    for term in terms {
        for holders in term.holders.chunk_by(|a, b| document_of(a.0) == document_of(b.0)) {
            let (score, topic_terms) = &mut by_document[document_of(holders[0].0)];
            // Every passage repeats the subject, so further passages count for nothing.
            *score +=
                term.weight * holders.iter().map(|holder| holder.1.min(1.0)).fold(0.0, f32::max);
            *topic_terms += u8::from(term.role == TermRole::Topic);
        }
    }
    for (document, (score, topic_terms)) in index.documents.iter().zip(by_document) {
        if document.kind != DocumentKind::Mail || score == 0.0 {
            continue;
        }
        let shown = document.passages.clone().filter(|passage| visible.has(*passage));
        let whole = score * saturated(1.0, shown.clone().count() as f32 / USUAL_MAIL_PASSAGES);
        for passage in shown {
            let found = &mut by_passage[passage];
            found.bm25 += WHOLE_MAIL_SHARE * (whole - found.bm25);
            found.terms_in_mail = topic_terms;
        }
    }
}
