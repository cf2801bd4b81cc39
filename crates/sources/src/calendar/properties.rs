//! Short ways to read the properties that `calcard` has parsed.

use calcard::{
    Entry, Parser,
    icalendar::{ICalendarComponent, ICalendarEntry, ICalendarParameterName, ICalendarProperty},
};
use itertools::Itertools;

/// Parses one component. It is the first of the result, and those inside it follow.
pub fn parse_components(text: &str) -> Vec<ICalendarComponent> {
    match Parser::new(text).entry() {
        Entry::ICalendar(calendar) => calendar.components,
        _ => Vec::new(),
    }
}

/// The text of a property, unless it is missing or blank.
pub fn text<'a>(component: &'a ICalendarComponent, name: &ICalendarProperty) -> Option<&'a str> {
    first_text(component.property(name)?)
}

/// The text of a property that is not in the standard, such as `X-WR-CALNAME`.
pub fn extension<'a>(component: &'a ICalendarComponent, name: &str) -> Option<&'a str> {
    let is_wanted = |entry: &&ICalendarEntry| match &entry.name {
        ICalendarProperty::Other(written) => written.eq_ignore_ascii_case(name),
        _ => false,
    };
    first_text(component.entries.iter().find(is_wanted)?)
}

fn first_text(entry: &ICalendarEntry) -> Option<&str> {
    Some(entry.values.first()?.as_text()?.trim()).filter(|text| !text.is_empty())
}

/// The text of a parameter, which is empty if it is missing. The parser splits an unquoted value such
/// as `CN=Ruiz, Ana` at its commas, so the parts are joined again.
pub fn parameter(entry: &ICalendarEntry, name: &ICalendarParameterName) -> String {
    entry.parameters(name).filter_map(|value| value.as_text()).map(str::trim).join(", ")
}
