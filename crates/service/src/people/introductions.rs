//! The shortest chains of ties from the owner to a person or an organization.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use kith_domain::{Id, Refusal, Scope, identity::NameFit, limits};
use kith_projections::{
    Reader,
    answer::{Assertion, Renderer},
    query::Tie,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{People, directory, lookup};
use crate::{
    Answer, Caller, Listing, Paged, Result,
    store::{RankedCursor, ranked_page},
    validation::check_filter_text,
};

const OWNER: Id = Id::NIL;

#[derive(Debug, Serialize, ToSchema)]
pub struct Introduction {
    /// The first tie is the owner's, and the last is the one to whom the introduction is wanted.
    pub path: Vec<Assertion>,
}

/// The ties around the targets, with one tie for each pair.
#[derive(Default)]
struct Network {
    neighbours: HashMap<Id, Vec<(Id, Tie)>>,
    /// The fewest ties between each party and a target.
    distances: HashMap<Id, usize>,
}

impl Network {
    /// Reads outward from the targets, and never through the owner.
    async fn around(reader: &mut Reader, targets: &[Id]) -> Result<Network> {
        let mut network = Network::default();
        network.distances.extend(targets.iter().map(|target| (*target, 0)));
        let mut pairs = HashSet::new();
        let mut frontier = targets.to_vec();
        for distance in 1..=limits::INTRODUCTION_STEPS {
            let ties = reader.ties_of(&frontier, false, limits::INTRODUCTION_TIES).await?;
            frontier.clear();
            for tie in ties {
                let [one, other] = tie.ends;
                if !pairs.insert([one.min(other), one.max(other)]) {
                    continue;
                }
                for (end, across) in [(one, other), (other, one)] {
                    network.neighbours.entry(end).or_default().push((across, tie));
                    if end != OWNER && !network.distances.contains_key(&end) {
                        network.distances.insert(end, distance);
                        frontier.push(end);
                    }
                }
            }
        }
        Ok(network)
    }

    /// Adds to `found` each way on from the end of `path` that reaches a target in exactly `steps` more ties.
    fn extend(&self, path: &mut Vec<(Id, Tie)>, steps: usize, found: &mut Vec<Vec<Tie>>) {
        let here = path.last().map_or(OWNER, |(party, _)| *party);
        if self.distances.get(&here) == Some(&0) {
            found.extend((steps == 0).then(|| path.iter().map(|(_, tie)| *tie).collect()));
            return;
        }
        for (next, tie) in self.neighbours.get(&here).into_iter().flatten() {
            let is_near_enough = self.distances.get(next).is_some_and(|distance| *distance < steps);
            if is_near_enough
                && path.iter().all(|(party, _)| party != next)
                && found.len() < limits::INTRODUCTIONS
            {
                path.push((*next, *tie));
                self.extend(path, steps - 1, found);
                path.pop();
            }
        }
    }

    /// Among chains of one length, those that rest least on a shared organization come first.
    fn chains(&self) -> Vec<Vec<Tie>> {
        let mut found = Vec::new();
        for steps in 1..=limits::INTRODUCTION_STEPS {
            self.extend(&mut Vec::new(), steps, &mut found);
        }
        found.sort_by_key(|chain| {
            (chain.len(), chain.iter().filter(|tie| tie.has_organization).count())
        });
        found
    }
}

/// A person's own name is meant before an organization's, and that before a likely match.
async fn targets(reader: &mut Reader, to: &str) -> Result<Vec<Id>> {
    let organizations = directory::organizations(reader, to).await?;
    let people = match to.parse::<Id>() {
        Ok(id) => reader.cluster(id).await?.map(|cluster| (NameFit::Sure, cluster[..1].to_vec())),
        Err(_) => lookup::people_called(reader, to).await?,
    };
    match people.filter(|(fit, _)| *fit == NameFit::Sure || organizations.is_empty()) {
        Some(people) => Ok(vec![lookup::only_one(reader, "to", people).await?.id]),
        None if organizations.is_empty() => Err(Refusal::not_found("to").into()),
        None => Ok(organizations),
    }
}

impl People {
    /// `to` is the name or id of a person or an organization. Only ties that hold at the time asked count.
    pub async fn introductions(
        &self,
        caller: &Caller,
        listing: &Listing,
        to: &str,
    ) -> Result<Answer<Paged<Introduction>>> {
        check_filter_text("to", Some(to))?;
        let caller = caller.within_matter(None)?;
        let mut open = self
            .store
            .open_page(&caller, Scope::PeopleRead, listing, &("introductions", to))
            .await?;
        let reader = &mut open.reader;
        let targets = targets(reader, to.trim()).await?;
        let chains = Network::around(reader, &targets).await?.chains();
        let render = |renderer: &Renderer, chain: &Vec<Tie>| {
            let path = chain.iter().map(|tie| renderer.assertion(tie.claim)).collect_vec();
            Some(Introduction { path: path.into_iter().collect::<Option<_>>()? })
        };
        let page = ranked_page(
            reader,
            &chains,
            RankedCursor::of(open.paging.after),
            open.paging.limit,
            render,
        )
        .await?;
        Ok(open.finish(page))
    }
}
