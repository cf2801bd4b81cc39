//! Why someone, or something about them, is missing from a brief.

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
    query::{ClaimFilter, Subject},
};
use serde::Serialize;

use super::NewBrief;
use crate::{Caller, Extraction, ExtractionState, Moment, Result, people::in_text, recall::Recall};

vocabulary! {
    pub enum Cause {
        AbsentSource, PendingExtraction, UnresolvedIdentity, ExpiredClaim, SourceExclusion,
        SensitivityFilter, RetrievalBudget,
    }
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    /// Whether the brief has the person, and how many lines of them.
    pub shown: bool,
    pub items: usize,
    pub causes: Vec<Finding>,
}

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

/// Whether stored messages have a name or address in them, and whether one was read as a mention that
/// reached nobody, as a sender is whom the owner never answered.
async fn sightings(reader: &mut Reader, label: &Label) -> Result<(bool, bool)> {
    let sources = reader.sources_naming(label).await?;
    let has_its_words = |seen: &Label| normalise::words_within(&label.normalised, &seen.normalised);
    let unlinked = reader.resolve(|renderer| {
        let mentions = sources.iter().flat_map(|id| renderer.view.state.referrers::<Mention>(*id));
        mentions
            .filter(|one| one.resolution.outcome == MentionOutcome::Unresolved)
            .filter(|one| has_its_words(&one.label) || one.name.as_ref().is_some_and(has_its_words))
            .count()
    });
    Ok((!sources.is_empty(), unlinked.await? > 0))
}

impl Recall {
    /// For an operator: it tells of records above `moment`'s ceiling. `who` is an id, a name, an
    /// address or a role, and `text` the task whose brief they were missing from.
    pub async fn diagnose(
        &self,
        caller: &Caller,
        moment: &Moment,
        who: &str,
        text: Option<&str>,
    ) -> Result<Diagnosis> {
        let id = who.parse::<Id>().ok();
        let mut whole = self
            .store
            .people_reader(caller, &Moment { ceiling: Sensitivity::Restricted, ..*moment })
            .await?;
        let found = in_text::people(&mut whole, &task::read(&format!("about {who}"))).await?;
        let given = whole
            .resolve(|renderer| {
                id.and_then(|id| renderer.person(id))
                    .map(|person| renderer.view.survivor(person.id))
            })
            .await?;
        let person = given.or(found.people.first().copied());
        let filter = ClaimFilter {
            subject: person.map(Subject::Record),
            include_inactive: true,
            ..ClaimFilter::default()
        };
        let page = if person.is_some() {
            whole.claims(&filter, Paging::first(limits::PAGE_MAX)).await?
        } else {
            None
        };
        let claims = page.map(|page| page.items).unwrap_or_default();
        let label = normalise::contact(who, None)
            .or(normalise::label(IdentifierKind::Name, who, None, None).ok())
            .filter(|_| id.is_none());
        let (is_written, is_unlinked) = match &label {
            Some(label) if person.is_none() => sightings(&mut whole, label).await?,
            _ => (false, false),
        };
        let secret = self.store.keys.suppression_secret();
        let states = whole.resolve(|renderer| {
            let state = renderer.view.state;
            let prints =
                label.iter().flat_map(|label| [secret.address(label), secret.stored_name(label)]);
            let imports = state.keyed::<Import>(Kind::Import.key());
            let has = |test: fn(&Import) -> bool| imports.iter().any(|import| test(import));
            (
                prints.filter(|print| state.suppresses(print)).count() > 0,
                has(|one| one.tally.out_of_range > 0),
                has(|one| matches!(one.stage, Stage::Queued | Stage::Failed)),
            )
        });
        let (is_forgotten, is_partial, is_importing) = states.await?;
        drop(whole);

        let (mut reader, head) = self.store.reader_and_head(caller, moment).await?;
        let is_visible = reader
            .resolve(|renderer| person.is_some_and(|id| renderer.person(id).is_some()))
            .await?;
        let hidden = reader
            .resolve(|renderer| {
                claims.iter().filter(|claim| renderer.assertion(claim.id).is_none()).count()
            })
            .await?;
        let person_ids = Vec::from_iter(given.filter(|_| is_visible && text.is_none()));
        let asked =
            NewBrief { text: text.unwrap_or(who).into(), person_ids, ..NewBrief::default() };
        let plan = self.plan_brief(&mut reader, &head, &asked).await?.plan;
        drop(reader);
        let is_reading = Extraction::all_of(&self.store, caller.space).await?.iter().any(|job| {
            job.state == ExtractionState::Paused
                || job.state == ExtractionState::Running && !job.follows
        });
        let shown = person.is_some_and(|id| plan.subjects.contains(&id));
        let items =
            plan.lines.iter().filter(|line| line.about.is_some() && line.about == person).count();
        let is_unclear = !found.ambiguous.is_empty()
            || !found.strangers.is_empty()
            || is_unlinked
            || is_visible && !shown && !plan.truncated;
        let is_hidden = hidden > 0 || person.is_some() && !is_visible;
        let is_bare = claims.is_empty() && items == 0 && !is_unclear && !is_hidden;
        let causes = [
            (Cause::AbsentSource, is_bare && !is_forgotten && !is_written),
            (
                Cause::PendingExtraction,
                is_importing || is_reading || is_bare && is_written && !is_forgotten,
            ),
            (Cause::UnresolvedIdentity, is_unclear),
            (
                Cause::ExpiredClaim,
                claims.iter().any(|claim| {
                    claim.status == Status::Active
                        && (claim.holds == Holds::No || claim.freshness == Freshness::LastKnown)
                }),
            ),
            (Cause::SourceExclusion, person.is_none() && is_forgotten || is_bare && is_partial),
            (Cause::SensitivityFilter, is_hidden),
            (Cause::RetrievalBudget, plan.truncated),
        ];
        let causes = causes
            .into_iter()
            .filter(|(_, applies)| *applies)
            .map(|(cause, _)| Finding { cause, advice: cause.advice() });
        Ok(Diagnosis { shown, items, causes: causes.collect() })
    }
}
