//! The state that the rules share: the sentence being read, and what is known from the sentences
//! before it.

use std::ops::Range;

use kith_domain::command::Objection;

use super::{
    entities::{Confidence, Entities, Referent},
    phrase::{Phrase, RoleRelationship},
};
use crate::{
    dates::{Calendar, Dated, Day},
    message::Message,
    parsed::ParsedMessage,
    proposal::{Proposal, ProposalKind, Remark},
    text::token::{Shape, Token, Tokens},
};

/// What carries over from one sentence of a message to the next.
#[derive(Default)]
pub struct Discourse {
    pub entities: Entities,
    /// The people in the last few sentences, to whom a pronoun may refer.
    pub recent_mentions: Vec<RecentMention>,
    /// The people whom "we" includes besides the author.
    pub companions: Vec<Referent>,
    /// The day of the last interaction, which a later clause with "we" shares.
    pub day: Option<Day>,
    /// The subject of the last clause that had people as its subject.
    pub subject: Vec<Referent>,
    /// The last organization named, to which "there" and "its board" refer.
    pub company: Option<Referent>,
    /// The bytes of the things in the last sentence, to which "it" may refer.
    pub things: Vec<Range<usize>>,
    /// The proposals so far.
    pub proposals: Vec<Proposal>,
    pub remarks: Vec<Remark>,
}

/// A person in a recent sentence, and how they appeared in it.
#[derive(Clone, Copy)]
pub struct RecentMention {
    pub who: Referent,
    /// The number of the sentence.
    pub sentence: usize,
    /// The index of the token after their phrase.
    pub end: usize,
    pub is_subject: bool,
    pub is_possessor: bool,
    /// They are a subject or follow "with", "to" or "met", so they are likely a person even if
    /// their name is unknown.
    pub is_likely_person: bool,
}

/// One sentence, with what has been found in it so far.
pub struct Sentence<'a> {
    pub message: &'a Message<'a>,
    pub tokens: Tokens<'a>,
    /// Its position in the message, from 0.
    pub number: usize,
    /// No word after the first is capitalised, apart from "I".
    pub has_no_capitals: bool,
    /// It has no capitals, and one is plainly missing, as in "i met ana". A word in lower case may
    /// then be a name.
    pub omits_capitals: bool,
    pub calendar: Calendar,
    pub dates: Vec<Dated>,
    /// The phrases that refer to people, in order.
    pub phrases: Vec<Phrase>,
    /// The relationships that role phrases state. They are proposed once the clauses are known.
    pub role_relationships: Vec<RoleRelationship>,
    pub discourse: &'a mut Discourse,
}

impl<'a> Sentence<'a> {
    /// The sentence at position `number` in a message, with its dates found.
    pub fn new(parsed: &'a ParsedMessage<'a>, number: usize, discourse: &'a mut Discourse) -> Self {
        let range = &parsed.sentences[number];
        let tokens = Tokens(&parsed.tokens[range.clone()]);
        let is_capital = |token: &Token| token.shape == Shape::Capital && !token.is("i");
        let has_no_capitals = !tokens.any(1..range.len(), is_capital);
        let omits_capitals = has_no_capitals
            && (tokens.at(tokens.skip(0, |token| !token.is_word())).shape == Shape::Lower
                || tokens.any(0..range.len(), |token| {
                    token.shape == Shape::Lower
                        && (token.is("i")
                            || token.word.is_given_name() && !token.word.is_ordinary())
                }));
        Sentence {
            message: parsed.message,
            tokens,
            number,
            has_no_capitals,
            omits_capitals,
            calendar: parsed.calendar,
            dates: parsed.dates_in(range),
            phrases: Vec::new(),
            role_relationships: Vec::new(),
            discourse,
        }
    }

    /// The number of tokens.
    pub fn length(&self) -> usize {
        self.tokens.0.len()
    }

    /// Some tokens as they were written.
    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.message.text[self.tokens.span(range)]
    }

    /// The date that contains a token.
    pub fn date_at(&self, at: usize) -> Option<&crate::dates::Dated> {
        self.dates.iter().find(|date| date.range.contains(&at))
    }

    /// The phrase about people that begins at a token.
    pub fn phrase_at(&self, at: usize) -> Option<&Phrase> {
        self.phrases.iter().find(|phrase| phrase.range.start == at)
    }

    /// Whether all of these are certainly people. The author, the addressee and `Unknown` always
    /// are.
    pub fn is_sure(&self, people: &[Referent]) -> bool {
        people.iter().all(|who| {
            self.discourse
                .entities
                .get(*who)
                .is_none_or(|entity| entity.confidence == Confidence::Sure)
        })
    }

    /// Starts a proposal that quotes some tokens. Returns `None` if there are none, or if any is
    /// excluded.
    pub fn proposal_quoting(&self, kind: ProposalKind, range: Range<usize>) -> Option<Proposal> {
        (!self.tokens.any(range.clone(), |token| token.exclusion.is_some()))
            .then(|| self.proposal_allowing_question(kind, range))?
    }

    /// Like `proposal_quoting`, but the tokens may be a question, as a request often is.
    pub fn proposal_allowing_question(
        &self,
        kind: ProposalKind,
        range: Range<usize>,
    ) -> Option<Proposal> {
        let is_excluded = self.tokens.any(range.clone(), |token| {
            token.exclusion.is_some_and(|exclusion| exclusion != Objection::Question)
        });
        (!is_excluded && !range.is_empty()).then(|| Proposal {
            kind: Some(kind),
            quote: self.text(&range).into(),
            start: Some(self.tokens.span(&range).start),
            ..Proposal::default()
        })
    }

    /// Adds a proposal, unless the message is mail and the rules in `mail` drop it. Returns whether
    /// there was one, dropped or not.
    pub fn propose(&mut self, proposal: Option<Proposal>) -> bool {
        let is_made = proposal.is_some();
        let kept = proposal.filter(|made| !self.message.is_mail() || self.is_kept_from_mail(made));
        self.discourse.proposals.extend(kept);
        is_made
    }
}
