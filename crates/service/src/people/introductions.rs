//! Introductions: the shortest chains of ties that lead from the owner to a person or an
//! organization.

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

use super::{
    People, directory,
    lookup::{self, NameMatch},
};
use crate::{
    Answer, Caller, Listing, Paged, Result,
    store::{RankedCursor, ranked_page},
    validation::check_filter_text,
};

/// The id that stands for the owner at the end of a tie.
const OWNER: Id = Id::NIL;

#[derive(Debug, Serialize, ToSchema)]
pub struct Introduction {
    /// The first tie is the owner's, and the last is the one to whom the introduction is wanted.
    pub path: Vec<Assertion>,
}

/// One move through the network: a tie, and the party to whom it leads.
#[derive(Clone, Copy)]
struct Step {
    to: Id,
    tie: Tie,
}

/// The ties near the targets of an introduction. Only one tie is kept for each pair of parties.
#[derive(Default)]
struct Network {
    /// The steps that can be taken from each party.
    neighbours: HashMap<Id, Vec<Step>>,
    /// The fewest ties between each party and a target.
    distances: HashMap<Id, usize>,
}

impl Network {
    /// Reads ties outward from the targets, one step at a time. It does not continue through the
    /// owner.
    async fn around(reader: &mut Reader, targets: &[Id]) -> Result<Network> {
        let mut network = Network::default();
        network.distances.extend(targets.iter().map(|target| (*target, 0)));
        let mut pairs = HashSet::new();
        let mut frontier = targets.to_vec();
        for distance in 1..=limits::INTRODUCTION_STEPS {
            let ties = reader.ties_of(&frontier, false, limits::INTRODUCTION_TIES).await?;
            frontier.clear();
            for tie in ties {
                let [subject, object] = tie.ends;
                if !pairs.insert([subject.min(object), subject.max(object)]) {
                    continue;
                }
                for (end, to) in [(subject, object), (object, subject)] {
                    network.neighbours.entry(end).or_default().push(Step { to, tie });
                    if end != OWNER && !network.distances.contains_key(&end) {
                        network.distances.insert(end, distance);
                        frontier.push(end);
                    }
                }
            }
        }
        Ok(network)
    }

    /// Adds to `found` each continuation of `path` that reaches a target in exactly `steps` more
    /// ties, and visits no party twice. An empty `path` starts at the owner.
    fn find_chains(&self, path: &mut Vec<Step>, steps: usize, found: &mut Vec<Vec<Tie>>) {
        let here = path.last().map_or(OWNER, |step| step.to);
        if self.distances.get(&here) == Some(&0) {
            found.extend((steps == 0).then(|| path.iter().map(|step| step.tie).collect()));
            return;
        }
        for next in self.neighbours.get(&here).into_iter().flatten() {
            let is_near_enough =
                self.distances.get(&next.to).is_some_and(|distance| *distance < steps);
            if is_near_enough
                && path.iter().all(|step| step.to != next.to)
                && found.len() < limits::INTRODUCTIONS
            {
                path.push(*next);
                self.find_chains(path, steps - 1, found);
                path.pop();
            }
        }
    }

    /// The chains from the owner to a target, shortest first. Among those of one length, the chains
    /// with the fewest ties to an organization come first.
    fn chains(&self) -> Vec<Vec<Tie>> {
        let mut found = Vec::new();
        for steps in 1..=limits::INTRODUCTION_STEPS {
            self.find_chains(&mut Vec::new(), steps, &mut found);
        }
        found.sort_by_key(|chain| {
            (chain.len(), chain.iter().filter(|tie| tie.has_organization).count())
        });
        found
    }
}

/// The person or the organizations that `to` means. A person whose name it surely is comes first,
/// then organizations, and then a person whom it only likely means.
async fn targets(reader: &mut Reader, to: &str) -> Result<Vec<Id>> {
    let organizations = directory::organizations_meant(reader, to).await?;
    let people = match to.parse::<Id>() {
        Ok(id) => reader
            .cluster(id)
            .await?
            .map(|cluster| NameMatch { fit: NameFit::Sure, people: cluster[..1].to_vec() }),
        Err(_) => lookup::people_called(reader, to).await?,
    };
    match people.filter(|matched| matched.fit == NameFit::Sure || organizations.is_empty()) {
        Some(people) => Ok(vec![lookup::only_one(reader, "to", people).await?.id]),
        None if organizations.is_empty() => Err(Refusal::not_found("to").into()),
        None => Ok(organizations),
    }
}

impl People {
    /// Lists the chains of ties by which the owner could be introduced to someone. `to` is the name
    /// or id of a person or an organization. Only ties that hold at the time asked about are used.
    pub async fn introductions(
        &self,
        caller: &Caller,
        listing: &Listing,
        to: &str,
    ) -> Result<Answer<Paged<Introduction>>> {
        check_filter_text("to", Some(to))?;
        let caller = caller.within_matter(None)?;
        let mut open_page = self
            .store
            .open_page(&caller, Scope::PeopleRead, listing, &("introductions", to))
            .await?;
        let reader = &mut open_page.reader;
        let targets = targets(reader, to.trim()).await?;
        let chains = Network::around(reader, &targets).await?.chains();
        let render = |renderer: &Renderer, chain: &Vec<Tie>| {
            let path = chain.iter().map(|tie| renderer.assertion(tie.claim)).collect_vec();
            Some(Introduction { path: path.into_iter().collect::<Option<_>>()? })
        };
        let page = ranked_page(
            reader,
            &chains,
            RankedCursor::of(open_page.paging.after),
            open_page.paging.limit,
            render,
        )
        .await?;
        Ok(open_page.finish(page))
    }
}
