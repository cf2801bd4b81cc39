//! The digest of one occurrence of a meeting. Its bytes are a stored format, as `crate::digest` explains.
//!
//! It has three parts, each followed by a zero byte:
//!
//! 1. The word `meeting`.
//! 2. The UID, without the `_R20250311T180000` that Google adds to the later part of a split series.
//!    An event with no UID has its title here.
//! 3. Nothing, for a single event whose UID is its own. Otherwise the start that was first planned:
//!    `20250311` for a whole day, `20250311T180000` for a time with no zone, and `20250311T170000Z`, in
//!    UTC, for any other.
//!
//! A meeting therefore keeps its digest when it is moved or renamed, when replies to it arrive, when
//! another program exports it, and when the owner's zone changes.

use time::OffsetDateTime;

use super::times::{Time, TimeForm};
use crate::digest::Digest;

/// A UID that is shorter than this and names no host may be a mere count, such as `17`.
const MIN_UNIQUE_UID_BYTES: usize = 16;

/// `planned` is the start that the occurrence first had. `is_single` says that no other occurrence in
/// the file has this UID, and that the event does not repeat.
pub fn digest(uid: Option<&str>, title: &str, planned: &Time, is_single: bool) -> String {
    let is_unique = uid.is_some_and(|uid| uid.contains('@') || uid.len() >= MIN_UNIQUE_UID_BYTES);
    let name = uid.map_or_else(|| title.to_owned(), without_split_mark);
    let occurrence = if is_single && is_unique { String::new() } else { start_text(planned) };
    Digest::default().add("meeting").add(name).add(occurrence).finish()
}

fn without_split_mark(uid: &str) -> String {
    let split = uid.strip_suffix("@google.com").and_then(|id| id.rsplit_once("_R"));
    let is_time = |mark: &str| mark.len() >= 8 && mark.bytes().all(|b| b"0123456789T".contains(&b));
    match split {
        Some((series, mark)) if is_time(mark) => format!("{series}@google.com"),
        _ => uid.to_owned(),
    }
}

fn start_text(start: &Time) -> String {
    let seconds = if start.form == TimeForm::Zoned { start.utc() } else { start.local };
    let time = OffsetDateTime::from_unix_timestamp(seconds).unwrap_or(OffsetDateTime::UNIX_EPOCH);
    let date = format!("{:04}{:02}{:02}", time.year(), u8::from(time.month()), time.day());
    let clock = format!("{:02}{:02}{:02}", time.hour(), time.minute(), time.second());
    match start.form {
        TimeForm::Day => date,
        TimeForm::Floating => format!("{date}T{clock}"),
        TimeForm::Zoned => format!("{date}T{clock}Z"),
    }
}
