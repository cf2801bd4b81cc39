//! Explaining to an operator why someone, or something about them, is missing from a brief.

use kith_domain::{
    Id, Kind, Sensitivity,
    dates::Holds,
    limits, normalise,
    record::{Freshness, IdentifierKind, Import, Label, Mention, MentionOutcome, Stage, Status},
    vocabulary,
};
use kith_formation::task;
use kith_projections::{
    Paging, Reader,
    answer::Assertion,
    query::{ClaimFilter, Subject},
};
use serde::Serialize;

use super::{NewBrief, plan::Plan};
use crate::{Caller, Extraction, ExtractionState, Moment, Result, people::in_text, recall::Recall};

vocabulary! {
    pub enum Cause {
        AbsentSource, PendingExtraction, UnresolvedIdentity, ExpiredClaim, SourceExclusion,
        SensitivityFilter, RetrievalBudget,
    }
}

/// How much a brief shows of a person, and what may have kept more out.
#[derive(Debug, Serialize)]
pub struct Diagnosis {
    /// Whether the brief has a heading for the person.
    pub shown: bool,
    /// How many lines are under that heading.
    pub items: usize,
    pub causes: Vec<Finding>,
}

/// One cause that applies, with what the operator can do about it.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub cause: Cause,
    pub advice: &'static str,
}

impl Cause {
    fn advice(self) -> &'static str {
        match self {
            Cause::AbsentSource => {
                "Nothing stored says anything of them. Tell Kith, or import their messages."
            }
            Cause::PendingExtraction => {
                "Stored messages have yet to form anything. See `kith import list` and `kith reextract --status`, or run `kith reextract`."
            }
            Cause::UnresolvedIdentity => {
                "The words fit several people, or nobody in the directory. Give the person's id, or settle `kith people mentions`."
            }
            Cause::ExpiredClaim => {
                "Some claims have ended, or are only last known. Affirm those that still hold."
            }
            Cause::SourceExclusion => {
                "They were forgotten, or an import left messages out for their date or a filter."
            }
            Cause::SensitivityFilter => "Some or all of it is above the ceiling.",
            Cause::RetrievalBudget => {
                "The brief is full. Name fewer people, or say what the task is about."
            }
        }
    }
}

/// How a name or an address that is nobody's in the directory appears in stored messages.
#[derive(Default)]
struct Sightings {
    is_in_messages: bool,
    /// Whether it was read as a mention that was linked to nobody. That happens, for example, to a
    /// sender whom the owner never answered.
    has_unresolved_mention: bool,
}

/// What the state of the space's imports may explain.
struct ImportGaps {
    /// Whether an import left messages out because of their date.
    has_skipped_messages: bool,
    /// Whether an import is queued or has failed.
    has_unfinished_import: bool,
}

/// What the space holds about the missing person, when it is read with no ceiling but the caller's.
struct Stored {
    /// The person, if they were given by id.
    given_by_id: Option<Id>,
    person: Option<Id>,
    /// Whether the words for them are ambiguous, or fit someone who is only spoken of.
    is_name_unclear: bool,
    /// Their claims, including inactive ones.
    claims: Vec<Assertion>,
    sightings: Sightings,
    /// Whether their name or address is suppressed, because someone who had it was forgotten.
    is_forgotten: bool,
    imports: ImportGaps,
}

/// What is left of [`Stored`] under the ceiling of the brief.
struct Briefed {
    is_person_visible: bool,
    has_hidden_claims: bool,
    plan: Plan,
}

impl Briefed {
    fn shows(&self, person: Option<Id>) -> bool {
        person.is_some_and(|id| self.plan.subjects.contains(&id))
    }

    fn lines_about(&self, person: Option<Id>) -> usize {
        self.plan.lines.iter().filter(|line| line.about.is_some() && line.about == person).count()
    }
}

async fn sightings(reader: &mut Reader, label: &Label) -> Result<Sightings> {
    let sources = reader.sources_naming(label).await?;
    let has_its_words = |seen: &Label| normalise::words_within(&label.normalised, &seen.normalised);
    let unresolved = reader.resolve(|renderer| {
        let mentions = sources.iter().flat_map(|id| renderer.view.state.referrers::<Mention>(*id));
        mentions
            .filter(|mention| mention.resolution.outcome == MentionOutcome::Unresolved)
            .filter(|mention| {
                has_its_words(&mention.label) || mention.name.as_ref().is_some_and(has_its_words)
            })
            .count()
    });
    Ok(Sightings {
        is_in_messages: !sources.is_empty(),
        has_unresolved_mention: unresolved.await? > 0,
    })
}

async fn import_gaps(reader: &mut Reader) -> Result<ImportGaps> {
    let gaps = reader.resolve(|renderer| {
        let imports = renderer.view.state.keyed::<Import>(Kind::Import.key());
        ImportGaps {
            has_skipped_messages: imports.iter().any(|import| import.tally.out_of_range > 0),
            has_unfinished_import: imports
                .iter()
                .any(|import| matches!(import.stage, Stage::Queued | Stage::Failed)),
        }
    });
    Ok(gaps.await?)
}

/// The first page of a person's claims, including inactive ones.
async fn claims_about(reader: &mut Reader, person: Option<Id>) -> Result<Vec<Assertion>> {
    let Some(person) = person else { return Ok(Vec::new()) };
    let filter = ClaimFilter {
        subject: Some(Subject::Record(person)),
        include_inactive: true,
        ..ClaimFilter::default()
    };
    let page = reader.claims(&filter, Paging::first(limits::PAGE_MAX)).await?;
    Ok(page.map(|page| page.items).unwrap_or_default())
}

/// Lists every cause that applies. `is_extracting` says whether an extraction has work left.
fn findings(stored: &Stored, briefed: &Briefed, is_extracting: bool) -> Vec<Finding> {
    let is_unclear = stored.is_name_unclear
        || stored.sightings.has_unresolved_mention
        || briefed.is_person_visible && !briefed.shows(stored.person) && !briefed.plan.truncated;
    let is_hidden =
        briefed.has_hidden_claims || stored.person.is_some() && !briefed.is_person_visible;
    let is_nothing_known = stored.claims.is_empty()
        && briefed.lines_about(stored.person) == 0
        && !is_unclear
        && !is_hidden;
    let is_in_messages = stored.sightings.is_in_messages;
    let is_pending = stored.imports.has_unfinished_import
        || is_extracting
        || is_nothing_known && is_in_messages && !stored.is_forgotten;
    let has_expired_claim = stored.claims.iter().any(|claim| {
        claim.status == Status::Active
            && (claim.holds == Holds::No || claim.freshness == Freshness::LastKnown)
    });
    let is_excluded = stored.person.is_none() && stored.is_forgotten
        || is_nothing_known && stored.imports.has_skipped_messages;
    let causes = [
        (Cause::AbsentSource, is_nothing_known && !stored.is_forgotten && !is_in_messages),
        (Cause::PendingExtraction, is_pending),
        (Cause::UnresolvedIdentity, is_unclear),
        (Cause::ExpiredClaim, has_expired_claim),
        (Cause::SourceExclusion, is_excluded),
        (Cause::SensitivityFilter, is_hidden),
        (Cause::RetrievalBudget, briefed.plan.truncated),
    ];
    let applying = causes.into_iter().filter(|(_, applies)| *applies);
    applying.map(|(cause, _)| Finding { cause, advice: cause.advice() }).collect()
}

impl Recall {
    /// Explains why someone is missing from a brief. `who` is an id, a name, an address or a role.
    /// `text` is the brief's task; without one, the brief is simply about `who`.
    ///
    /// This is meant for an operator, because it also reveals that records above `moment`'s ceiling
    /// exist.
    pub async fn diagnose(
        &self,
        caller: &Caller,
        moment: &Moment,
        who: &str,
        text: Option<&str>,
    ) -> Result<Diagnosis> {
        let stored = self.read_stored(caller, moment, who).await?;

        let (mut reader, head) = self.store.reader_and_head(caller, moment).await?;
        let is_person_visible = reader
            .resolve(|renderer| stored.person.is_some_and(|id| renderer.person(id).is_some()))
            .await?;
        let hidden_claims = reader.resolve(|renderer| {
            stored.claims.iter().filter(|claim| renderer.assertion(claim.id).is_none()).count()
        });
        let has_hidden_claims = hidden_claims.await? > 0;
        let person_ids =
            Vec::from_iter(stored.given_by_id.filter(|_| is_person_visible && text.is_none()));
        let request =
            NewBrief { text: text.unwrap_or(who).into(), person_ids, ..NewBrief::default() };
        let plan = self.plan_brief(&mut reader, &head, &request).await?.plan;
        drop(reader);
        let briefed = Briefed { is_person_visible, has_hidden_claims, plan };

        let is_extracting =
            Extraction::all_of(&self.store, caller.space).await?.iter().any(|job| {
                job.state == ExtractionState::Paused
                    || job.state == ExtractionState::Running && !job.follows
            });
        Ok(Diagnosis {
            shown: briefed.shows(stored.person),
            items: briefed.lines_about(stored.person),
            causes: findings(&stored, &briefed, is_extracting),
        })
    }

    /// Looks up `who` without the ceiling of `moment`.
    async fn read_stored(&self, caller: &Caller, moment: &Moment, who: &str) -> Result<Stored> {
        let id = who.parse::<Id>().ok();
        let unrestricted = Moment { ceiling: Sensitivity::Restricted, ..*moment };
        let mut reader = self.store.people_reader(caller, &unrestricted).await?;
        let people =
            in_text::find_people(&mut reader, &task::read(&format!("about {who}"))).await?;
        let given_by_id = reader.resolve(|renderer| {
            id.and_then(|id| renderer.person(id)).map(|person| renderer.view.survivor(person.id))
        });
        let given_by_id = given_by_id.await?;
        let person = given_by_id.or(people.identified.first().copied());
        let claims = claims_about(&mut reader, person).await?;
        let label = normalise::contact(who, None)
            .or(normalise::label(IdentifierKind::Name, who, None, None).ok())
            .filter(|_| id.is_none());
        let sightings = match &label {
            Some(label) if person.is_none() => sightings(&mut reader, label).await?,
            _ => Sightings::default(),
        };
        let secret = self.store.keys.suppression_secret();
        let suppressed = reader.resolve(|renderer| {
            let fingerprints =
                label.iter().flat_map(|label| [secret.address(label), secret.stored_name(label)]);
            fingerprints.filter(|fingerprint| renderer.view.state.suppresses(fingerprint)).count()
        });
        let is_forgotten = suppressed.await? > 0;
        let imports = import_gaps(&mut reader).await?;
        let is_name_unclear = !people.ambiguous.is_empty() || !people.strangers.is_empty();
        Ok(Stored {
            given_by_id,
            person,
            is_name_unclear,
            claims,
            sightings,
            is_forgotten,
            imports,
        })
    }
}
