//! The directory as a file that address books and spreadsheets read.

use std::cmp::Reverse;

use itertools::Itertools;
use kith_domain::{
    Entry, Id,
    command::{Contact, RelatedName},
    dates::Holds,
    limits,
    record::{Assertion, Claim, Identifier, IdentifierKind, Party, Predicate, Verification},
};
use kith_projections::{
    Paging,
    answer::{Person, Renderer},
    query::DirectoryFilter,
};
use kith_sources::contacts;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::People;
use crate::{Answer, Caller, Moment, Result};

/// The kind of file that the directory is exported as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    #[default]
    Vcard,
    Csv,
}

/// The answer of [`People::export_directory`].
#[derive(Debug, Serialize)]
pub struct DirectoryFile {
    pub format: ExportFormat,
    /// How many people are in the file.
    pub people: usize,
    pub text: String,
}

/// The identifiers that a person has at the time asked about. An unverified one is left out, because
/// an import of the file would take it for the owner's word.
fn current_identifiers<'a>(renderer: &'a Renderer, members: &[Id]) -> Vec<Entry<'a, Identifier>> {
    let entries = members.iter().flat_map(|member| renderer.view.state.referrers(*member));
    let is_current = |entry: &Entry<Identifier>| {
        renderer.identifier(*entry).is_some_and(|identifier| {
            identifier.holds != Holds::No && identifier.verification != Verification::Unverified
        })
    };
    entries.filter(is_current).collect()
}

/// The claims about a person that hold at the time asked about and are neither tentative nor
/// disputed. Those with most authority come first, and among them the latest.
fn settled_claims<'a>(renderer: &'a Renderer, members: &[Id]) -> Vec<&'a Assertion> {
    let entries = members.iter().flat_map(|member| renderer.view.state.referrers(*member));
    let mut claims: Vec<Entry<Assertion>> = renderer.view.only(entries.collect());
    claims.retain(|claim| {
        claim.holds(renderer.as_of) != Holds::No
            && !claim.making.tentative
            && renderer.view.disputed_by(claim).is_empty()
    });
    claims.sort_by_key(|claim| Reverse((claim.authority, claim.evidence_at, claim.id())));
    claims.into_iter().map(|claim| claim.body).collect()
}

/// An address book's word for what the other party of a relationship is to a person. `is_subject`
/// says whether that person is the relationship's subject.
fn relation(predicate: Predicate, is_subject: bool) -> Option<&'static str> {
    use Predicate::{Colleague, Friend, Parent, Partner, Relative, ReportsTo, Sibling, Spouse};
    match (predicate, is_subject) {
        (Parent, true) => Some("child"),
        (ReportsTo, true) => Some("manager"),
        (Parent | Sibling | Relative | Partner | Spouse | Friend | Colleague, _) => {
            Some(predicate.into())
        }
        _ => None,
    }
}

/// Adds what a claim says to the card of the person who is made up of `members`. A card has room for
/// one birthday, one job and one note, and keeps the first that it is given.
fn add_claim(
    renderer: &Renderer,
    members: &[Id],
    card: &mut Contact,
    assertion: &Assertion,
) -> Option<()> {
    let claim = &assertion.claim;
    let is_them = |party: &Party| party.person().is_some_and(|id| members.contains(&id));
    match claim {
        Claim::Fact { subject, birthday: Some(date), .. } if is_them(subject) => {
            claim.birthday_in_year()?;
            card.birthday.get_or_insert_with(|| date.clone());
        }
        // Only a note that came from an address book goes back to one. Other facts stay in Kith.
        Claim::Fact { subject, .. }
            if is_them(subject)
                && assertion.making.topic.as_deref() == Some(Contact::NOTE_TOPIC) =>
        {
            card.note.get_or_insert(assertion.statement.clone()?);
        }
        Claim::Relationship {
            subject,
            predicate: Predicate::Employment,
            object: Party::Organization(id),
            qualifier,
        } if is_them(subject) && card.organization.is_none() => {
            card.organization = Some(renderer.organization(*id)?.name);
            card.title.clone_from(qualifier);
        }
        Claim::Relationship { subject, predicate, object, .. }
            if is_them(subject) != is_them(object) =>
        {
            let other = if is_them(subject) { object } else { subject };
            let relation = relation(*predicate, is_them(subject))?.to_owned();
            let name = renderer.person(renderer.view.survivor(other.person()?))?.display_name;
            let related = RelatedName { name, relation };
            if !card.related.contains(&related) {
                card.related.push(related);
            }
        }
        _ => {}
    }
    Some(())
}

fn card(renderer: &Renderer, person: &Person) -> Contact {
    let members = renderer.view.cluster(person.id);
    let identifiers = current_identifiers(renderer, &members);
    let labels = |kind: IdentifierKind| {
        let labels = identifiers.iter().map(|entry| &entry.label);
        labels.filter(move |label| label.kind == kind).unique_by(|label| &label.normalised)
    };
    let names = labels(IdentifierKind::Name).map(|label| label.value.clone());
    // A number with its country code means the same wherever the file is read.
    let phones = labels(IdentifierKind::Phone).map(|label| {
        let gains_code = label.normalised.starts_with('+') && !label.value.starts_with('+');
        if gains_code { label.normalised.clone() } else { label.value.clone() }
    });
    let mut card = Contact {
        uid: Some(format!("urn:uuid:{}", person.id)),
        name: Some(person.display_name.clone()),
        other_names: names.filter(|name| *name != person.display_name).collect(),
        emails: labels(IdentifierKind::Email).map(|label| label.value.clone()).collect(),
        phones: phones.collect(),
        ..Contact::default()
    };
    for claim in settled_claims(renderer, &members) {
        add_claim(renderer, &members, &mut card, claim);
    }
    card
}

impl People {
    /// Writes everyone in the directory to a file, in the order of their names, with what an address
    /// book has fields for.
    pub async fn export_directory(
        &self,
        caller: &Caller,
        moment: &Moment,
        format: ExportFormat,
    ) -> Result<Answer<DirectoryFile>> {
        let mut reader = self.store.people_reader(caller, moment).await?;
        let mut cards = Vec::new();
        let mut paging = Paging::first(limits::PAGE_MAX);
        loop {
            let page = reader.directory(&DirectoryFilter::default(), paging).await?;
            let render = |renderer: &Renderer| {
                page.items.iter().map(|person| card(renderer, person)).collect_vec()
            };
            cards.extend(reader.resolve(render).await?);
            paging.after = page.next;
            if page.next.is_none() {
                break;
            }
        }
        let text = match format {
            ExportFormat::Vcard => contacts::write_vcards(&cards),
            ExportFormat::Csv => contacts::write_sheet(&cards),
        };
        let body = DirectoryFile { format, people: cards.len(), text };
        Ok(Answer { position: reader.cut.position, body })
    }
}
