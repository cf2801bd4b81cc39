//! A question in the form that ranking needs: its terms, its vector, its people and its periods. A
//! question is always read as plain text, so there is no query syntax to get wrong.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{Id, Instant};

use crate::{
    index::IndexedDocument,
    text::{self, Span, Term},
};

/// A reference such as an order number has at least this many digits. A year has fewer.
const REFERENCE_DIGITS: usize = 5;
/// Words that follow "you" when a question is about what the assistant said.
const ADVICE_WORDS: [&str; 10] =
    ["say", "said", "tell", "told", "recommend", "suggest", "advise", "explain", "give", "gave"];

/// A term that is added to a question which has one of the `cues`.
struct Hint {
    cues: &'static [&'static str],
    term: &'static str,
}

/// A request for advice should find what the user prefers, and "have I ever" is often answered by a
/// sentence with "never".
const HINTS: [Hint; 2] = [
    Hint { cues: &["suggest", "recommend", "should", "advice", "ideas"], term: "prefer" },
    Hint { cues: &["ever"], term: "never" },
];

/// What a term does in a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TermRole {
    /// It says what the question is about.
    Topic,
    /// It is part of a date.
    Date,
    /// It frames the question, as "remind" does. It helps a passage only if the topic matches too.
    Frame,
    /// It is not in the question, but an answer to such a question often has it. Like a framing
    /// term, it helps a passage only if the topic matches too.
    Hint,
}

/// One distinct term of a question.
#[derive(Clone, Debug)]
pub struct QueryTerm {
    pub text: String,
    pub role: TermRole,
    /// How often the question has it.
    pub count: usize,
}

/// The embedding of a question, with what is needed to compare passages with it.
#[derive(Clone, Debug)]
pub struct QuestionVector {
    /// A vector of length 1.
    pub vector: Vec<f32>,
    /// The cosine that the model gives to unrelated texts.
    pub chance: f32,
    /// Passages' vectors with a higher serial are ignored, so that the pages of one search agree.
    pub last_serial: i64,
}

/// Someone whom the question names.
#[derive(Clone, Debug, Default)]
pub struct NamedPerson {
    /// The person, and everyone merged with them.
    pub ids: Vec<Id>,
    pub is_owner: bool,
    /// The normalised names and addresses that mean this person when a turn gives one as its
    /// speaker.
    pub labels: Vec<String>,
    /// The terms of each name, address or role by which a text may call them.
    pub aliases: Vec<Vec<String>>,
    /// Other people who share a name with them.
    pub namesakes: Vec<Id>,
}

/// A name in the question that fits several people.
#[derive(Clone, Debug)]
pub struct UnclearName {
    /// The people whom it fits.
    pub candidates: Vec<Id>,
    /// The terms of the name.
    pub terms: Vec<String>,
    /// If the name is part of a longer one in the question, the terms of that: "mark" and "roe" for
    /// the "Mark" of "Mark Roe". Otherwise it is empty.
    pub full_name: Vec<String>,
}

/// A question, ready for ranking. [`Query::read`] fills in what the text alone shows. The caller
/// adds the vector, the people and the periods.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub terms: Vec<QueryTerm>,
    /// The question's vector. Without one, passages are ranked by their words alone.
    pub meaning: Option<QuestionVector>,
    pub people: Vec<NamedPerson>,
    /// The names that fit several people. Passages that may be about any of them are left out, so
    /// that an answer is not about the wrong person.
    pub unclear: Vec<UnclearName>,
    /// The days, months or years that the question names, in local time and not in UTC.
    pub periods: Vec<Range<Instant>>,
    /// The minutes by which the owner's clock is ahead of UTC, for messages that do not say.
    pub utc_offset: i16,
    /// Whether the question has the word "I" or "my".
    pub is_first_person: bool,
    /// Whether the question is one such as "What did you recommend?"
    pub asks_what_the_assistant_said: bool,
}

fn as_frame(term: Term) -> QueryTerm {
    QueryTerm { text: term.text, role: TermRole::Frame, count: 1 }
}

/// Adds the term of each of the [`HINTS`] that has a cue among the question's lower-case `words`.
fn add_hints(words: &[&str], terms: &mut Vec<QueryTerm>) {
    for Hint { cues, term } in HINTS {
        let is_cued = words.iter().any(|word| cues.contains(word));
        if is_cued && terms.iter().all(|known| known.text != term) {
            terms.push(QueryTerm { text: term.into(), role: TermRole::Hint, count: 1 });
        }
    }
}

/// Whether lower-case `words` ask about earlier advice, as "what did you suggest" does. "Can you
/// suggest" and "would you suggest" ask for new advice.
fn asks_what_the_assistant_said(words: &[&str]) -> bool {
    words.iter().tuple_windows().any(|(before, pronoun, verb)| {
        *pronoun == "you"
            && !["would", "can"].contains(before)
            && ADVICE_WORDS.iter().any(|advice| verb.starts_with(advice))
    })
}

impl Query {
    /// Reads the terms of a question and gives each its role. `names` holds the words that were
    /// recognised as people, which give no terms. `dates` holds the spans of the question's dates.
    pub fn read(question: &str, names: &[String], dates: &[Span]) -> Query {
        let name_terms = text::term_texts(&names.join(" "));
        let role = |term: &Term| match () {
            () if dates.iter().any(|date| text::overlap(date, &term.span)) => TermRole::Date,
            () if text::is_task_word(&term.text) => TermRole::Frame,
            () => TermRole::Topic,
        };
        let written = text::terms(question).into_iter();
        let written = written.filter(|term| !name_terms.contains(&term.text));
        let written = written.collect_vec();
        // A message that is only "Thanks" or "Good morning" has no topic to search for.
        if names.is_empty() && written.iter().all(|term| text::is_pleasantry(&term.text)) {
            return Query {
                terms: written.into_iter().map(as_frame).collect(),
                ..Query::default()
            };
        }
        // A term that occurs in several roles keeps the one that comes first in `TermRole`.
        let sorted = written
            .into_iter()
            .map(|term| QueryTerm { role: role(&term), text: term.text, count: 1 })
            .sorted_by(|a, b| a.text.cmp(&b.text).then(a.role.cmp(&b.role)));
        let counted = sorted.dedup_by_with_count(|a, b| a.text == b.text);
        let mut terms = counted.map(|(count, term)| QueryTerm { count, ..term }).collect_vec();
        let lowered = question.to_lowercase();
        let words = lowered.split(|c: char| !c.is_alphabetic()).collect_vec();
        add_hints(&words, &mut terms);
        Query {
            terms,
            is_first_person: words.iter().any(|word| ["i", "my"].contains(word)),
            asks_what_the_assistant_said: asks_what_the_assistant_said(&words),
            ..Query::default()
        }
    }

    /// Whether any term says what the question is about. "What did Maya say in April?" has no
    /// topic.
    pub fn has_topic(&self) -> bool {
        self.terms.iter().any(|term| term.role == TermRole::Topic)
    }

    /// The terms that say what the question is about.
    pub fn topic(&self) -> impl Iterator<Item = &String> {
        self.terms.iter().filter(|term| term.role == TermRole::Topic).map(|term| &term.text)
    }

    /// Adds terms to the topic, in place of any other role that they had.
    pub fn add_to_topic(&mut self, terms: Vec<String>) {
        self.terms.retain(|known| !terms.contains(&known.text));
        self.terms.extend(terms.into_iter().map(|text| QueryTerm {
            text,
            role: TermRole::Topic,
            count: 1,
        }));
    }

    /// If the question has no topic, no people and no period, makes all its own terms the topic. A
    /// search for the single word "draft" then finds that word.
    pub fn take_every_word_as_topic(&mut self) {
        if !self.has_topic() && self.people.is_empty() && self.periods.is_empty() {
            self.terms.retain(|term| term.role != TermRole::Hint);
            self.terms.iter_mut().for_each(|term| term.role = TermRole::Topic);
        }
    }

    /// Whether a document's time, on its sender's clock, is in one of the periods or at most
    /// `days_after` days after one.
    pub(super) fn is_in_period(&self, document: &IndexedDocument, days_after: u32) -> bool {
        let minutes = i64::from(document.utc_offset.unwrap_or(self.utc_offset));
        let local_time = Instant(document.occurred.0.saturating_add(minutes * 60_000_000));
        let mut periods = self.periods.iter();
        periods.any(|period| (period.start..period.end.plus_days(days_after)).contains(&local_time))
    }

    /// The terms that look like an order number, a phone number or another reference.
    pub(super) fn references(&self) -> impl Iterator<Item = &str> {
        let is_reference = |term: &&QueryTerm| {
            let digits = term.text.bytes().filter(u8::is_ascii_digit).count();
            // A round number, such as 25000, is taken for an amount.
            term.role == TermRole::Topic && digits >= REFERENCE_DIGITS && !term.text.ends_with("00")
        };
        self.terms.iter().filter(is_reference).map(|term| term.text.as_str())
    }

    /// Where the question's words and names are in a text, in order and without overlaps.
    pub fn highlights(&self, text: &str) -> Vec<Span> {
        let topical = self.terms.iter().filter(|term| term.role <= TermRole::Date);
        let names = self.people.iter().flat_map(|person| person.aliases.iter().flatten());
        let wanted = topical.map(|term| &term.text).chain(names).collect_vec();
        let found = text::terms(text).into_iter().filter(|term| wanted.contains(&&term.text));
        let spans = found.map(|term| term.span).sorted_by_key(|span| span.start);
        let join = |one: Span, next: Span| match next.start <= one.end {
            true => Ok(one.start..one.end.max(next.end)),
            false => Err((one, next)),
        };
        spans.coalesce(join).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_read_into_topic_date_and_frame_without_its_names() {
        let april = 34..39;
        let query =
            Query::read("Remind me what Maya said of boats April", &["Maya".into()], &[april]);
        let terms = query.terms.iter().map(|term| (term.text.as_str(), term.role)).collect_vec();
        let expected = [
            ("april", TermRole::Date),
            ("boat", TermRole::Topic),
            ("remind", TermRole::Frame),
            ("say", TermRole::Frame),
        ];
        assert_eq!(terms, expected);
    }

    #[test]
    fn highlights_cover_each_form_of_a_word_once() {
        let text = "Two boats, order KV-58213.";
        let spans = Query::read("boat KV-58213", &[], &[]).highlights(text);
        assert_eq!(spans.into_iter().map(|span| &text[span]).collect_vec(), ["boats", "KV-58213"]);
    }

    #[test]
    fn a_question_about_earlier_advice_is_told_from_a_request_for_new() {
        for (question, expected) in
            [("What did you recommend?", true), ("Can you recommend a boat?", false)]
        {
            assert_eq!(Query::read(question, &[], &[]).asks_what_the_assistant_said, expected);
        }
    }
}
