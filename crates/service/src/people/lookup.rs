//! Finding the one person whom a typed name means, and telling several apart.

use std::cmp::Reverse;

use itertools::Itertools;
use kith_domain::{
    Id, Refusal,
    dates::Holds,
    identity::{NameFit, is_role_phrase},
    limits, normalise,
    record::AssertionKind,
};
use kith_formation::task;
use kith_projections::{
    Reader,
    answer::{Person, Renderer},
    query::Contact,
};

use super::{People, in_text};
use crate::{Answer, Caller, Candidate, Error, Moment, Result, validation::check_filter_text};

/// So many of someone's newest claims describe them besides their dossier, ties before facts.
const CLAIMS_SHOWN: usize = 2;
const ADDRESSES_SHOWN: usize = 3;

/// Whom a name, a role, an address or an id was taken for.
#[derive(Clone, Debug)]
pub struct NamedParty {
    pub id: Id,
    /// Whether it was only their surname or another form of their name.
    pub is_likely: bool,
}

fn candidate(
    renderer: &Renderer,
    id: Id,
    claims: &[Id],
    contact: Option<&Contact>,
) -> Option<Candidate> {
    let identified = renderer.identified_person(id)?;
    let dossier =
        renderer.dossier(id).filter(|dossier| !dossier.paused && !dossier.text.is_empty());
    let is_in_dossier =
        |id: &Id| dossier.iter().flat_map(|own| &own.support).any(|cited| cited.id == *id);
    let others =
        claims.iter().filter(|id| !is_in_dossier(id)).filter_map(|id| renderer.assertion(*id));
    let others = others.filter(|claim| claim.holds != Holds::No);
    let others = others.sorted_by_key(|claim| Reverse((claim.kind, claim.id))).take(CLAIMS_SHOWN);
    let description = dossier
        .iter()
        .map(|own| own.text.clone())
        .chain(others.map(|claim| format!("{}.", claim.statement.trim_end_matches('.'))))
        .join(" ");
    let addresses = identified.identifiers.into_iter().filter(|held| held.kind.is_contact());
    Some(Candidate {
        person: identified.person,
        description,
        addresses: addresses.map(|held| held.value).take(ADDRESSES_SHOWN).collect(),
        last_contact: contact
            .and_then(|contact| renderer.interaction(contact.interaction)?.occurred_at),
    })
}

pub(crate) async fn describe(reader: &mut Reader, people: &[Id]) -> Result<Vec<Candidate>> {
    let contacts = reader.contacts(Some(people)).await?;
    let mut described = Vec::new();
    for id in people {
        let cluster = reader.cluster(*id).await?.unwrap_or_default();
        let kinds = [AssertionKind::Relationship, AssertionKind::Fact];
        let claims = reader.newest_claims(&cluster, &kinds, 3 * CLAIMS_SHOWN).await?;
        let contact = contacts.iter().find(|contact| contact.person == *id);
        described
            .extend(reader.resolve(|renderer| candidate(renderer, *id, &claims, contact)).await?);
    }
    Ok(described)
}

/// The people whom a phrase such as "my sister" fits.
pub(crate) async fn holders_of_role(reader: &mut Reader, phrase: &str) -> Result<Vec<Id>> {
    let mut roles = task::read(phrase).roles;
    // Neither "my sister's husband" nor "my other sister" is the sister who is known.
    let whole = normalise::name(phrase);
    roles.retain(|role| normalise::name(&role.phrase) == whole && !whole.contains(" other "));
    let roles = task::Task { roles, ..task::Task::default() };
    let found = in_text::people(reader, &roles).await?;
    let unclear = found.ambiguous.into_iter().flat_map(|(_, people)| people);
    Ok(found.people.into_iter().chain(unclear).unique().collect())
}

/// The people whom a name, a role or an address fits best.
pub(crate) async fn people_called(
    reader: &mut Reader,
    typed: &str,
) -> Result<Option<(NameFit, Vec<Id>)>> {
    let by_address = reader.resolve(|renderer| {
        let label = normalise::contact(typed, renderer.view.state.country())?;
        Some(renderer.resolved(&label).candidates.iter().map(|person| person.id).collect_vec())
    });
    let people = match by_address.await? {
        Some(people) => people,
        None if is_role_phrase(typed) => holders_of_role(reader, typed).await?,
        None => Vec::new(),
    };
    if !people.is_empty() {
        return Ok(Some((NameFit::Sure, people)));
    }
    Ok(reader.resolve(|renderer| renderer.view.people_called(typed)).await?)
}

pub(crate) async fn only_one(
    reader: &mut Reader,
    field: &str,
    (fit, mut people): (NameFit, Vec<Id>),
) -> Result<NamedParty> {
    if let [id] = people[..] {
        return Ok(NamedParty { id, is_likely: fit < NameFit::Sure });
    }
    people.truncate(limits::CANDIDATES);
    Err(Error::Ambiguous { field: field.into(), candidates: describe(reader, &people).await? })
}

impl People {
    /// The person whom `field` names. An id is passed on as it is.
    pub async fn find_person(
        &self,
        caller: &Caller,
        moment: &Moment,
        field: &str,
        typed: &str,
    ) -> Result<NamedParty> {
        if let Ok(id) = typed.parse() {
            return Ok(NamedParty { id, is_likely: false });
        }
        check_filter_text(field, Some(typed))?;
        let mut reader = self.store.people_reader(caller, moment).await?;
        let called = people_called(&mut reader, typed).await?.ok_or(Refusal::not_found(field))?;
        only_one(&mut reader, field, called).await
    }

    /// Those of some people who can be seen, each with what tells them apart.
    pub async fn candidates(
        &self,
        caller: &Caller,
        moment: &Moment,
        people: &[Id],
    ) -> Result<Vec<Candidate>> {
        describe(&mut self.store.people_reader(caller, moment).await?, people).await
    }

    /// Everyone whom some words may mean.
    pub async fn people_in(
        &self,
        caller: &Caller,
        moment: &Moment,
        text: &str,
    ) -> Result<Answer<Vec<Person>>> {
        let mut reader = self.store.people_reader(caller, moment).await?;
        let found = in_text::people(&mut reader, &task::read(text)).await?;
        let ids = found
            .people
            .iter()
            .chain(found.ambiguous.iter().flat_map(|group| &group.1))
            .unique()
            .collect_vec();
        let body = reader
            .resolve(|renderer| ids.iter().filter_map(|id| renderer.person(**id)).collect())
            .await?;
        Ok(Answer { position: reader.cut.position, body })
    }
}
