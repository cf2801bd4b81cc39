//! Promises, offers and requests, whether reported or made in the message itself.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::record::Act;

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{
    Proposal, ProposalKind,
    lexicon::{Class, form},
};

/// Who owes what to whom. A side that is `None` is whoever the other is speaking with.
struct Undertaking {
    act: Act,
    debtor: Option<Ref>,
    beneficiary: Option<Ref>,
    task: Range<usize>,
}

fn one(people: &[Ref]) -> Option<Ref> {
    people.iter().copied().find(|who| *who == Ref::Author).or(people.first().copied())
}

impl Sentence<'_> {
    /// Says whether the clause was about a commitment.
    pub(super) fn commitment(&mut self, clause: &Clause, parent: Option<&Clause>) -> bool {
        let parent = parent.filter(|parent| !parent.verb.is(Class::Know));
        let found = match parent {
            Some(parent) if clause.modal.is_some() || clause.tense == Tense::Future => {
                self.reported(clause, parent).map(|found| (parent.core, found))
            }
            _ => self
                .promised_thing(clause)
                .or_else(|| self.speech_act(clause))
                .or_else(|| self.declared(clause))
                .map(|found| (clause.core, found)),
        };
        let Some((start, undertaking)) = found else { return false };
        let sides = [undertaking.debtor, undertaking.beneficiary];
        if clause.tense != Tense::Future || parent.is_some() {
            self.discourse.cast.vouch(&sides.into_iter().flatten().collect::<Vec<_>>());
        }
        let proposal = self.undertaking(start, undertaking, false);
        self.propose(proposal);
        true
    }

    fn undertaking(
        &self,
        start: usize,
        Undertaking { act, debtor, beneficiary, task }: Undertaking,
        may_ask: bool,
    ) -> Option<Proposal> {
        let task = task.start..self.tail(task.clone());
        let counterpart = |side: Ref| match side {
            Ref::Author if self.message.has_addressee() => Some(Ref::Addressee),
            Ref::Author => self.person_in(&task).or_else(|| self.only_other()),
            _ => Some(Ref::Author),
        };
        let (debtor, beneficiary) = (
            debtor.or_else(|| counterpart(beneficiary?))?,
            beneficiary.or_else(|| counterpart(debtor?))?,
        );
        let range = start..task.end;
        let proposal = if may_ask {
            self.asking(ProposalKind::Commitment, range)
        } else {
            self.quoting(ProposalKind::Commitment, range)
        };
        let is_empty = !self.tokens.any(task.clone(), |token| token.is_content());
        Some(Proposal {
            debtor: Some(debtor.id()?),
            beneficiary: Some(beneficiary.id()?),
            act: Some(act),
            due: self
                .due(&task)
                .or_else(|| self.due(&(0..start)).filter(|_| self.tokens.at(0).is("by"))),
            description: Some(self.spelled_out(self.undated(task))),
            ..proposal.filter(|_| debtor != beneficiary && !is_empty)?
        })
    }

    /// A task's words, with the thing that its "it" stands for if the sentence has just one.
    fn spelled_out(&self, task: Range<usize>) -> String {
        let tokens = self.tokens;
        let is_noun = |at: &usize| {
            tokens.at(*at).is_content()
                && self.date_at(*at).is_none()
                && !tokens.at(*at).is_form(form::PAST)
        };
        let things = (0..task.start).filter(|at| {
            tokens.at(*at).word.is_any(&[Class::Determiner, Class::Possessive])
                && !tokens.at(*at).is("that")
                && is_noun(&(at + 1))
                && self.phrase_at(*at).is_none()
        });
        match things.exactly_one().ok().filter(|_| tokens.at(task.start + 1).among(&["it", "them"]))
        {
            Some(start) => {
                let thing =
                    start..(start + 1..task.start).find(|at| !is_noun(at)).unwrap_or(task.start);
                [task.start..task.start + 1, thing, task.start + 2..task.end]
                    .iter()
                    .filter(|part| !part.is_empty())
                    .map(|part| self.text(part))
                    .join(" ")
            }
            None => self.text(&task).into(),
        }
    }

    /// The first person other than the author whom a task is for.
    fn person_in(&self, task: &Range<usize>) -> Option<Ref> {
        let inside = self.phrases.iter().filter(|phrase| task.contains(&phrase.range.start));
        inside.flat_map(|phrase| phrase.who.iter().copied()).find(|who| {
            *who != Ref::Author
                && (self.is_sure(&[*who])
                    || self
                        .phrases
                        .iter()
                        .any(|phrase| phrase.is_possessor && phrase.who.contains(who))
                    || self
                        .phrase_at(task.start + 1)
                        .is_some_and(|phrase| phrase.who.contains(who))
                        && self.tokens.at(task.start).has(Class::Deliver))
        })
    }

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
    fn promised_thing(&self, clause: &Clause) -> Option<Undertaking> {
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
    fn speech_act(&self, clause: &Clause) -> Option<Undertaking> {
        let (verb, end, speaker) = (clause.verb, clause.range.end, one(&clause.subject)?);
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
        match () {
            // "Bo wants the summary from me by Friday".
            () if is_wish
                && !clause.is_negated
                && hearer.is_none()
                && self
                    .people_after(at..end, &["from"])
                    .is_some_and(|(people, _)| people == [Ref::Author]) =>
            {
                Some(Undertaking {
                    act: Act::Request,
                    debtor: Some(Ref::Author),
                    beneficiary: Some(speaker),
                    task: thing()?,
                })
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
            () if verb.is(Class::Owe) => giving(
                Act::Promise,
                thing().filter(|_| {
                    !self.tokens.any(at..end, |token| {
                        token.among(&["everything", "life", "lot", "one", "much"])
                    })
                }),
            ),
            () if verb.lemma == "agree" && (clause.subject.len() > 1 || clause.is_we) => None,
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
                        || token.among(&["advice", "condolences", "apologies"])
                });
                giving(
                    Act::Offer,
                    self.infinitive(at, end).or_else(|| {
                        thing().filter(|_| {
                            verb.lemma == "offer" && !is_job && clause.tense == Tense::Past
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
                    .filter(|task| !self.tokens.at(task.start).among(&["not", "forget", "keep"]))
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
    fn reported(&self, clause: &Clause, parent: &Clause) -> Option<Undertaking> {
        let (speaker, doer) = (one(&parent.subject)?, one(&clause.subject)?);
        let hearer = self
            .object(parent)
            .or_else(|| self.people_after(parent.rest(), &["to", "with"]))
            .and_then(|(people, _)| one(&people));
        let (task, is_able) = (
            clause.head..clause.range.end,
            clause.modal.is_some_and(|at| self.tokens.at(at).among(&["can", "could"])),
        );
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

    /// "I'll send Ana the photos", "he's going to get me a quote", "I can take you through it".
    fn declared(&self, clause: &Clause) -> Option<Undertaking> {
        let (doer, task) = (one(&clause.subject)?, clause.head..clause.range.end);
        let modal = clause.modal.map(|at| &*self.tokens.at(at).text);
        let is_future = clause.tense == Tense::Future && modal != Some("would");
        let has = |who: Ref| {
            self.phrases
                .iter()
                .any(|phrase| task.contains(&phrase.range.start) && phrase.who == [who])
        };
        let has_deadline = self
            .dates_in(&task)
            .any(|date| self.tokens.before(date.range.start).among(&["by", "before"]));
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
                })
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

    /// What the author asks of, or offers to, the person whom they write to.
    pub(super) fn requests(&mut self) {
        let (tokens, length) = (self.tokens, self.length());
        let lead = |at: usize| {
            let verb_after = |count: usize| {
                tokens.skip(at + count, |token| {
                    token.has(Class::Adverb) || token.among(&["possibly", "maybe", "perhaps", ","])
                })
            };
            let spelled = |leads: &[&str]| {
                leads
                    .iter()
                    .find(|words| tokens.spell(at, words))
                    .map(|words| verb_after(words.split(' ').count()))
            };
            let asks = [
                "would you be able to",
                "would you mind",
                "do you mind",
                "can you",
                "could you",
                "would you",
                "will you",
                "please",
                "kindly",
                "do not forget to",
                "make sure to",
                "be sure to",
                "make sure you",
                "any chance you could",
            ];
            let offers = [
                "shall i",
                "would you like me to",
                "do you want me to",
                "want me to",
                "be happy to",
                "am happy to",
                "be glad to",
                "let me",
            ];
            let is_bare = at == 0
                && tokens.at(0).is_form(form::BASE)
                && tokens.at(0).word.is_any(&[Class::Task, Class::Deliver])
                && tokens.at(1).among(&["me", "us"]);
            let offer = spelled(&offers)
                .filter(|verb| !tokens.at(*verb).is("know"))
                .map(|verb| (Act::Offer, verb));
            offer.or(spelled(&asks).or(is_bare.then_some(0)).map(|verb| (Act::Request, verb)))
        };
        let Some((start, (act, verb))) = (0..length)
            .filter(|_| self.message.has_addressee())
            .find_map(|at| Some((at, lead(at)?)))
        else {
            return;
        };
        let token = tokens.at(verb);
        let is_verb = token.is_form(form::BASE | form::GERUND)
            || token.is_content() && !token.word.is_ordinary() && !token.word.is_given_name();
        let is_formula =
            token.word.is_any(&[Class::Doubt, Class::Like, Class::Want, Class::Ignore])
                || token.among(&[
                    "note", "find", "see", "feel", "be", "do", "excuse", "accept", "click",
                    "enjoy", "know",
                ]);
        let is_for_someone =
            tokens.at(start).is("let") && !tokens.any(verb..length, |token| token.is("you"));
        if is_verb && !is_formula && !is_for_someone {
            let sides = if act == Act::Request {
                [Ref::Addressee, Ref::Author]
            } else {
                [Ref::Author, Ref::Addressee]
            };
            let proposal = self.undertaking(
                start,
                Undertaking {
                    act,
                    debtor: Some(sides[0]),
                    beneficiary: Some(sides[1]),
                    task: verb..length,
                },
                true,
            );
            self.propose(proposal);
        }
    }
}
