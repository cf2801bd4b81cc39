//! Decides which proposals from mail are worth keeping.
//!
//! Mail is full of news clippings, notices and office routine, whose sentences have the same
//! grammar as personal ones. So a claim must concern the mail's author, and a task must say by
//! itself what is owed.

use std::ops::Range;

use kith_domain::record::{Act, Category, Predicate};

use super::{entities::Referent, sentence::Sentence};
use crate::{
    lexicon::Class,
    proposal::{MentionKind, Proposal, ProposalKind},
};

/// A greeting or a self-introduction is looked for in this many bytes at the start of a mail.
const OPENING_BYTES: usize = 600;
/// Verbs for what is done with a mail at once, or is asked of every reader: "please call", "please
/// print".
#[rustfmt::skip]
const ROUTINE_VERBS: &[&str] = &[
    "advise", "call", "check", "come", "contact", "discuss", "do", "email", "find", "follow", "forward", "get",
    "handle", "help", "join", "keep", "let", "look", "make", "meet", "message", "phone", "print", "read",
    "receive", "reply", "respond", "ring", "share", "take", "text", "visit",
];
/// Words that refer to something outside the sentence, or belong to a greeting or a courtesy.
#[rustfmt::skip]
const POINTING_WORDS: &[&str] = &[
    "above", "any", "anything", "attached", "attachment", "attachments", "below", "best", "comments",
    "congratulations", "e-mail", "email", "feedback", "following", "her", "him", "his", "information", "it",
    "link", "love", "message", "one", "regards", "same", "thanks", "that", "their", "them", "these", "they",
    "this", "those", "thoughts", "us", "wishes",
];

impl Sentence<'_> {
    /// Whether a promise or a request can be understood without its mail. "Please send me the
    /// lease" can, and "please review the attached" cannot. Offers in mail are never kept.
    pub fn is_specific_in_mail(&self, act: Act, task: &Range<usize>) -> bool {
        let tokens = self.tokens;
        let verb = tokens.at(task.start).word;
        let object =
            tokens.skip(task.start + 1, |token| token.among(&["you", "me", "up", "over", "back"]));
        let words = (object..task.end).filter(|at| self.date_at(*at).is_none());
        let points_away = words.clone().any(|at| tokens.at(at).among(POINTING_WORDS));
        let is_thing = |at: usize| {
            let token = tokens.at(at);
            token.is_content() && !token.among(&["final", "latest", "rest", "document", "copy"])
        };
        let has_thing = !tokens.at(object).has(Class::Preposition) && words.clone().any(is_thing);
        let is_action =
            verb.is_any(&[Class::Task, Class::Deliver]) && !ROUTINE_VERBS.contains(&verb.lemma);
        let is_appointment = act == Act::Promise
            && verb.meeting.is_some()
            && tokens.at(task.start + 1).is("you")
            && self.due(task).is_some();
        // "To register, please send…" and "If you are interested, …" ask nothing of anyone in
        // particular.
        let is_conditional = tokens.at(0).among(&["to", "for", "should"])
            || tokens.any(0..self.length(), |token| token.has(Class::Condition));
        let has_stray_mark = tokens
            .any(task.clone(), |token| token.is_break() && !token.among(&[",", "-", ":", "."]));
        let is_whole =
            !self.is_list_cut_at(task.end) && !tokens.at(task.end).is(":") && !has_stray_mark;
        (is_action && has_thing || is_appointment)
            && act != Act::Offer
            && is_whole
            && !points_away
            && !is_conditional
    }

    /// Whether to keep a proposal from mail. A fact or a relationship must be about the author, or
    /// about someone whom the mail has related to the author. Tastes are dropped. A commitment must
    /// be between the author and the addressee.
    pub fn is_kept_from_mail(&self, proposal: &Proposal) -> bool {
        let author = Referent::Author.id();
        let mut words = proposal.quote.split(|c: char| !c.is_alphabetic());
        let says_we = words.clone().next().is_some_and(|first| first.eq_ignore_ascii_case("we"));
        let says_i = words.any(|word| ["i", "my", "mine"].contains(&&*word.to_lowercase()));
        let parties = [&proposal.subject, &proposal.object];
        let is_authors = says_i && parties.contains(&&author) && !self.is_from_a_stranger();
        match proposal.kind {
            Some(ProposalKind::Fact) => {
                let is_taste = proposal.category == Some(Category::Preference);
                (is_authors || self.is_related_to_author(&proposal.subject)) && !is_taste
            }
            Some(ProposalKind::Relationship) => {
                // An assistant often sends mail in the name of the person whom they assist.
                let may_be_the_sender =
                    matches!(proposal.qualifier.as_deref(), Some("assistant" | "secretary"));
                let is_family = proposal.predicate.is_some_and(|predicate| {
                    predicate.is_kinship() || predicate == Predicate::Spouse
                });
                let is_known = |id: &String| {
                    self.has_a_name(id, !is_family) || self.is_related_to_author(&Some(id.clone()))
                };
                (is_authors || self.is_related_to_author(&proposal.subject))
                    && parties.into_iter().flatten().all(is_known)
                    && !may_be_the_sender
            }
            // "We" may be a firm or a committee, so "we will" has no clear debtor.
            Some(ProposalKind::Commitment) if says_we => false,
            Some(ProposalKind::Commitment) => [&proposal.debtor, &proposal.beneficiary]
                .into_iter()
                .all(|party| *party == author || *party == Referent::Addressee.id()),
            _ => true,
        }
    }

    /// Whether a mail opens with "my name is" or a greeting such as "Dear Mr". Its author is making
    /// a first approach, and is usually selling something.
    fn is_from_a_stranger(&self) -> bool {
        let text = self.message.text;
        let opening = text[..text.floor_char_boundary(OPENING_BYTES)].to_lowercase();
        ["my name is", "dear mr", "dear ms", "dear sir", "dear madam"]
            .iter()
            .any(|words| opening.contains(words))
    }

    /// Whether an earlier proposal from this mail relates someone to its author.
    fn is_related_to_author(&self, who: &Option<String>) -> bool {
        let author = Referent::Author.id();
        let relates_them = |item: &Proposal| {
            let parties = [&item.subject, &item.object];
            item.predicate.is_some() && parties.contains(&who) && parties.contains(&&author)
        };
        *who != author && self.discourse.proposals.iter().any(relates_them)
    }

    /// Whether a party has enough of a name to be identified. Outside a family that takes a
    /// surname, because a first name could be anyone's. The author and the addressee are named in
    /// the headers.
    fn has_a_name(&self, id: &str, needs_surname: bool) -> bool {
        let entity =
            id.parse().ok().and_then(|index| self.discourse.entities.get(Referent::Entity(index)));
        entity.is_none_or(|entity| {
            let name = entity.name.clone().map(|name| &self.message.text[name]);
            let is_enough = |name: &str| {
                name.contains(' ') || !needs_surname || entity.kind == MentionKind::Organization
            };
            name.is_some_and(|name| !name.starts_with(char::is_lowercase) && is_enough(name))
        })
    }
}
