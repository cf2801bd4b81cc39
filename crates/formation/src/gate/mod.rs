//! The gate: whatever made a proposal, it stands only on the message's exact words.

mod cues;
mod doubts;
mod mentions;
mod sides;

use std::ops::Range;

use kith_domain::{
    When,
    command::{EntityKind, Finding, Findings, Found, Objection, Rejection, Stance, Who},
    dates::{Zone, check_birthday},
    limits,
    record::{Act, Author, Category, CommitmentState, InteractionKind, Predicate},
    stem_set,
};

use self::mentions::Mentions;
use crate::{
    Proposal, ProposalKind, Proposals, dates,
    english::{Remark, role_at},
    reading::Reading,
};

type Verdict<T> = Result<T, Objection>;

pub fn check(
    reading: &Reading,
    proposals: &Proposals,
    remarks: &[Remark],
    extractor: &str,
) -> Findings {
    let mentions = Mentions::check(reading, &proposals.mentions);
    let mut found = Vec::new();
    let mut rejected = Vec::new();
    for (index, proposal) in proposals.items.iter().enumerate() {
        let verdict = match proposal {
            _ if reading.message.author == Author::Assistant => Err(Objection::AssistantText),
            _ if found.len() == limits::PROPOSALS => Err(Objection::OverLimit),
            Some(proposal) => Check {
                reading,
                mentions: &mentions,
                proposal,
                is_built_in: extractor == crate::BUILT_IN,
                is_model: extractor.starts_with(crate::model::EXTRACTOR_PREFIX),
            }
            .finding(index),
            None => Err(Objection::Malformed),
        };
        match verdict {
            Ok(finding) => found.push(finding),
            Err(_) if proposal.as_ref().is_some_and(|proposal| proposal.if_known) => {}
            Err(reason) => rejected.push(Rejection { index, reason }),
        }
    }
    let timezone = reading.message.timezone.map(str::to_owned);
    let figure = |id: &String| {
        mentions.who(id).ok().filter(|who| !matches!(who, Who::Figure(at) if mentions.figures[*at].kind == EntityKind::Organization))
    };
    let remarks = remarks
        .iter()
        .map(|(span, about)| (span.clone(), about.iter().filter_map(figure).collect()))
        .collect();
    Findings {
        extractor: extractor.into(),
        timezone,
        figures: mentions.figures,
        found,
        rejected,
        remarks,
    }
}

/// "Mayas" is a name with a possessive that lacks its apostrophe.
fn past_clitic(rest: &str) -> &str {
    rest.strip_prefix('s').unwrap_or(rest)
}

/// Where a quote lies. It may not begin or end inside a word.
pub fn locate(text: &str, quote: &str, start: Option<usize>) -> Verdict<Range<usize>> {
    let joins = |a: Option<char>, b: Option<char>| {
        [a, b].iter().all(|c| {
            c.is_some_and(|c| c.is_alphanumeric() && !kith_domain::normalise::is_unspaced(c))
        })
    };
    let is_whole = |at: &usize| {
        !joins(text[..*at].chars().next_back(), quote.chars().next())
            && !joins(
                quote.chars().next_back(),
                past_clitic(&text[at + quote.len()..]).chars().next(),
            )
    };
    let found = match start {
        _ if quote.trim().is_empty() => None,
        Some(at) => text
            .get(at..)
            .is_some_and(|rest| rest.starts_with(quote))
            .then_some(at)
            .filter(is_whole),
        None => text.match_indices(quote).map(|(at, _)| at).find(is_whole),
    };
    found.map(|at| at..at + quote.len()).ok_or(Objection::NotInText)
}

fn words(text: &str, most: usize) -> Verdict<String> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_usable =
        !line.is_empty() && line.chars().count() <= most && !line.contains(char::is_control);
    is_usable.then_some(line).ok_or(Objection::Malformed)
}

struct Check<'a> {
    reading: &'a Reading<'a>,
    mentions: &'a Mentions,
    proposal: &'a Proposal,
    is_built_in: bool,
    is_model: bool,
}

impl Check<'_> {
    fn finding(&self, index: usize) -> Verdict<Finding> {
        let reading = self.reading;
        let proposal = self.proposal;
        words(&proposal.quote, limits::STATEMENT_CHARS)?;
        let span = locate(reading.message.text, &proposal.quote, proposal.start)?;
        let tokens = reading.covering(&span);
        if !reading
            .message
            .own_words()
            .iter()
            .any(|own| own.start <= span.start && span.end <= own.end)
        {
            return Err(Objection::Pasted);
        }
        let found = self.found(&tokens)?;
        // Between people, a request or an offer is often put as a question.
        let is_asked = matches!(found, Found::Commitment { act: Act::Request | Act::Offer, .. } if reading.message.has_addressee())
            || matches!(found, Found::Forget(_));
        match reading.bar(&tokens) {
            Some(Objection::Question) if is_asked => {}
            // An extractor other than the built-in one may know the language.
            Some(Objection::NotEnglish) | None => {}
            Some(why) => return Err(why),
        }
        let to = self.date(&proposal.valid_to, &tokens)?;
        let stance = proposal.stance.unwrap_or(Stance::Holds);
        let is_over = to.as_ref().is_some_and(|end| end.from <= reading.message.at);
        let stance = if stance == Stance::Holds && is_over { Stance::Ended } else { stance };
        let is_doubtful = match self.is_built_in {
            true => !cues::bear_out(reading, self.mentions, &tokens, &found, stance)?,
            false => doubts::is_doubtful(reading, self.mentions, &tokens, &found, stance)?,
        };
        if self.is_model && (is_doubtful || !self.has_cue_for_model(&tokens, &found, stance)?) {
            return Err(Objection::Unclear);
        }
        Ok(Finding {
            index,
            is_tentative: is_doubtful || self.is_english(&tokens) && self.has_stray_date(),
            is_hearsay: proposal.reported || cues::is_hearsay(reading, &tokens, &found),
            is_amendment: proposal.if_known,
            from: self
                .date(&proposal.valid_from, &tokens)?
                .or(self.date(&proposal.occurred_at, &tokens)?),
            to,
            stance,
            span,
            found,
        })
    }

    /// A model chose no quotation, so in English its sentence must have a word for the tie, the promise or the
    /// meeting. A fact has already been matched by its own words.
    fn has_cue_for_model(
        &self,
        tokens: &Range<usize>,
        found: &Found,
        stance: Stance,
    ) -> Verdict<bool> {
        if matches!(found, Found::Fact { .. }) || !self.reading.is_mostly_english(tokens) {
            return Ok(true);
        }
        let is_cued = cues::bear_out(self.reading, self.mentions, tokens, found, stance)?;
        let tells_of_meeting = self.reading.all().any(tokens.clone(), |token| {
            token.word.event.or(token.word.meeting).or(token.word.joint).is_some()
        });
        let is_cued = is_cued && (tells_of_meeting || !matches!(found, Found::Interaction { .. }));
        Ok(is_cued && !doubts::takes_anothers_tie(self.reading, tokens, found))
    }

    fn found(&self, tokens: &Range<usize>) -> Verdict<Found> {
        let proposal = self.proposal;
        let maybe = |id: &Option<String>| id.as_deref().map(|id| self.mentions.who(id)).transpose();
        let party = |id: &Option<String>| maybe(id)?.ok_or(Objection::Malformed);
        let all = || {
            proposal
                .participants
                .iter()
                .take(limits::PROPOSALS)
                .map(|id| self.mentions.who(id))
                .collect::<Verdict<Vec<_>>>()
        };
        let text = |given: &Option<String>| {
            let text = words(given.as_ref().unwrap_or(&proposal.quote), limits::STATEMENT_CHARS)?;
            if given.is_some() && crate::holds_a_secret(&text) {
                Err(Objection::Secret)
            } else {
                Ok(text)
            }
        };
        let label = |given: &Option<String>| {
            given.as_ref().map(|given| words(given, limits::NAME_CHARS)).transpose()
        };
        Ok(match proposal.kind.ok_or(Objection::Malformed)? {
            ProposalKind::Fact => {
                proposal
                    .birthday
                    .as_deref()
                    .map(check_birthday)
                    .transpose()
                    .map_err(|_| Objection::Malformed)?;
                Found::Fact {
                    subject: party(&proposal.subject)?,
                    category: proposal.category.unwrap_or(Category::Fact),
                    statement: text(&proposal.statement)?,
                    birthday: proposal.birthday.clone(),
                    topic: label(&proposal.topic)?,
                }
            }
            ProposalKind::Relationship => {
                let subject = party(&proposal.subject)?;
                let object = maybe(&proposal.object)?;
                let predicate = proposal.predicate.ok_or(Objection::Malformed)?;
                let is_company = |who: Who| matches!(who, Who::Figure(at) if self.mentions.figures[at].kind == EntityKind::Organization);
                let is_personal = predicate.is_kinship() || predicate == Predicate::Spouse;
                let is_ending = proposal.stance == Some(Stance::Ended);
                if is_personal && object.into_iter().chain([subject]).any(is_company)
                    || object.is_none() && !is_ending
                {
                    return Err(Objection::Malformed);
                }
                Found::Relationship {
                    subject,
                    predicate,
                    object,
                    qualifier: label(&proposal.qualifier)?
                        .map(|words| self.qualifier(words, predicate, tokens))
                        .transpose()?,
                }
            }
            ProposalKind::Commitment => Found::Commitment {
                debtor: party(&proposal.debtor)?,
                beneficiary: party(&proposal.beneficiary)?,
                description: text(&proposal.description)?,
                act: proposal.act.unwrap_or(Act::Promise),
                due: self.date(&proposal.due, tokens)?,
            },
            ProposalKind::Transition => {
                let state = proposal.state.filter(|state| {
                    matches!(state, CommitmentState::Completed | CommitmentState::Cancelled)
                });
                let sides = [maybe(&proposal.debtor)?, maybe(&proposal.beneficiary)?];
                Found::Transition(cues::progress(
                    self.reading,
                    tokens,
                    state.ok_or(Objection::Malformed)?,
                    sides,
                    all()?,
                ))
            }
            ProposalKind::Interaction => Found::Interaction {
                kind: proposal.interaction.unwrap_or(InteractionKind::Meeting),
                channel: proposal.channel,
                participants: Some(all()?)
                    .filter(|all| !all.is_empty())
                    .ok_or(Objection::Malformed)?,
            },
            ProposalKind::Distinct => match all()?[..] {
                [Who::Figure(one), Who::Figure(other)] if one != other => {
                    Found::Distinct([one, other])
                }
                _ => return Err(Objection::Malformed),
            },
            ProposalKind::Alias => match party(&proposal.object)? {
                Who::Figure(name) => Found::Alias { who: party(&proposal.subject)?, name },
                _ => return Err(Objection::Malformed),
            },
            ProposalKind::Forget => Found::Forget(party(&proposal.subject)?),
        })
    }

    fn is_english(&self, tokens: &Range<usize>) -> bool {
        self.reading.bar(tokens) != Some(Objection::NotEnglish)
    }

    /// A qualifier is words of the message, or the usual word for a role in it. From a caller or a model
    /// it may also be any English word for such a tie or for a trade, or a translation.
    fn qualifier(
        &self,
        words: String,
        predicate: Predicate,
        tokens: &Range<usize>,
    ) -> Verdict<String> {
        let last_word = words.rsplit(' ').next().unwrap_or_default().to_lowercase();
        let named_role = crate::lexicon::word(&last_word).role;
        let fits_tie = named_role.is_some_and(|role| role.predicate == predicate || role.is_trade);
        let is_reworded = !self.is_built_in
            && (fits_tie || predicate == Predicate::Employment || !self.is_english(tokens));
        let all = self.reading.all();
        let text = self.reading.message.text;
        let mut roles = (0..all.0.len())
            .flat_map(|at| [role_at(all, at).map(|found| found.0), all.at(at).word.role])
            .flatten();
        match () {
            () if crate::holds_a_secret(&words) => Err(Objection::Secret),
            () if is_reworded
                || roles.any(|role| role.word.replace('_', " ") == words)
                || stem_set::of(&words).is_subset(&stem_set::of(text)) =>
            {
                Ok(words)
            }
            () => Err(Objection::NotInText),
        }
    }

    /// Whether it gives a day other than the message's own, where the message has no word of time.
    fn has_stray_date(&self) -> bool {
        let reading = self.reading;
        let proposal = self.proposal;
        let at = self.reading.message.at;
        let given =
            [&proposal.valid_from, &proposal.valid_to, &proposal.occurred_at, &proposal.due]
                .into_iter()
                .flatten();
        let mut days = given.filter_map(|text| When::parse("", text, Zone::UTC).ok());
        days.any(|day| day.until < at.minus_days(1) || day.from > at.plus_days(1))
            && !reading.message.text.contains(|c: char| c.is_ascii_digit())
            && reading.sentences.iter().all(|sentence| reading.dates_in(sentence).is_empty())
    }

    /// Words for a date are read forwards for a deadline or in a sentence about the future.
    fn date(&self, given: &Option<String>, tokens: &Range<usize>) -> Verdict<Option<When>> {
        let (Some(text), message) = (given, self.reading.message) else { return Ok(None) };
        let zone = Zone::parse(message.timezone).unwrap_or(Zone::UTC);
        if let Ok(date) = When::parse("", text, zone) {
            return Ok(Some(date));
        }
        locate(message.text, text, None)?;
        let is_ahead = *given == self.proposal.due || cues::is_ahead(self.reading, tokens);
        let readings = dates::find(&format!("on {text}"), self.reading.calendar)
            .into_iter()
            .find_map(|date| date.readings);
        let day = readings.map(|readings| if is_ahead { readings.future } else { readings.past });
        Ok(day.and_then(|day| When::parse("", &day.to_string(), zone).ok()))
    }
}
