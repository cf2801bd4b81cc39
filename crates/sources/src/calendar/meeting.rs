//! Writing a message for each occurrence of an event that the owner and someone else took part in.

use calcard::icalendar::ICalendarProperty;
use itertools::Itertools;
use kith_domain::{Instant, command::ItemKind, limits};

use super::{
    attendance::{Attendance, lacks_an_address, lists_anyone},
    description,
    event::Event,
    identity,
    index::Group,
    occurrences::{Occurrence, Schedule, main_events},
    series::Cut,
};
use crate::{
    message::{Message, MessageSink, Skip},
    options::ReadOptions,
    single_line::single_line,
};

/// The least that one repetition counts towards [`limits::CALENDAR_REPEATED_BYTES`].
const MIN_REPETITION_BYTES: usize = 1024;
/// A title or a place is cut at this many characters.
const LINE_CHARS: usize = 1_000;

const OVER_LIMIT: &str =
    "A meeting repeats more often than the limits allow, so its later occurrences were left out.";
const UNUSABLE_RULE: &str =
    "A meeting repeats by a rule that Kith cannot follow, so its repetitions were left out.";
const TOO_MANY_ATTENDEES: &str =
    "A meeting has more attendees than the limit allows, so the last of them were left out.";
const NO_ADDRESS: &str = "An event has an attendee with no mail address, who was left out.";
const OTHER_OWNER: &str = "A calendar belongs to an address that is not known as yours, so only the \
    meetings that list you were read. If the address is yours, give it as `me`.";

pub struct MeetingWriter<'a> {
    options: &'a ReadOptions,
    sink: MessageSink<'a>,
    /// What is left of [`limits::CALENDAR_REPEATED_BYTES`].
    repeated_bytes_left: usize,
    has_warned_of_owner: bool,
}

impl<'a> MeetingWriter<'a> {
    pub fn new(options: &'a ReadOptions, sink: MessageSink<'a>) -> Self {
        let repeated_bytes_left = limits::CALENDAR_REPEATED_BYTES;
        MeetingWriter { options, sink, repeated_bytes_left, has_warned_of_owner: false }
    }

    /// Gives the sink at least one item for each event of a group: its past occurrences, its damage, or
    /// else a skipped message.
    pub fn write(&mut self, Group { events, damaged }: Group) {
        for (offset, damage) in damaged {
            (self.sink)(offset, Err(damage));
        }
        let mains = main_events(&events).into_iter().map(|index| &events[index]).collect_vec();
        let main = mains.last().copied();
        let mut current = mains.into_iter().chain(events.iter().filter(|event| event.is_change()));
        // The times of an event that is no meeting are not needed, so they cannot make it fail.
        let has_meeting = current.any(|event| self.template(event, main).is_some());
        let mut schedule = if has_meeting { self.schedule(&events) } else { Schedule::default() };
        let is_single = schedule.has_one_main_event;
        let mut occurrences = schedule.occurrences.iter().into_group_map_by(|one| one.event);
        let mut warning = schedule.cut.map(|cut| match cut {
            Cut::OverLimit => OVER_LIMIT.to_owned(),
            Cut::UnusableRule => UNUSABLE_RULE.to_owned(),
        });
        for (index, event) in events.iter().enumerate() {
            if let Some(damage) = schedule.damaged.remove(&index) {
                (self.sink)(event.offset, Err(damage));
                continue;
            }
            let is_single = is_single && !event.repeats() && !event.is_change();
            let template = self.template(event, main);
            let own = occurrences.remove(&index).unwrap_or_default();
            let now = self.options.now;
            let past = own.into_iter().filter(|one| has_begun(one, now));
            let mut messages =
                past.filter_map(|one| Some(occurrence(template.as_ref()?, event, one, is_single)));
            let mut first = messages.next().unwrap_or_else(|| skipped(event));
            first.warnings.extend(warning.take());
            first.warnings.extend(lacks_an_address(event).then(|| NO_ADDRESS.to_owned()));
            first.warnings.extend(self.owner_warning(event));
            (self.sink)(event.offset, Ok(first));
            messages.for_each(|message| (self.sink)(event.offset, Ok(message)));
        }
    }

    /// Works out the occurrences of a group, within what the limits still allow.
    fn schedule(&mut self, events: &[Event]) -> Schedule {
        let largest = events.iter().map(|event| event.bytes).max().unwrap_or(0);
        let cost = largest.max(MIN_REPETITION_BYTES);
        let most = limits::SERIES_OCCURRENCES.min(self.repeated_bytes_left / cost);
        let schedule = Schedule::of(events, self.options.now, most);
        let repetitions = schedule.occurrences.len().saturating_sub(events.len());
        self.repeated_bytes_left = self.repeated_bytes_left.saturating_sub(repetitions * cost);
        schedule
    }

    /// What all the occurrences of an event share. Returns `None` if they are not meetings of the owner's.
    ///
    /// Outlook writes only what differs into a changed occurrence, so the rest is taken from `main`.
    fn template(&self, event: &Event, main: Option<&Event>) -> Option<Message> {
        let main = main.filter(|_| event.is_change()).unwrap_or(event);
        if !event.is_description() || event.is_cancelled() || main.is_cancelled() {
            return None;
        }
        let with_people = if lists_anyone(event) { event } else { main };
        let Attendance { organizer, mut attendees } =
            Attendance::of(with_people, &self.options.own_addresses)?;
        let room = limits::PARTICIPANTS - usize::from(organizer.is_some());
        let warnings = Vec::from_iter((attendees.len() > room).then(|| TOO_MANY_ATTENDEES.into()));
        attendees.truncate(room);
        let text = |name: ICalendarProperty| {
            let source = if event.component.has_property(&name) { event } else { main };
            source.text(name)
        };
        let title = text(ICalendarProperty::Summary).unwrap_or_default();
        let mut message = Message {
            skip: None,
            from: organizer,
            to: attendees,
            subject: single_line(title, LINE_CHARS),
            folders: Vec::from_iter(event.calendar.name.clone()),
            warnings,
            ..skipped(event)
        };
        let description = text(ICalendarProperty::Description).map(description::plain_text);
        let place = text(ICalendarProperty::Location)
            .map(|place| format!("Place: {}", single_line(place, LINE_CHARS)));
        message.set_body(&description.into_iter().chain(place).join("\n\n"));
        Some(message)
    }

    /// A warning, once in a file, if the owner has addresses and the calendar names none of them.
    fn owner_warning(&mut self, event: &Event) -> Option<String> {
        if self.has_warned_of_owner || !event.calendar.is_someone_elses(&self.options.own_addresses)
        {
            return None;
        }
        self.has_warned_of_owner = true;
        Some(OTHER_OWNER.to_owned())
    }
}

/// Whether an occurrence began in the past. A date before 1970 is a placeholder for an unknown one.
fn has_begun(occurrence: &Occurrence, now: Instant) -> bool {
    let start = occurrence.start.instant();
    Instant::UNKNOWN < start && start <= now
}

fn occurrence(template: &Message, event: &Event, one: &Occurrence, is_single: bool) -> Message {
    let uid = event.text(ICalendarProperty::Uid);
    Message {
        digest: identity::digest(uid, &template.subject, &one.planned, is_single),
        at: Some(one.start.instant()),
        timezone: one.start.offset_text(),
        ..template.clone()
    }
}

/// The message by which an event is counted and not stored.
fn skipped(event: &Event) -> Message {
    Message {
        kind: ItemKind::Meeting,
        skip: Some(Skip::Bulk),
        declared_owner: event.calendar.owner.clone(),
        ..Message::default()
    }
}
