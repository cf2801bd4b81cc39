//! Whether a word is a finite verb, judged by what stands before it, and whose it is.

use super::clauses::{Clause, Tense};
use super::{Sentence, cast::Ref};
use crate::{
    lexicon::{Class, form},
    token::Shape,
};

pub(super) enum Lead {
    People(Vec<Ref>, usize, usize),
    /// Left out: the subject of the clause before, or the author.
    Shared(Vec<Ref>),
    Dropped,
    /// What a call or a message was for: "rang to say", "texted asking".
    Purpose(Vec<Ref>),
    Thing(usize),
    Imperative,
}

impl Sentence<'_> {
    /// What stands before a verb, if it is a finite one.
    pub(super) fn lead(&self, group: usize, at: usize, earlier: &[Clause]) -> Option<Lead> {
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        let previous = earlier.last();
        let is_auxiliary = token.is_auxiliary()
            && !token.among(&["be", "being", "having", "doing", "done"])
            || token.is("'s")
            || tokens.spell(at, "need not");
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
        if let Some(index) = self.phrases.iter().position(|phrase| phrase.range.end == edge) {
            if is_relative {
                return Some(Lead::People(self.phrases[index].who.clone(), group - 1, group - 1));
            } else if let Some(lead) = self.subject(index, at, is_auxiliary, previous) {
                return Some(lead);
            }
        }
        // After "Ana, whom I mentor," the verb is Ana's.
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
            return Some(Lead::Shared(outer.who.clone()));
        }
        // "Born in Oslo, my father…".
        let main = tokens
            .find(at..self.length(), |token| token.is(","))
            .and_then(|comma| self.phrase_at(comma + 1));
        if let Some(main) = main.filter(|main| {
            group == 0
                && !token.is_form(form::PAST | form::GERUND | form::BASE)
                && token.is_form(form::PARTICIPLE)
                && self.verb_follows(main.range.end)
        }) {
            return Some(Lead::Shared(main.who.clone()));
        }
        let is_purpose = (token.is_form(form::GERUND)
            || token.is_form(form::BASE) && tokens.before(at).is("to"))
            && (token.word.is_any(&[Class::Ask, Class::Offer, Class::Promise, Class::Cancel])
                || ["say", "tell"].contains(&token.word.lemma));
        if let Some(call) = previous.filter(|last| {
            is_purpose
                && last.happened()
                && (last.verb.meeting.is_some() || last.verb.lemma == "write")
        }) {
            return Some(Lead::Purpose(call.subject.clone()));
        }
        let undated = self.date_at(group.wrapping_sub(1)).map_or(group, |date| date.range.start);
        let is_past = token.is_form(form::PAST);
        if self.is_boundary(group) || undated == 0 {
            let is_joined = tokens.before(group).among(&["and", "but", ",", "then", "&"]);
            let is_finite = |last: &&Clause| {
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
                        && last.subject == [Ref::Author]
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
            };
            // After "said I'd go", "and left" goes on from "said".
            let root = previous.map(|last| {
                last.parent
                    .filter(|_| is_past && last.tense == Tense::Future)
                    .map_or(last, |parent| &earlier[parent])
            });
            if let Some(last) = root.filter(|last| is_joined && !last.subject.is_empty()) {
                return Some(last).filter(is_finite).map(|last| Lead::Shared(last.subject.clone()));
            }
            let is_stative = token.word.is_any(&[Class::Like, Class::Dwell, Class::Owe])
                && !token.is("like")
                || token.has(Class::Work) && tokens.at(at + 1).among(&["at", "for"]);
            let is_noun = self.verb_follows(at + 1)
                && !is_auxiliary
                && !token.is("got")
                && !tokens.at(at + 1).word.is_noun()
                && self.phrase_at(at + 1).is_none();
            return match () {
                () if is_noun || token.is("'s") || token.is("done") => None,
                () if token.is_form(form::THIRD) => {
                    let about = self.only_other().filter(|_| {
                        earlier.is_empty()
                            && (is_stative
                                || token.word.is_any(&[Class::Habit, Class::Work])
                                || token.is("has"))
                    });
                    about.map(|who| Lead::Shared(vec![who]))
                }
                () if is_past
                    || token.is_form(form::GERUND | form::PARTICIPLE)
                    || is_stative
                    || is_auxiliary && !token.is("do") =>
                {
                    Some(Lead::Dropped)
                }
                () => (token.is_form(form::BASE) && (previous.is_none() || !is_joined))
                    .then_some(Lead::Imperative),
            };
        }
        let before = tokens.before(group);
        let is_headed = before.is_content()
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
        let is_party = token.is("do") && before.is_content() && !tokens.at(at + 1).is_word();
        (is_headed && is_verb && !is_party && group > floor).then(|| {
            Lead::Thing(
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

    /// Whether a phrase is the subject of the verb after it.
    fn subject(
        &self,
        index: usize,
        at: usize,
        is_auxiliary: bool,
        previous: Option<&Clause>,
    ) -> Option<Lead> {
        let phrase = &self.phrases[index];
        let token = self.tokens.at(at);
        let (mut people, mut first) = self.group_ending(index);
        if token.is_form(form::THIRD) && !token.is_form(form::BASE | form::PAST) {
            people = phrase.who.clone();
            first = phrase.range.start;
        }
        let word = self.tokens.at(phrase.range.start);
        let before = self.tokens.before(first);
        let is_nominative = word.among(&["i", "we", "he", "she", "they"]);
        let is_plural = people.len() > 1 || word.among(&["i", "we", "you", "they"]);
        // "Bo supports Leeds": after someone who opens a clause, a noun is a verb.
        let is_verbed = token.has(Class::Common)
            && self.is_boundary(first)
            && self.is_sure(&people)
            && self.tokens.at(at + 1).is_word()
            && !self.verb_follows(at + 1);
        let is_third = token.is_form(form::THIRD)
            || token.text.ends_with('s')
                && token.shape == Shape::Lower
                && (!token.word.is_ordinary() || is_verbed)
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
        let is_governed = before.has(Class::Preposition) && !before.has(Class::Subordinator)
            || previous.is_some_and(|last| {
                last.head + 1 == first
                    && !(last.verb.is_any(&[Class::Know, Class::Doubt])
                        || last.is(Class::Say)
                            && (last.verb.lemma != "tell" && is_auxiliary
                                || ["say", "hear", "learn", "mention"].contains(&last.verb.lemma)))
            });
        let is_owned = before.word.is_any(&[Class::Determiner]) && !before.is("that")
            || word.is("the") && phrase.range.len() == 2 && !self.is_sure(&people);
        let is_free = is_nominative
            || !is_owned
                && !is_accusative
                && !is_governed
                && !phrase.is_predicate
                && !before.is_auxiliary();
        (agrees && is_free && !phrase.is_possessor).then(|| {
            Lead::People(people.clone(), first, if people.len() > 1 { first } else { phrase.core })
        })
    }
}
