//! A model's answer, and the search for the words of the message that each of its items rests on.
//!
//! Small models misquote, so none is asked for a quotation. An item needs one statement of the message that has
//! all of its parties, and its words in their order. That holds in any language, and an item without one is dropped.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{
    command::Stance,
    gist::{self, Gist},
    identity::is_role_phrase,
    limits,
    record::{Act, Category, CommitmentState, InteractionKind, Predicate},
    wording::Wording,
};
use serde::Deserialize;

use super::Segment;
use crate::{
    MentionKind, Proposal, ProposalKind, Proposals, ProposedMention,
    gate::locate,
    lexicon::Class,
    proposal::each_alone,
    reading::Reading,
    token::{Shape, Token},
};

#[derive(Deserialize)]
pub struct Note {
    #[serde(default, deserialize_with = "each_alone")]
    relationships: Vec<Option<Relationship>>,
    #[serde(default, deserialize_with = "each_alone")]
    facts: Vec<Option<Fact>>,
    #[serde(default, deserialize_with = "each_alone")]
    commitments: Vec<Option<Commitment>>,
    #[serde(default, deserialize_with = "each_alone")]
    interactions: Vec<Option<Interaction>>,
}

#[derive(Deserialize)]
struct Fact {
    about: String,
    statement: String,
    category: Option<Category>,
}

#[derive(Deserialize)]
struct Relationship {
    subject: String,
    predicate: Predicate,
    object: Option<String>,
    organization: Option<String>,
    #[serde(default)]
    ended: bool,
    valid_from: Option<String>,
    valid_to: Option<String>,
}

#[derive(Deserialize)]
struct Commitment {
    debtor: String,
    beneficiary: String,
    description: String,
    act: Option<Act>,
    due: Option<String>,
    state: Option<CommitmentState>,
}

#[derive(Deserialize)]
struct Interaction {
    with: Vec<String>,
    kind: Option<InteractionKind>,
    occurred_at: Option<String>,
}

impl Note {
    pub fn proposals(self, reading: &Reading, segment: &Segment) -> Proposals {
        let mut grounds = Grounds::of(reading, segment);
        let mut items = Vec::new();
        items.extend(first(self.relationships).map(|tie| tie.proposal(&mut grounds)));
        items.extend(first(self.facts).map(|fact| fact.proposal(&mut grounds)));
        items.extend(first(self.commitments).map(|promise| promise.proposal(&mut grounds)));
        items.extend(first(self.interactions).map(|event| event.proposal(&mut grounds)));
        Proposals { mentions: grounds.mentions.into_iter().map(Some).collect(), items }
    }
}

fn first<T>(items: Vec<Option<T>>) -> impl Iterator<Item = T> {
    items.into_iter().flatten().take(limits::PROPOSALS)
}

impl Fact {
    fn proposal(self, grounds: &mut Grounds) -> Option<Proposal> {
        let (quoting, ids) = grounds.find(&[person(&self.about)], Some(&self.statement))?;
        // A statement of one or two words, such as "nurse", needs its sentence to be understood.
        let is_sentence = self.statement.split_whitespace().count() > 2;
        Some(Proposal {
            kind: Some(ProposalKind::Fact),
            subject: ids.into_iter().next(),
            statement: is_sentence.then_some(self.statement),
            category: self.category,
            ..quoting
        })
    }
}

impl Relationship {
    fn proposal(self, grounds: &mut Grounds) -> Option<Proposal> {
        use Predicate::{BoardMember, Employment, Founder, Investor};
        let other = match matches!(self.predicate, Employment | Founder | BoardMember | Investor) {
            true => (
                self.organization.as_ref().or(self.object.as_ref())?.as_str(),
                MentionKind::Organization,
            ),
            false => person(self.object.as_ref()?),
        };
        let (quoting, ids) = grounds.find(&[person(&self.subject), other], None)?;
        let (subject, object) = ids.into_iter().collect_tuple()?;
        Some(Proposal {
            kind: Some(ProposalKind::Relationship),
            subject: Some(subject),
            predicate: Some(self.predicate),
            object: Some(object),
            stance: self.ended.then_some(Stance::Ended),
            valid_from: written_date(&quoting, self.valid_from),
            valid_to: written_date(&quoting, self.valid_to),
            ..quoting
        })
    }
}

impl Commitment {
    fn proposal(self, grounds: &mut Grounds) -> Option<Proposal> {
        let parties = [person(&self.debtor), person(&self.beneficiary)];
        let (quoting, ids) = grounds.find(&parties, Some(&self.description))?;
        let (debtor, beneficiary) = ids.into_iter().collect_tuple()?;
        let state = self.state.filter(|state| *state != CommitmentState::Open);
        Some(Proposal {
            kind: Some(if state.is_some() {
                ProposalKind::Transition
            } else {
                ProposalKind::Commitment
            }),
            debtor: Some(debtor),
            beneficiary: Some(beneficiary),
            description: Some(self.description),
            act: self.act,
            due: written_date(&quoting, self.due),
            state,
            ..quoting
        })
    }
}

impl Interaction {
    fn proposal(self, grounds: &mut Grounds) -> Option<Proposal> {
        let names = self.with.iter().map(String::as_str).chain(["me"]);
        let (quoting, ids) = grounds.find(&names.map(person).collect_vec(), None)?;
        let participants = ids.into_iter().unique().collect_vec();
        (participants.len() > 1).then(|| Proposal {
            kind: Some(ProposalKind::Interaction),
            interaction: self.kind,
            participants,
            occurred_at: written_date(&quoting, self.occurred_at),
            ..quoting
        })
    }
}

/// A model is not told when the message was sent, so a date counts only in the message's own words.
fn written_date(quoting: &Proposal, date: Option<String>) -> Option<String> {
    date.filter(|words| locate(&quoting.quote, words, None).is_ok())
}

type Party<'a> = (&'a str, MentionKind);

fn person(name: &str) -> Party<'_> {
    (name.trim(), MentionKind::Person)
}

/// The statements of a segment, and the mentions that have been found in them.
struct Grounds<'a> {
    reading: &'a Reading<'a>,
    earlier: &'a str,
    /// The bytes of each stretch of a sentence that asserts something.
    statements: Vec<Range<usize>>,
    mentions: Vec<ProposedMention>,
}

impl<'a> Grounds<'a> {
    fn of(reading: &'a Reading<'a>, segment: &'a Segment) -> Self {
        use kith_domain::command::Objection::{NotEnglish, Question};
        // Between people, a request is often put as a question.
        let asserts_nothing = |token: &Token| match token.bar {
            None | Some(NotEnglish) => false,
            Some(Question) => !reading.message.has_addressee(),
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
    fn find(&mut self, parties: &[Party], words: Option<&str>) -> Option<(Proposal, Vec<String>)> {
        let text = self.reading.message.text;
        let names: Gist = parties.iter().flat_map(|(name, _)| gist::of(name)).collect();
        let wording = words.map(|words| Wording::of(words, &names));
        let says_something = words.is_none_or(|words| !gist::of(words).is_subset(&names));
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
        if let Ok(before) = locate(&text[..statement.start], name, None) {
            return named(before.start);
        }
        locate(self.earlier, name, None).ok()?;
        Some(ProposedMention { name: Some(name.into()), ..at(pronoun.span.clone()) })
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
            let is_unknown =
                !token.word.is_ordinary() && !crate::dates::is_calendar_word(&token.text);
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
