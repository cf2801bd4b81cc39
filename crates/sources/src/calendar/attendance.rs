//! Who took part in an event: its people, without those who said no, and without rooms and calendars.

use std::collections::HashSet;

use calcard::icalendar::{
    ICalendarEntry, ICalendarParameterName, ICalendarProperty, utils::strip_mailto_scheme,
};
use itertools::Itertools;
use kith_domain::normalise;

use super::{
    event::{Event, address_key},
    properties::parameter,
};
use crate::{addresses::display_name, message::Party};

/// The domains, with their subdomains, at which Google and iCloud give addresses to shared calendars,
/// rooms, birthdays and their own relays.
const CALENDAR_DOMAINS: &[&str] = &["calendar.google.com", "virtual", "imip.me.com"];

/// The people of a meeting. The owner may be among them.
pub struct Attendance {
    pub organizer: Option<Party>,
    /// Everyone but the organizer, each once.
    pub attendees: Vec<Party>,
}

/// An organizer or an attendee, as the event lists them.
struct Listed {
    party: Party,
    /// The address in the form in which it is compared.
    key: String,
    is_organizer: bool,
    is_absent: bool,
}

/// The text, if it is a mail address that could be a person's.
pub fn personal_address(text: &str) -> Option<String> {
    let address = text.trim().trim_matches(['<', '>']);
    let domain = format!(".{}", address.rsplit_once('@')?.1.to_lowercase());
    let is_calendar = CALENDAR_DOMAINS.iter().any(|known| domain.ends_with(&format!(".{known}")));
    let is_one_word = !address.contains(|c: char| c.is_whitespace() || "<>:".contains(c));
    let is_valid = is_one_word && normalise::contact(address, None).is_some();
    (is_valid && !is_calendar).then(|| address.to_owned())
}

/// Whether an event has any organizer or attendee of its own.
pub fn lists_anyone(event: &Event) -> bool {
    event.component.has_property(&ICalendarProperty::Attendee)
        || event.component.has_property(&ICalendarProperty::Organizer)
}

/// Whether an event lists an attendee for whom it gives no mail address of any kind.
pub fn lacks_an_address(event: &Event) -> bool {
    event.component.properties(&ICalendarProperty::Attendee).any(|entry| {
        let is_person =
            matches!(parameter(entry, &ICalendarParameterName::Cutype).as_str(), "" | "INDIVIDUAL");
        let has_address = entry.calendar_address().is_some_and(|value| value.contains('@'))
            || entry.has_parameter(&ICalendarParameterName::Email);
        is_person && !has_address
    })
}

impl Attendance {
    /// The people of an event. Returns `None` if the owner stayed away, or if nobody else took part.
    pub fn of(event: &Event, own_addresses: &[String]) -> Option<Attendance> {
        let listed = all_listed(event);
        let mut own_keys = own_addresses.iter().map(|address| address_key(address)).collect_vec();
        if own_keys.is_empty() {
            own_keys.extend(event.calendar.owner.as_deref().map(address_key));
        }
        let is_own = |one: &Listed| own_keys.contains(&one.key);
        // An organizer who does not come says so in their entry as an attendee.
        let absent: HashSet<_> =
            listed.iter().filter(|one| one.is_absent).map(|one| &one.key).collect();
        let present = listed.iter().filter(|one| !absent.contains(&one.key)).collect_vec();
        let is_owner_present = present.iter().any(|one| is_own(one));
        // The owner's own calendar may leave them unlisted, as when they were invited through a group.
        let could_be_unlisted =
            !listed.iter().any(is_own) && !event.calendar.is_someone_elses(own_addresses);
        let stayed_away = !is_owner_present && !could_be_unlisted;
        if stayed_away || present.iter().all(|one| is_own(one)) {
            return None;
        }
        let organizer = present.iter().find(|one| one.is_organizer);
        let others = present.iter().filter(|one| organizer.is_none_or(|its| its.key != one.key));
        let mut attendees =
            others.unique_by(|one| &one.key).map(|one| one.party.clone()).collect_vec();
        // An event with no organizer was written by the owner, who has no need to list themselves.
        if !is_owner_present && !event.component.has_property(&ICalendarProperty::Organizer) {
            let addresses = own_addresses.iter().chain(&event.calendar.owner);
            let address = addresses.into_iter().find_map(|address| personal_address(address));
            attendees.extend(address.map(|address| Party { address, name: None }));
        }
        let organizer = organizer.map(|organizer| {
            let entries = present.iter().filter(|one| one.key == organizer.key);
            let name = entries.into_iter().find_map(|one| one.party.name.clone());
            Party { name, ..organizer.party.clone() }
        });
        Some(Attendance { organizer, attendees })
    }
}

fn all_listed(event: &Event) -> Vec<Listed> {
    let location = event.text(ICalendarProperty::Location).unwrap_or_default();
    let places: HashSet<_> = location.split(';').map(str::trim).collect();
    let entries = event.component.entries.iter().filter(|entry| {
        matches!(entry.name, ICalendarProperty::Organizer | ICalendarProperty::Attendee)
    });
    entries.filter_map(|entry| read_listed(entry, &places)).collect()
}

/// Reads one entry, unless it has no personal address. `places` are the parts of the event's location.
fn read_listed(entry: &ICalendarEntry, places: &HashSet<&str>) -> Option<Listed> {
    let written = |name| parameter(entry, &name);
    // Apple writes an account's id as the value, and the address as a parameter.
    let address = entry.calendar_address().and_then(personal_address).or_else(|| {
        personal_address(strip_mailto_scheme(&written(ICalendarParameterName::Email)))
    })?;
    let name = written(ICalendarParameterName::Cn);
    let kind = written(ICalendarParameterName::Cutype);
    let reply = written(ICalendarParameterName::Partstat);
    // Exchange may list a room as it does a person, and then gives its name as the location.
    let is_the_place = kind.is_empty() && !name.is_empty() && places.contains(name.as_str());
    let is_absent = is_the_place
        || matches!(kind.as_str(), "ROOM" | "RESOURCE" | "GROUP")
        || matches!(reply.as_str(), "DECLINED" | "DELEGATED")
        || written(ICalendarParameterName::Role) == "NON-PARTICIPANT";
    Some(Listed {
        key: address_key(&address),
        party: Party { address, name: display_name(&name) },
        is_organizer: entry.name == ICalendarProperty::Organizer,
        is_absent,
    })
}
