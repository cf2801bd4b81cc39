//! Resolves pronouns. A pronoun refers only to someone in the same message, and only if nobody else
//! fits as well.

use std::ops::Range;

use itertools::Itertools;

use crate::{
    english::{
        entities::{Confidence, Referent},
        phrase::Phrase,
        sentence::{RecentMention, Sentence},
    },
    lexicon::{Class, Gender, form},
};

/// A pronoun can refer to someone at most this many sentences back.
const REACH: usize = 3;

impl Sentence<'_> {
    /// Records the people of a phrase as candidates for later pronouns, and drops those that are
    /// too far back.
    pub fn remember_mention(&mut self, phrase: &Phrase) {
        let sentence = self.number;
        let end = phrase.range.end;
        let is_possessor = phrase.is_possessor;
        let is_subject = !is_possessor && (self.verb_follows(end) || self.tokens.at(end).is("'s"));
        let is_likely_person =
            is_subject || self.tokens.before(phrase.range.start).among(&["with", "to", "met"]);
        self.discourse.recent_mentions.retain(|mention| mention.sentence + REACH >= sentence);
        for who in phrase.who.iter().copied().filter(|_| !phrase.is_predicate) {
            if self
                .discourse
                .entities
                .get(who)
                .is_some_and(|entity| entity.confidence > Confidence::Doubtful)
            {
                self.discourse.recent_mentions.push(RecentMention {
                    who,
                    sentence,
                    end,
                    is_subject,
                    is_possessor,
                    is_likely_person,
                });
            }
        }
    }

    /// The one person other than the author whom the last few sentences mention. If there are
    /// several, it is the only one who is certainly a person.
    pub fn only_recent_person(&self) -> Option<Referent> {
        let mention = self
            .discourse
            .recent_mentions
            .iter()
            .filter(|mention| !mention.is_possessor)
            .map(|mention| mention.who);
        let sure = mention.clone().filter(|who| self.is_sure(&[*who])).all_equal_value();
        sure.ok().or_else(|| mention.clone().all_equal_value().ok())
    }

    /// The one person whom this sentence mentions, even if only as an owner, as in "Ana's ladder".
    pub fn only_person_here(&self) -> Option<Referent> {
        let here =
            self.discourse.recent_mentions.iter().filter(|mention| mention.sentence == self.number);
        here.map(|mention| mention.who).all_equal_value().ok()
    }

    /// The bytes of each phrase for a particular thing, such as "my ladder", to which a later "it"
    /// may refer.
    pub fn things(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let tokens = self.tokens;
        let is_noun = |at: &usize| {
            let token = tokens.at(*at);
            token.is_content()
                && token.exclusion.is_none()
                && self.date_at(*at).is_none()
                && !token.is_form(form::PAST)
        };
        let thing = |at: usize| {
            let owner = self.phrase_at(at).filter(|phrase| phrase.is_possessor);
            let is_led = tokens.at(at).word.is_any(&[Class::Determiner, Class::Possessive])
                && !tokens.at(at).is("that")
                && self.phrase_at(at).is_none();
            let noun = owner
                .map(|owner| owner.range.end + 1)
                .or(is_led.then_some(at + 1))
                .filter(is_noun)?;
            Some(tokens.span(&(at..(noun..range.end).find(|at| !is_noun(at)).unwrap_or(range.end))))
        };
        range.clone().filter_map(thing).collect()
    }

    /// The people whom the pronoun at a token refers to, or `None` if the token is not a personal
    /// pronoun. Resolving "he" or "she" also fixes that person's gender.
    pub fn pronoun(&mut self, at: usize) -> Option<Vec<Referent>> {
        let token = self.tokens.at(at);
        let gender = match &*token.text {
            "i" | "me" | "my" | "myself" | "we" | "us" | "our" => {
                return Some(vec![Referent::Author]);
            }
            "you" | "your" => {
                return Some(vec![if self.message.has_addressee() {
                    Referent::Addressee
                } else {
                    Referent::Unknown
                }]);
            }
            "he" | "him" | "his" => Gender::Male,
            "she" | "her" => Gender::Female,
            "they" | "them" | "their" => return Some(self.they(at)),
            _ => return None,
        };
        let who = self.antecedent(at, gender);
        if let Some(entity) = who.and_then(|who| self.discourse.entities.get_mut(who)) {
            entity.gender = Some(gender);
            entity.confidence = Confidence::Sure;
            entity.may_be_a_word = false;
        }
        Some(vec![who.unwrap_or(Referent::Unknown)])
    }

    /// Resolves "they" or "their" to the two people of this sentence or the one before. It can also
    /// be one named person with a role or a description, who was a subject and whose gender is
    /// unknown.
    fn they(&self, at: usize) -> Vec<Referent> {
        let mention = &self.discourse.recent_mentions;
        let last = mention.iter().filter(|one| {
            Some(one.sentence) == mention.last().map(|last| last.sentence)
                && one.sentence + 1 >= self.number
        });
        let people = last.clone().map(|one| one.who).dedup().collect_vec();
        let is_neutral = |who: &Referent| {
            self.discourse.entities.get(*who).is_some_and(|entity| {
                entity.gender.is_none() && entity.name.is_some() && entity.distinguisher.is_some()
            })
        };
        let is_subject = last.clone().any(|one| one.is_subject) && !self.tokens.at(at).is("them");
        match &people[..] {
            [only] if is_neutral(only) && is_subject && self.discourse.company.is_none() => people,
            [_, _]
                if self.is_sure(&people)
                    && !last.clone().any(|one| one.is_possessor)
                    && !self.tokens.at(at).is("them") =>
            {
                people
            }
            _ => vec![Referent::Unknown],
        }
    }

    /// Resolves "he" or "she" among the people of the latest sentence that has anyone who fits. It
    /// tries these in turn, and each must leave exactly one person: everyone, those who are not
    /// owners, the subject who is speaking or owning, those of known gender, and those who are
    /// likely to be people.
    fn antecedent(&self, at: usize, gender: Gender) -> Option<Referent> {
        let token = self.tokens.at(at);
        let tokens = self.tokens;
        let gender_of =
            |who: Referent| self.discourse.entities.get(who).and_then(|entity| entity.gender);
        let is_here = |mention: &RecentMention| mention.sentence == self.number;
        let is_object = token.is("him") || token.is("her") && !tokens.at(at + 1).is_content();
        // In "Ana asked her", "her" is not Ana.
        let subject = self.discourse.recent_mentions.last().filter(|mention| {
            is_here(mention)
                && mention.is_subject
                && !(mention.end..at).any(|word| {
                    let is_infinitive =
                        tokens.before(word).is("to") && tokens.at(word).is_content();
                    is_infinitive || tokens.at(word).among(&["i", "we", "and", ","])
                })
        });
        let ruled_out = subject.filter(|_| is_object).map(|mention| mention.who);
        let fitting = self.discourse.recent_mentions.iter().filter(|mention| {
            Some(mention.who) != ruled_out
                && gender_of(mention.who).is_none_or(|known| known == gender)
        });
        let latest = fitting.clone().next_back()?.sentence;
        let near = fitting.filter(|mention| mention.sentence == latest).collect_vec();
        let only = |test: &dyn Fn(&RecentMention) -> bool| {
            near.iter()
                .filter(|mention| test(mention))
                .map(|mention| mention.who)
                .all_equal_value()
                .ok()
        };
        let follows_speech = tokens.any(at.saturating_sub(3)..at, |token| {
            token.word.is_any(&[Class::Say, Class::Promise, Class::Offer])
        });
        let is_own_clause =
            latest == self.number && (follows_speech || token.has(Class::Possessive) && !is_object);
        let last = near.last().map(|mention| mention.who).filter(|who| gender_of(*who).is_some());
        only(&|_| true)
            .or_else(|| only(&|mention| !mention.is_possessor))
            .or_else(|| only(&|mention| mention.is_subject && is_own_clause))
            .or_else(|| {
                only(&|mention| gender_of(mention.who).is_some()).filter(|who| Some(*who) == last)
            })
            .or_else(|| only(&|mention| self.is_sure(&[mention.who]) || mention.is_likely_person))
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_pronoun_refers_to_the_only_one_who_fits() {
        check(&[
            ("Maria is here. She hates figs.", "fact: Maria hates figs"),
            ("Maria and John are here. He hates figs.", "fact: John hates figs"),
            ("Maria and Anna are here. She hates figs.", ""),
        ]);
    }
}
