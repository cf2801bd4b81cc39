//! The ways in which a clause tells of a promise, an offer or a request.

use std::ops::Range;

use kith_domain::record::Act;

use super::commitments::Undertaking;
use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{lexicon::Class, token::Shape};

fn one(people: &[Ref]) -> Option<Ref> {
    people.iter().copied().find(|who| *who == Ref::Author).or(people.first().copied())
}

impl Sentence<'_> {
    /// The task after "to", from `at` on.
    fn infinitive(&self, at: usize, end: usize) -> Option<Range<usize>> {
        let to = self.past_asides(at);
        let to = to + usize::from(self.tokens.at(to).is("not"));
        let is_verb = self.tokens.at(to).is("to")
            && self.phrase_at(to + 1).is_none_or(|phrase| !self.is_sure(&phrase.who))
            && (self.tokens.at(to + 1).is_content() || self.tokens.at(to + 1).is_auxiliary());
        is_verb.then(|| if self.tokens.before(to).is("not") { to - 1..end } else { to + 1..end })
    }

    /// "The draft was promised to me by Ana".
    pub(super) fn promised_thing(&self, clause: &Clause) -> Option<Undertaking> {
        let is_promised = clause.subject.is_empty()
            && clause.is_passive
            && clause.verb.lemma == "promise"
            && !clause.is_negated;
        let (by, _) = self.people_after(clause.rest(), &["by"]).filter(|_| is_promised)?;
        let beneficiary =
            self.people_after(clause.rest(), &["to"]).and_then(|(people, _)| one(&people));
        Some(Undertaking {
            act: Act::Promise,
            debtor: one(&by),
            beneficiary,
            task: clause.core..clause.range.end,
        })
    }

    /// "Ana promised me a cake", "I asked Bo to call", "he owes me £20".
    pub(super) fn speech_act(&self, clause: &Clause) -> Option<Undertaking> {
        let verb = clause.verb;
        let end = clause.range.end;
        let speaker = one(&clause.subject)?;
        let is_stated = matches!(clause.tense, Tense::Past | Tense::Present)
            && !clause.is_negated
            && !clause.has_ceased;
        let object = self.object(clause).or_else(|| {
            self.people_after(clause.head + 1..end.min(clause.head + 3), &["with"])
                .filter(|_| verb.is(Class::Promise))
        });
        let (hearer, at) =
            object.map_or((None, clause.head + 1), |(people, end)| (one(&people), end));
        let at = at + usize::from(self.tokens.at(at).is(",") && self.tokens.at(at + 1).is("to"));
        let thing = || {
            let first = self.tokens.at(self.past_asides(at));
            let is_thing = !first.has(Class::Pronoun)
                && !first.among(&["that", "if", "nothing", "no"])
                && !self.tokens.at(at + 1).is("word")
                && !first.has(Class::Preposition)
                && !first.is_break()
                && at < end;
            is_thing.then_some(at..end)
        };
        let giving = |act, task: Option<Range<usize>>| {
            let task = task?;
            let receiver = hearer.or_else(|| {
                self.people_after(task.clone(), &["to"])
                    .filter(|_| !self.tokens.before(task.start).is("to"))
                    .and_then(|(people, _)| one(&people))
            });
            Some(Undertaking { act, debtor: Some(speaker), beneficiary: receiver, task })
        };
        let asking = |task: Option<Range<usize>>| {
            Some(Undertaking {
                act: Act::Request,
                debtor: Some(hearer?),
                beneficiary: Some(speaker),
                task: task?,
            })
        };
        let is_wish = verb.is(Class::Want)
            && (speaker != Ref::Author || hearer == Some(Ref::Addressee))
            && (verb.lemma != "like" || clause.modal.is_some());
        let is_from_author = self
            .people_after(at..end, &["from"])
            .is_some_and(|(people, _)| people == [Ref::Author])
            || self.tokens.at(at).is("my") && self.has_deadline(&(at..end));
        let of_author = |task: Option<Range<usize>>| {
            let debtor = Some(Ref::Author);
            let beneficiary = Some(speaker);
            Some(Undertaking { act: Act::Request, debtor, beneficiary, task: task? })
        };
        match () {
            // "Bo wants the summary from me", "Bo needs my payslips by Friday".
            () if is_wish && !clause.is_negated && hearer.is_none() && is_from_author => {
                of_author(thing())
            }
            // "Bo is waiting on me for the figures".
            () if verb.lemma == "wait" && is_stated && clause.is_progressive => {
                let (people, next) = self.people_after(at..end, &["on", "for"])?;
                let wanted = self.tokens.at(next).among(&["for", "to"]).then_some(next + 1..end);
                let debtor = one(&people);
                let beneficiary = Some(speaker);
                let task = wanted.filter(|task| {
                    [debtor, beneficiary].contains(&Some(Ref::Author))
                        && (self.tokens.at(next).is("for")
                            || self.tokens.at(task.start).has(Class::Deliver)
                                && !self
                                    .tokens
                                    .at(task.start)
                                    .among(&["arrive", "come", "land", "get", "finish"]))
                })?;
                Some(Undertaking { act: Act::Request, debtor, beneficiary, task })
            }
            () if is_wish && !clause.is_negated && clause.tense != Tense::Past => {
                asking(self.infinitive(at, end)).filter(|found| {
                    found.debtor == Some(Ref::Author) || found.debtor == Some(Ref::Addressee)
                })
            }
            () if !is_stated => None,
            () if clause.is_passive => {
                let by =
                    self.people_after(clause.rest(), &["by"]).filter(|_| verb.is(Class::Ask))?;
                Some(Undertaking {
                    act: Act::Request,
                    debtor: Some(speaker),
                    beneficiary: one(&by.0),
                    task: self.infinitive(by.1, end)?,
                })
            }
            () if clause.is_copula() && self.tokens.at(at).among(&["happy", "willing"]) => {
                let is_for_author = |task: &Range<usize>| {
                    self.tokens.at(task.start).has(Class::Task)
                        && self
                            .tokens
                            .any(task.clone(), |token| token.among(&["me", "my", "us", "our"]))
                };
                giving(Act::Offer, self.infinitive(at + 1, end).filter(is_for_author))
                    .filter(|_| speaker != Ref::Author && clause.tense == Tense::Present)
            }
            () if verb.is(Class::Owe) => giving(
                Act::Promise,
                thing().filter(|_| {
                    !self.tokens.any(at..end, |token| {
                        token.among(&["everything", "life", "lot", "one", "much"])
                    })
                }),
            ),
            () if verb.lemma == "agree" && (clause.subject.len() > 1 || clause.is_we) => None,
            // "I committed to run daily" and "I agreed to stop by ten" are resolutions, and owed to nobody.
            () if ["agree", "commit"].contains(&verb.lemma)
                && speaker == Ref::Author
                && hearer.is_none()
                && !self.tokens.at(at + 1).word.is_any(&[Class::Task, Class::Deliver]) =>
            {
                None
            }
            () if verb.lemma == "commit" || verb.lemma == "agree" => {
                giving(Act::Promise, self.infinitive(at, end))
            }
            () if verb.is(Class::Promise) => giving(
                Act::Promise,
                self.infinitive(at, end).or_else(|| {
                    thing().filter(|_| {
                        hearer.is_some()
                            || clause.tense == Tense::Past
                                && self.people_after(at..end, &["to"]).is_some()
                    })
                }),
            ),
            () if verb.is(Class::Offer) => {
                let is_job = self.tokens.any(at..end, |token| {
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
                giving(
                    Act::Offer,
                    self.infinitive(at, end).or_else(|| {
                        thing().filter(|_| {
                            verb.lemma == "offer"
                                && !is_job
                                && clause.tense == Tense::Past
                                && hearer.is_some()
                        })
                    }),
                )
            }
            () if verb.is(Class::Ask) || verb.lemma == "tell" => {
                let next = self.past_asides(at);
                let wanted = ((self.tokens.at(next).is("for")
                    || verb.lemma == "task" && self.tokens.at(next).is("with"))
                    && verb.lemma != "tell")
                    .then_some(next + 1..end);
                let hearer =
                    hearer.or((speaker != Ref::Author && wanted.is_some()).then_some(Ref::Author));
                let task = self
                    .infinitive(at, end)
                    .filter(|task| {
                        let verb = self.tokens.at(task.start);
                        let next = self.tokens.at(task.start + 1);
                        !verb.among(&["not", "forget"])
                            && (!verb.is("keep") || next.among(&["a", "an"]))
                    })
                    .or(wanted)?;
                Some(Undertaking {
                    act: Act::Request,
                    debtor: Some(hearer?),
                    beneficiary: Some(speaker),
                    task,
                })
            }
            () => None,
        }
    }

    /// "Ana said she'd send it", "Bo asked if I could cover", "I told him he can stay".
    pub(super) fn reported(&self, clause: &Clause, parent: &Clause) -> Option<Undertaking> {
        let speaker = one(&parent.subject)?;
        let doer = one(&clause.subject)?;
        let hearer = self
            .object(parent)
            .or_else(|| self.people_after(parent.rest(), &["to", "with"]))
            .and_then(|(people, _)| one(&people));
        let task = clause.head..clause.range.end;
        let is_able = clause.modal.is_some_and(|at| self.tokens.at(at).among(&["can", "could"]));
        let is_real = matches!(parent.tense, Tense::Past | Tense::Present)
            && !parent.is_negated
            && !clause.is_negated
            && !clause.is_passive;
        let is_deed = !clause.is_copula()
            && !clause.verb.is_any(&[Class::Like, Class::Want, Class::Doubt])
            && !clause.is_progressive
            && (clause.tense == Tense::Future || is_able);
        let is_joint = parent.subject.len() > 1 || parent.is_we;
        let (act, debtor, beneficiary) = match () {
            () if !is_real || !is_deed && !parent.is(Class::Promise) => return None,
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
        Some(Undertaking { act, debtor: Some(debtor), beneficiary, task })
    }

    /// "I'll message Ana" and "I'll show Bo some options" tell the assistant what the owner means to do. It is
    /// a promise only if it has a date, or hands over a particular thing.
    fn is_only_a_plan(&self, clause: &Clause) -> bool {
        let thing = self.object(clause).map_or(clause.head + 1, |(_, end)| end);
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

    /// "I'll send Ana the photos", "he's going to get me a quote", "I can take you through it".
    pub(super) fn declared(&self, clause: &Clause) -> Option<Undertaking> {
        let doer = one(&clause.subject)?;
        let task = clause.head..clause.range.end;
        let modal = clause.modal.map(|at| &*self.tokens.at(at).text);
        let is_future = clause.tense == Tense::Future && modal != Some("would");
        let has = |who: Ref| {
            self.phrases
                .iter()
                .any(|phrase| task.contains(&phrase.range.start) && phrase.who == [who])
        };
        let has_deadline = self.has_deadline(&task);
        let is_task = clause.verb.is_any(&[Class::Task, Class::Deliver])
            && ![
                "come", "arrive", "land", "move", "keep", "meet", "join", "look", "find", "receive",
            ]
            .contains(&clause.verb.lemma);
        let found = |act, debtor, beneficiary| {
            Some(Undertaking { act, debtor: Some(debtor), beneficiary, task: task.clone() })
        };
        match doer {
            _ if clause.is_negated || clause.is_passive || clause.is_guessed => None,
            Ref::Addressee if is_future && clause.verb.lemma == "have" && has_deadline => {
                found(Act::Promise, Ref::Author, Some(doer))
            }
            Ref::Author if self.message.has_addressee() => {
                let is_willing = self.tokens.any(clause.range.end..self.length(), |token| {
                    token.has(Class::Want) || token.is("helps")
                }) || self.tokens.any(task.clone(), |token| token.is("if"));
                match modal {
                    Some("can" | "could") if is_task && (has(Ref::Addressee) || is_willing) => {
                        found(Act::Offer, doer, None)
                    }
                    _ if is_future
                        && (is_task || has_deadline && !clause.is_copula())
                        && (!clause.is_we || has(Ref::Addressee)) =>
                    {
                        found(Act::Promise, doer, None)
                    }
                    _ => None,
                }
            }
            Ref::Author if is_future && is_task && !clause.is_we => {
                found(Act::Promise, doer, Some(self.person_in(&task)?)).filter(|_| {
                    !self.tokens.any(task.clone(), |token| token.is("with"))
                        && !clause.is(Class::Ask)
                        && !self.is_only_a_plan(clause)
                })
            }
            // "Bo is sending me the slides tomorrow".
            Ref::Entity(_)
                if clause.is_progressive
                    && clause.tense == Tense::Present
                    && !clause.is_perfect
                    && is_task
                    && clause.verb.meeting.is_none()
                    && has(Ref::Author)
                    && !self.message.is_mail()
                    && self.due(&task).is_some() =>
            {
                found(Act::Promise, doer, None)
            }
            Ref::Entity(_)
                if is_future
                    && !self.message.is_mail()
                    && !clause.is_copula()
                    && (has(Ref::Author) && is_task
                        || has_deadline
                        || is_task && self.discourse.companions.contains(&doer)) =>
            {
                found(Act::Promise, doer, None)
            }
            _ => None,
        }
    }
}
