//! One parsed event, and what its own properties say.

use calcard::icalendar::{
    ICalendarComponent, ICalendarParameterName, ICalendarProperty, ICalendarStatus,
};
use kith_domain::normalise;

use super::{
    properties::{extension, text},
    rule::local_seconds,
    times::{INVALID_DATE, Time, TimeForm},
    zones::CalendarZones,
};
use crate::error::Damage;

/// What Outlook puts before a colon in the title of a meeting that is off. It keeps such a meeting in
/// the calendar, and may export it with no other sign.
const CANCELLED_PREFIXES: &[&str] = &[
    "canceled",
    "cancelled",
    "canceled event",
    "cancelled event",
    "declined",
    "abgesagt",
    "abgelehnt",
    "annulé",
    "refusé",
    "cancelado",
    "cancelada",
    "annullato",
    "annullata",
    "geannuleerd",
    "avlyst",
    "aflyst",
    "inställt",
    "peruutettu",
    "anulowano",
    "zrušeno",
    "отменено",
    "キャンセル済み",
    "已取消",
    "취소됨",
];

/// What a calendar says of itself.
#[derive(Default)]
pub struct Calendar {
    pub name: Option<String>,
    /// The address of the person whose calendar it is.
    pub owner: Option<String>,
    /// Whether it is a notice that calls its events off.
    pub is_cancellation: bool,
    /// Whether it is a reply to an invitation, which does not describe the meeting in full.
    pub is_reply: bool,
}

impl Calendar {
    /// Whether the owner has addresses, and the calendar belongs to none of them.
    pub fn is_someone_elses(&self, own_addresses: &[String]) -> bool {
        let Some(declared) = self.owner.as_deref().map(address_key) else { return false };
        !own_addresses.is_empty() && own_addresses.iter().all(|own| address_key(own) != declared)
    }
}

/// An address in the form in which it is compared with others.
pub fn address_key(address: &str) -> String {
    normalise::contact(address, None).map_or_else(|| address.to_owned(), |label| label.normalised)
}

pub struct Event<'a> {
    pub component: ICalendarComponent,
    /// Its offset in the input.
    pub offset: u64,
    /// The length of its text.
    pub bytes: usize,
    pub calendar: &'a Calendar,
    pub zones: CalendarZones<'a>,
}

impl Event<'_> {
    pub fn text(&self, name: ICalendarProperty) -> Option<&str> {
        text(&self.component, &name)
    }

    /// Whether it describes an event, and is not a task, a journal entry or a reply.
    pub fn is_description(&self) -> bool {
        self.component.component_type.is_event() && !self.calendar.is_reply
    }

    pub fn is_cancelled(&self) -> bool {
        let title = self.text(ICalendarProperty::Summary).unwrap_or_default();
        let prefix = title.split_once([':', '：']).map(|(prefix, _)| prefix.trim().to_lowercase());
        self.calendar.is_cancellation
            || self.component.status() == Some(&ICalendarStatus::Cancelled)
            || prefix.is_some_and(|prefix| CANCELLED_PREFIXES.contains(&prefix.as_str()))
    }

    /// Whether it changes an occurrence of a series.
    pub fn is_change(&self) -> bool {
        self.component.has_property(&ICalendarProperty::RecurrenceId)
    }

    /// Whether it also changes all the later occurrences.
    pub fn changes_later_ones(&self) -> bool {
        let id = self.component.property(&ICalendarProperty::RecurrenceId);
        id.is_some_and(|id| id.has_parameter(&ICalendarParameterName::Range))
    }

    pub fn repeats(&self) -> bool {
        let has_value =
            |name| self.component.properties(name).any(|entry| !entry.values.is_empty());
        has_value(&ICalendarProperty::Rrule) || has_value(&ICalendarProperty::Rdate)
    }

    /// Its sequence number and the time of its last edit. Of two versions, the greater is the later.
    pub fn version(&self) -> (i64, Option<i64>) {
        let value = |name| self.component.property(&name)?.values.first();
        let sequence = value(ICalendarProperty::Sequence).and_then(|value| value.as_integer());
        let edited = value(ICalendarProperty::LastModified).or(value(ICalendarProperty::Dtstamp));
        (sequence.unwrap_or(0), edited.and_then(|time| local_seconds(time.as_partial_date_time()?)))
    }

    /// The times of all the properties that have this name.
    pub fn times(&self, name: ICalendarProperty) -> Result<Vec<Time>, Damage> {
        let mut times = Vec::new();
        for entry in self.component.properties(&name) {
            times.extend(Time::all_of(entry, self.zones)?);
        }
        Ok(times)
    }

    /// The first time of a property that the event must have.
    pub fn time(&self, name: ICalendarProperty) -> Result<Time, Damage> {
        self.times(name)?.into_iter().next().ok_or(INVALID_DATE)
    }

    /// When it begins. Outlook may write an all-day event as one from midnight, with a mark.
    pub fn start(&self) -> Result<Time, Damage> {
        let start = self.time(ICalendarProperty::Dtstart)?;
        let mark = extension(&self.component, "X-MICROSOFT-CDO-ALLDAYEVENT").unwrap_or_default();
        if mark.eq_ignore_ascii_case("TRUE") && start.is_start_of_day() {
            return Ok(Time { form: TimeForm::Day, zone: self.zones.floating(), ..start });
        }
        Ok(start)
    }
}
