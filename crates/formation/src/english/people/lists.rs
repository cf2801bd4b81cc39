//! Joins neighbouring phrases into lists of people: "Ana, Bo and I".

use crate::{
    english::{
        phrase::{PeopleList, SubjectList},
        sentence::Sentence,
    },
    lexicon::Class,
};

impl Sentence<'_> {
    /// The list that ends with the phrase at index `last` of `phrases`.
    pub fn list_ending_with(&self, last: usize) -> SubjectList {
        let mut first = last;
        while let Some(before) = first.checked_sub(1).map(|index| &self.phrases[index]) {
            let between = before.range.end..self.phrases[first].range.start;
            let is_joined =
                !self.tokens.any(between.clone(), |token| !token.among(&[",", "and", "&"]));
            let has_and = first < last || self.tokens.before(between.end).among(&["and", "&"]);
            // After a single phrase, ", and" joins two clauses and not two people.
            let joins_clauses = first == last
                && between.len() == 2
                && !self.tokens.before(before.range.start).is(",");
            if between.is_empty()
                || joins_clauses
                || !is_joined
                || !has_and
                || before.is_predicate
                || before.is_possessor
            {
                break;
            }
            first -= 1;
        }
        // In "I met Ana and Bo was there", Ana is an object, so only Bo is the subject.
        let lead = self.tokens.before(self.phrases[first].range.start);
        let is_object = lead.has(Class::Preposition) && !lead.has(Class::Subordinator)
            || lead.forms() != 0
                && !lead.word.is_any(&[Class::Know, Class::Doubt, Class::Filler])
                && !["say", "hear"].contains(&lead.word.lemma)
                && self.date_at(self.phrases[first].range.start.wrapping_sub(1)).is_none();
        let first = if is_object { last } else { first };
        SubjectList {
            people: self.phrases[first..=last]
                .iter()
                .flat_map(|phrase| phrase.who.clone())
                .collect(),
            start: self.phrases[first].range.start,
        }
    }

    /// The list that begins at a token. Each of its phrases must begin before `limit`.
    pub fn people_at(&self, at: usize, limit: usize) -> Option<PeopleList> {
        let usable = |at: usize| {
            self.phrase_at(at)
                .filter(|phrase| !phrase.is_possessor && !phrase.is_predicate && at < limit)
        };
        let first = usable(at)?;
        let mut people = first.who.clone();
        let mut end = first.range.end;
        loop {
            let next = self.tokens.skip(end, |token| token.among(&[",", "and", "&"]));
            let is_listed = self.tokens.any(end..limit, |token| token.among(&["and", "&"]));
            let Some(more) = usable(next).filter(|_| next > end && is_listed) else {
                return Some(PeopleList { people, end });
            };
            people.extend(&more.who);
            end = more.range.end;
        }
    }
}
