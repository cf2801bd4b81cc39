//! Expanding one recurrence rule into local times, with a bound on the work that it can cause.
//!
//! `calcard` is given nothing but the rule and a start with no zone. Given a whole calendar, it would
//! read an unknown zone as UTC, compare `UNTIL` with local time, and miss a changed occurrence whose
//! sequence number differs from that of its series.

use calcard::{
    common::{
        CalendarScale, PartialDateTime,
        timezone::{Tz, TzTimestamp},
    },
    icalendar::{
        ICalendar, ICalendarComponent, ICalendarComponentType, ICalendarEntry, ICalendarFrequency,
        ICalendarProperty, ICalendarRecurrenceRule, ICalendarValue,
    },
};
use time::OffsetDateTime;

/// Seconds in a day.
pub const DAY: i64 = 24 * 60 * 60;
/// A rule may name this many times of day. `calcard` builds all those of a year at once.
const MAX_TIMES_OF_DAY: usize = 96;

/// What a clock on the wall shows, as seconds since it showed the start of 1970.
pub type LocalSeconds = i64;

/// The date and time of a value, whatever its zone. Returns `None` if there is no such date.
pub fn local_seconds(value: &PartialDateTime) -> Option<LocalSeconds> {
    Some(value.to_date_time()?.date_time.and_utc().timestamp())
}

/// The reverse of [`local_seconds`]. Returns `None` if the year is not from 0 to 9999.
pub fn written_time(local: LocalSeconds) -> Option<PartialDateTime> {
    let time = OffsetDateTime::from_unix_timestamp(local).ok()?;
    Some(PartialDateTime {
        year: Some(time.year().try_into().ok()?),
        month: Some(time.month().into()),
        day: Some(time.day()),
        hour: Some(time.hour()),
        minute: Some(time.minute()),
        second: Some(time.second()),
        ..PartialDateTime::default()
    })
}

/// The times from `start` to `last` that a rule gives, in order, and at most `most` of them. The
/// rule's own `UNTIL` is left to the caller, who knows the zone. Returns `None` if the rule is invalid,
/// is not Gregorian, or could take very long.
pub fn expand(
    rule: &ICalendarRecurrenceRule,
    start: LocalSeconds,
    last: LocalSeconds,
    most: usize,
) -> Option<Vec<LocalSeconds>> {
    let is_gregorian = rule.rscale.as_ref().is_none_or(|scale| *scale == CalendarScale::Gregorian);
    if !is_gregorian || is_costly(rule) {
        return None;
    }
    if last < start {
        return Some(Vec::new());
    }
    let until = Some(written_time(last)?);
    let rule = ICalendarRecurrenceRule { until, ..rule.clone() };
    let start = written_time(start)?;
    let entry = |name, value| ICalendarEntry { name, params: Vec::new(), values: vec![value] };
    let event = ICalendarComponent {
        component_type: ICalendarComponentType::VEvent,
        entries: vec![
            entry(ICalendarProperty::Dtstart, ICalendarValue::PartialDateTime(Box::new(start))),
            entry(ICalendarProperty::Rrule, ICalendarValue::RecurrenceRule(Box::new(rule))),
        ],
        component_ids: Vec::new(),
    };
    let expanded = ICalendar { components: vec![event] }.expand_dates(Tz::Floating, most);
    let times = expanded.events.iter().map(|event| event.start.to_naive_timestamp());
    expanded.errors.is_empty().then(|| times.collect())
}

/// Whether a rule names very many times of day, or steps by minutes or seconds and then filters them.
/// Such a rule can take billions of steps to find nothing.
fn is_costly(rule: &ICalendarRecurrenceRule) -> bool {
    let time_parts = [rule.byhour.len(), rule.byminute.len(), rule.bysecond.len()];
    let times_of_day =
        time_parts.iter().fold(1usize, |all, part| all.saturating_mul(*part.max(&1)));
    let other_parts = [
        rule.byday.len(),
        rule.bymonthday.len(),
        rule.byyearday.len(),
        rule.byweekno.len(),
        rule.bymonth.len(),
        rule.bysetpos.len(),
    ];
    let has_filter = time_parts.iter().chain(&other_parts).any(|length| *length > 0);
    let has_overlong_list = other_parts.iter().any(|length| *length > 2 * 366);
    let has_small_steps = rule.freq > ICalendarFrequency::Hourly;
    times_of_day > MAX_TIMES_OF_DAY || has_overlong_list || (has_small_steps && has_filter)
}
