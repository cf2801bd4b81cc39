//! Any text as a date, a zone, a name, an address, a number, a handle, a space and a policy.
#![no_main]

use kith_domain::{
    Instant, SpaceName, When,
    dates::{self, Zone},
    identity::display_form,
    normalise,
    policy::Policy,
    record::IdentifierKind::*,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (value, zone) =
        text.split_once('|').map_or((text, None), |(value, zone)| (value, Some(zone)));
    if let Ok(when) = When::parse("", value, Zone::parse(zone).unwrap_or(Zone::UTC)) {
        assert!(when.from <= when.until);
    }
    _ = value.parse::<Instant>().map(|at| at.to_string());
    _ = (
        dates::check_birthday(value),
        value.parse::<SpaceName>(),
        Policy::standard().amended(text),
    );
    kith_domain::identity::Name::parse(&display_form(value));
    for kind in [Name, Email, Phone, Handle, Role] {
        if let Ok(label) = normalise::label(kind, value, zone, zone) {
            normalise::terms(&label);
        }
    }
});
