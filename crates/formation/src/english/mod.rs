//! The built-in extractor: an analyser of English that proposes only what it is sure of.
//!
//! Each sentence goes through three steps. [`people`] finds the phrases that refer to someone,
//! [`clauses`] finds each verb with its subject, tense and polarity, and the other modules each
//! read one kind of meaning from a clause by the class of its verb.

mod acts;
mod aliases;
mod cast;
mod clauses;
mod commitments;
mod complements;
mod corrections;
mod events;
mod facts;
mod mail;
mod meetings;
mod names;
mod people;
mod posts;
mod progress;
mod pronouns;
mod remarks;
mod requests;
mod roles;
mod sorts;
mod subjects;
mod ties;
mod verbs;
mod work;

use std::ops::Range;

use kith_domain::{command::Objection, limits};
pub use roles::role_at;

use self::{
    cast::{Cast, Ref},
    people::Phrase,
    roles::Tie,
};
use crate::{
    Message, Proposal, ProposalKind, Proposals,
    dates::{Calendar, Dated, Day},
    reading::{Reading, Tokens},
    token::{Shape, Token},
};

/// What carries over from one sentence to the next.
#[derive(Default)]
struct Discourse {
    cast: Cast,
    seen: Vec<pronouns::Seen>,
    /// Whom "we" takes in besides the author.
    companions: Vec<Ref>,
    /// When they last met.
    day: Option<Day>,
    /// The subject of the last clause, and the last organization.
    subject: Vec<Ref>,
    company: Option<Ref>,
    /// The things that the last sentence spoke of.
    things: Vec<Range<usize>>,
    items: Vec<Proposal>,
    remarks: Vec<Remark>,
}

/// Bytes of a plain statement, and the ids of the mentions that it speaks of.
pub type Remark = (Range<usize>, Vec<String>);

struct Sentence<'a> {
    message: &'a Message<'a>,
    tokens: Tokens<'a>,
    number: usize,
    /// Whether it has no capital after its first word, and whether one is plainly missing too.
    is_lower: bool,
    is_careless: bool,
    calendar: Calendar,
    dates: Vec<Dated>,
    phrases: Vec<Phrase>,
    ties: Vec<Tie>,
    discourse: &'a mut Discourse,
}

pub fn propose(reading: &Reading) -> (Proposals, Vec<Remark>) {
    let mut discourse = Discourse::default();
    for (number, range) in reading.sentences.iter().enumerate() {
        let tokens = Tokens(&reading.tokens[range.clone()]);
        let is_unusable = |bar| {
            matches!(bar, Some(Objection::Pasted | Objection::Secret | Objection::NotEnglish))
        };
        if discourse.cast.is_full() || discourse.items.len() > 2 * limits::PROPOSALS {
            break;
        } else if tokens.0.iter().all(|token| is_unusable(token.bar)) {
            continue;
        }
        let is_capital = |token: &Token| token.shape == Shape::Capital && !token.is("i");
        let is_lower = !tokens.any(1..range.len(), is_capital);
        let is_careless = is_lower
            && (tokens.at(tokens.skip(0, |token| !token.is_word())).shape == Shape::Lower
                || tokens.any(0..range.len(), |token| {
                    token.shape == Shape::Lower
                        && (token.is("i")
                            || token.word.is_given_name() && !token.word.is_ordinary())
                }));
        let message = reading.message;
        let dates = reading.dates_in(range);
        let phrases = Vec::new();
        let ties = Vec::new();
        let discourse = &mut discourse;
        Sentence {
            message,
            tokens,
            number,
            is_lower,
            is_careless,
            calendar: reading.calendar,
            dates,
            phrases,
            ties,
            discourse,
        }
        .read();
    }
    (discourse.cast.proposals(reading.message.text, discourse.items), discourse.remarks)
}

impl Sentence<'_> {
    fn read(mut self) {
        self.find_people();
        let clauses = self.clauses();
        self.namesakes();
        self.forgetting();
        self.named_ties(&clauses);
        self.aliases();
        self.bare_events(&clauses);
        self.requests();
        for (index, clause) in clauses.iter().enumerate() {
            let parent = clause.parent.map(|parent| &clauses[parent]);
            let is_said = self.commitment(clause, parent);
            if !is_said && !clause.is_guessed && !self.work(clause) && !self.tie(clause) {
                self.fact(clause);
            }
            self.event(clause, &clauses[..index]);
            if !is_said {
                self.completion(clause);
            }
            if !clause.subject.is_empty() {
                self.discourse.subject = clause.subject.clone();
            }
        }
        self.bare_progress(&clauses);
        self.likewise();
        self.contrast();
        self.remarks(&clauses);
        self.discourse.things = self.things(0..self.length());
    }

    fn length(&self) -> usize {
        self.tokens.0.len()
    }

    fn text(&self, range: &Range<usize>) -> &str {
        &self.message.text[self.tokens.span(range)]
    }

    /// A proposal that quotes some tokens, unless any of them is barred.
    fn quoting(&self, kind: ProposalKind, range: Range<usize>) -> Option<Proposal> {
        (!self.tokens.any(range.clone(), |token| token.bar.is_some()))
            .then(|| self.asking(kind, range))?
    }

    /// The same, for what may be put as a question.
    fn asking(&self, kind: ProposalKind, range: Range<usize>) -> Option<Proposal> {
        let is_barred = self
            .tokens
            .any(range.clone(), |token| token.bar.is_some_and(|bar| bar != Objection::Question));
        (!is_barred && !range.is_empty()).then(|| Proposal {
            kind: Some(kind),
            quote: self.text(&range).into(),
            start: Some(self.tokens.span(&range).start),
            ..Proposal::default()
        })
    }

    /// Keeps a proposal, and says that the clause is read.
    fn propose(&mut self, proposal: Option<Proposal>) -> bool {
        let is_made = proposal.is_some();
        let kept = proposal.filter(|made| !self.message.is_mail() || self.is_kept_from_mail(made));
        self.discourse.items.extend(kept);
        is_made
    }
}
