//! Decides from the words before it whether a word is a finite verb, and finds its subject.

use crate::{
    english::{
        clause::{Clause, Tense},
        entities::Referent,
        phrase::SubjectList,
        sentence::Sentence,
    },
    lexicon::{Class, form},
    text::token::Shape,
};

/// The subject of a finite verb.
pub enum Subject {
    /// People, whose words begin at `start`. A quote of the clause begins at `core`.
    People { people: Vec<Referent>, start: usize, core: usize },
    /// It is left out, and is someone nearby: Ana in "Ana rows and lives in Oslo".
    Shared(Vec<Referent>),
    /// It is left out as in a diary, and is usually the author: "Met Ana today".
    Dropped,
    /// The verb gives the purpose of these people's call or message: "Bo rang to say", "Bo texted
    /// asking".
    Purpose(Vec<Referent>),
    /// It is a thing, whose words begin at this index: "The report went out".
    Thing(usize),
    /// There is none, because the verb is an order: "Send the report".
    Imperative,
}

/// A word that may be a finite verb.
#[derive(Clone, Copy)]
struct Candidate {
    at: usize,
    /// The index of the first adverb or negation just before it, or else `at`.
    group: usize,
    /// It is an auxiliary in a finite form.
    is_auxiliary: bool,
}

impl Sentence<'_> {
    /// The subject of the word at `at`, or `None` if that word is not a finite verb. Its verb group
    /// begins at `group`, and `earlier` is the clauses before it.
    pub fn subject_of(&self, group: usize, at: usize, earlier: &[Clause]) -> Option<Subject> {
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        let previous = earlier.last();
        let is_auxiliary = token.is_auxiliary()
            && !token.among(&["be", "being", "having", "doing", "done"])
            || token.is("'s")
            || tokens.spell(at, "need not");
        let verb = Candidate { at, group, is_auxiliary };
        let people = self
            .adjacent_subject(verb, previous)
            .or_else(|| self.subject_across_comma(verb))
            .or_else(|| self.purpose_subject(at, previous));
        let undated = self.date_at(group.wrapping_sub(1)).map_or(group, |date| date.range.start);
        people.or_else(|| {
            if self.is_boundary(group) || undated == 0 {
                self.omitted_subject(verb, earlier)
            } else {
                self.thing_subject(verb, previous)
            }
        })
    }

    /// The people directly before the verb, or before its "who": "Ana rows", "Ana, who rows".
    fn adjacent_subject(&self, verb: Candidate, previous: Option<&Clause>) -> Option<Subject> {
        let Candidate { at, group, is_auxiliary } = verb;
        let tokens = self.tokens;
        let is_relative = tokens.before(group).is("who");
        let edge = if is_relative {
            group
                - 1
                - usize::from(
                    tokens.before(group - 1).is(",")
                        && !self.phrases.iter().any(|phrase| phrase.range.end == group - 1),
                )
        } else {
            group
        };
        let index = self.phrases.iter().position(|phrase| phrase.range.end == edge)?;
        if is_relative {
            let people = self.phrases[index].who.clone();
            return Some(Subject::People { people, start: group - 1, core: group - 1 });
        }
        self.phrase_as_subject(index, at, is_auxiliary, previous)
    }

    /// A subject that commas separate from its verb.
    fn subject_across_comma(&self, verb: Candidate) -> Option<Subject> {
        let Candidate { at, group, is_auxiliary } = verb;
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        // In "Ana, whom I mentor, rows", the verb is Ana's.
        let opener =
            (0..group.saturating_sub(1)).rfind(|at| tokens.at(*at).is(",")).filter(|comma| {
                tokens.before(group).is(",")
                    && tokens.at(comma + 1).among(&["who", "whom", "whose"])
            });
        let outer = opener.and_then(|comma| {
            self.phrases.iter().find(|phrase| {
                [comma, comma + 1].contains(&phrase.range.end) && phrase.range.start == 0
            })
        });
        if let Some(outer) =
            outer.filter(|_| is_auxiliary || token.is_form(form::THIRD | form::PAST))
        {
            return Some(Subject::Shared(outer.who.clone()));
        }
        // In "Born in Oslo, my father rows", the one who was born comes after the comma.
        let main = tokens
            .find(at..self.length(), |token| token.is(","))
            .and_then(|comma| self.phrase_at(comma + 1));
        let main = main.filter(|main| {
            group == 0
                && !token.is_form(form::PAST | form::GERUND | form::BASE)
                && token.is_form(form::PARTICIPLE)
                && self.verb_follows(main.range.end)
        })?;
        Some(Subject::Shared(main.who.clone()))
    }

    /// Whoever called or wrote in the clause before, if the verb says why: "Bo rang to ask".
    fn purpose_subject(&self, at: usize, previous: Option<&Clause>) -> Option<Subject> {
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        let is_purpose = (token.is_form(form::GERUND)
            || token.is_form(form::BASE) && tokens.before(at).is("to"))
            && (token.word.is_any(&[Class::Ask, Class::Offer, Class::Promise, Class::Cancel])
                || ["say", "tell"].contains(&token.word.lemma));
        let call = previous.filter(|last| {
            is_purpose
                && last.happened()
                && (last.verb.meeting.is_some() || last.verb.lemma == "write")
        })?;
        Some(Subject::Purpose(call.subject.clone()))
    }

    /// The subject of a verb that opens its clause. It is shared with the clause before, or
    /// dropped, or the verb is an order.
    fn omitted_subject(&self, verb: Candidate, earlier: &[Clause]) -> Option<Subject> {
        let Candidate { at, group, is_auxiliary } = verb;
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        let previous = earlier.last();
        let is_past = token.is_form(form::PAST);
        let is_joined = tokens.before(group).among(&["and", "but", ",", "then", "&"]);
        // In "Ana said she'd go and left", "left" continues "said".
        let root = previous.map(|last| {
            last.parent
                .filter(|_| is_past && last.tense == Tense::Future)
                .map_or(last, |parent| &earlier[parent])
        });
        if let Some(last) = root.filter(|last| is_joined && !last.subject.is_empty()) {
            return self
                .continues_clause(verb, last)
                .then(|| Subject::Shared(last.subject.clone()));
        }
        let is_stative = token.word.is_any(&[Class::Like, Class::Dwell, Class::Owe])
            && !token.is("like")
            || token.has(Class::Work) && tokens.at(at + 1).among(&["at", "for"]);
        let is_noun = self.verb_follows(at + 1)
            && !is_auxiliary
            && !token.is("got")
            && !tokens.at(at + 1).word.is_noun()
            && self.phrase_at(at + 1).is_none();
        match () {
            () if is_noun || token.is("'s") || token.is("done") => None,
            // "Lives in Oslo" is about the one other person who was just mentioned.
            () if token.is_form(form::THIRD) => {
                let about = self.only_recent_person().filter(|_| {
                    earlier.is_empty()
                        && (is_stative
                            || token.word.is_any(&[Class::Habit, Class::Work])
                            || token.is("has"))
                });
                about.map(|who| Subject::Shared(vec![who]))
            }
            () if is_past
                || token.is_form(form::GERUND | form::PARTICIPLE)
                || is_stative
                || is_auxiliary && !token.is("do") =>
            {
                Some(Subject::Dropped)
            }
            () => (token.is_form(form::BASE) && (previous.is_none() || !is_joined))
                .then_some(Subject::Imperative),
        }
    }

    /// Whether a word after "and" or a comma is a second verb for the subject of `last`. Its form
    /// must fit that clause: "Ana rows and lives in Oslo", but not "Ana likes tea and walks".
    fn continues_clause(&self, verb: Candidate, last: &Clause) -> bool {
        let Candidate { at, group, is_auxiliary } = verb;
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        let is_past = token.is_form(form::PAST);
        is_auxiliary
            || is_past && last.tense != Tense::Future
            || token.is_form(form::THIRD)
                && last.tense != Tense::Future
                && (!token.word.is_noun()
                    || token.word.is_any(&[
                        Class::Work,
                        Class::Dwell,
                        Class::Habit,
                        Class::AnswerTo,
                    ]) && group + 1 < self.length()
                        && !tokens.at(at + 1).is_break())
            || token.is_form(form::BASE)
                && last.subject == [Referent::Author]
                && last.tense == Tense::Present
                && token.word.is_any(&[
                    Class::Like,
                    Class::Dwell,
                    Class::Work,
                    Class::AnswerTo,
                    Class::Owe,
                ])
            || token.is_form(form::GERUND)
                && (last.is_copula() || last.is_progressive)
                && tokens.before(group).is("and")
    }

    /// A thing as the subject: "the report went out", "her birthday is in May".
    fn thing_subject(&self, verb: Candidate, previous: Option<&Clause>) -> Option<Subject> {
        let Candidate { at, group, is_auxiliary } = verb;
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        let is_past = token.is_form(form::PAST);
        let before = tokens.before(group);
        let follows_noun = before.is_content()
            || before.among(&["it", "that", "this", "there", "everything", "which", "one"]);
        let floor = previous.map_or(0, |last| last.head + 1);
        let first = (floor..group)
            .rfind(|at| self.is_boundary(*at) || tokens.before(*at).has(Class::Subordinator));
        let is_verb = is_auxiliary
            && !(token.is("'s")
                && before.is_content()
                && !tokens.at(at + 1).is_form(form::PARTICIPLE))
            || (is_past
                || token.is("done")
                || before.has(Class::Birthday) && token.is_form(form::THIRD))
                && first.is_some();
        // In "the leaving do.", "do" is a noun.
        let is_noun_do = token.is("do") && before.is_content() && !tokens.at(at + 1).is_word();
        (follows_noun && is_verb && !is_noun_do && group > floor).then(|| {
            Subject::Thing(
                first.unwrap_or(
                    (floor..group)
                        .rfind(|at| {
                            tokens.at(*at).word.is_any(&[
                                Class::Determiner,
                                Class::Possessive,
                                Class::Pronoun,
                            ])
                        })
                        .unwrap_or(group - 1),
                ),
            )
        })
    }

    /// The phrase at `index` of `phrases`, if it is the subject of the verb at `at`. The verb must
    /// agree with it, and it must not be the object of a word before it.
    fn phrase_as_subject(
        &self,
        index: usize,
        at: usize,
        is_auxiliary: bool,
        previous: Option<&Clause>,
    ) -> Option<Subject> {
        let phrase = &self.phrases[index];
        let token = self.tokens.at(at);
        let SubjectList { mut people, start: mut first } = self.list_ending_with(index);
        if token.is_form(form::THIRD) && !token.is_form(form::BASE | form::PAST) {
            people = phrase.who.clone();
            first = phrase.range.start;
        }
        let word = self.tokens.at(phrase.range.start);
        let before = self.tokens.before(first);
        let is_nominative = word.among(&["i", "we", "he", "she", "they"]);
        let is_plural = people.len() > 1 || word.among(&["i", "we", "you", "they"]);
        // In "Bo supports Leeds", a noun is a verb because it follows a person who opens a clause.
        let is_noun_as_verb = token.has(Class::Common)
            && self.is_boundary(first)
            && self.is_sure(&people)
            && self.tokens.at(at + 1).is_word()
            && !self.verb_follows(at + 1);
        let is_third = token.is_form(form::THIRD)
            || token.text.ends_with('s')
                && token.shape == Shape::Lower
                && (!token.word.is_ordinary() || is_noun_as_verb)
                && !before.has(Class::Determiner);
        let agrees = is_auxiliary
            || token.is_form(form::PAST)
            || if is_plural {
                token.is_form(form::BASE) || is_nominative && token.is_content()
            } else {
                is_third
            };
        let is_accusative = word.among(&["me", "us", "him", "her", "them"])
            && phrase.range.len() == 1
            && first == phrase.range.start;
        let is_object = before.has(Class::Preposition) && !before.has(Class::Subordinator)
            || previous.is_some_and(|last| {
                last.head + 1 == first
                    && !(last.verb.is_any(&[Class::Know, Class::Doubt])
                        || last.is(Class::Say)
                            && (last.verb.lemma != "tell" && is_auxiliary
                                || ["say", "hear", "learn", "mention"].contains(&last.verb.lemma)))
            });
        let is_owned = before.word.is_any(&[Class::Determiner]) && !before.is("that")
            || word.is("the") && phrase.range.len() == 2 && !self.is_sure(&people);
        let can_be_subject = is_nominative
            || !is_owned
                && !is_accusative
                && !is_object
                && !phrase.is_predicate
                && !before.is_auxiliary();
        (agrees && can_be_subject && !phrase.is_possessor).then(|| {
            let core = if people.len() > 1 { first } else { phrase.core };
            Subject::People { people, start: first, core }
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_subject_may_be_shared_or_left_out() {
        check(&[
            ("Ana hates figs and lives in Oslo.", "fact: Ana hates figs; fact: Ana lives in Oslo"),
            ("Ana, whom I mentor, lives in Oslo.", "fact: Ana lives in Oslo"),
            ("Ana is here. Lives in Oslo.", "fact: Ana lives in Oslo"),
            ("Moved to Oslo.", "fact: I moved to Oslo; completed?"),
        ]);
    }
}
