//! Finds the person who has a role, in the words after it ("my sister Maya") or before it ("Maya is
//! my sister").

use std::ops::Range;

use crate::{
    english::{
        entities::Confidence,
        phrase::{PersonName, Phrase},
        sentence::Sentence,
    },
    lexicon::{Class, Role},
    text::token::{Shape, Token},
};

/// Verbs that take a person and then a thing, as in "gave my son a book".
const GIVING_VERBS: &[&str] = &[
    "give", "buy", "get", "teach", "show", "send", "feed", "read", "make", "cook", "lend", "offer",
];

/// The person before a role who is said to have it.
pub struct PrecedingHolder {
    pub subject: Phrase,
    /// The index of "is" in "Bo is my friend". It is `None` in "Bo, my friend,".
    pub link: Option<usize>,
}

impl Sentence<'_> {
    /// Whether the word after a role is a thing that the person was given or shown, as in "I gave
    /// my son Tylenol". In "I gave my son Kip a book" it is a name, because another object follows.
    /// `phrase` is the index of "my".
    pub fn is_thing_given(&self, phrase: usize, name: &Range<usize>) -> bool {
        let first = self.tokens.at(name.start).word;
        let next = self.tokens.at(name.end);
        let has_other_object = self.date_at(name.end).is_none()
            && (next.is_content()
                || next.is("to")
                || next.word.is_any(&[Class::Determiner, Class::Possessive, Class::QuestionWord]));
        GIVING_VERBS.contains(&self.tokens.before(phrase).word.lemma)
            && !first.is_given_name()
            && !has_other_object
    }

    /// The names after a role that ends at `at`: "my sister Maya", "my sister is called Maya", "my
    /// sons Al and Bo". Only a plural role can have several.
    pub fn names_after(&self, at: usize, role: Role, opens_sentence: bool) -> Vec<PersonName> {
        let tokens = self.tokens;
        let mut next = at;
        // A description may come between the role and the name: "my friend from school, Ana".
        if let Some(end) =
            self.description_at(at, &["from", "at", "in", "on"]).map(|words| words.end).filter(
                |end| tokens.at(*end).among(&[",", "is"]) || tokens.at(*end).word.is_given_name(),
            )
        {
            next = end;
        }
        let is_set_off = tokens.at(next).among(&[",", "(", ":", "-", "–", "—"]);
        next += usize::from(is_set_off) + 2 * usize::from(tokens.spell(next, "'s name"));
        let after_verb = tokens.skip(next, |token| token.among(&["is", "are", "'s", "now"]));
        let after_verb = after_verb + usize::from(tokens.at(after_verb).is("also"));
        let is_equated = after_verb > next;
        let is_called = tokens.at(after_verb).among(&["called", "named"]);
        let is_called = is_called
            && (is_equated
                || is_set_off
                || tokens.before(at).has(Class::Job)
                || tokens.at(after_verb).is("named")
                || tokens.any(at.saturating_sub(3)..at, |token| token.is("a")));
        let is_announced = is_called || tokens.before(next).is("name");
        if tokens.at(next).is("'s") && !is_called {
            return Vec::new();
        }
        let mut names = Vec::new();
        next = after_verb + usize::from(is_called);
        while let Some(PersonName { name, confidence }) = self.name_at(next, true) {
            let first = tokens.at(name.start);
            let after = tokens.at(name.end);
            let is_adjective = first.has(Class::Place)
                || first.has(Class::Trait)
                || ["ian", "an", "ish", "ese"].iter().any(|ending| first.text.ends_with(ending))
                    && name.len() == 1;
            let is_name = first.word.is_given_name()
                && !(first.word.is_ordinary() && first.shape == Shape::Lower)
                || first.shape == Shape::Capital && !is_adjective;
            let is_new_clause = is_set_off && !opens_sentence && self.verb_follows(name.end);
            if is_equated && !is_announced && (!is_name || after.is("'s"))
                || is_new_clause
                || is_set_off && first.shape == Shape::Lower && !is_name && after.is_content()
            {
                break;
            }
            next = tokens.skip(name.end, |token| token.among(&[",", "and", "&"]));
            let goes_on = role.is_plural && next > name.end;
            names.push(PersonName { name, confidence });
            if !goes_on {
                break;
            }
        }
        // In "my parents, Ana told me", one name after a comma does not name the parents.
        names.truncate(if role.is_plural && names.len() == 1 && is_set_off {
            0
        } else {
            names.len()
        });
        names
    }

    /// The phrase just before the role at `start..end`, if the role is said of it: "Bo is my
    /// friend", or "Bo, my friend,".
    pub fn preceding_holder(
        &self,
        start: usize,
        end: usize,
        role: Role,
    ) -> Option<PrecedingHolder> {
        let tokens = self.tokens;
        let before = self.phrases.last().filter(|before| !before.is_predicate)?;
        let between = before.range.end..start;
        let is_link = |token: &Token| {
            token.word.lemma == "be" || token.among(&["'s", "became", "become", "remains"])
        };
        let is_aside = |token: &Token| {
            token.has(Class::Adverb)
                || token.among(&[
                    "not", "never", "no", "longer", "one", "of", "who", ",", "has", "have", "used",
                    "to",
                ])
        };
        if tokens.at(end).is("'s") {
            return None;
        }
        if let Some(link) = between
            .clone()
            .rfind(|at| is_link(tokens.at(*at)))
            .filter(|_| !tokens.any(between.clone(), |token| !is_link(token) && !is_aside(token)))
        {
            let who = if role.is_plural {
                self.list_ending_with(self.phrases.len() - 1).people
            } else {
                before.who.clone()
            };
            return Some(PrecedingHolder {
                subject: Phrase { who, ..before.clone() },
                link: Some(link),
            });
        }
        let rest = self
            .description_at(end, &["from", "at", "in", "on", "of", "across", "since", "down"])
            .map_or(end, |words| words.end);
        let is_closed = rest >= self.length()
            || tokens.at(rest).is_break()
                && !(tokens.at(rest + 1).is("and") && self.name_at(rest + 2, false).is_some());
        let is_named = before.who.iter().all(|who| {
            self.discourse.entities.get(*who).is_some_and(|entity| entity.name.is_some())
        });
        let is_aside =
            between.len() == 1 && tokens.at(between.start).among(&[",", "(", "-", "–", "—"]);
        let is_unmarked = between.is_empty()
            && self.has_no_capitals
            && before.range.start == 0
            && self.verb_follows(end);
        (is_named && !role.is_plural && (is_aside && is_closed || is_unmarked)).then(|| {
            let closes = tokens.at(rest).among(&[",", ")", "-", "–", "—"]);
            let end = if is_aside { rest + usize::from(closes) } else { end };
            PrecedingHolder {
                subject: Phrase { range: before.range.start..end, ..before.clone() },
                link: None,
            }
        })
    }

    /// Records on each of a phrase's people that they have a role, unless the words between deny it
    /// ("is not", "was"). If the role is an aside, as in "Bo, my friend,", the phrase is removed so
    /// that a longer one can replace it.
    pub fn give_role(
        &mut self,
        subject: &Phrase,
        words: Range<usize>,
        role: Role,
        distinguisher: Option<String>,
        is_aside: bool,
    ) {
        let quote = self.tokens.span(&(subject.core..words.end));
        let is_denied = self.tokens.any(subject.range.end..words.start, |token| {
            token.among(&["not", "never", "no", "was", "used"])
        });
        self.discourse.entities.confirm_people(&subject.who);
        for who in subject.who.iter().filter(|_| !is_denied) {
            if let Some(entity) = self.discourse.entities.get_mut(*who) {
                entity.gender = entity.gender.or(role.gender);
                entity.confidence = Confidence::Sure;
                if entity.distinguisher.is_none() && entity.quote.start == quote.start {
                    entity.quote = quote.clone();
                    entity.distinguisher = distinguisher.clone();
                }
            }
        }
        if is_aside {
            self.phrases.pop();
        }
    }
}
