//! Reads a commitment from a verb that names it: "promised", "offered", "asked", "owes", "wants".

use std::ops::Range;

use kith_domain::record::Act;

use super::{Commitment, main_person};
use crate::{
    english::{
        clause::{Clause, Tense},
        entities::Referent,
        phrase::PeopleList,
        sentence::Sentence,
    },
    lexicon::Class,
};

/// A clause, with who speaks in it and to whom.
#[derive(Clone, Copy)]
struct SpeechAct<'a> {
    clause: &'a Clause,
    speaker: Referent,
    hearer: Option<Referent>,
    /// The index of the first token after the verb and the hearer.
    at: usize,
    /// The end of the clause.
    end: usize,
}

impl Sentence<'_> {
    /// The task after a "to" at `at`, up to `end`: "call the bank" in "to call the bank". After
    /// "not to", the task includes the "not".
    fn infinitive(&self, at: usize, end: usize) -> Option<Range<usize>> {
        let to = self.skip_adverbs_and_dates(at);
        let to = to + usize::from(self.tokens.at(to).is("not"));
        let is_verb = self.tokens.at(to).is("to")
            && self.phrase_at(to + 1).is_none_or(|phrase| !self.is_sure(&phrase.who))
            && (self.tokens.at(to + 1).is_content() || self.tokens.at(to + 1).is_auxiliary());
        is_verb.then(|| if self.tokens.before(to).is("not") { to - 1..end } else { to + 1..end })
    }

    /// Reads "The draft was promised to me by Ana".
    pub(super) fn promised_thing(&self, clause: &Clause) -> Option<Commitment> {
        let is_promised = clause.subject.is_empty()
            && clause.is_passive
            && clause.verb.lemma == "promise"
            && !clause.is_negated;
        let PeopleList { people: by, .. } =
            self.people_after(clause.rest(), &["by"]).filter(|_| is_promised)?;
        let beneficiary =
            self.people_after(clause.rest(), &["to"]).and_then(|list| main_person(&list.people));
        Some(Commitment {
            act: Act::Promise,
            debtor: main_person(&by),
            beneficiary,
            task: clause.core..clause.range.end,
        })
    }

    /// Reads "Ana promised me a cake", "I asked Bo to call" or "Bo owes me £20".
    pub(super) fn speech_act(&self, clause: &Clause) -> Option<Commitment> {
        let verb = clause.verb;
        let end = clause.range.end;
        let speaker = main_person(&clause.subject)?;
        let is_stated = matches!(clause.tense, Tense::Past | Tense::Present)
            && !clause.is_negated
            && !clause.has_ceased;
        let object = self.object(clause).or_else(|| {
            self.people_after(clause.head + 1..end.min(clause.head + 3), &["with"])
                .filter(|_| verb.is(Class::Promise))
        });
        let (hearer, at) = object.map_or((None, clause.head + 1), |PeopleList { people, end }| {
            (main_person(&people), end)
        });
        let at = at + usize::from(self.tokens.at(at).is(",") && self.tokens.at(at + 1).is("to"));
        let speech = SpeechAct { clause, speaker, hearer, at, end };
        let is_wish = verb.is(Class::Want)
            && (speaker != Referent::Author || hearer == Some(Referent::Addressee))
            && (verb.lemma != "like" || clause.modal.is_some());
        let is_from_author = self
            .people_after(at..end, &["from"])
            .is_some_and(|PeopleList { people, .. }| people == [Referent::Author])
            || self.tokens.at(at).is("my") && self.has_deadline(&(at..end));
        match () {
            // "Bo wants the summary from me" and "Bo needs my payslips by Friday" are requests.
            () if is_wish && !clause.is_negated && hearer.is_none() && is_from_author => {
                request(Referent::Author, speaker, self.thing_owed(speech)?)
            }
            () if verb.lemma == "wait" && is_stated && clause.is_progressive => {
                self.waiting_for(speech)
            }
            // "Bo wants me to call" is a request too.
            () if is_wish && !clause.is_negated && clause.tense != Tense::Past => {
                let debtor =
                    hearer.filter(|who| matches!(who, Referent::Author | Referent::Addressee))?;
                request(debtor, speaker, self.infinitive(at, end)?)
            }
            () if !is_stated => None,
            () if clause.is_passive => self.passive_request(speech),
            () if clause.is_copula() && self.tokens.at(at).among(&["happy", "willing"]) => {
                self.willingness(speech)
            }
            () if verb.is(Class::Owe) => self.debt(speech),
            () if ["agree", "commit"].contains(&verb.lemma) => self.agreement(speech),
            () if verb.is(Class::Promise) => self.promise(speech),
            () if verb.is(Class::Offer) => self.offer(speech),
            () if verb.is(Class::Ask) || verb.lemma == "tell" => self.stated_request(speech),
            () => None,
        }
    }

    /// The rest of the clause, if it is a thing: "a cake" in "promised me a cake".
    fn thing_owed(&self, SpeechAct { at, end, .. }: SpeechAct) -> Option<Range<usize>> {
        let first = self.tokens.at(self.skip_adverbs_and_dates(at));
        let is_thing = !first.has(Class::Pronoun)
            && !first.among(&["that", "if", "nothing", "no"])
            && !self.tokens.at(at + 1).is("word")
            && !first.has(Class::Preposition)
            && !first.is_break()
            && at < end;
        is_thing.then_some(at..end)
    }

    /// A commitment that the speaker owes. It is owed to the hearer, or else to someone after "to":
    /// "promised a cake to Bo".
    fn owed_by_speaker(
        &self,
        speech: SpeechAct,
        act: Act,
        task: Range<usize>,
    ) -> Option<Commitment> {
        let SpeechAct { speaker, hearer, .. } = speech;
        let receiver = hearer.or_else(|| {
            self.people_after(task.clone(), &["to"])
                .filter(|_| !self.tokens.before(task.start).is("to"))
                .and_then(|list| main_person(&list.people))
        });
        Some(Commitment { act, debtor: Some(speaker), beneficiary: receiver, task })
    }

    /// Reads "Bo is waiting on me for the figures". One of the two must be the author.
    fn waiting_for(&self, speech: SpeechAct) -> Option<Commitment> {
        let SpeechAct { speaker, at, end, .. } = speech;
        let PeopleList { people, end: next } = self.people_after(at..end, &["on", "for"])?;
        let wanted = self.tokens.at(next).among(&["for", "to"]).then_some(next + 1..end);
        let debtor = main_person(&people);
        let beneficiary = Some(speaker);
        let task = wanted.filter(|task| {
            [debtor, beneficiary].contains(&Some(Referent::Author))
                && (self.tokens.at(next).is("for")
                    || self.tokens.at(task.start).has(Class::Deliver)
                        && !self
                            .tokens
                            .at(task.start)
                            .among(&["arrive", "come", "land", "get", "finish"]))
        })?;
        Some(Commitment { act: Act::Request, debtor, beneficiary, task })
    }

    /// Reads "I was asked by Bo to call the bank".
    fn passive_request(
        &self,
        SpeechAct { clause, speaker, end, .. }: SpeechAct,
    ) -> Option<Commitment> {
        let by = self.people_after(clause.rest(), &["by"]).filter(|_| clause.is(Class::Ask))?;
        Some(Commitment {
            act: Act::Request,
            debtor: Some(speaker),
            beneficiary: main_person(&by.people),
            task: self.infinitive(by.end, end)?,
        })
    }

    /// Reads "Bo is happy to review my draft" as an offer. The task must be for the author.
    fn willingness(&self, speech: SpeechAct) -> Option<Commitment> {
        let SpeechAct { clause, speaker, at, end, .. } = speech;
        let is_for_author = |task: &Range<usize>| {
            self.tokens.at(task.start).has(Class::Task)
                && self.tokens.any(task.clone(), |token| token.among(&["me", "my", "us", "our"]))
        };
        self.owed_by_speaker(
            speech,
            Act::Offer,
            self.infinitive(at + 1, end).filter(is_for_author)?,
        )
        .filter(|_| speaker != Referent::Author && clause.tense == Tense::Present)
    }

    /// Reads "Bo owes me £20", but not "I owe Bo everything" or "I owe Bo one".
    fn debt(&self, speech: SpeechAct) -> Option<Commitment> {
        let is_figurative = self.tokens.any(speech.at..speech.end, |token| {
            token.among(&["everything", "life", "lot", "one", "much"])
        });
        self.owed_by_speaker(
            speech,
            Act::Promise,
            self.thing_owed(speech).filter(|_| !is_figurative)?,
        )
    }

    /// Reads "Bo agreed to review my draft". "We agreed to meet" is a decision, and "I agreed to
    /// stop by ten" is a resolution, so neither is owed to anyone.
    fn agreement(&self, speech: SpeechAct) -> Option<Commitment> {
        let SpeechAct { clause, speaker, hearer, at, end } = speech;
        let is_decision =
            clause.verb.lemma == "agree" && (clause.subject.len() > 1 || clause.is_we);
        let is_resolution = speaker == Referent::Author
            && hearer.is_none()
            && !self.tokens.at(at + 1).word.is_any(&[Class::Task, Class::Deliver]);
        if is_decision || is_resolution {
            return None;
        }
        self.owed_by_speaker(speech, Act::Promise, self.infinitive(at, end)?)
    }

    /// Reads "Bo promised to fix the gate". A thing counts only if it is promised to someone.
    fn promise(&self, speech: SpeechAct) -> Option<Commitment> {
        let SpeechAct { clause, hearer, at, end, .. } = speech;
        let has_receiver = hearer.is_some()
            || clause.tense == Tense::Past && self.people_after(at..end, &["to"]).is_some();
        let thing = self.thing_owed(speech).filter(|_| has_receiver);
        self.owed_by_speaker(speech, Act::Promise, self.infinitive(at, end).or(thing)?)
    }

    /// Reads "Bo offered to drive me" and "Bo offered me his van". An offer of a job or of advice
    /// leaves nothing to be done.
    fn offer(&self, speech: SpeechAct) -> Option<Commitment> {
        let SpeechAct { clause, hearer, at, end, .. } = speech;
        let is_job_or_advice = self.tokens.any(at..end, |token| {
            token.has(Class::Position)
                || token.among(&[
                    "advice",
                    "tips",
                    "feedback",
                    "insights",
                    "condolences",
                    "apologies",
                ])
        });
        let thing = self.thing_owed(speech).filter(|_| {
            clause.verb.lemma == "offer"
                && !is_job_or_advice
                && clause.tense == Tense::Past
                && hearer.is_some()
        });
        self.owed_by_speaker(speech, Act::Offer, self.infinitive(at, end).or(thing)?)
    }

    /// Reads "Bo asked me to review his draft" and "Bo asked for the figures". "Told me not to
    /// worry" and "told me to keep going" ask for nothing.
    fn stated_request(&self, speech: SpeechAct) -> Option<Commitment> {
        let SpeechAct { clause, speaker, hearer, at, end } = speech;
        let verb = clause.verb;
        let next = self.skip_adverbs_and_dates(at);
        let wanted = ((self.tokens.at(next).is("for")
            || verb.lemma == "task" && self.tokens.at(next).is("with"))
            && verb.lemma != "tell")
            .then_some(next + 1..end);
        let hearer = hearer
            .or((speaker != Referent::Author && wanted.is_some()).then_some(Referent::Author));
        let task = self
            .infinitive(at, end)
            .filter(|task| {
                let verb = self.tokens.at(task.start);
                let next = self.tokens.at(task.start + 1);
                !verb.among(&["not", "forget"]) && (!verb.is("keep") || next.among(&["a", "an"]))
            })
            .or(wanted)?;
        request(hearer?, speaker, task)
    }
}

fn request(debtor: Referent, beneficiary: Referent, task: Range<usize>) -> Option<Commitment> {
    Some(Commitment {
        act: Act::Request,
        debtor: Some(debtor),
        beneficiary: Some(beneficiary),
        task,
    })
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_verb_of_promising_or_asking_gives_the_debtor() {
        check(&[
            ("Ana promised me a cake.", "promise, Ana owes me: a cake"),
            ("I asked Bo to call.", "request, Bo owes me: call"),
            ("Bo owes me £20.", "promise, Bo owes me: £20"),
            ("I owe Bo everything.", ""),
            (
                "The draft was promised to me by Ana.",
                "promise, Ana owes me: The draft was promised to me by Ana",
            ),
            ("Bo wants the summary from me.", "request, me owes Bo: the summary from me"),
            ("Bo wants me to call.", "request, me owes Bo: call"),
            ("Bo is waiting on me for the figures.", "request, me owes Bo: the figures"),
            ("I was asked by Bo to call the bank.", "request, me owes Bo: call the bank"),
            ("Bo is happy to review my draft.", "offer, Bo owes me: review my draft"),
            ("Bo agreed to review my draft.", "promise, Bo owes me: review my draft"),
            ("I agreed to stop by ten.", ""),
            ("Bo offered me his van.", "offer, Bo owes me: his van"),
            ("Bo offered me a job.", ""),
            ("Bo asked for the figures.", "request, me owes Bo: the figures"),
        ]);
    }
}
