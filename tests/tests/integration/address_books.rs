//! Tests how cards from an address book become people and claims.
