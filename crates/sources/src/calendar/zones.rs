//! Finding the time zone that a `TZID` names, and its offset from UTC at any time.

use std::{cell::OnceCell, collections::HashMap, rc::Rc};

use calcard::{
    common::{
        PartialDateTime,
        timezone::{Tz, TzTimestamp},
    },
    icalendar::{ICalendarComponent, ICalendarFrequency, ICalendarProperty, ICalendarValue},
};
use kith_domain::{Instant, dates, limits};

use super::{
    properties::{parse_components, text},
    rule::{self, DAY, LocalSeconds, local_seconds, written_time},
};
use crate::options::ReadOptions;

/// A definition with more clock changes than this is not used. Outlook's have two a year since 1601.
const MAX_CLOCK_CHANGES: usize = 4_000;

/// A moment at which the clocks of a zone are set to another offset.
pub struct ClockChange {
    /// Seconds since 1970 in UTC.
    at: i64,
    offset_before: i64,
    offset_after: i64,
}

#[derive(Clone)]
pub enum Zone {
    Utc,
    /// A fixed offset, or a zone of the IANA database.
    Known(Tz),
    /// A zone that the file defines, with its clock changes in order.
    Defined(Rc<[ClockChange]>),
    Owner(dates::Zone),
}

impl Zone {
    /// How many seconds the zone's clocks are ahead of UTC, at so many seconds since 1970.
    pub fn offset_at(&self, utc: i64) -> i64 {
        match self {
            Zone::Utc => 0,
            Zone::Known(zone) => written_time(utc)
                .and_then(|time| time.to_date_time_with_tz(Tz::UTC))
                .map_or(0, |time| time.with_timezone(zone).to_naive_timestamp() - utc),
            Zone::Defined(changes) => {
                let past = &changes[..changes.partition_point(|change| change.at <= utc)];
                let earliest = changes.first().map_or(0, |change| change.offset_before);
                past.last().map_or(earliest, |change| change.offset_after)
            }
            Zone::Owner(zone) => 60 * i64::from(zone.offset_minutes(Instant(utc * 1_000_000))),
        }
    }

    /// The seconds since 1970 in UTC at which the zone's clocks show a time. As RFC 5545 asks, a time
    /// that they skip or show twice is read with the offset from before the change.
    pub fn to_utc(&self, local: LocalSeconds) -> i64 {
        let before = self.offset_at(local - DAY);
        let after = self.offset_at(local + DAY);
        let fits = |offset: i64| self.offset_at(local - offset) == offset;
        if before != after && !fits(before) && fits(after) { local - after } else { local - before }
    }
}

/// The text of a `VTIMEZONE`, and the zone that it turned out to define when it was first needed.
struct Definition {
    text: String,
    zone: OnceCell<Option<Zone>>,
}

/// The zones of one file.
pub struct Zones {
    /// The zone of a time that names none.
    floating: Zone,
    /// Clock changes are worked out up to this time.
    horizon: LocalSeconds,
    definitions: Vec<Definition>,
    definition_of_text: HashMap<blake3::Hash, usize>,
    defined_bytes: usize,
    /// For each name, the definition that each calendar of the file gives it, in their order.
    named: HashMap<String, Vec<(usize, usize)>>,
}

/// The zones as one calendar of a file sees them. Two calendars may give one name to different zones.
#[derive(Clone, Copy)]
pub struct CalendarZones<'a> {
    zones: &'a Zones,
    calendar: usize,
}

impl Zones {
    pub fn new(options: &ReadOptions) -> Zones {
        let owners =
            options.timezone.as_deref().and_then(|name| dates::Zone::parse(Some(name)).ok());
        Zones {
            floating: owners.map_or(Zone::Utc, Zone::Owner),
            horizon: options.now.0 / 1_000_000 + 2 * 366 * DAY,
            definitions: Vec::new(),
            definition_of_text: HashMap::new(),
            defined_bytes: 0,
            named: HashMap::new(),
        }
    }

    /// Keeps the text of a `VTIMEZONE`, unless the IANA database has that zone.
    pub fn define(&mut self, calendar: usize, definition: &str) {
        let components = parse_components(definition);
        let name = components.first().and_then(|zone| text(zone, &ICalendarProperty::Tzid));
        let Some(name) = name.filter(|name| iana_zone(name).is_none()) else { return };
        let hash = blake3::hash(definition.as_bytes());
        let has_room = self.defined_bytes + definition.len() <= limits::CALENDAR_ZONE_BYTES;
        if has_room && !self.definition_of_text.contains_key(&hash) {
            self.defined_bytes += definition.len();
            self.definition_of_text.insert(hash, self.definitions.len());
            self.definitions.push(Definition { text: definition.into(), zone: OnceCell::new() });
        }
        if let Some(number) = self.definition_of_text.get(&hash) {
            self.named.entry(name_key(name)).or_default().push((calendar, *number));
        }
    }

    pub fn of_calendar(&self, calendar: usize) -> CalendarZones<'_> {
        CalendarZones { zones: self, calendar }
    }
}

impl CalendarZones<'_> {
    /// The zone of a time that names none: the owner's, or else UTC.
    pub fn floating(self) -> Zone {
        self.zones.floating.clone()
    }

    /// The zone that a name stands for. An IANA name is looked up in that database, which knows the
    /// zone's whole history. Any other is read from the calendar's definition, or else as a Windows name.
    pub fn find(self, name: &str) -> Option<Zone> {
        iana_zone(name).or_else(|| self.defined_zone(name)).or_else(|| windows_zone(name))
    }

    fn defined_zone(self, name: &str) -> Option<Zone> {
        let all = self.zones.named.get(&name_key(name))?;
        let own = all.binary_search_by_key(&self.calendar, |(calendar, _)| *calendar).ok()?;
        let definition = &self.zones.definitions[all[own].1];
        definition
            .zone
            .get_or_init(|| read_definition(&definition.text, self.zones.horizon))
            .clone()
    }
}

/// A name without case or spaces, which programs do not keep the same in all places of a file.
fn name_key(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect()
}

/// The zone of a name such as `Europe/Oslo`, which may follow a prefix, as in
/// `/mozilla.org/20050126_1/Europe/Oslo`.
fn iana_zone(name: &str) -> Option<Zone> {
    let zone: Tz = name.parse().ok().filter(|_| name.contains('/'))?;
    name.ends_with(zone.name()?.as_ref()).then_some(Zone::Known(zone))
}

/// The zone of a name such as `Tokyo Standard Time` or `(UTC+09:00) Osaka, Sapporo, Tokyo`. The offset
/// in brackets is not enough, because it says nothing of summer time.
fn windows_zone(name: &str) -> Option<Zone> {
    let places = name.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    places.map_or(name, |(_, places)| places).trim().parse().ok().map(Zone::Known)
}

fn read_definition(definition: &str, horizon: LocalSeconds) -> Option<Zone> {
    let mut changes = Vec::new();
    for observance in parse_components(definition).iter().skip(1) {
        changes.extend(clock_changes(observance, horizon)?);
        if changes.len() > MAX_CLOCK_CHANGES {
            return None;
        }
    }
    changes.sort_by_key(|change| change.at);
    (!changes.is_empty()).then(|| Zone::Defined(changes.into()))
}

/// The clock changes that one `STANDARD` or `DAYLIGHT` part of a definition gives.
fn clock_changes(observance: &ICalendarComponent, horizon: i64) -> Option<Vec<ClockChange>> {
    let value = |name| observance.property(&name)?.values.first();
    let offset = |name| offset_seconds(value(name)?.as_partial_date_time()?);
    let offset_after = offset(ICalendarProperty::Tzoffsetto)?;
    let offset_before = offset(ICalendarProperty::Tzoffsetfrom).unwrap_or(offset_after);
    let start = local_seconds(value(ICalendarProperty::Dtstart)?.as_partial_date_time()?)?;
    let mut times = vec![start];
    match value(ICalendarProperty::Rrule) {
        Some(ICalendarValue::RecurrenceRule(rule)) if rule.freq == ICalendarFrequency::Yearly => {
            // The end is given in UTC, and a day more covers the offset of any zone.
            let until = rule.until.as_ref().and_then(local_seconds);
            let last = until.map_or(horizon, |until| horizon.min(until + DAY));
            times.extend(rule::expand(rule, start, last, MAX_CLOCK_CHANGES)?);
        }
        Some(_) => return None,
        None => {}
    }
    let listed = observance.properties(&ICalendarProperty::Rdate).flat_map(|entry| &entry.values);
    times.extend(listed.filter_map(|value| local_seconds(value.as_partial_date_time()?)));
    let change = |local| ClockChange { at: local - offset_before, offset_before, offset_after };
    Some(times.into_iter().map(change).collect())
}

fn offset_seconds(offset: &PartialDateTime) -> Option<i64> {
    let hours = offset.tz_hour.filter(|hours| *hours < 24)?;
    let minutes = 60 * i64::from(hours) + i64::from(offset.tz_minute.unwrap_or(0));
    Some(if offset.tz_minus { -60 * minutes } else { 60 * minutes })
}
