//! Reading a dossier, and reviewing one that is to replace it.

use itertools::Itertools;
use kith_domain::{
    Id, Refusal, Scope,
    command::{Command, DossierStep, NewDossier},
    limits,
    record::{self, Author, DossierClaim, Excerpt},
    span_of, vocabulary,
};
use kith_formation::dossier::{self, Doubt};
use kith_projections::answer::{Dossier, DossierRevision, Renderer, Written};
use serde::Serialize;
use utoipa::ToSchema;

use super::People;
use crate::{
    Answer, Caller, Error, Idempotency, Known, Moment, Result, store::answer_or_not_found,
};

const CLAIMS: usize = 10;
/// A manual verification has to say something.
const EXPLANATION_WORDS: usize = 3;

vocabulary! {
    pub enum ReviewOutcome { Ok, NeedsReview, ReviewUnavailable, Conflict }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct DossierHistory {
    #[serde(flatten)]
    pub dossier: Dossier,
    /// Each one that was written, and each deletion, oldest first.
    pub history: Vec<DossierRevision>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Reviewed {
    /// Only `ok` changed anything.
    pub outcome: ReviewOutcome,
    pub problems: Vec<String>,
    pub before: String,
    pub after: Dossier,
}

fn check_limits(new: &NewDossier) -> Result<(), Refusal> {
    let ranges = new
        .claims
        .iter()
        .flat_map(|claim| &claim.evidence)
        .unique_by(|cited| (cited.source_id, &cited.quote))
        .collect_vec();
    let is_long = |text: &str| {
        !(1..=limits::DOSSIER_WORDS).contains(&text.split_whitespace().count())
            || text.contains('\0')
            || text.chars().count() > 20 * limits::DOSSIER_WORDS
    };
    let faults = [
        (
            "text",
            is_long(&new.text),
            format!("must have from 1 to {} words", limits::DOSSIER_WORDS),
        ),
        ("reason", new.reason.trim().is_empty(), "must say why the dossier is replaced".into()),
        (
            "claims",
            !(1..=CLAIMS).contains(&new.claims.len())
                || new.claims.iter().any(|claim| claim.evidence.is_empty() || is_long(&claim.text)),
            format!("must be from 1 to {CLAIMS}, each with a short text and its evidence"),
        ),
        (
            "evidence",
            ranges.len() > limits::DOSSIER_RANGES,
            format!("must be at most {} ranges in all", limits::DOSSIER_RANGES),
        ),
        (
            "evidence",
            ranges.iter().map(|cited| cited.quote.chars().count()).sum::<usize>()
                > limits::DOSSIER_EVIDENCE_CHARS,
            format!("must be at most {} characters in all", limits::DOSSIER_EVIDENCE_CHARS),
        ),
        (
            "manual_verification",
            new.manual_verification
                .as_ref()
                .is_some_and(|how| how.split_whitespace().count() < EXPLANATION_WORDS),
            "must explain how the evidence was checked".into(),
        ),
    ];
    faults
        .into_iter()
        .find(|fault| fault.1)
        .map_or(Ok(()), |(field, _, problem)| Err(Refusal::invalid(field, problem)))
}

type Problems = Vec<(ReviewOutcome, String)>;

/// Finds each claim's words in their sources, and reviews them.
fn ground(
    renderer: &Renderer,
    person: Id,
    new: &NewDossier,
) -> Result<(Vec<DossierClaim>, Problems), Refusal> {
    use ReviewOutcome::{NeedsReview, ReviewUnavailable};
    let shown = renderer.identified_person(person).ok_or(Refusal::not_found("id"))?;
    let names = shown
        .identifiers
        .iter()
        .filter(|held| held.kind == record::IdentifierKind::Name)
        .map(|held| &held.value)
        .chain([&shown.person.display_name])
        .join(" ");
    let mut claims = Vec::new();
    let mut problems = Vec::new();
    if !dossier::is_in_scope(&new.text) {
        problems.push((NeedsReview, "`text` may say only their role, organization and relationship to the owner or the agent".into()));
    }
    if !dossier::is_covered(
        &new.text,
        &new.claims.iter().map(|claim| &claim.text).join(" "),
        &names,
    ) {
        problems.push((NeedsReview, "`text` says something that no claim does".into()));
    }
    for (index, claim) in new.claims.iter().enumerate() {
        let mut evidence = Vec::new();
        let mut texts = Vec::new();
        for cited in &claim.evidence {
            let source = renderer
                .source_for(person, cited.source_id)
                .filter(|source| source.role != Some(Author::Assistant));
            let source = source
                .ok_or(Refusal::not_found("source_id").within(&format!("claims[{index}]")))?;
            let (start, end) = span_of(&source.text, &cited.quote, cited.start)
                .map_err(|no| no.within(&format!("claims[{index}]")))?;
            evidence.push(Excerpt {
                source_id: cited.source_id,
                start,
                end,
                quote: cited.quote.clone(),
            });
            texts.push((source.text, start..end));
        }
        let texts = texts.iter().map(|(text, span)| (text.as_str(), span.clone())).collect_vec();
        let doubt = dossier::review(&claim.text, &names, &texts)
            .err()
            .filter(|_| new.manual_verification.is_none());
        problems.extend(doubt.map(|doubt| match doubt {
            Doubt::Unreadable => (ReviewUnavailable, format!("claims[{index}]: the review reads only English; check it yourself and send `manual_verification`")),
            Doubt::NotAsserted => (NeedsReview, format!("claims[{index}]: its evidence asks, supposes, denies or quotes")),
            Doubt::NotSupported => (NeedsReview, format!("claims[{index}]: it says more than its evidence does")),
        }));
        claims.push(DossierClaim { text: claim.text.clone(), basis: claim.basis, evidence });
    }
    Ok((claims, problems))
}

impl People {
    pub async fn dossier(
        &self,
        caller: &Caller,
        moment: &Moment,
        person: Id,
    ) -> Result<Answer<DossierHistory>> {
        let mut reader = self.store.people_reader(caller, moment).await?;
        let dossier = reader.resolve(|renderer| renderer.dossier(person)).await?;
        let history = reader.dossier_history(person).await?;
        answer_or_not_found(&reader, dossier.map(|dossier| DossierHistory { dossier, history }))
    }

    pub async fn replace_dossier(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        person: Id,
        new: NewDossier,
    ) -> Result<Answer<Reviewed>> {
        caller.require(Scope::PeopleWrite)?;
        // Whether a quote is in a source tells of that source.
        caller.require(Scope::SourcesRead)?;
        check_limits(&new)?;
        let now = Moment::now(caller.ceiling);
        let (claims, problems) = self
            .store
            .reader(caller, &now)
            .await?
            .resolve(|renderer| ground(renderer, person, &new))
            .await??;
        let mut outcome =
            problems.iter().map(|problem| problem.0).min().unwrap_or(ReviewOutcome::Ok);
        let mut problems = problems.into_iter().map(|problem| problem.1).collect_vec();
        let mut written = None;
        if outcome == ReviewOutcome::Ok {
            match self
                .writes
                .write(
                    caller,
                    idempotency,
                    Command::Dossier(person, Box::new(DossierStep::Replace(new, claims))),
                )
                .await
            {
                Ok(Answer { position, body: Written::Dossier(after) }) => {
                    written = Some(Answer { position, body: *after })
                }
                Ok(_) => return Err(Error::Crashed),
                Err(Error::Refused(
                    no @ (Refusal::StaleRevision { .. }
                    | Refusal::Conflict { code: "corrected", .. }),
                )) => {
                    outcome = ReviewOutcome::Conflict;
                    problems = vec![no.to_string()];
                }
                Err(error) => return Err(error),
            }
        }
        let known = written
            .as_ref()
            .map(|written| Known::Position(kith_domain::Position(written.position.0 - 1)));
        let mut reader = self.store.reader(caller, &Moment { known, ..now }).await?;
        let before = reader
            .resolve(|renderer| renderer.dossier(person))
            .await?
            .ok_or(Refusal::not_found("id"))?;
        let Answer { position, body: after } =
            written.unwrap_or(Answer { position: reader.cut.position, body: before.clone() });
        Ok(Answer { position, body: Reviewed { outcome, problems, before: before.text, after } })
    }
}
