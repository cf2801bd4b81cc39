//! What there is to act on: birthdays that are coming, open promises, and contact that has lapsed.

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

/// Someone with this many interactions was once in frequent contact.
const FREQUENT: usize = 5;
/// Someone who is known only from fewer messages than this is a one-off correspondent.
const CORRESPONDENCE: usize = 3;
/// No more of the owner's open commitments are read, from the newest back.
const COMMITMENT_PAGES: usize = 50;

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

async fn owners_zone(reader: &mut Reader) -> Result<Zone> {
    let timezone = reader.resolve(|renderer| renderer.view.state.owner()?.timezone.clone()).await?;
    Ok(Zone::parse(timezone.as_deref())?)
}

/// Whether a birthday, given as `MM-DD`, is kept on a date.
fn falls_on(birthday: &str, date: Date) -> bool {
    let is_leap_days_stand_in =
        date.month() == Month::February && date.day() == Month::February.length(date.year());
    date.to_string().ends_with(birthday) || birthday == "02-29" && is_leap_days_stand_in
}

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
        let born = claim.claim.birthday()?.get(..4)?.parse::<i32>().ok();
        Some(Birthday {
            person: renderer.person(renderer.view.survivor(claim.claim.parties()[0].person()?))?,
            date: date.to_string(),
            age: born.map(|year| date.year() - year),
            assertion_id: claim.id(),
        })
    });
    let coming = coming.unique_by(|one| (one.person.id, one.date.clone()));
    coming.sorted_by_key(|one| (one.date.clone(), one.person.id)).collect()
}

/// Where a commitment stands in the agenda, or `None` if it does not belong there.
fn urgency(
    renderer: &Renderer,
    claim: &Assertion,
    window_end: Instant,
) -> Option<(Instant, Reverse<Id>)> {
    let stored = renderer.view.get::<record::Assertion>(claim.id)?;
    let Claim::Commitment { due, .. } = &stored.claim else { return None };
    let was_made = stored.period.from.is_some()
        || stored.first_evidence_at <= renderer.as_of
        || stored.authority == Authority::Owner;
    // Nobody reports on the small promises of old mail, so an undated one ages out.
    let has_aged_out =
        stored.authority == Authority::Reported && claim.freshness == Freshness::LastKnown;
    let is_listed = due.as_ref().map_or(!has_aged_out, |due| due.from < window_end);
    let deadline = due.as_ref().map_or(Instant::MAX, |due| due.until);
    (was_made && is_listed && !claim.tentative).then_some((deadline, Reverse(claim.id)))
}

async fn commitments(reader: &mut Reader, window_end: Instant) -> Result<Vec<Assertion>> {
    let filter = ClaimFilter {
        subject: Some(Subject::Owner),
        kind: Some(AssertionKind::Commitment),
        states: vec![CommitmentState::Open, CommitmentState::Proposed, CommitmentState::Uncertain],
        ..ClaimFilter::default()
    };
    let mut open = Vec::new();
    let mut paging = Paging::first(limits::PAGE_MAX);
    for _ in 0..COMMITMENT_PAGES {
        let Some(page) = reader.claims(&filter, paging).await? else { break };
        open.extend(page.items);
        paging.after = page.next;
        if page.next.is_none() {
            break;
        }
    }
    let places = reader.resolve(|renderer| {
        open.iter().map(|claim| urgency(renderer, claim, window_end)).collect_vec()
    });
    let placed =
        places.await?.into_iter().zip(open).filter_map(|(place, claim)| Some((place?, claim)));
    Ok(placed.sorted_by_key(|(place, _)| *place).map(|(_, claim)| claim).collect())
}

fn lapsed_person(renderer: &Renderer, contact: &Contact, is_favoured: bool) -> Option<Lapsed> {
    let entry = renderer.view.get::<record::Person>(contact.person)?;
    let is_one_off = entry.admission == Admission::Correspondence
        && entry.standing == Standing::Provisional
        && contact.count < CORRESPONDENCE;
    if is_one_off && !is_favoured {
        return None;
    }
    Some(Lapsed {
        person: renderer.person(contact.person)?,
        last_contact: renderer.interaction(contact.interaction)?.occurred_at?,
        interaction_id: contact.interaction,
    })
}

/// One more than the limit, if there are that many.
async fn lapsed(reader: &mut Reader, since: Instant) -> Result<Vec<Lapsed>> {
    let ties = reader.ties_of(&[Id::NIL], false, limits::INTRODUCTION_TIES).await?;
    let tied: HashSet<Id> = ties.iter().flat_map(|tie| tie.ends).collect();
    let mut contacts = reader.contacts(None).await?;
    contacts.retain(|contact| contact.at < since);
    contacts.sort_by_key(|one| {
        let favour = (one.is_pinned, tied.contains(&one.person), one.count >= FREQUENT);
        Reverse((favour, one.count, one.at, one.person))
    });
    let mut found = Vec::new();
    for some in contacts.chunks(limits::PAGE_MAX) {
        let render = |renderer: &Renderer, one: &Contact| {
            lapsed_person(renderer, one, one.is_pinned || tied.contains(&one.person))
        };
        found.extend(
            reader
                .resolve(|renderer| {
                    some.iter().filter_map(|one| render(renderer, one)).collect_vec()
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
    /// The time now, and the zone in which the owner's days begin.
    pub async fn owners_clock(&self, caller: &Caller) -> Result<(Instant, Zone)> {
        let mut reader = self.store.people_reader(caller, &Moment::now(caller.ceiling)).await?;
        Ok((reader.cut.as_of, owners_zone(&mut reader).await?))
    }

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
