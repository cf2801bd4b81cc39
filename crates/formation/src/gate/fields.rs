//! Converts the loose fields of a proposal into a typed `Found`. A missing or invalid field rejects
//! the proposal.

use std::ops::Range;

use kith_domain::{
    When,
    command::{Found, Objection, Progress, Stance, Who},
    dates::{Zone, check_birthday},
    limits,
    record::{Act, Category, CommitmentState, InteractionKind, Predicate},
    stem_set,
};

use super::{
    Check, Verdict, progress,
    quotes::{locate, one_line},
    support,
};
use crate::{
    dates, exclusions::secrets::holds_a_secret, lexicon, proposal::ProposalKind,
    text::roles::role_at,
};

impl Check<'_> {
    /// What the proposal says, with its parties resolved to mentions.
    pub(super) fn found(&self, quote: &Range<usize>) -> Verdict<Found> {
        let proposal = self.proposal;
        Ok(match proposal.kind.ok_or(Objection::Malformed)? {
            ProposalKind::Fact => self.fact()?,
            ProposalKind::Relationship => self.relationship(quote)?,
            ProposalKind::Commitment => Found::Commitment {
                debtor: self.required_party(&proposal.debtor)?,
                beneficiary: self.required_party(&proposal.beneficiary)?,
                description: self.text_or_quote(&proposal.description)?,
                act: proposal.act.unwrap_or(Act::Promise),
                due: self.date(&proposal.due, quote)?,
            },
            ProposalKind::Transition => Found::Transition(self.transition(quote)?),
            ProposalKind::Interaction => Found::Interaction {
                kind: proposal.interaction.unwrap_or(InteractionKind::Meeting),
                channel: proposal.channel,
                participants: Some(self.participants()?)
                    .filter(|tokens| !tokens.is_empty())
                    .ok_or(Objection::Malformed)?,
            },
            ProposalKind::Distinct => match self.participants()?[..] {
                [Who::Figure(one), Who::Figure(other)] if one != other => {
                    Found::Distinct([one, other])
                }
                _ => return Err(Objection::Malformed),
            },
            ProposalKind::Alias => match self.required_party(&proposal.object)? {
                Who::Figure(name) => {
                    Found::Alias { who: self.required_party(&proposal.subject)?, name }
                }
                _ => return Err(Objection::Malformed),
            },
            ProposalKind::Forget => Found::Forget(self.required_party(&proposal.subject)?),
        })
    }

    fn fact(&self) -> Verdict<Found> {
        let proposal = self.proposal;
        proposal
            .birthday
            .as_deref()
            .map(check_birthday)
            .transpose()
            .map_err(|_| Objection::Malformed)?;
        Ok(Found::Fact {
            subject: self.required_party(&proposal.subject)?,
            category: proposal.category.unwrap_or(Category::Fact),
            statement: self.text_or_quote(&proposal.statement)?,
            birthday: proposal.birthday.clone(),
            topic: label(&proposal.topic)?,
        })
    }

    /// A relationship needs an object, unless it only says that one has ended ("Ana quit"). An
    /// organization cannot be family.
    fn relationship(&self, quote: &Range<usize>) -> Verdict<Found> {
        let proposal = self.proposal;
        let subject = self.required_party(&proposal.subject)?;
        let object = self.optional_party(&proposal.object)?;
        let predicate = proposal.predicate.ok_or(Objection::Malformed)?;
        let is_company = |who: Who| self.mentions.is_organization(who);
        let is_personal = predicate.is_kinship() || predicate == Predicate::Spouse;
        let is_ending = proposal.stance == Some(Stance::Ended);
        if is_personal && object.into_iter().chain([subject]).any(is_company)
            || object.is_none() && !is_ending
        {
            return Err(Objection::Malformed);
        }
        Ok(Found::Relationship {
            subject,
            predicate,
            object,
            qualifier: label(&proposal.qualifier)?
                .map(|words| self.qualifier(words, predicate, quote))
                .transpose()?,
        })
    }

    /// A commitment can only be reported as completed or cancelled.
    fn transition(&self, quote: &Range<usize>) -> Verdict<Progress> {
        let proposal = self.proposal;
        let state = proposal.state.filter(|state| {
            matches!(state, CommitmentState::Completed | CommitmentState::Cancelled)
        });
        let parties =
            [self.optional_party(&proposal.debtor)?, self.optional_party(&proposal.beneficiary)?];
        let state = state.ok_or(Objection::Malformed)?;
        Ok(progress::describe(self.parsed, quote, state, parties, self.participants()?))
    }

    fn optional_party(&self, id: &Option<String>) -> Verdict<Option<Who>> {
        id.as_deref().map(|id| self.mentions.who(id)).transpose()
    }

    fn required_party(&self, id: &Option<String>) -> Verdict<Who> {
        self.optional_party(id)?.ok_or(Objection::Malformed)
    }

    fn participants(&self) -> Verdict<Vec<Who>> {
        let ids = self.proposal.participants.iter().take(limits::PROPOSALS);
        ids.map(|id| self.mentions.who(id)).collect()
    }

    /// A statement or a description, which is the quote if none is given. It may not hold a secret.
    fn text_or_quote(&self, given: &Option<String>) -> Verdict<String> {
        let text =
            one_line(given.as_ref().unwrap_or(&self.proposal.quote), limits::STATEMENT_CHARS)?;
        if given.is_some() && holds_a_secret(&text) { Err(Objection::Secret) } else { Ok(text) }
    }

    /// Checks a qualifier, such as "sister". It must be words of the message, or the usual word for
    /// a role in the message. A caller or a model may also give any English word for that
    /// relationship or for a job, any qualifier of employment, or a translation.
    fn qualifier(
        &self,
        words: String,
        predicate: Predicate,
        quote: &Range<usize>,
    ) -> Verdict<String> {
        let last_word = words.rsplit(' ').next().unwrap_or_default().to_lowercase();
        let named_role = lexicon::word(&last_word).role;
        let fits_predicate =
            named_role.is_some_and(|role| role.predicate == predicate || role.is_occupation);
        let is_reworded = !self.is_built_in
            && (fits_predicate || predicate == Predicate::Employment || !self.is_english(quote));
        let tokens = self.parsed.all();
        let text = self.parsed.message.text;
        let mut roles = (0..tokens.0.len())
            .flat_map(|at| [role_at(tokens, at).map(|found| found.role), tokens.at(at).word.role])
            .flatten();
        match () {
            () if holds_a_secret(&words) => Err(Objection::Secret),
            () if is_reworded
                || roles.any(|role| role.word.replace('_', " ") == words)
                || stem_set::of(&words).is_subset(&stem_set::of(text)) =>
            {
                Ok(words)
            }
            () => Err(Objection::NotInText),
        }
    }

    /// Resolves a date that is given in a standard form, or as words of the message such as "last
    /// June". Words get their future reading for a deadline or in a sentence about the future, and
    /// otherwise their past one.
    pub(super) fn date(
        &self,
        given: &Option<String>,
        quote: &Range<usize>,
    ) -> Verdict<Option<When>> {
        let Some(text) = given else { return Ok(None) };
        let message = self.parsed.message;
        let zone = Zone::parse(message.timezone).unwrap_or(Zone::UTC);
        if let Ok(date) = When::parse("", text, zone) {
            return Ok(Some(date));
        }
        locate(message.text, text, None)?;
        let is_future = *given == self.proposal.due || support::is_future(self.parsed, quote);
        let readings = dates::find(&format!("on {text}"), self.parsed.calendar)
            .into_iter()
            .find_map(|date| date.readings);
        let day = readings.map(|readings| if is_future { readings.future } else { readings.past });
        Ok(day.and_then(|day| When::parse("", &day.to_string(), zone).ok()))
    }
}

/// A short optional text, such as a topic or a qualifier.
fn label(given: &Option<String>) -> Verdict<Option<String>> {
    given.as_ref().map(|given| one_line(given, limits::NAME_CHARS)).transpose()
}
