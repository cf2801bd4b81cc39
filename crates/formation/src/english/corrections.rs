//! What the owner says about memory itself: two namesakes, and someone to forget.

use itertools::Itertools;
use kith_domain::{command::Stance, record::Predicate};

use super::{
    Sentence,
    cast::{Entity, Ref},
    role_at,
};
use crate::{
    Proposal, ProposalKind,
    lexicon::{Class, form},
};

impl Sentence<'_> {
    /// "The Alex from the board is not Alex from my club", "they are two different Sams".
    pub(super) fn namesakes(&mut self) -> Option<()> {
        let tokens = self.tokens;
        let length = self.length();
        let named = |who: &Ref| {
            self.discourse
                .cast
                .get(*who)
                .filter(|entity| entity.name.is_some())
                .map(|entity| (*who, entity.key.clone()))
        };
        let people = self
            .phrases
            .iter()
            .filter(|phrase| {
                !(phrase.is_possessor
                    || phrase.is_predicate
                    || phrase.range.len() == 1 && tokens.at(phrase.core).word.is_grammar())
            })
            .filter_map(|phrase| Some((phrase.range.clone(), named(phrase.who.first()?)?)))
            .collect_vec();
        let says = |words: &str| (0..length).any(|at| tokens.spell(at, words));
        let is_stated = [
            "different people",
            "different person",
            "two different",
            "separate people",
            "not the same person",
            "not the same guy",
            "not the same woman",
            "not the same man",
        ]
        .into_iter()
        .any(says);
        let pair =
            people.iter().tuple_combinations().find(|((first, (_, one)), (second, (_, other)))| {
                let between = first.end..second.start;
                let is_denied = (between.len() <= 5
                    || tokens.spell(between.end.wrapping_sub(2), "is not"))
                    && tokens.any(between.clone(), |token| token.is("not"))
                    && tokens.any(between.clone(), |token| token.among(&["is", "'s", ","]))
                    && !tokens.any(between.clone(), |token| {
                        token.is_form(form::BASE) && token.is_content()
                    });
                let is_alike = one.split(' ').next() == other.split(' ').next();
                is_alike
                    && (is_denied
                        || is_stated
                        || tokens.any(between, |token| token.is("different"))
                        || says("not the same"))
                    || is_stated && people.len() == 2
            });
        let (one, mut other) = match (pair, &people[..]) {
            (Some(((_, (one, _)), (_, (other, _)))), _) => (*one, *other),
            // "That's a different Alex".
            (None, [(range, (only, _)), ..])
                if tokens.any(range.clone(), |token| token.is("different"))
                    && !tokens.any(0..range.start, |token| token.has(Class::Meet)) =>
            {
                (*only, *only)
            }
            _ if is_stated || says("not the same") && says("two") => self.last_namesakes()?,
            _ => return None,
        };
        self.discourse.cast.vouch(&[one, other]);
        if one == other {
            let twin = Entity { description: None, ..self.discourse.cast.get(one)?.clone() };
            self.discourse.cast.0.push(twin);
            other = Ref::Entity(self.discourse.cast.0.len() - 1);
        }
        let end = self.tokens.find(0..length, |token| token.bar.is_some()).unwrap_or(length);
        let proposal = Proposal {
            participants: vec![one.id()?, other.id()?],
            ..self.quoting(ProposalKind::Distinct, 0..end)?
        };
        self.discourse.items.insert(0, proposal);
        Some(())
    }

    /// "She works at Globex, not Acme" and "he is my cousin, not my brother" deny the second.
    pub(super) fn contrast(&mut self) -> Option<()> {
        let tokens = self.tokens;
        let at = (0..self.length()).find(|at| tokens.spell(*at, ", not"))? + 2;
        let is_here = |item: &&Proposal| {
            item.start >= Some(tokens.at(0).span.start)
                && item.start < Some(tokens.at(at - 2).span.start)
                && item.stance == Some(Stance::Holds)
        };
        let stated = self
            .discourse
            .items
            .iter()
            .rev()
            .filter(is_here)
            .find(|item| item.predicate.is_some())?
            .clone();
        let author = Ref::Author.id();
        let denial = if stated.predicate == Some(Predicate::Employment) {
            let name = self.company_at(at + usize::from(tokens.at(at).among(&["at", "for"])))?;
            let quoting = self.quoting(ProposalKind::Relationship, 0..name.end)?;
            Proposal {
                subject: stated.subject,
                predicate: stated.predicate,
                object: self.company(&name).id(),
                ..quoting
            }
        } else {
            let (role, words) = role_at(tokens, at + 1).filter(|_| tokens.at(at).is("my"))?;
            let sides = [stated.subject, stated.object];
            let holder = sides
                .iter()
                .find(|side| **side != author)
                .filter(|_| sides.contains(&author))?
                .clone();
            let (subject, object) =
                if role.is_upward { (author, holder) } else { (holder, author) };
            let is_other =
                Some(role.predicate) != stated.predicate && !tokens.at(words.end).is_content();
            let quoting =
                self.quoting(ProposalKind::Relationship, at - 1..words.end).filter(|_| is_other)?;
            Proposal { subject, predicate: Some(role.predicate), object, ..quoting }
        };
        self.propose(Some(Proposal { stance: Some(Stance::Never), if_known: true, ..denial }))
            .then_some(())
    }

    /// The two people of one given name whom the message has named, if there are just two.
    fn last_namesakes(&self) -> Option<(Ref, Ref)> {
        let named =
            self.discourse.cast.0.iter().enumerate().filter(|(_, entity)| entity.name.is_some());
        let pairs = named.tuple_combinations().filter(|((_, one), (_, other))| {
            one.key.split(' ').next() == other.key.split(' ').next()
        });
        pairs
            .exactly_one()
            .ok()
            .map(|((one, _), (other, _))| (Ref::Entity(one), Ref::Entity(other)))
    }

    /// "Forget Maya", "delete everything you know about her". Not "forget Maya's address".
    pub(super) fn forgetting(&mut self) -> Option<()> {
        let tokens = self.tokens;
        let length = self.length();
        let verb = tokens
            .find(0..length, |token| token.has(Class::Forget) && token.is_form(form::BASE))?;
        let lead = (0..verb).rfind(|at| tokens.at(*at).is_break()).map_or(0, |mark| mark + 1)..verb;
        let is_order = !tokens.any(lead.clone(), |token| {
            !token.has(Class::Filler)
                && !token.among(&[
                    "please", "can", "could", "would", "you", "i", "want", "like", "need", "to",
                    "just", "now", "also", "and", "so", "kindly",
                ])
        });
        let is_own = tokens.any(lead.clone(), |token| token.is("i"))
            && !tokens.any(lead, |token| token.is("you"));
        let is_scope = |token: &crate::token::Token| {
            token.among(&[
                "what",
                "whatever",
                "everything",
                "all",
                "anything",
                "that",
                "you",
                "i",
                "have",
                "know",
                "remember",
                "told",
                "said",
                "stored",
                "saved",
                "about",
                "on",
                "of",
                "the",
                "your",
                "memories",
                "memory",
                "records",
                "notes",
                "data",
                "information",
                "info",
                "every",
                "trace",
                "ever",
            ])
        };
        let start = (verb + 1..length).find(|at| {
            !is_scope(tokens.at(*at))
                || self
                    .phrase_at(*at)
                    .is_some_and(|phrase| matches!(phrase.who[..], [Ref::Entity(_)]))
        })?;
        let (people, end) = self
            .people_at(start, length)
            .filter(|_| is_order && !is_own && !self.message.has_addressee())?;
        let next = tokens.at(end);
        let is_whole = end >= length
            || next.is_break()
            || next.has(Class::Adverb)
            || next.among(&["entirely", "altogether", "permanently", "forever"])
            || tokens.spell(end, "from your")
            || tokens.spell(end, "from memory")
            || tokens.spell(end, "for good")
            || next.has(Class::Pronoun);
        for who in people.into_iter().filter(|who| is_whole && matches!(who, Ref::Entity(_))) {
            let proposal = self
                .asking(ProposalKind::Forget, verb..end)
                .map(|proposal| Proposal { subject: who.id(), ..proposal });
            self.propose(proposal);
        }
        Some(())
    }
}
