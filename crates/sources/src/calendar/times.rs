//! A date or time as a calendar writes it: a reading of the clock, and the zone of that clock.

use calcard::{
    common::PartialDateTime,
    icalendar::{ICalendarEntry, ICalendarParameterName, ICalendarPeriod, ICalendarValue},
};
use kith_domain::Instant;

use super::{
    properties::parameter,
    rule::{DAY, LocalSeconds, local_seconds},
    zones::{CalendarZones, Zone},
};
use crate::error::Damage;

pub const INVALID_DATE: Damage = Damage::Malformed("an event has a missing or invalid date");
const UNKNOWN_ZONE: Damage =
    Damage::Malformed("an event is in an unknown time zone, which the file does not define");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimeForm {
    /// A date with no time. It begins at midnight in the owner's zone.
    Day,
    /// A time with no zone. It is read in the owner's zone.
    Floating,
    /// A time in UTC or in a named zone.
    Zoned,
}

#[derive(Clone)]
pub struct Time {
    pub local: LocalSeconds,
    pub form: TimeForm,
    pub zone: Zone,
}

impl Time {
    /// Reads all the values of a property such as `DTSTART` or `EXDATE`. Of a period, it reads the start.
    pub fn all_of(entry: &ICalendarEntry, zones: CalendarZones) -> Result<Vec<Time>, Damage> {
        let zone_name = parameter(entry, &ICalendarParameterName::Tzid);
        let written = entry.values.iter().filter(|value| value.as_text() != Some(""));
        let times = written.map(|value| match value {
            ICalendarValue::PartialDateTime(time) => Time::new(time, &zone_name, zones),
            ICalendarValue::Period(
                ICalendarPeriod::Range { start, .. } | ICalendarPeriod::Duration { start, .. },
            ) => Time::new(start, &zone_name, zones),
            _ => Err(INVALID_DATE),
        });
        times.collect()
    }

    /// Reads one value. `zone_name` is empty if the property names no zone.
    pub fn new(
        value: &PartialDateTime,
        zone_name: &str,
        zones: CalendarZones,
    ) -> Result<Time, Damage> {
        let parsed = value.to_date_time().ok_or(INVALID_DATE)?;
        let (form, zone) = match parsed.tz() {
            _ if value.hour.is_none() => (TimeForm::Day, zones.floating()),
            Some(zone) if zone.is_utc() => (TimeForm::Zoned, Zone::Utc),
            Some(zone) => (TimeForm::Zoned, Zone::Known(zone)),
            None if zone_name.is_empty() => (TimeForm::Floating, zones.floating()),
            None => (TimeForm::Zoned, zones.find(zone_name).ok_or(UNKNOWN_ZONE)?),
        };
        Ok(Time { local: local_seconds(value).ok_or(INVALID_DATE)?, form, zone })
    }

    /// Seconds since 1970 in UTC.
    pub fn utc(&self) -> i64 {
        self.zone.to_utc(self.local)
    }

    pub fn instant(&self) -> Instant {
        Instant(self.utc() * 1_000_000)
    }

    /// The number of its local date, counted from 1970.
    pub fn day(&self) -> i64 {
        self.local.div_euclid(DAY)
    }

    /// Whether it is a date, or midnight on a local clock, which is how Outlook often writes a date.
    pub fn is_start_of_day(&self) -> bool {
        self.local.rem_euclid(DAY) == 0 && !self.is_written_in_utc()
    }

    fn is_written_in_utc(&self) -> bool {
        self.form == TimeForm::Zoned && matches!(self.zone, Zone::Utc)
    }

    /// Another reading of the same clock.
    pub fn at(&self, local: LocalSeconds) -> Time {
        Time { local, ..self.clone() }
    }

    /// This time in the form of the `start` of its series. Programs do not keep to one form: they give
    /// a date for a meeting that has a time, a time for one that lasts all day, or leave the zone out.
    pub fn in_form_of(&self, start: &Time) -> Time {
        match (self.form, start.form) {
            (TimeForm::Day, _) => start.at(self.local + start.local.rem_euclid(DAY)),
            // This is some zone's midnight in UTC, so the nearest midnight has the date that is meant.
            (_, TimeForm::Day) if self.is_written_in_utc() => {
                start.at((self.local + DAY / 2).div_euclid(DAY) * DAY)
            }
            (_, TimeForm::Day) => start.at(self.day() * DAY),
            (TimeForm::Zoned, TimeForm::Zoned) => {
                start.at(self.utc() + start.zone.offset_at(self.utc()))
            }
            _ => start.at(self.local),
        }
    }

    /// The offset from UTC as `+HH:MM`. A time in UTC says nothing of where the meeting was.
    pub fn offset_text(&self) -> Option<String> {
        let minutes = self.zone.offset_at(self.utc()) / 60;
        let sign = if minutes < 0 { '-' } else { '+' };
        let text = format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60);
        (!matches!(self.zone, Zone::Utc)).then_some(text)
    }
}
