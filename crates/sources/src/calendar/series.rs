//! Working out when a repeating event was planned for, before any of its occurrences was changed.

use std::collections::{BTreeSet, HashSet};

use calcard::icalendar::{ICalendarProperty, ICalendarRecurrenceRule, ICalendarValue};

use super::{
    event::Event,
    rule::{self, DAY, LocalSeconds},
    times::{Time, TimeForm},
};
use crate::error::Damage;

/// An event may have this many rules. The standard advises one.
const MAX_RULES: usize = 4;

/// Why some occurrences of a series are missing.
#[derive(Clone, Copy)]
pub enum Cut {
    OverLimit,
    UnusableRule,
}

pub struct Plan {
    /// The starts of the occurrences in order, on the clock of the event's own start.
    pub starts: Vec<LocalSeconds>,
    pub cut: Option<Cut>,
}

/// Plans an event from its `start` up to the local time `last`, with at most `most` occurrences.
/// A rule is followed on the local clock, so a meeting keeps its hour when the clocks change.
pub fn plan(event: &Event, start: &Time, last: LocalSeconds, most: usize) -> Result<Plan, Damage> {
    let excluded = event.times(ICalendarProperty::Exdate)?;
    let whole_days = excluded.iter().filter(|time| time.form == TimeForm::Day);
    let excluded_days: HashSet<_> = whole_days.map(Time::day).collect();
    let mut excluded_times: HashSet<_> =
        excluded.iter().map(|time| occurrence_named(time, start).utc()).collect();
    // One more than the limit is asked for, to learn whether the limit cuts the series.
    let follow = |name| follow_rules(event, name, start, last, most + 1);
    let rules = follow(ICalendarProperty::Rrule).zip(follow(ICalendarProperty::Exrule));
    let mut cut = rules.is_none().then_some(Cut::UnusableRule);
    let (mut starts, ruled_out) = rules.unwrap_or_default();
    excluded_times.extend(ruled_out.into_iter().map(|local| start.at(local).utc()));
    if cut.is_some() || rules_of(event, &ICalendarProperty::Rrule).next().is_none() {
        starts.insert(start.local);
    }
    let listed = event.times(ICalendarProperty::Rdate)?;
    starts.extend(listed.iter().map(|time| time.in_form_of(start).local));
    starts.retain(|local| *local <= last);
    if starts.len() > most {
        cut = Some(Cut::OverLimit);
    }
    let is_kept = |local: &LocalSeconds| {
        let time = start.at(*local);
        !excluded_days.contains(&time.day()) && !excluded_times.contains(&time.utc())
    };
    Ok(Plan { starts: starts.into_iter().take(most).filter(is_kept).collect(), cut })
}

/// The planned start that an `EXDATE` or a `RECURRENCE-ID` means. Outlook may name an occurrence by
/// the midnight before it.
pub fn occurrence_named(name: &Time, start: &Time) -> Time {
    let is_on_same_clock = name.utc() == start.at(name.local).utc();
    if name.is_start_of_day() && is_on_same_clock {
        return Time { form: TimeForm::Day, ..name.clone() }.in_form_of(start);
    }
    name.in_form_of(start)
}

/// The values of an event's `RRULE` or `EXRULE` properties, without the empty ones.
fn rules_of<'a>(
    event: &'a Event,
    name: &'a ICalendarProperty,
) -> impl Iterator<Item = &'a ICalendarValue> {
    let values = event.component.properties(name).flat_map(|entry| &entry.values);
    values.filter(|value| value.as_text() != Some(""))
}

/// The times that all the rules with this name give. Returns `None` if one cannot be followed.
fn follow_rules(
    event: &Event,
    name: ICalendarProperty,
    start: &Time,
    last: LocalSeconds,
    most: usize,
) -> Option<BTreeSet<LocalSeconds>> {
    let mut times = BTreeSet::new();
    for (index, value) in rules_of(event, &name).enumerate() {
        let ICalendarValue::RecurrenceRule(rule) = value else { return None };
        if index == MAX_RULES {
            return None;
        }
        let last = last.min(end_of(rule, event, start)?);
        let mut given = rule::expand(rule, start.local, last, most)?;
        // The start is the first occurrence even if the rule does not give it, and it is counted.
        let lacks_start = given.first() != Some(&start.local) && start.local <= last;
        if name == ICalendarProperty::Rrule && lacks_start {
            given.insert(0, start.local);
            given.truncate(rule.count.map_or(usize::MAX, |count| count as usize));
        }
        times.extend(given);
    }
    Some(times)
}

/// The last local time that a rule's `UNTIL` allows. A date allows the whole of that day.
fn end_of(rule: &ICalendarRecurrenceRule, event: &Event, start: &Time) -> Option<LocalSeconds> {
    let Some(until) = &rule.until else { return Some(LocalSeconds::MAX) };
    let until = Time::new(until, "", event.zones).ok()?;
    Some(match (until.form, start.form) {
        (TimeForm::Day, _) => until.local + DAY - 1,
        // An end such as 04:59:59 is the last second of a day in some zone.
        (_, TimeForm::Day) if until.local.rem_euclid(60) == 59 => {
            until.at(until.local + 1).in_form_of(start).local - 1
        }
        _ => until.in_form_of(start).local,
    })
}
