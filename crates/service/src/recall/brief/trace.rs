//! Traces: what a brief showed, rendered again, and whether it still holds.

use itertools::Itertools;
use kith_domain::{
    Id, Instant, Refusal, Scope, limits,
    record::{self, Withholding},
};
use kith_log::{Head, tables::traces};
use kith_projections::{Paging, Reader, answer::Renderer};
use serde::Serialize;
use utoipa::ToSchema;

use super::{item::Item, plan::Plan, wording};
use crate::{
    Answer, Caller, Error, Known, Moment, Result,
    recall::{Recall, search},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Trace {
    pub id: Id,
    /// As it was, but for what has been erased or hidden since.
    pub text: String,
    pub items: Vec<Item>,
    /// Whether every record and person in it is still as it was shown.
    pub holds: bool,
    /// The visible ones that are not.
    pub changed: Vec<Id>,
    /// Whether anything has been recorded about its people since.
    pub has_news: bool,
}

/// All that a line about a record or a person rests on. `None` if it is gone.
fn standing(renderer: &Renderer, id: Id) -> Option<String> {
    let stored = renderer.view.state.record(id).filter(|stored| renderer.view.shows(stored))?;
    let claim = renderer.assertion(id).map(|claim| (claim.holds, claim.freshness, claim.statement));
    let state = renderer
        .view
        .get::<record::Assertion>(id)
        .map(|claim| claim.claim.state_at(renderer.as_of));
    let dossier = renderer
        .view
        .get::<record::Dossier>(id)
        .map(|own| renderer.dossier(own.person).map(|now| (now.withdrawn, now.paused)));
    let event = renderer.interaction(id).map(|event| event.summary);
    let outdated =
        renderer.quoted_message(id).map(|_| renderer.outdated(id, &Withholding::WHOLE_MESSAGE));
    Some(format!(
        "{} {claim:?} {state:?} {dossier:?} {event:?} {outdated:?} {}",
        stored.number,
        renderer.view.survivor(id)
    ))
}

fn now() -> Instant {
    Instant(std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as i64))
}

/// Ids sort by time, so every trace below this one has expired.
fn oldest_kept() -> Id {
    Id::mint(now().minus_days(limits::TRACE_DAYS), 0, 0)
}

impl Recall {
    /// A trace is not worth a flush: if a crash loses it, its client asks for a new brief.
    pub(super) async fn keep_trace(&self, space: Id, plan: &Plan) -> Result<Id> {
        let id = Id::mint(now(), 0, rand::random());
        let json = serde_json::to_string(plan).map_err(|_| Error::Crashed)?;
        traces::insert(&self.store.database, space, id, &json, oldest_kept()).await?;
        Ok(id)
    }

    /// Takes out of a plan the quoted words that may no longer be shown. Returns whether there were any.
    async fn drop_withheld_words(
        &self,
        reader: &mut Reader,
        head: &Head,
        plan: &mut Plan,
    ) -> Result<bool> {
        if plan.passages.is_empty() {
            return Ok(false);
        }
        let loaded = self.index(reader, head).await?;
        let visible = loaded.index.visible(&search::scope(&reader.cut, true));
        let mut has_dropped = false;
        for quotation in plan.passages.iter_mut().flatten() {
            let before = quotation.spans.len();
            quotation
                .spans
                .retain(|quoted| loaded.index.shows(&visible, quotation.source, &quoted.span));
            has_dropped |= quotation.spans.len() < before;
        }
        Ok(has_dropped)
    }

    /// `moment` is when it should still hold. A trace from above the caller's ceiling is not found.
    pub async fn trace(&self, caller: &Caller, moment: &Moment, id: Id) -> Result<Answer<Trace>> {
        caller.require(Scope::PeopleRead)?;
        let stored = traces::find(&self.store.database, caller.space, id).await?;
        let plan = stored.and_then(|stored| serde_json::from_str::<Plan>(&stored).ok());
        let plan = plan
            .filter(|plan| {
                id >= oldest_kept() && plan.ceiling <= moment.ceiling.min(caller.ceiling)
            })
            .ok_or(Refusal::not_found("id"))?;
        let ids = plan
            .lines
            .iter()
            .map(|line| line.id)
            .chain(plan.quoted_sources())
            .chain([&plan.subjects, &plan.basis].into_iter().flatten().copied())
            .unique()
            .collect_vec();
        let standings =
            |renderer: &Renderer| ids.iter().map(|id| standing(renderer, *id)).collect_vec();
        let then = Moment {
            as_of: Some(plan.as_of),
            known: Some(Known::Position(plan.position)),
            ceiling: plan.ceiling,
        };
        let (mut reader, head) = self.store.reader_and_head(caller, &then).await?;
        let mut shown = plan.clone();
        let lost_words = self.drop_withheld_words(&mut reader, &head, &mut shown).await?;
        let rendered =
            reader.resolve(|renderer| (wording::render(renderer, &shown), standings(renderer)));
        let ((text, items), before) = rendered.await?;
        drop(reader);
        let mut reader =
            self.store.reader(caller, &Moment { ceiling: plan.ceiling, ..*moment }).await?;
        let after = reader.resolve(standings).await?;
        let mut has_news = false;
        for person in &plan.subjects {
            if let Some(cluster) = reader.cluster(*person).await? {
                has_news |= !reader
                    .changes(&cluster, plan.position, Paging::first(1))
                    .await?
                    .items
                    .is_empty();
            }
        }
        let changed = ids
            .iter()
            .zip(before.iter().zip(&after))
            .filter(|(_, (before, after))| after.is_some() && before != after);
        let holds = !lost_words && before == after && before.iter().all(Option::is_some);
        Ok(Answer {
            position: reader.cut.position,
            body: Trace {
                id,
                text,
                items,
                holds,
                changed: changed.map(|(id, _)| *id).collect(),
                has_news,
            },
        })
    }
}
