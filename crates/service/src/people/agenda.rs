//! The agenda: birthdays that are coming, open commitments, and people with whom contact has
//! lapsed.

use std::{cmp::Reverse, collections::HashSet};

use itertools::Itertools;
use kith_domain::{
    Id, Instant, When,
    dates::{Holds, Zone},
    limits,
    record::{
        self, Admission, AssertionKind, Authority, Claim, CommitmentState, Freshness, Making,
        Standing,
    },
};
use kith_projections::{
    Paging, Reader,
    answer::{Assertion, Person, Renderer},
    query::{ClaimFilter, Contact, Subject},
};
use serde::{Deserialize, Serialize};
use time::{Date, Month};
use utoipa::{IntoParams, ToSchema};

use super::People;
use crate::{Answer, Caller, Moment, Result, validation::number_within};

/// Someone with at least this many interactions counts as having been in frequent contact.
const FREQUENT_INTERACTIONS: usize = 5;
/// Someone who is known only from correspondence, and has fewer interactions than this, is a
/// one-off correspondent. Contact with them is not reported as lapsed.
const REGULAR_INTERACTIONS: usize = 3;
/// At most this many pages of the owner's open commitments are read, newest first.
const MAX_COMMITMENT_PAGES: usize = 50;

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct AgendaWindow {
    /// How many days after today to look for birthdays and due dates.
    #[param(minimum = 0, maximum = 366, default = 14)]
    pub days: Option<usize>,
    /// After how many days without an interaction contact has lapsed.
    #[param(minimum = 1, maximum = 36500, default = 90)]
    pub lapsed_days: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Agenda {
    /// The date from which days are counted, in the owner's time zone.
    pub today: String,
    /// The soonest first.
    pub birthdays: Vec<Birthday>,
    /// What the owner owes and is owed: the overdue first, then the due, then the undated from the newest back.
    pub commitments: Vec<Assertion>,
    /// Those who are pinned first, then those tied to the owner, then those once in frequent contact.
    pub lapsed: Vec<Lapsed>,
    /// Whether any list was cut at its limit.
    pub truncated: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Birthday {
    pub person: Person,
    /// The day on which it next falls. In a common year, 29 February falls on the 28th.
    pub date: String,
    /// The age that they reach, if the year of birth is known.
    pub age: Option<i32>,
    pub assertion_id: Id,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Lapsed {
    pub person: Person,
    /// The date of the last recorded interaction, as it was given.
    pub last_contact: String,
    pub interaction_id: Id,
}

/// The owner's time zone.
async fn owners_zone(reader: &mut Reader) -> Result<Zone> {
    let timezone = reader.resolve(|renderer| renderer.view.state.owner()?.timezone.clone()).await?;
    Ok(Zone::parse(timezone.as_deref())?)
}

/// Whether a birthday, given as `MM-DD`, is celebrated on a date.
fn falls_on(birthday: &str, date: Date) -> bool {
    let is_last_of_february =
        date.month() == Month::February && date.day() == Month::February.length(date.year());
    date.to_string().ends_with(birthday) || birthday == "02-29" && is_last_of_february
}

/// The birthdays that fall on one of `dates`, soonest first. A claim that is tentative, disputed or
/// no longer true is ignored. Of two claims for one person and day, that with more authority is
/// cited.
fn birthdays(renderer: &Renderer, dates: &[Date]) -> Vec<Birthday> {
    let months = dates.iter().map(|date| format!("{:02}", u8::from(date.month()))).unique();
    let claims = months.flat_map(|month| {
        renderer.view.state.keyed::<record::Assertion>(Making::birthdays_key(&month))
    });
    let mut claims = renderer.view.only(claims.collect());
    claims.retain(|claim| {
        claim.holds(renderer.as_of) != Holds::No
            && !claim.making.tentative
            && renderer.view.disputed_by(claim).is_empty()
    });
    claims.sort_by_key(|claim| Reverse((claim.authority, claim.id())));
    let coming = claims.iter().filter_map(|claim| {
        let date = dates
            .iter()
            .find(|date| claim.claim.birthday_in_year().is_some_and(|day| falls_on(day, **date)))?;
        let birth_year = claim.claim.birthday()?.get(..4)?.parse::<i32>().ok();
        Some(Birthday {
            person: renderer.person(renderer.view.survivor(claim.claim.parties()[0].person()?))?,
            date: date.to_string(),
            age: birth_year.map(|year| date.year() - year),
            assertion_id: claim.id(),
        })
    });
    let coming = coming.unique_by(|birthday| (birthday.person.id, birthday.date.clone()));
    coming.sorted_by_key(|birthday| (birthday.date.clone(), birthday.person.id)).collect()
}

/// The key by which commitments are sorted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Urgency {
    /// It is [`Instant::MAX`] for a commitment with no due date.
    deadline: Instant,
    newest_first: Reverse<Id>,
}

/// A commitment's place in the agenda. It is `None` if the commitment is tentative, had not been
/// made at the time asked about, is not due before `window_end`, or has aged out.
fn urgency(renderer: &Renderer, claim: &Assertion, window_end: Instant) -> Option<Urgency> {
    let stored = renderer.view.get::<record::Assertion>(claim.id)?;
    let Claim::Commitment { due, .. } = &stored.claim else { return None };
    let was_made = stored.period.from.is_some()
        || stored.first_evidence_at <= renderer.as_of
        || stored.authority == Authority::Owner;
    // A promise in a message ages out if it has no due date, because nobody reports that the small
    // promises of old mail were kept.
    let has_aged_out =
        stored.authority == Authority::Reported && claim.freshness == Freshness::LastKnown;
    let is_listed = due.as_ref().map_or(!has_aged_out, |due| due.from < window_end);
    let deadline = due.as_ref().map_or(Instant::MAX, |due| due.until);
    (was_made && is_listed && !claim.tentative)
        .then_some(Urgency { deadline, newest_first: Reverse(claim.id) })
}

/// The owner's open commitments that belong in the agenda, the most urgent first.
async fn commitments(reader: &mut Reader, window_end: Instant) -> Result<Vec<Assertion>> {
    let filter = ClaimFilter {
        subject: Some(Subject::Owner),
        kind: Some(AssertionKind::Commitment),
        states: vec![CommitmentState::Open, CommitmentState::Proposed, CommitmentState::Uncertain],
        ..ClaimFilter::default()
    };
    let mut pending = Vec::new();
    let mut paging = Paging::first(limits::PAGE_MAX);
    for _ in 0..MAX_COMMITMENT_PAGES {
        let Some(page) = reader.claims(&filter, paging).await? else { break };
        pending.extend(page.items);
        paging.after = page.next;
        if page.next.is_none() {
            break;
        }
    }
    let urgencies = reader.resolve(|renderer| {
        pending.iter().map(|claim| urgency(renderer, claim, window_end)).collect_vec()
    });
    let listed =
        urgencies.await?.into_iter().zip(pending).filter_map(|(key, claim)| Some((key?, claim)));
    Ok(listed.sorted_by_key(|(key, _)| *key).map(|(_, claim)| claim).collect())
}

/// Renders a lapsed contact. A one-off correspondent is left out, unless they are pinned or have a
/// tie to the owner.
fn lapsed_person(
    renderer: &Renderer,
    contact: &Contact,
    is_pinned_or_tied: bool,
) -> Option<Lapsed> {
    let entry = renderer.view.get::<record::Person>(contact.person)?;
    let is_one_off = entry.admission == Admission::Correspondence
        && entry.standing == Standing::Provisional
        && contact.count < REGULAR_INTERACTIONS;
    if is_one_off && !is_pinned_or_tied {
        return None;
    }
    Some(Lapsed {
        person: renderer.person(contact.person)?,
        last_contact: renderer.interaction(contact.interaction)?.occurred_at?,
        interaction_id: contact.interaction,
    })
}

/// The people whose last interaction was before `since`, the most important first. It reads beyond
/// [`limits::LAPSED_PEOPLE`] if it can, so that the caller can tell that the list is cut short.
async fn lapsed(reader: &mut Reader, since: Instant) -> Result<Vec<Lapsed>> {
    let ties = reader.ties_of(&[Id::NIL], false, limits::INTRODUCTION_TIES).await?;
    let tied: HashSet<Id> = ties.iter().flat_map(|tie| tie.ends).collect();
    let mut contacts = reader.contacts(None).await?;
    contacts.retain(|contact| contact.at < since);
    contacts.sort_by_key(|contact| {
        let priority = (
            contact.is_pinned,
            tied.contains(&contact.person),
            contact.count >= FREQUENT_INTERACTIONS,
        );
        Reverse((priority, contact.count, contact.at, contact.person))
    });
    let mut found = Vec::new();
    for chunk in contacts.chunks(limits::PAGE_MAX) {
        let render = |renderer: &Renderer, contact: &Contact| {
            lapsed_person(renderer, contact, contact.is_pinned || tied.contains(&contact.person))
        };
        found.extend(
            reader
                .resolve(|renderer| {
                    chunk.iter().filter_map(|contact| render(renderer, contact)).collect_vec()
                })
                .await?,
        );
        if found.len() > limits::LAPSED_PEOPLE {
            break;
        }
    }
    Ok(found)
}

impl People {
    /// Returns the present time, and the owner's time zone.
    pub async fn owners_clock(&self, caller: &Caller) -> Result<(Instant, Zone)> {
        let mut reader = self.store.people_reader(caller, &Moment::now(caller.ceiling)).await?;
        Ok((reader.cut.as_of, owners_zone(&mut reader).await?))
    }

    /// Lists what the owner may want to act on, counting days from the time asked about.
    pub async fn agenda(
        &self,
        caller: &Caller,
        moment: &Moment,
        window: AgendaWindow,
    ) -> Result<Answer<Agenda>> {
        let mut reader = self.store.people_reader(&caller.within_matter(None)?, moment).await?;
        let days = number_within(
            "days",
            window.days.unwrap_or(limits::AGENDA_DAYS),
            0..=limits::AGENDA_DAYS_MAX,
        )?;
        let lapsed_days = window.lapsed_days.unwrap_or(limits::LAPSED_DAYS);
        let lapsed_days = number_within("lapsed_days", lapsed_days, 1..=limits::LAPSED_DAYS_MAX)?;
        let zone = owners_zone(&mut reader).await?;
        let as_of = reader.cut.as_of;
        let today = zone.date_at(as_of);
        let dates =
            std::iter::successors(Some(today), |date| date.next_day()).take(days + 1).collect_vec();
        let last_day = When::parse("as_of", &dates[dates.len() - 1].to_string(), zone)?;
        let mut birthdays = reader.resolve(|renderer| birthdays(renderer, &dates)).await?;
        let mut commitments = commitments(&mut reader, last_day.until).await?;
        let mut lapsed = lapsed(&mut reader, as_of.minus_days(lapsed_days)).await?;
        let truncated = birthdays.len().max(commitments.len()) > limits::AGENDA_ITEMS
            || lapsed.len() > limits::LAPSED_PEOPLE;
        birthdays.truncate(limits::AGENDA_ITEMS);
        commitments.truncate(limits::AGENDA_ITEMS);
        lapsed.truncate(limits::LAPSED_PEOPLE);
        let body = Agenda { today: today.to_string(), birthdays, commitments, lapsed, truncated };
        Ok(Answer { position: reader.cut.position, body })
    }
}

#[cfg(test)]
mod tests {
    use time::macros::date;

    use super::*;

    #[test]
    fn a_leap_day_is_kept_on_the_last_day_of_february() {
        for (date, expected) in [
            (date!(2027 - 02 - 28), true),
            (date!(2027 - 03 - 01), false),
            (date!(2028 - 02 - 28), false),
            (date!(2028 - 02 - 29), true),
        ] {
            assert_eq!(falls_on("02-29", date), expected, "{date}");
        }
    }
}
