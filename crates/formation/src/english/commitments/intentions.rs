//! Reads a commitment from what someone says that they will or can do: "Ana said she'd send it",
//! "I'll send Ana the photos".

use kith_domain::record::Act;

use super::{Commitment, main_person};
use crate::{
    english::{
        clause::{Clause, Tense},
        entities::Referent,
        sentence::Sentence,
    },
    lexicon::Class,
    text::token::Shape,
};

/// Verbs of the classes `Task` and `Deliver` that seldom mean doing something for someone.
#[rustfmt::skip]
const NOT_FAVOURS: &[&str] = &[
    "come", "arrive", "land", "move", "keep", "meet", "join", "look", "find", "receive",
];

impl Sentence<'_> {
    /// Reads a clause of reported speech, whose `parent` is the verb of saying: "Ana said she'd
    /// send the slides", "Bo asked if I could cover his shift", "I told Bo he can borrow the van".
    pub(super) fn reported_intention(
        &self,
        clause: &Clause,
        parent: &Clause,
    ) -> Option<Commitment> {
        let speaker = main_person(&parent.subject)?;
        let doer = main_person(&clause.subject)?;
        let hearer = self
            .object(parent)
            .or_else(|| self.people_after(parent.rest(), &["to", "with"]))
            .and_then(|list| main_person(&list.people));
        let task = clause.head..clause.range.end;
        let is_able = clause.modal.is_some_and(|at| self.tokens.at(at).among(&["can", "could"]));
        let is_real = matches!(parent.tense, Tense::Past | Tense::Present)
            && !parent.is_negated
            && !clause.is_negated
            && !clause.is_passive;
        let is_action = !clause.is_copula()
            && !clause.verb.is_any(&[Class::Like, Class::Want, Class::Doubt])
            && !clause.is_progressive
            && (clause.tense == Tense::Future || is_able);
        let is_joint = parent.subject.len() > 1 || parent.is_we;
        let (act, debtor, beneficiary) = match () {
            () if !is_real || !is_action && !parent.is(Class::Promise) => return None,
            () if parent.is(Class::Ask) && doer != speaker => (Act::Request, doer, Some(speaker)),
            () if is_joint
                && parent.is(Class::Promise)
                && !clause.is_we
                && clause.verb.is_any(&[Class::Task, Class::Deliver]) =>
            {
                (Act::Promise, doer, None)
            }
            () if parent.is(Class::Ask) || is_joint || parent.verb.lemma == "hear" => return None,
            () if doer == speaker => (
                if is_able || parent.is(Class::Offer) { Act::Offer } else { Act::Promise },
                speaker,
                hearer,
            ),
            () if is_able
                && hearer.is_none_or(|hearer| hearer == doer)
                && ["stay", "borrow", "use", "have"].contains(&clause.verb.lemma) =>
            {
                (Act::Offer, speaker, Some(doer))
            }
            () => return None,
        };
        Some(Commitment { act, debtor: Some(debtor), beneficiary, task })
    }

    /// Whether a clause only tells the assistant what the owner means to do, as "I'll message Ana"
    /// and "I'll show Bo some options" do. It is a promise if it has a date, or hands over a
    /// particular thing.
    fn is_only_a_plan(&self, clause: &Clause) -> bool {
        let thing = self.object(clause).map_or(clause.head + 1, |list| list.end);
        let first = self.tokens.at(thing);
        let is_particular = first.has(Class::Possessive)
            || first.among(&["the", "back", "$", "£", "€"])
            || first.shape == Shape::Number
            || self.phrase_at(thing).is_some_and(|phrase| phrase.is_possessor);
        let hands_over =
            (clause.is(Class::Deliver) || clause.verb.lemma == "lend") && is_particular;
        let is_contact = clause.verb.meeting.is_some()
            || ["contact", "check", "follow", "discuss", "show"].contains(&clause.verb.lemma);
        let is_dated =
            self.has_deadline(&clause.rest()) || self.due(&clause.rest()).is_some() && !is_contact;
        self.tokens.at(clause.head + 1).is("sure") || !hands_over && !is_dated
    }

    /// Reads a direct statement of what someone will or can do: "I'll send Ana the photos", "Bo is
    /// going to get me a quote", or in mail "I can send you the lease".
    pub(super) fn declared_intention(&self, clause: &Clause) -> Option<Commitment> {
        let doer = main_person(&clause.subject)?;
        let task = clause.head..clause.range.end;
        let modal = clause.modal.map(|at| &*self.tokens.at(at).text);
        let is_future = clause.tense == Tense::Future && modal != Some("would");
        let has = |who: Referent| {
            self.phrases
                .iter()
                .any(|phrase| task.contains(&phrase.range.start) && phrase.who == [who])
        };
        let has_deadline = self.has_deadline(&task);
        let is_task = clause.verb.is_any(&[Class::Task, Class::Deliver])
            && !NOT_FAVOURS.contains(&clause.verb.lemma);
        let found = |act, debtor, beneficiary| {
            Some(Commitment { act, debtor: Some(debtor), beneficiary, task: task.clone() })
        };
        match doer {
            _ if clause.is_negated || clause.is_passive || clause.is_guessed => None,
            // "You'll have the report by Friday" is the author's promise.
            Referent::Addressee if is_future && clause.verb.lemma == "have" && has_deadline => {
                found(Act::Promise, Referent::Author, Some(doer))
            }
            Referent::Author if self.message.has_addressee() => {
                let act = self.act_towards_reader(clause, is_task, has(Referent::Addressee))?;
                found(act, doer, None)
            }
            Referent::Author if is_future && is_task && !clause.is_we => {
                found(Act::Promise, doer, Some(self.person_in(&task)?)).filter(|_| {
                    !self.tokens.any(task.clone(), |token| token.is("with"))
                        && !clause.is(Class::Ask)
                        && !self.is_only_a_plan(clause)
                })
            }
            // "Bo is sending me the slides tomorrow" is a promise in the present tense.
            Referent::Entity(_)
                if clause.is_progressive
                    && clause.tense == Tense::Present
                    && !clause.is_perfect
                    && is_task
                    && clause.verb.meeting.is_none()
                    && has(Referent::Author)
                    && !self.message.is_mail()
                    && self.due(&task).is_some() =>
            {
                found(Act::Promise, doer, None)
            }
            Referent::Entity(_)
                if is_future
                    && !self.message.is_mail()
                    && !clause.is_copula()
                    && (has(Referent::Author) && is_task
                        || has_deadline
                        || is_task && self.discourse.companions.contains(&doer)) =>
            {
                found(Act::Promise, doer, None)
            }
            _ => None,
        }
    }

    /// Whether the author's "I can" or "I will" to another person is an offer or a promise. "I can"
    /// needs a "you", or words such as "if that helps". "We will" needs a "you".
    fn act_towards_reader(
        &self,
        clause: &Clause,
        is_task: bool,
        names_reader: bool,
    ) -> Option<Act> {
        let task = clause.head..clause.range.end;
        let modal = clause.modal.map(|at| &*self.tokens.at(at).text);
        let is_future = clause.tense == Tense::Future && modal != Some("would");
        let is_willing = self.tokens.any(clause.range.end..self.length(), |token| {
            token.has(Class::Want) || token.is("helps")
        }) || self.tokens.any(task.clone(), |token| token.is("if"));
        match modal {
            Some("can" | "could") if is_task && (names_reader || is_willing) => Some(Act::Offer),
            _ if is_future
                && (is_task || self.has_deadline(&task) && !clause.is_copula())
                && (!clause.is_we || names_reader) =>
            {
                Some(Act::Promise)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn an_intention_is_a_commitment_only_if_someone_is_owed_something() {
        check(&[
            ("Ana said she'd send the slides.", "promise, Ana owes me: send the slides"),
            ("Bo asked if I could cover his shift.", "request, me owes Bo: cover his shift"),
            ("I told Bo he can borrow the van.", "completed?; offer, me owes Bo: borrow the van"),
            ("I'll send Ana the photos.", "promise, me owes Ana: send Ana the photos"),
            ("Bo is going to get me a quote.", "promise, Bo owes me: get me a quote"),
            ("Bo is sending me the slides tomorrow.", "promise, Bo owes me: sending me the slides"),
            ("I'll message Ana.", ""),
        ]);
    }
}
