//! The first pass over a file: it keeps the events in a temporary file, and gives them back grouped
//! by UID. Memory holds only the place of each event, and what the calendars say of themselves.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read},
    os::unix::fs::FileExt,
};

use calcard::icalendar::{ICalendarProperty, utils::strip_mailto_scheme};
use kith_domain::limits;

use super::{
    attendance::personal_address,
    blocks::{Block, BlockKind, Blocks, TOO_LARGE},
    event::{Calendar, Event},
    properties::{extension, parse_components, text},
    zones::Zones,
};
use crate::{error::Damage, options::ReadOptions, single_line::single_line};

/// Where an event is.
struct Place {
    /// Its offset in the input.
    offset: u64,
    spool_offset: u64,
    length: usize,
    /// The number of the calendar that it is in.
    calendar: usize,
}

/// The events that share a UID: a single meeting, or a series with its changed occurrences.
pub struct Group<'a> {
    pub events: Vec<Event<'a>>,
    /// The offset and the damage of each event that cannot be parsed.
    pub damaged: Vec<(u64, Damage)>,
}

pub struct Index {
    spool: File,
    spooled_bytes: u64,
    /// The places of the events of each group, in the order in which the groups first appear.
    groups: Vec<Vec<Place>>,
    group_of_uid: HashMap<blake3::Hash, usize>,
    damaged: Vec<(u64, Damage)>,
    calendars: Vec<Calendar>,
    zones: Zones,
}

impl Index {
    pub fn new(options: &ReadOptions) -> io::Result<Index> {
        Ok(Index {
            spool: tempfile::tempfile()?,
            spooled_bytes: 0,
            groups: Vec::new(),
            group_of_uid: HashMap::new(),
            damaged: Vec::new(),
            calendars: vec![Calendar::default()],
            zones: Zones::new(options),
        })
    }

    /// Whether no event was found, not even a damaged one.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.damaged.is_empty()
    }

    /// Reads all the blocks of a stream.
    pub fn fill(&mut self, blocks: &mut Blocks<impl Read>) -> io::Result<()> {
        while let Some(block) = blocks.next_block()? {
            let calendar = self.calendars.len() - 1;
            match block.kind {
                BlockKind::CalendarStart => self.calendars.push(Calendar::default()),
                BlockKind::CalendarProperty => {
                    read_property(&mut self.calendars[calendar], &block.bytes)
                }
                BlockKind::Zone if block.damage.is_some() => {}
                BlockKind::Zone => {
                    self.zones.define(calendar, &String::from_utf8_lossy(&block.bytes))
                }
                BlockKind::Entry => self.add_event(block, calendar)?,
            }
        }
        Ok(())
    }

    fn add_event(&mut self, block: Block, calendar: usize) -> io::Result<()> {
        if let Some(damage) = block.damage {
            self.damaged.push((block.offset, damage));
            return Ok(());
        }
        let spool_offset = self.spooled_bytes;
        let length = block.bytes.len();
        self.spool.write_all_at(&block.bytes, spool_offset)?;
        self.spooled_bytes += length as u64;
        let new_group = self.groups.len();
        let group = match block.uid {
            Some(uid) => *self.group_of_uid.entry(blake3::hash(&uid)).or_insert(new_group),
            None => new_group,
        };
        if group == new_group {
            self.groups.push(Vec::with_capacity(1));
        }
        self.groups[group].push(Place { offset: block.offset, spool_offset, length, calendar });
        Ok(())
    }

    /// Reads the groups back, one at a time. The first has only the events that were damaged in the
    /// stream.
    pub fn groups(&mut self) -> impl Iterator<Item = Group<'_>> {
        let damaged = Group { events: Vec::new(), damaged: std::mem::take(&mut self.damaged) };
        let index = &*self;
        std::iter::once(damaged).chain(index.groups.iter().map(|places| index.load_group(places)))
    }

    fn load_group(&self, places: &[Place]) -> Group<'_> {
        let bytes: usize = places.iter().map(|place| place.length).sum();
        let largest = places.iter().map(|place| place.length).max().unwrap_or(0);
        // Each changed occurrence may repeat the text of its series.
        let is_too_large = bytes > limits::CALENDAR_EVENT_BYTES
            || largest.saturating_mul(places.len()) > limits::CALENDAR_REPEATED_BYTES;
        let mut group = Group { events: Vec::new(), damaged: Vec::new() };
        for place in places {
            match if is_too_large { Err(TOO_LARGE) } else { self.load_event(place) } {
                Ok(event) => group.events.push(event),
                Err(damage) => group.damaged.push((place.offset, damage)),
            }
        }
        group
    }

    fn load_event(&self, place: &Place) -> Result<Event<'_>, Damage> {
        let mut bytes = vec![0; place.length];
        self.spool.read_exact_at(&mut bytes, place.spool_offset)?;
        let text = str::from_utf8(&bytes)
            .map_err(|_| Damage::Malformed("an event is not in UTF-8; save the file as UTF-8"))?;
        let component = parse_components(text).into_iter().next();
        Ok(Event {
            component: component.ok_or(Damage::Malformed("an event cannot be parsed"))?,
            offset: place.offset,
            bytes: place.length,
            calendar: &self.calendars[place.calendar],
            zones: self.zones.of_calendar(place.calendar),
        })
    }
}

/// Notes what one line says of its calendar. Outlook gives the owner in `X-OWNER`, and Google names a
/// person's main calendar after their address.
fn read_property(calendar: &mut Calendar, line: &[u8]) {
    let wrapped = format!("BEGIN:VCALENDAR\r\n{}END:VCALENDAR\r\n", String::from_utf8_lossy(line));
    let components = parse_components(&wrapped);
    let Some(component) = components.first() else { return };
    if let Some(owner) = extension(component, "X-OWNER") {
        calendar.owner = personal_address(strip_mailto_scheme(owner)).or(calendar.owner.take());
    }
    if let Some(name) = extension(component, "X-WR-CALNAME") {
        calendar.name = Some(single_line(name, limits::NAME_CHARS));
        calendar.owner = calendar.owner.take().or_else(|| personal_address(name));
    }
    if let Some(method) = text(component, &ICalendarProperty::Method) {
        calendar.is_cancellation = method == "CANCEL";
        calendar.is_reply = matches!(method, "REPLY" | "COUNTER" | "DECLINECOUNTER" | "REFRESH");
    }
}
