//! Listing `never_remember` rules, and the sweep that learns them from the owner's deletions.

use kith_domain::{
    ActorKind, Id, Instant, Kind, Scope,
    command::{Command, RuleStep},
    record::{Category, Erasure, Lesson},
};
use kith_projections::answer::{Rule, Written};
use strum::VariantArray;

use super::People;
use crate::{Answer, Caller, Error, Listing, Paged, Result, store::is_shared};

const WINDOW_DAYS: usize = 30;
/// A rule is learned when the owner deleted at least so many, of at least so many, and half or more.
const FEWEST_DELETED: usize = 3;
const SMALLEST_SAMPLE: usize = 5;

impl People {
    pub async fn rules(&self, caller: &Caller, listing: &Listing) -> Result<Answer<Paged<Rule>>> {
        self.store
            .list_by_key(caller, Scope::PeopleRead, listing, Kind::Rule.key(), |renderer, id| {
                renderer.rule(id).filter(|rule| rule.active)
            })
            .await
    }

    /// Returns the rules that it learned. What an organization shares teaches nothing.
    pub async fn sweep(&self, space: Id) -> Result<Vec<Rule>> {
        if self.store.space_name(space).await?.is_none_or(|name| is_shared(Some(&name))) {
            return Ok(Vec::new());
        }
        let mut reader = self.store.system_reader(space).await?;
        let from = reader.cut.as_of.minus_days(WINDOW_DAYS);
        let until = reader.cut.as_of;
        // What was made in the window, and is gone by its end, was also deleted in it.
        let deleted = reader.resolve(|renderer| {
            let removed = renderer
                .view
                .state
                .keyed::<Erasure>(Kind::Erasure.key())
                .into_iter()
                .filter_map(|erasure| erasure.body.removed.as_ref());
            let cohort = removed.filter(|gone| {
                gone.made_by == ActorKind::Agent
                    && gone
                        .created_at
                        .parse::<Instant>()
                        .is_ok_and(|at| (from..until).contains(&at))
            });
            cohort.map(|gone| gone.category).collect::<Vec<_>>()
        });
        let deleted = deleted.await?;
        let mut lessons = Vec::new();
        for category in Category::VARIANTS.iter().copied() {
            let deleted = deleted.iter().filter(|gone| **gone == category).count();
            let sample = if deleted < FEWEST_DELETED {
                0
            } else {
                deleted + reader.made_by_agents(category, from, until).await?
            };
            if sample >= SMALLEST_SAMPLE && 2 * deleted >= sample {
                lessons.push((category, Lesson { from, until, deleted, sample }));
            }
        }
        drop(reader);
        if lessons.is_empty() {
            return Ok(Vec::new());
        }
        let learned = self
            .writes
            .write(&Caller::system(space), None, Command::Rule(RuleStep::Learn(lessons)))
            .await?;
        let Written::Batch(learned) = learned.body else { return Err(Error::Crashed) };
        Ok(learned
            .results
            .into_iter()
            .filter_map(|one| if let Written::Rule(rule) = one { Some(rule) } else { None })
            .collect())
    }
}
