//! A question as ranking takes it: terms, meaning, people and time. It is text, never query syntax.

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

/// Words of a question, and the term that they hint at. Advice should heed what the user prefers, and
/// "have I ever" is as often answered by "never".
const HINTS: [(&[&str], &str); 2] =
    [(&["suggest", "recommend", "should", "advice", "ideas"], "prefer"), (&["ever"], "never")];

/// What a term does in a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TermRole {
    /// It says what the question is about.
    Topic,
    /// It is part of a date.
    Date,
    /// It frames the question, as "remind" does. It helps a passage only if the topic matches too.
    Frame,
    /// It is not in the question, but an answer to such a question often has it. It too only helps.
    Hint,
}

#[derive(Clone, Debug)]
pub struct QueryTerm {
    pub text: String,
    pub role: TermRole,
    /// How often the question has it.
    pub count: usize,
}

/// The question's vector.
#[derive(Clone, Debug)]
pub struct Meaning {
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
    /// The normalised names and addresses that mean them when they stand beside a turn.
    pub labels: Vec<String>,
    /// The terms of each name, address or role by which a text may call them.
    pub aliases: Vec<Vec<String>>,
    /// Other people who share a name with them.
    pub namesakes: Vec<Id>,
}

/// Words of the question that may mean any of several people.
#[derive(Clone, Debug)]
pub struct UnclearName {
    pub candidates: Vec<Id>,
    pub terms: Vec<String>,
    /// The terms of the longer name that the words are part of, if they are.
    pub full_name: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub terms: Vec<QueryTerm>,
    pub meaning: Option<Meaning>,
    pub people: Vec<NamedPerson>,
    /// Nothing that may be about one of these people is found.
    pub unclear: Vec<UnclearName>,
    /// The days, months or years that the question names, as a clock on the wall shows them.
    pub periods: Vec<Range<Instant>>,
    /// The minutes by which the owner's clock is ahead of UTC, for messages that do not say.
    pub utc_offset: i16,
    pub says_i: bool,
    pub asks_what_the_assistant_said: bool,
}

fn as_frame(term: Term) -> QueryTerm {
    QueryTerm { text: term.text, role: TermRole::Frame, count: 1 }
}

impl Query {
    /// `names` are the words that were taken for known people, and `dates` are where the dates are.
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
        // "Thanks" and "good morning" ask for nothing.
        if names.is_empty() && written.iter().all(|term| text::is_pleasantry(&term.text)) {
            return Query {
                terms: written.into_iter().map(as_frame).collect(),
                ..Query::default()
            };
        }
        let sorted = written
            .into_iter()
            .map(|term| (role(&term), term.text))
            .sorted_by(|a, b| a.1.cmp(&b.1).then(a.0.cmp(&b.0)));
        let counted = sorted.dedup_by_with_count(|a, b| a.1 == b.1);
        let lowered = question.to_lowercase();
        let words = lowered.split(|c: char| !c.is_alphabetic()).collect_vec();
        let is_advice = |word: &str| ADVICE_WORDS.iter().any(|advice| word.starts_with(advice));
        let mut terms =
            counted.map(|(count, (role, text))| QueryTerm { text, role, count }).collect_vec();
        for (cues, hint) in HINTS {
            if words.iter().any(|word| cues.contains(word))
                && terms.iter().all(|term| term.text != hint)
            {
                terms.push(QueryTerm { text: hint.into(), role: TermRole::Hint, count: 1 });
            }
        }
        Query {
            terms,
            says_i: words.iter().any(|word| ["i", "my"].contains(word)),
            asks_what_the_assistant_said: words.windows(3).any(|three| {
                three[1] == "you" && three[0] != "would" && three[0] != "can" && is_advice(three[2])
            }),
            ..Query::default()
        }
    }

    pub fn has_topic(&self) -> bool {
        self.terms.iter().any(|term| term.role == TermRole::Topic)
    }

    pub fn topic(&self) -> impl Iterator<Item = &String> {
        self.terms.iter().filter(|term| term.role == TermRole::Topic).map(|term| &term.text)
    }

    pub fn add_to_topic(&mut self, terms: Vec<String>) {
        self.terms.retain(|known| !terms.contains(&known.text));
        self.terms.extend(terms.into_iter().map(|text| QueryTerm {
            text,
            role: TermRole::Topic,
            count: 1,
        }));
    }

    /// Makes the framing words the topic if there is no other, as in a search for "draft".
    pub fn take_every_word_as_topic(&mut self) {
        if !self.has_topic() && self.people.is_empty() && self.periods.is_empty() {
            self.terms.retain(|term| term.role != TermRole::Hint);
            self.terms.iter_mut().for_each(|term| term.role = TermRole::Topic);
        }
    }

    /// Whether a document was sent in one of the periods, or within some days after one.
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
            // A round number is an amount.
            term.role == TermRole::Topic && digits >= REFERENCE_DIGITS && !term.text.ends_with("00")
        };
        self.terms.iter().filter(is_reference).map(|term| term.text.as_str())
    }

    /// Where the question's words and names are in a text, in order and without overlaps.
    pub fn highlights(&self, text: &str) -> Vec<Span> {
        let asked = self.terms.iter().filter(|term| term.role <= TermRole::Date);
        let names = self.people.iter().flat_map(|person| person.aliases.iter().flatten());
        let wanted = asked.map(|term| &term.text).chain(names).collect_vec();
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
}
