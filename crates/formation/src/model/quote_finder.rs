//! Finds the sentence of a message to quote for each item of a model's answer.
//!
//! Small models misquote, so no model is asked for a quote. An item needs one statement in the
//! message that refers to all of its parties and has its words in the same order. This works in any
//! language. An item without such a statement is dropped.

use std::ops::Range;

use kith_domain::{
    command::Objection,
    identity::is_role_phrase,
    stem_set::{self, StemSet},
    wording::Wording,
};

use super::segment::Segment;
use crate::{
    gate::quotes::locate,
    lexicon::Class,
    parsed::ParsedMessage,
    proposal::{MentionKind, Proposal, ProposedMention},
    text::{
        calendar_words::is_calendar_word,
        token::{Shape, Token},
        tokenizer::{Tokenized, tokenize},
    },
};

/// A person or an organization, as the model names them.
#[derive(Clone, Copy)]
pub struct Party<'a> {
    pub name: &'a str,
    pub kind: MentionKind,
}

pub fn person(name: &str) -> Party<'_> {
    Party { name: name.trim(), kind: MentionKind::Person }
}

/// The statement that was found for an item.
pub struct Quoted {
    /// A proposal with only its quote filled in.
    pub proposal: Proposal,
    /// The mention id of each party, in the order in which the parties were given.
    pub ids: Vec<String>,
}

/// Whether a text has a word that may be the name of someone other than `name`. A name after "in"
/// or "at" is taken for a place.
fn names_another(text: &str, name: &str) -> bool {
    let own = name.to_lowercase();
    let Tokenized { tokens, .. } = tokenize(text);
    tokens.iter().enumerate().any(|(at, token)| {
        let is_placed = at > 0 && tokens[at - 1].among(&["in", "at"]);
        let is_unknown = token.shape == Shape::Capital
            && !token.word.is_ordinary()
            && !is_calendar_word(&token.text);
        let is_name = token.word.is_given_name() && !token.word.is_ordinary() || is_unknown;
        is_name && !is_placed && !own.split(' ').any(|word| word == token.text)
    })
}

/// The statements of one segment, and the mentions that have been found in them so far.
pub struct QuoteFinder<'a> {
    parsed: &'a ParsedMessage<'a>,
    /// What the model was shown of the earlier turns.
    earlier: &'a str,
    /// The bytes of each part of a sentence that is not excluded.
    statements: Vec<Range<usize>>,
    pub mentions: Vec<ProposedMention>,
}

impl<'a> QuoteFinder<'a> {
    pub fn of(parsed: &'a ParsedMessage<'a>, segment: &'a Segment) -> Self {
        // A question to another person is kept, because a request is often put as one.
        let asserts_nothing = |token: &Token| match token.exclusion {
            None | Some(Objection::NotEnglish) => false,
            Some(Objection::Question) => !parsed.message.has_addressee(),
            Some(_) => true,
        };
        let sentences = parsed.sentences.iter().map(|sentence| &parsed.tokens[sentence.clone()]);
        let runs = sentences.flat_map(|tokens| tokens.split(asserts_nothing));
        let spans = runs.filter_map(|run| {
            let last = run.iter().rfind(|token| token.shape != Shape::Mark)?;
            Some(run.first()?.span.start..last.span.end)
        });
        let statements = spans.filter(|span| segment.range.contains(&span.start)).collect();
        QuoteFinder { parsed, earlier: &segment.earlier, statements, mentions: Vec::new() }
    }

    /// Finds the statement that refers to all `parties` and contains `words`, and records the
    /// parties' mentions. If several fit, the one that needs the fewest pronouns wins.
    pub fn find(&mut self, parties: &[Party], words: Option<&str>) -> Option<Quoted> {
        let text = self.parsed.message.text;
        let names: StemSet = parties.iter().flat_map(|party| stem_set::of(party.name)).collect();
        let wording = words.map(|words| Wording::of(words, &names));
        let says_something = words.is_none_or(|words| !stem_set::of(words).is_subset(&names));
        let candidates = self.statements.iter().filter_map(|span| {
            let stated = Wording::of(&text[span.clone()], &names);
            let has_the_words =
                says_something && wording.as_ref().is_none_or(|wording| wording.is_within(&stated));
            let mentions: Vec<ProposedMention> =
                parties.iter().map(|party| self.mention(*party, span)).collect::<Option<_>>()?;
            let by_pronoun = mentions
                .iter()
                .filter(|one| !one.quote.is_empty() && !text[span.clone()].contains(&one.id))
                .count();
            has_the_words.then(|| (by_pronoun, span.clone(), mentions))
        });
        let (_, span, mentions) = candidates.min_by_key(|(by_pronoun, ..)| *by_pronoun)?;
        let ids = mentions.iter().map(|mention| mention.id.clone()).collect();
        for mention in mentions.into_iter().filter(|mention| !mention.quote.is_empty()) {
            if self.mentions.iter().all(|known| known.id != mention.id) {
                self.mentions.push(mention);
            }
        }
        let quote = text[span.clone()].to_owned();
        let proposal = Proposal { quote, start: Some(span.start), ..Proposal::default() };
        Some(Quoted { proposal, ids })
    }

    /// How a statement refers to a party: by name, or by a pronoun that follows their name. The
    /// author and the addressee get a mention with only an id.
    fn mention(
        &self,
        Party { name, kind }: Party,
        statement: &Range<usize>,
    ) -> Option<ProposedMention> {
        let text = self.parsed.message.text;
        let reserved = match &*name.to_lowercase() {
            "me" | "i" | "writer" | "the writer" => Some("author"),
            "you" => Some("addressee"),
            _ => None,
        };
        if let Some(id) = reserved {
            let is_present = kind == MentionKind::Person && self.may_speak_of_writer(statement);
            return is_present
                .then(|| ProposedMention { id: id.into(), ..ProposedMention::default() });
        }
        let at = |span: Range<usize>| ProposedMention {
            id: name.into(),
            kind: Some(kind),
            quote: text[span.clone()].into(),
            start: Some(span.start),
            ..ProposedMention::default()
        };
        let named = |start: usize| {
            Some(start..start + name.len()).filter(|span| self.is_name(span)).map(at)
        };
        if let Ok(inside) = locate(&text[statement.clone()], name, None) {
            return named(statement.start + inside.start);
        }
        let tokens = &self.parsed.tokens[self.parsed.tokens_at(statement)];
        let pronoun = tokens.iter().find(|token| token.among(&["he", "she", "him", "her", "his"]));
        let pronoun = pronoun.filter(|_| kind == MentionKind::Person)?;
        // A weak model takes "him" for anyone, so the pronoun counts only if nobody else is named
        // before it.
        let before = &text[..pronoun.span.start];
        if let Ok(span) = locate(before, name, None) {
            return named(span.start).filter(|_| !names_another(before, name));
        }
        let turn = self.earlier.lines().rfind(|turn| names_another(turn, ""))?;
        let is_clear = locate(turn, name, None).is_ok() && !names_another(turn, name);
        is_clear.then(|| ProposedMention { name: Some(name.into()), ..at(pronoun.span.clone()) })
    }

    /// Whether a statement can be about the author or the addressee. In English it must have a word
    /// such as "I" or "you", or leave out its subject as a diary does.
    fn may_speak_of_writer(&self, statement: &Range<usize>) -> bool {
        let range = self.parsed.tokens_at(statement);
        let tokens = &self.parsed.tokens[range.clone()];
        let has_personal_word = tokens.iter().any(|token| {
            token.among(&["i", "me", "my", "mine", "we", "us", "our", "you", "your"])
                || token.word.role.is_some_and(|role| role.is_name)
        });
        let lacks_subject =
            tokens.first().is_some_and(|first| first.forms() != 0 || first.has(Class::Event));
        has_personal_word || lacks_subject || !self.parsed.is_mostly_english(&range)
    }

    /// Whether some bytes of the message can be a name. A weak model also gives "cashews" and
    /// "tomorrow" as parties.
    fn is_name(&self, span: &Range<usize>) -> bool {
        let range = self.parsed.tokens_at(span);
        let tokens = &self.parsed.tokens[range.clone()];
        let sentence = self.parsed.whole_sentences(&range);
        let omits_capitals = self.parsed.all().at(sentence.start).shape == Shape::Lower;
        let is_name_word = |token: &Token| {
            let is_unknown = !token.word.is_ordinary() && !is_calendar_word(&token.text);
            token.word.is_given_name()
                || token.has(Class::Brand)
                || token.word.role.is_some_and(|role| role.is_name)
                || is_unknown && token.is_word() && (token.shape != Shape::Lower || omits_capitals)
        };
        let is_titled = tokens.len() > 1 && tokens.iter().all(|token| token.shape != Shape::Lower);
        tokens.first().is_some_and(is_name_word)
            || is_titled
            || is_role_phrase(&self.parsed.message.text[span.clone()])
    }
}
