//! Applying the changes of a series to its plan, which gives the occurrences as they took place.

use std::collections::BTreeMap;

use calcard::icalendar::ICalendarProperty;
use itertools::Itertools;
use kith_domain::Instant;

use super::{
    event::Event,
    rule::DAY,
    series::{self, Cut, occurrence_named},
    times::Time,
};
use crate::error::Damage;

pub struct Occurrence {
    /// The index of the event that describes it.
    pub event: usize,
    /// When it was first planned to begin.
    pub planned: Time,
    pub start: Time,
}

/// What the events with one UID come to. Its occurrences may be cancelled, or in the future.
#[derive(Default)]
pub struct Schedule {
    pub occurrences: Vec<Occurrence>,
    /// The index of each event whose times cannot be read, with the reason.
    pub damaged: BTreeMap<usize, Damage>,
    pub cut: Option<Cut>,
    /// It is false if the file gives the UID to several events that begin at different times.
    pub has_one_main_event: bool,
}

/// An event that replaces one occurrence of a series, or all from that one on.
struct Change {
    event: usize,
    planned: Time,
    /// It is `None` if the new start cannot be read. The planned one is then still no longer true.
    start: Option<Time>,
}

/// The indices of the latest versions of the events that change no occurrence. There is one, unless the
/// file repeats it or gives one UID to several events.
pub fn main_events(events: &[Event]) -> Vec<usize> {
    let main = events.iter().positions(|event| event.is_description() && !event.is_change());
    main.max_set_by_key(|index| events[*index].version())
}

impl Schedule {
    /// Works out the occurrences up to `now`. Repetition adds at most `most` of them.
    pub fn of(events: &[Event], now: Instant, most: usize) -> Schedule {
        let mut schedule = Schedule::default();
        let with_start = |index: usize| Some((index, schedule.note(index, events[index].start())?));
        let mains = main_events(events).into_iter().rev().filter_map(with_start);
        let mains = mains.unique_by(|(_, start)| start.utc()).collect_vec();
        schedule.has_one_main_event = mains.len() == 1;
        let changes = schedule.read_changes(events, mains.first().map(|(_, start)| start));
        let later = changes.values().filter(|change| events[change.event].changes_later_ones());
        let later = later.collect_vec();
        // A change can bring occurrences that were planned for the future into the past.
        let brought_forward = later.iter().filter_map(|change| Some(-change.shift()?)).max();
        let last_utc = now.0 / 1_000_000 + brought_forward.unwrap_or(0).clamp(0, 366 * DAY);
        for (index, start) in &mains {
            let last = last_utc + start.zone.offset_at(last_utc);
            let room = most.saturating_sub(schedule.occurrences.len()).max(1);
            let plan = series::plan(&events[*index], start, last, room);
            let Some(plan) = schedule.note(*index, plan) else { continue };
            schedule.cut = schedule.cut.or(plan.cut);
            let planned = plan.starts.into_iter().map(|local| start.at(local));
            let unchanged = planned.filter(|time| !changes.contains_key(&time.utc()));
            schedule.occurrences.extend(unchanged.filter_map(|time| shifted(*index, time, &later)));
        }
        // A change needs no series: someone who is invited to one occurrence gets only that.
        schedule.occurrences.extend(changes.into_values().filter_map(|change| {
            Some(Occurrence { event: change.event, planned: change.planned, start: change.start? })
        }));
        schedule
    }

    /// Returns the value, or notes the damage of the event at `index`.
    fn note<T>(&mut self, index: usize, read: Result<T, Damage>) -> Option<T> {
        read.map_err(|damage| self.damaged.insert(index, damage)).ok()
    }

    /// The latest change of each occurrence, by its planned start in UTC.
    fn read_changes(&mut self, events: &[Event], first: Option<&Time>) -> BTreeMap<i64, Change> {
        let indices = events.iter().positions(|event| event.is_description() && event.is_change());
        let mut changes = BTreeMap::new();
        for index in indices.sorted_by_key(|index| events[*index].version()) {
            let event = &events[index];
            let named = event.time(ICalendarProperty::RecurrenceId);
            let Some(named) = self.note(index, named) else { continue };
            let planned = first.map(|first| occurrence_named(&named, first)).unwrap_or(named);
            let start = match event.component.has_property(&ICalendarProperty::Dtstart) {
                true => self.note(index, event.start()),
                false => Some(planned.clone()),
            };
            changes.insert(planned.utc(), Change { event: index, planned, start });
        }
        changes
    }
}

impl Change {
    /// By how many seconds on the clock of the series it moves its occurrence.
    fn shift(&self) -> Option<i64> {
        Some(self.start.as_ref()?.in_form_of(&self.planned).local - self.planned.local)
    }
}

/// The occurrence of the main event that is `planned`, as the last change before it leaves it. `later`
/// has the changes that reach later occurrences, in order.
fn shifted(main: usize, planned: Time, later: &[&Change]) -> Option<Occurrence> {
    let before = later.partition_point(|change| change.planned.local <= planned.local);
    let (event, shift) = match later[..before].last() {
        Some(change) => (change.event, change.shift()?),
        None => (main, 0),
    };
    Some(Occurrence { event, start: planned.at(planned.local + shift), planned })
}
