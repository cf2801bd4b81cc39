//! Finding the words of a message that an item of a model's answer rests on.
//!
//! Small models misquote, so none is asked for a quotation. An item needs one statement of the message that has
//! all of its parties, and its words in their order. That holds in any language. An item without one is dropped.

use std::ops::Range;

use kith_domain::{
    command::Objection,
    identity::is_role_phrase,
    stem_set::{self, StemSet},
    wording::Wording,
};

use super::Segment;
use crate::{
    MentionKind, Proposal, ProposedMention,
    dates::is_calendar_word,
    gate::locate,
    lexicon::Class,
    reading::Reading,
    token::{self, Shape, Token},
};

pub type Party<'a> = (&'a str, MentionKind);

pub fn person(name: &str) -> Party<'_> {
    (name.trim(), MentionKind::Person)
}

/// Whether a text has a word that may be the name of someone other than `name`.
fn names_another(text: &str, name: &str) -> bool {
    let own = name.to_lowercase();
    let (tokens, _) = token::whole(text);
    tokens.iter().enumerate().any(|(at, token)| {
        let is_placed = at > 0 && tokens[at - 1].among(&["in", "at"]);
        let is_unknown = token.shape == Shape::Capital
            && !token.word.is_ordinary()
            && !is_calendar_word(&token.text);
        let is_name = token.word.is_given_name() && !token.word.is_ordinary() || is_unknown;
        is_name && !is_placed && !own.split(' ').any(|word| word == token.text)
    })
}

/// The statements of a segment, and the mentions that have been found in them.
pub struct Grounds<'a> {
    reading: &'a Reading<'a>,
    earlier: &'a str,
    /// The bytes of each stretch of a sentence that asserts something.
    statements: Vec<Range<usize>>,
    pub mentions: Vec<ProposedMention>,
}

impl<'a> Grounds<'a> {
    pub fn of(reading: &'a Reading<'a>, segment: &'a Segment) -> Self {
        // Between people, a request is often put as a question.
        let asserts_nothing = |token: &Token| match token.bar {
            None | Some(Objection::NotEnglish) => false,
            Some(Objection::Question) => !reading.message.has_addressee(),
            Some(_) => true,
        };
        let sentences = reading.sentences.iter().map(|sentence| &reading.tokens[sentence.clone()]);
        let runs = sentences.flat_map(|tokens| tokens.split(asserts_nothing));
        let spans = runs.filter_map(|run| {
            let last = run.iter().rfind(|token| token.shape != Shape::Mark)?;
            Some(run.first()?.span.start..last.span.end)
        });
        let statements = spans.filter(|span| segment.range.contains(&span.start)).collect();
        Grounds { reading, earlier: &segment.earlier, statements, mentions: Vec::new() }
    }

    /// A proposal that quotes the statement which best bears an item out, and the ids of the item's parties.
    pub fn find(
        &mut self,
        parties: &[Party],
        words: Option<&str>,
    ) -> Option<(Proposal, Vec<String>)> {
        let text = self.reading.message.text;
        let names: StemSet = parties.iter().flat_map(|(name, _)| stem_set::of(name)).collect();
        let wording = words.map(|words| Wording::of(words, &names));
        let says_something = words.is_none_or(|words| !stem_set::of(words).is_subset(&names));
        let candidates = self.statements.iter().filter_map(|span| {
            let said = Wording::of(&text[span.clone()], &names);
            let has_the_words =
                says_something && wording.as_ref().is_none_or(|wording| wording.is_within(&said));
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
        Some((Proposal { quote, start: Some(span.start), ..Proposal::default() }, ids))
    }

    /// How a statement refers to a party: by name, or by a pronoun after their name. The writer and the
    /// reader need no words, and get a mention with only an id.
    fn mention(&self, (name, kind): Party, statement: &Range<usize>) -> Option<ProposedMention> {
        let text = self.reading.message.text;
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
        let tokens = &self.reading.tokens[self.reading.covering(statement)];
        let pronoun = tokens.iter().find(|token| token.among(&["he", "she", "him", "her", "his"]));
        let pronoun = pronoun.filter(|_| kind == MentionKind::Person)?;
        // A weak model takes "him" for whoever comes to mind, so nobody else may be named before it.
        let before = &text[..pronoun.span.start];
        if let Ok(span) = locate(before, name, None) {
            return named(span.start).filter(|_| !names_another(before, name));
        }
        let turn = self.earlier.lines().rfind(|turn| names_another(turn, ""))?;
        let is_clear = locate(turn, name, None).is_ok() && !names_another(turn, name);
        is_clear.then(|| ProposedMention { name: Some(name.into()), ..at(pronoun.span.clone()) })
    }

    /// An English statement must say "I" or "you", or leave out its subject as a diary does.
    fn may_speak_of_writer(&self, statement: &Range<usize>) -> bool {
        let range = self.reading.covering(statement);
        let tokens = &self.reading.tokens[range.clone()];
        let is_said = tokens.iter().any(|token| {
            token.among(&["i", "me", "my", "mine", "we", "us", "our", "you", "your"])
                || token.word.role.is_some_and(|role| role.is_name)
        });
        let lacks_subject =
            tokens.first().is_some_and(|first| first.forms() != 0 || first.has(Class::Event));
        is_said || lacks_subject || !self.reading.is_mostly_english(&range)
    }

    /// Whether some bytes can name someone. A weak model also gives "cashews" and "tomorrow" as parties.
    fn is_name(&self, span: &Range<usize>) -> bool {
        let range = self.reading.covering(span);
        let tokens = &self.reading.tokens[range.clone()];
        let sentence = self.reading.around(&range);
        let is_careless = self.reading.all().at(sentence.start).shape == Shape::Lower;
        let is_name_word = |token: &Token| {
            let is_unknown = !token.word.is_ordinary() && !is_calendar_word(&token.text);
            token.word.is_given_name()
                || token.has(Class::Brand)
                || token.word.role.is_some_and(|role| role.is_name)
                || is_unknown && token.is_word() && (token.shape != Shape::Lower || is_careless)
        };
        let is_titled = tokens.len() > 1 && tokens.iter().all(|token| token.shape != Shape::Lower);
        tokens.first().is_some_and(is_name_word)
            || is_titled
            || is_role_phrase(&self.reading.message.text[span.clone()])
    }
}
