//! Finding the people whom the owner refers to by a role, such as "my sister".

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind,
    command::EndpointKind,
    limits, normalise,
    record::{Identifier, IdentifierKind, Predicate},
};
use kith_formation::task::OwnRole;
use kith_projections::{
    Paging, Reader,
    answer::{Detail, Renderer},
    query::{ClaimFilter, Subject},
};

use super::found::{Fit, PeopleInText};
use crate::Result;

/// Adds to `found` those who have a role, by a relationship or by an alias. If nobody has, it tries
/// those who are named after the role.
///
/// A plural such as "my sisters" identifies each of them. A singular that fits several is ambiguous.
pub async fn add_people(
    reader: &mut Reader,
    role: &OwnRole,
    found: &mut PeopleInText,
) -> Result<()> {
    let mut people = by_relationship(reader, role, &mut found.basis).await?;
    people.extend(by_alias(reader, role).await?);
    if people.is_empty() {
        people = by_display_name(reader, role).await?;
    }
    if role.is_plural {
        for person in people {
            found.add(&role.phrase, Fit::sure(vec![person]));
        }
    } else {
        found.add(&role.phrase, Fit::sure(people));
    }
    Ok(())
}

/// The people whose relationship to the owner fits the role, and is not tentative. The ids of those
/// relationships are added to `basis`.
async fn by_relationship(
    reader: &mut Reader,
    role: &OwnRole,
    basis: &mut Vec<Id>,
) -> Result<Vec<Id>> {
    let filter = ClaimFilter {
        subject: Some(Subject::Owner),
        predicate: Some(role.predicate),
        ..ClaimFilter::default()
    };
    let page = reader.claims(&filter, Paging::first(limits::PAGE_MAX)).await?;
    let relationships = page.map(|page| page.items).unwrap_or_default();
    let should_be_object = role.is_upward || role.predicate == Predicate::Child;
    let mut people = Vec::new();
    for relationship in relationships.iter().filter(|relationship| !relationship.tentative) {
        let Detail::Relationship { subject, predicate, object, qualifier, .. } =
            &relationship.detail
        else {
            continue;
        };
        // The owner's end of a relationship has no id.
        let is_object = subject.id.is_none();
        let other = if is_object { object } else { subject };
        let has_right_direction = predicate.is_symmetric() || is_object == should_be_object;
        if other.kind == EndpointKind::Person
            && has_right_direction
            && role.fits(qualifier.as_deref())
        {
            people.extend(other.id);
            basis.push(relationship.id);
        }
    }
    Ok(people)
}

/// The people who were given the role's phrase as an identifier that holds at the time asked about.
///
/// An alias that was learned from a message is left out. It should last only as long as its
/// relationship does, and [`by_relationship`] has checked that.
async fn by_alias(reader: &mut Reader, role: &OwnRole) -> Result<Vec<Id>> {
    let Ok(label) = normalise::label(IdentifierKind::Role, &role.phrase, None, None) else {
        return Ok(Vec::new());
    };
    let people = reader.resolve(|renderer| {
        let aliases = renderer.view.state.keyed::<Identifier>(label.key(Kind::Identifier));
        let aliases = renderer.view.only(aliases);
        let applies = |alias: &&Entry<Identifier>| {
            let (from, until) = alias.period.outer();
            alias.seen_in.is_none() && (from..until).contains(&renderer.as_of)
        };
        aliases
            .iter()
            .filter(applies)
            .map(|alias| renderer.view.survivor(alias.person))
            .collect_vec()
    });
    Ok(people.await?)
}

/// The people whose whole name is a word for the role. A contact saved as "Dad" fits "my father".
async fn by_display_name(reader: &mut Reader, role: &OwnRole) -> Result<Vec<Id>> {
    let words = role.synonyms();
    let holders = reader.holders_of(&words).await?.into_iter().flatten().sorted().collect_vec();
    let is_named_after_role = |renderer: &Renderer, id: &Id| {
        renderer
            .person(*id)
            .is_some_and(|person| words.contains(&normalise::searchable(&person.display_name)))
    };
    let people = reader.resolve(|renderer| {
        holders.iter().copied().filter(|id| is_named_after_role(renderer, id)).collect()
    });
    Ok(people.await?)
}
