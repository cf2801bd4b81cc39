//! Matching the words of a text against the names of people, of organizations and of the owner.

use std::{collections::HashSet, ops::Range};

use itertools::{Itertools, izip};
use kith_domain::{
    Id,
    identity::{Name, NameFit},
    limits, normalise,
};
use kith_formation::task::{NameWord, Task};
use kith_projections::{Reader, answer::Renderer};

use super::found::{Fit, MAX_WORDS, PeopleInText};
use crate::Result;

/// Another form of a full name is looked for in at most this many words.
const MAX_LIKELY_NAME_WORDS: usize = 3;

/// Consecutive words that could be a name, or several names.
struct Run {
    words: Vec<NameWord>,
    /// For each word, the people and organizations who have it as a search term.
    holders: Vec<HashSet<Id>>,
}

/// Some words of a [`Run`], with those who have all of them.
struct NameSpan {
    words: Range<usize>,
    holders: HashSet<Id>,
}

impl Run {
    fn text(&self, words: Range<usize>) -> String {
        self.words[words].iter().map(|word| &word.text).join(" ")
    }

    /// The longest span from `start` on of which someone has every word. If nobody has the first
    /// word, the span is that word alone, with no holders.
    fn longest_span(&self, start: usize) -> NameSpan {
        let mut span = NameSpan { words: start..start + 1, holders: self.holders[start].clone() };
        for next in &self.holders[start + 1..] {
            let common = &span.holders & next;
            if common.is_empty() {
                break;
            }
            span = NameSpan { words: start..span.words.end + 1, holders: common };
        }
        span
    }
}

/// Adds to `found` whatever the task's names refer to. It returns the words that could also be the
/// name of someone who was spoken of, but is not in the directory.
pub async fn add_people(
    reader: &mut Reader,
    task: &Task,
    found: &mut PeopleInText,
) -> Result<Vec<String>> {
    let mut possible_strangers = Vec::new();
    for run in &read_runs(reader, task).await? {
        let mut start = 0;
        while start < run.words.len() {
            let span = run.longest_span(start);
            if let Some(end) = add_likely_name(reader, run, span.words.clone(), found).await? {
                start = end;
            } else {
                start = span.words.end;
                possible_strangers.extend(add_name(reader, run, span, found).await?);
            }
        }
    }
    Ok(possible_strangers)
}

/// Looks up who has each word that could be a name, in one query.
async fn read_runs(reader: &mut Reader, task: &Task) -> Result<Vec<Run>> {
    let runs = task.names.iter().scan(0, |word_count, run| {
        *word_count += run.len();
        (*word_count <= MAX_WORDS).then_some(run)
    });
    let mut runs = runs.cloned().collect_vec();
    let first_term = |word: &NameWord| {
        normalise::search_words(&word.text).into_iter().next().unwrap_or_default()
    };
    let terms = runs.iter().flatten().map(first_term).collect_vec();
    let without_s = terms.iter().map(|term| term.strip_suffix('s').unwrap_or("").to_owned());
    let mut holders =
        reader.holders_of(&terms.iter().cloned().chain(without_s).collect_vec()).await?;
    let holders_without_s = holders.split_off(terms.len());
    // If nobody is called "Marisas", the word is a plural or a possessive of "Marisa".
    for (word, as_written, without_s) in
        izip!(runs.iter_mut().flatten(), &mut holders, holders_without_s)
    {
        if as_written.is_empty() && !without_s.is_empty() && word.may_be_inflected {
            word.text.pop();
            *as_written = without_s;
        }
    }
    let mut holders = holders.into_iter();
    let with_holders =
        |words: Vec<NameWord>| Run { holders: holders.by_ref().take(words.len()).collect(), words };
    Ok(runs.into_iter().map(with_holders).collect())
}

/// Tries to extend `known` to another form of someone's full name. Nobody may have both words of
/// "Ken Lay", but together they are a likely name for Kenneth Lay. It returns where that name ends.
async fn add_likely_name(
    reader: &mut Reader,
    run: &Run,
    known: Range<usize>,
    found: &mut PeopleInText,
) -> Result<Option<usize>> {
    for end in (known.end + 1..=run.words.len().min(known.start + MAX_LIKELY_NAME_WORDS)).rev() {
        let text = run.text(known.start..end);
        let called = reader.resolve(|renderer| renderer.view.people_called(&text)).await?;
        if let Some((NameFit::Likely, people)) = called {
            found.likely.extend(&people);
            found.add(&text, Fit::sure(people));
            return Ok(Some(end));
        }
    }
    Ok(None)
}

/// Records a span as the name of some people, as the owner's name, or as an unknown name that may be
/// an organization's. It returns the words, if any, under which a stranger should be looked for.
async fn add_name(
    reader: &mut Reader,
    run: &Run,
    span: NameSpan,
    found: &mut PeopleInText,
) -> Result<Option<String>> {
    let start = span.words.start;
    let text = run.text(span.words.clone());
    let holders = span.holders.into_iter().sorted().take(limits::PAGE_MAX).collect_vec();
    let name_words = Name::parse(&text).words;
    let fit = reader.resolve(|renderer| {
        let called = holders.iter().copied().filter(|id| is_called(renderer, *id, &name_words));
        narrow_by_context(renderer, called.collect(), &run.words, span.words.clone())
    });
    let fit = fit.await?;
    if !fit.people.is_empty() {
        // Mentions with the same first word may never have been linked to this person. They are
        // looked for as a stranger's, and shown apart.
        let first_word =
            (fit.is_sure && fit.people.len() == 1).then(|| run.words[start].text.clone());
        for person in &fit.people {
            found.note_namesakes(
                *person,
                run.holders[start].iter().copied().sorted().take(limits::PAGE_MAX),
            );
        }
        found.add(&text, fit);
        return Ok(first_word);
    }
    if reader.resolve(|renderer| is_owners_name(renderer, &name_words)).await? {
        found.owner_names.push(text);
        return Ok(None);
    }
    found.unknown_names.push(text.clone());
    let organizations = reader.resolve(|renderer| organizations_called(renderer, &holders, &text));
    found.organizations.extend(organizations.await?);
    Ok(Some(text))
}

/// Whether `id` is a visible person, one of whose names has all of `words`.
fn is_called(renderer: &Renderer, id: Id, words: &[String]) -> bool {
    let Some(person) = renderer.person(id) else { return false };
    let display_name = Name::parse(&person.display_name);
    let names = renderer.view.names_of(id);
    names
        .iter()
        .chain([&display_name])
        .any(|name| words.iter().all(|word| name.words.contains(word)))
}

/// Uses the words around a name to choose among the people who are `called` by it, and to judge
/// whether it surely means one of them.
///
/// A role narrows the choice: "my sister Maya" is the Maya who is the owner's sister. A further name
/// casts doubt: "Maya Patel" need not be the one Maya who is on record.
fn narrow_by_context(
    renderer: &Renderer,
    called: Vec<Id>,
    run: &[NameWord],
    name: Range<usize>,
) -> Fit {
    let has_longer_name =
        |id: &Id| renderer.view.names_of(*id).iter().any(|stored| stored.words.len() > name.len());
    // In text without capitals, any next word may be a surname: "maya patel" is not Maya Chen.
    let is_lowercase = run[name.start].text.starts_with(char::is_lowercase);
    let is_part_of_longer_name =
        run.get(name.start.wrapping_sub(1)).is_some_and(|word| word.is_capitalised)
            || run.get(name.end).is_some_and(|word| {
                word.is_capitalised || is_lowercase && called.iter().any(has_longer_name)
            });
    let Some((predicate, is_owners_role)) = run[name.start].role.filter(|_| name.len() == 1) else {
        return Fit { people: called, is_sure: !is_part_of_longer_name };
    };
    let role_fits = called
        .iter()
        .map(|id| (*id, renderer.view.fit_of(*id, predicate, is_owners_role)))
        .collect_vec();
    let with_role =
        role_fits.iter().filter(|(_, fit)| *fit == Some(true)).map(|(id, _)| *id).collect_vec();
    if !with_role.is_empty() {
        return Fit { people: with_role, is_sure: !is_part_of_longer_name };
    }
    // Someone who has no relationship to the owner on record may still have this one.
    let may_have_role = is_owners_role && role_fits.iter().all(|(_, fit)| fit.is_none());
    Fit { people: called, is_sure: may_have_role && !is_part_of_longer_name }
}

/// Whether one of the owner's names has all of `words`.
fn is_owners_name(renderer: &Renderer, words: &[String]) -> bool {
    let owner = renderer.view.only(Vec::from_iter(renderer.view.state.owner()));
    let mut names = owner.iter().flat_map(|owner| &owner.body.names);
    names.any(|name| words.iter().all(|word| Name::parse(&name.value).words.contains(word)))
}

/// The organizations among `holders` whose names begin with `text`. A leading "The" is ignored.
fn organizations_called(renderer: &Renderer, holders: &[Id], text: &str) -> Vec<Id> {
    let words = normalise::search_words(text);
    let is_meant = |id: &Id| {
        renderer.organization(*id).is_some_and(|organization| {
            let name = normalise::search_words(&organization.name);
            let article = usize::from(name.first().is_some_and(|word| word == "the"));
            name[article..].starts_with(&words)
        })
    };
    holders.iter().copied().filter(is_meant).collect()
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    fn ids(numbers: &[u128]) -> HashSet<Id> {
        numbers.iter().map(|number| Id(Uuid::from_u128(*number))).collect()
    }

    fn check(holders: &[&[u128]], start: usize, words: Range<usize>, expected: &[u128]) {
        let run = Run {
            words: Vec::new(),
            holders: holders.iter().map(|numbers| ids(numbers)).collect(),
        };
        let span = run.longest_span(start);
        assert_eq!(span.words, words);
        assert_eq!(span.holders, ids(expected));
    }

    #[test]
    fn a_name_extends_for_as_long_as_someone_has_all_its_words() {
        check(&[&[1, 2], &[2, 3], &[3]], 0, 0..2, &[2]);
        check(&[&[1, 2], &[2, 3], &[3]], 1, 1..3, &[3]);
        check(&[&[1], &[2], &[1]], 0, 0..1, &[1]);
        check(&[&[], &[1]], 0, 0..1, &[]);
    }
}
