//! Any edit to a sound audit bundle. It must be refused, or give the very same events.
#![no_main]

use std::{io::Write, sync::LazyLock};

use kith_log::Event;
use kith_replay::{bundle::Bundle, public_key};

const SOUND: &[u8] = include_bytes!("../data/bundle-1.jsonl");
static EVENTS: LazyLock<Vec<Event>> = LazyLock::new(|| events(SOUND).unwrap());

fn events(bytes: &[u8]) -> Option<Vec<Event>> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let key = public_key(include_str!("../data/bundle-1.key")).unwrap();
    let mut events = Vec::new();
    let read = Bundle { path: file.path(), key }.read(None, |event| {
        events.push(event.clone());
        Ok(())
    });
    read.ok().map(|_| events)
}

libfuzzer_sys::fuzz_target!(|edit: (u16, u16, &[u8])| {
    let (start, removed, inserted) = edit;
    let (before, rest) = SOUND.split_at(usize::from(start) % SOUND.len());
    let after = rest.get(usize::from(removed)..).unwrap_or_default();
    if let Some(events) = events(&[before, inserted, after].concat()) {
        assert_eq!(events, *EVENTS);
    }
});
