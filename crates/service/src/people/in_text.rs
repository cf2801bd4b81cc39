//! Finding the people in a task, by name, address or role. Where several fit, none is chosen.

use std::{collections::HashSet, ops::Range};

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind,
    command::EndpointKind,
    identity::{Name, NameFit, Reference, resolve},
    limits, normalise,
    record::{Identifier, IdentifierKind, Label, Mention, Predicate},
};
use kith_formation::task::{NameWord, OwnRole, Task};
use kith_projections::{
    Paging, Reader,
    answer::{Detail, Renderer},
    query::{ClaimFilter, Subject},
};

use crate::Result;

/// Further words of a task are not tried as names.
const NAME_WORDS: usize = 200;
const LONGEST_NAME: usize = 3;
const STRANGERS_MENTIONS: usize = 30;

#[derive(Default)]
pub struct Found {
    pub people: Vec<Id>,
    /// The task's words, and those whom they may mean.
    pub ambiguous: Vec<(String, Vec<Id>)>,
    /// For each name that is nobody's in the directory: its unresolved mentions.
    pub strangers: Vec<Vec<Id>>,
    pub organizations: Vec<Id>,
    /// The relationships by which a role picked someone.
    pub basis: Vec<Id>,
    /// The task's words that were taken for names.
    pub names: Vec<String>,
    /// The task's words that are the owner's own name.
    pub owner: Vec<String>,
    /// The task's words that look like a name and are nobody's in the directory.
    pub unknown: Vec<String>,
    /// Those of `people` whom the task calls by another form of their name.
    pub likely: Vec<Id>,
    /// The words by which the task calls each of `people`.
    called: Vec<(Id, String)>,
    /// Pairs of a person and someone else whom the same first word could have meant.
    namesakes: Vec<(Id, Id)>,
}

impl Found {
    /// Puts first the people whom the caller picked, and takes each for any name that fits them.
    pub fn settle(&mut self, chosen: &[Id]) {
        for (words, fitting) in std::mem::take(&mut self.ambiguous) {
            match chosen.iter().find(|id| fitting.contains(id)) {
                Some(meant) => {
                    self.namesakes.extend(fitting.iter().map(|other| (*meant, *other)));
                    self.called.push((*meant, words));
                }
                None => self.ambiguous.push((words, fitting)),
            }
        }
        self.people = chosen.iter().chain(&self.people).copied().unique().collect();
    }

    /// Looks up who shares a first name with the people who were picked by id, address or role.
    pub async fn add_namesakes(&mut self, reader: &mut Reader) -> Result<()> {
        let picked = self.people.iter().filter(|id| self.namesakes_of(**id).next().is_none());
        let picked = picked.copied().collect_vec();
        let first_names = reader.resolve(|renderer| {
            let first_name = |id: &Id| {
                let words = normalise::search_words(&renderer.person(*id)?.display_name);
                Some((*id, words.into_iter().next()?))
            };
            picked.iter().filter_map(first_name).collect_vec()
        });
        let (people, words): (Vec<Id>, Vec<String>) = first_names.await?.into_iter().unzip();
        for (person, holders) in people.into_iter().zip(reader.holders_of(&words).await?) {
            let others = holders.into_iter().sorted().take(limits::PAGE_MAX);
            self.namesakes.extend(others.map(|other| (person, other)));
        }
        Ok(())
    }

    /// Every word of the task that stands for someone in the directory or for the owner.
    pub fn words_for_people(&self) -> Vec<String> {
        let called = self.called.iter().map(|(_, words)| words);
        let unclear = self.ambiguous.iter().map(|(words, _)| words);
        called.chain(unclear).chain(&self.owner).cloned().collect()
    }

    pub fn words_for(&self, person: Id) -> impl Iterator<Item = &str> {
        self.called.iter().filter(move |(id, _)| *id == person).map(|(_, words)| words.as_str())
    }

    pub fn namesakes_of(&self, person: Id) -> impl Iterator<Item = Id> {
        self.namesakes.iter().filter(move |(id, _)| *id == person).map(|(_, other)| *other)
    }

    fn add(&mut self, words: &str, mut fitting: Vec<Id>, is_sure: bool) {
        fitting.sort_unstable();
        fitting.dedup();
        match fitting[..] {
            [only] if is_sure => {
                self.people.push(only);
                self.called.push((only, words.into()));
            }
            [] => {}
            _ => self
                .ambiguous
                .push((words.into(), fitting.into_iter().take(limits::CANDIDATES).collect())),
        }
    }
}

fn by_label(renderer: &Renderer, label: &Label) -> (Vec<Id>, bool) {
    let resolution =
        resolve(renderer.view, &Reference { label, name: None, at: renderer.as_of, mention: None });
    let fitting = resolution
        .person
        .iter()
        .chain(&resolution.candidates)
        .map(|id| renderer.view.survivor(*id));
    (fitting.collect(), resolution.person.is_some())
}

pub async fn people(reader: &mut Reader, task: &Task) -> Result<Found> {
    let mut found = Found::default();
    let addressed = reader.resolve(|renderer| {
        let labels = task
            .addresses
            .iter()
            .take(NAME_WORDS)
            .filter_map(|text| normalise::contact(text, renderer.view.state.country()));
        labels.map(|label| (by_label(renderer, &label), label.value)).collect_vec()
    });
    for ((fitting, is_sure), address) in addressed.await? {
        found.add(&address, fitting, is_sure);
    }
    by_name(reader, task, &mut found).await?;
    for role in task.roles.iter().take(limits::CANDIDATES) {
        by_role(reader, role, &mut found).await?;
    }
    Ok(found)
}

fn spelled(words: &[NameWord]) -> String {
    words.iter().map(|word| &word.text).join(" ")
}

/// Those of some namesakes whom the words around the name allow, and whether it is sure to be one of them.
fn narrowed(
    renderer: &Renderer,
    called: Vec<Id>,
    run: &[NameWord],
    name: Range<usize>,
) -> (Vec<Id>, bool) {
    // "Maya Patel" is not surely the one Maya who is known, and nor is "maya patel" Maya Chen.
    let has_surname =
        |id: &Id| renderer.view.names_of(*id).iter().any(|own| own.words.len() > name.len());
    let is_lowercase = run[name.start].text.starts_with(char::is_lowercase);
    let is_longer = run.get(name.start.wrapping_sub(1)).is_some_and(|word| word.is_capitalised)
        || run.get(name.end).is_some_and(|word| {
            word.is_capitalised || is_lowercase && called.iter().any(has_surname)
        });
    let Some((predicate, is_own)) = run[name.start].role.filter(|_| name.len() == 1) else {
        return (called, !is_longer);
    };
    let fits =
        called.iter().map(|id| (*id, renderer.view.fit_of(*id, predicate, is_own))).collect_vec();
    let holders =
        fits.iter().filter(|(_, fit)| *fit == Some(true)).map(|(id, _)| *id).collect_vec();
    let is_free = is_own && fits.iter().all(|(_, fit)| fit.is_none());
    if holders.is_empty() { (called, is_free && !is_longer) } else { (holders, !is_longer) }
}

fn is_the_owners(renderer: &Renderer, words: &[String]) -> bool {
    let owner = renderer.view.only(Vec::from_iter(renderer.view.state.owner()));
    let mut names = owner.iter().flat_map(|owner| &owner.body.names);
    names.any(|name| words.iter().all(|word| Name::parse(&name.value).words.contains(word)))
}

/// The organizations among `holders` whose names begin with these words, an article aside.
fn organizations(renderer: &Renderer, holders: &[Id], words: &str) -> Vec<Id> {
    let asked = normalise::search_words(words);
    let is_meant = |id: &Id| {
        renderer.organization(*id).is_some_and(|organization| {
            let name = normalise::search_words(&organization.name);
            let article = usize::from(name.first().is_some_and(|word| word == "the"));
            name[article..].starts_with(&asked)
        })
    };
    holders.iter().copied().filter(is_meant).collect()
}

/// Tries a full name that reaches beyond the words which somebody has, such as "Ken Lay" for Kenneth Lay.
/// Returns where that name ends, if it fits anyone.
async fn by_likely_name(
    reader: &mut Reader,
    run: &[NameWord],
    known: Range<usize>,
    found: &mut Found,
) -> Result<Option<usize>> {
    for end in (known.end + 1..=run.len().min(known.start + LONGEST_NAME)).rev() {
        let words = spelled(&run[known.start..end]);
        let called = reader.resolve(|renderer| renderer.view.people_called(&words)).await?;
        if let Some((NameFit::Likely, people)) = called {
            found.likely.extend(&people);
            found.add(&words, people, true);
            found.names.push(words);
            return Ok(Some(end));
        }
    }
    Ok(None)
}

async fn by_name(reader: &mut Reader, task: &Task, found: &mut Found) -> Result<()> {
    let runs = task.names.iter().scan(0, |count, run| {
        *count += run.len();
        (*count <= NAME_WORDS).then_some(run)
    });
    let mut runs = runs.cloned().collect_vec();
    let first_term = |word: &NameWord| {
        normalise::search_words(&word.text).into_iter().next().unwrap_or_default()
    };
    let terms = runs.iter().flatten().map(first_term).collect_vec();
    let clipped = terms.iter().map(|term| term.strip_suffix('s').unwrap_or("").to_owned());
    let mut holders =
        reader.holders_of(&terms.iter().cloned().chain(clipped).collect_vec()).await?;
    // "Marisas" is nobody's name, but Marisa's with no apostrophe, or that of two of them.
    let of_clipped = holders.split_off(terms.len());
    for ((word, own), clipped) in runs.iter_mut().flatten().zip(&mut holders).zip(of_clipped) {
        if own.is_empty() && !clipped.is_empty() && word.may_be_inflected {
            word.text.pop();
            *own = clipped;
        }
    }
    let mut holders = holders.into_iter();
    let mut unknown = Vec::new();
    for run in &runs {
        let holders = holders.by_ref().take(run.len()).collect_vec();
        let mut start = 0;
        while start < run.len() {
            // The longest stretch of words that someone has all of.
            let shared =
                (start..run.len()).scan(holders[start].clone(), |common: &mut HashSet<Id>, at| {
                    common.retain(|id| holders[at].contains(id));
                    (!common.is_empty()).then(|| (at + 1, common.clone()))
                });
            let (end, candidates) = shared.last().unwrap_or((start + 1, HashSet::new()));
            if let Some(end) = by_likely_name(reader, run, start..end, found).await? {
                start = end;
                continue;
            }
            let words = spelled(&run[start..end]);
            let candidates = candidates.into_iter().sorted().take(limits::PAGE_MAX).collect_vec();
            let asked = Name::parse(&words).words;
            let is_called = |renderer: &Renderer, id: &Id| {
                let shown = renderer.person(*id).map(|person| Name::parse(&person.display_name));
                shown.is_some()
                    && renderer
                        .view
                        .names_of(*id)
                        .iter()
                        .chain(&shown)
                        .any(|name| asked.iter().all(|word| name.words.contains(word)))
            };
            let (fitting, is_sure) = reader
                .resolve(|renderer| {
                    let called = candidates
                        .iter()
                        .copied()
                        .filter(|id| is_called(renderer, id))
                        .collect_vec();
                    narrowed(renderer, called, run, start..end)
                })
                .await?;
            if fitting.is_empty()
                && reader.resolve(|renderer| is_the_owners(renderer, &asked)).await?
            {
                found.owner.push(words);
            } else if fitting.is_empty() {
                found.unknown.push(words.clone());
                let named = reader.resolve(|renderer| organizations(renderer, &candidates, &words));
                found.organizations.extend(named.await?);
                unknown.push(words);
            } else {
                // A speaker or a fuller name that was never linked to them is shown apart.
                unknown.extend((is_sure && fitting.len() == 1).then(|| run[start].text.clone()));
                let pairs = fitting
                    .iter()
                    .cartesian_product(holders[start].iter().sorted().take(limits::PAGE_MAX));
                found.namesakes.extend(pairs.map(|(person, other)| (*person, *other)));
                found.add(&words, fitting, is_sure);
                found.names.push(words);
            }
            start = end;
        }
    }
    strangers(reader, &unknown, found).await
}

/// Someone who was only spoken of counts if all those mentions are of one conversation and one name.
async fn strangers(reader: &mut Reader, words: &[String], found: &mut Found) -> Result<()> {
    let words = words.iter().map(|word| normalise::name(word)).unique().collect_vec();
    if words.is_empty() {
        return Ok(());
    }
    let ids = reader
        .newest_under(
            &words.iter().map(|word| Mention::stranger_key(word)).collect_vec(),
            STRANGERS_MENTIONS,
        )
        .await?;
    let mentions = reader.resolve(|renderer| {
        let visible =
            ids.iter().sorted().dedup().filter_map(|id| renderer.view.get::<Mention>(*id));
        visible
            .map(|one| (one.id(), one.context, one.label.normalised.clone(), one.described.clone()))
            .collect_vec()
    });
    let mentions = mentions.await?;
    for word in words {
        let theirs = mentions
            .iter()
            .filter(|(_, _, name, _)| name.split(' ').any(|part| part == word))
            .collect_vec();
        let is_one = theirs.iter().map(|one| one.1).all_equal()
            && theirs.iter().map(|one| &one.2).filter(|name| name.contains(' ')).all_equal()
            && theirs.iter().filter_map(|one| one.3.as_ref()).all_equal();
        let ids = theirs.iter().map(|one| one.0).collect_vec();
        match found.strangers.iter_mut().find(|known| known.iter().any(|id| ids.contains(id))) {
            Some(known) => {
                *known =
                    known.iter().chain(ids.iter().filter(|_| is_one)).copied().unique().collect()
            }
            None if is_one && !ids.is_empty() => found.strangers.push(ids),
            None => {}
        }
        found.names.extend((!theirs.is_empty()).then_some(word));
    }
    Ok(())
}

async fn by_role(reader: &mut Reader, role: &OwnRole, found: &mut Found) -> Result<()> {
    let filter = ClaimFilter {
        subject: Some(Subject::Owner),
        predicate: Some(role.predicate),
        ..ClaimFilter::default()
    };
    let ties = reader
        .claims(&filter, Paging::first(limits::PAGE_MAX))
        .await?
        .map(|page| page.items)
        .unwrap_or_default();
    let is_object = role.is_upward || role.predicate == Predicate::Child;
    let mut fitting = Vec::new();
    for tie in ties.iter().filter(|tie| !tie.tentative) {
        let Detail::Relationship { subject, predicate, object, qualifier, .. } = &tie.detail else {
            continue;
        };
        let other = if subject.id.is_some() { subject } else { object };
        let is_right_way = predicate.is_symmetric() || is_object == subject.id.is_none();
        if other.kind == EndpointKind::Person && is_right_way && role.fits(qualifier.as_deref()) {
            fitting.extend(other.id);
            found.basis.push(tie.id);
        }
    }
    if let Ok(label) = normalise::label(IdentifierKind::Role, &role.phrase, None, None) {
        // An alias that a message taught lasts only as long as its relationship.
        let given = reader.resolve(|renderer| {
            let all = renderer
                .view
                .only(renderer.view.state.keyed::<Identifier>(label.key(Kind::Identifier)));
            let holds = |held: &&Entry<Identifier>| {
                held.seen_in.is_none()
                    && (held.period.outer().0..held.period.outer().1).contains(&renderer.as_of)
            };
            all.iter().filter(holds).map(|held| renderer.view.survivor(held.person)).collect_vec()
        });
        fitting.extend(given.await?);
    }
    if fitting.is_empty() {
        fitting = saved_under(reader, role).await?;
    }
    match role.is_plural {
        true => fitting.into_iter().for_each(|person| found.add(&role.phrase, vec![person], true)),
        false => found.add(&role.phrase, fitting, true),
    }
    Ok(())
}

/// The people whose whole name is a word for the role, as a phone's contact "Dad" is for "my father".
async fn saved_under(reader: &mut Reader, role: &OwnRole) -> Result<Vec<Id>> {
    let words = role.synonyms();
    let holders = reader.holders_of(&words).await?.into_iter().flatten().sorted().collect_vec();
    let is_saved_so = |renderer: &Renderer, id: &Id| {
        renderer
            .person(*id)
            .is_some_and(|person| words.contains(&normalise::searchable(&person.display_name)))
    };
    Ok(reader
        .resolve(|renderer| {
            holders.iter().copied().filter(|id| is_saved_so(renderer, id)).collect()
        })
        .await?)
}
