//! Tests importing calendars.
