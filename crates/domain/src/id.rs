//! Opaque ids, log positions, lookup keys and the names of spaces.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Instant, Refusal};

/// The id of a record, command, actor or space. It encodes nothing about a person.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(transparent)]
pub struct Id(pub Uuid);

impl Id {
    pub const NIL: Id = Id(Uuid::nil());
    pub const MAX: Id = Id(Uuid::max());

    /// The `serial`th id of a command, as a version 7 UUID.
    ///
    /// Commands in a space have distinct times, so ids sort in the order of their creation,
    /// which keeps index inserts local and gives lists a stable order.
    pub fn mint(at: Instant, serial: u32, seed: u64) -> Id {
        let micros = at.0.unsigned_abs() as u128;
        let time = (micros / 1000) << 80 | 0x7 << 76 | (micros % 1000) << 64;
        let serial_bits = u128::from(serial & 0xf_ffff) << 42;
        let noise = seed.wrapping_mul(2 * u64::from(serial) + 1) >> 22;
        Id(Uuid::from_u128(time | 0b10 << 62 | serial_bits | u128::from(noise)))
    }

    /// When a record's first revision was recorded.
    pub fn minted_at(self) -> Instant {
        let bits = self.0.as_u128();
        Instant(((bits >> 80) * 1000 + (bits >> 64 & 0xfff)) as i64)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Id {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Id).map_err(|_| "must be a UUID")
    }
}

/// A place in one space's log. The first event is at 1; 0 is before anything was known.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
#[serde(transparent)]
pub struct Position(pub i64);

impl Position {
    /// Later than every event.
    pub const END: Position = Position(i64::MAX);

    pub fn next(self) -> Position {
        Position(self.0 + 1)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A fixed-size key under which records can be found by exact value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub Uuid);

impl Key {
    pub fn of(parts: &[&str]) -> Key {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
        }
        let mut bytes = [0; 16];
        hasher.finalize_xof().fill(&mut bytes);
        Key(Uuid::from_bytes(bytes))
    }
}

/// What a token may do.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
pub enum Scope {
    #[strum(serialize = "people.read")]
    PeopleRead,
    #[strum(serialize = "people.write")]
    PeopleWrite,
    #[strum(serialize = "sources.read")]
    SourcesRead,
    #[strum(serialize = "audit")]
    Audit,
}

/// `personal:user:ID`, `ai:agent:ID` or `org:tenant:ID`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpaceName(String);

impl SpaceName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for SpaceName {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let subject = ["personal:user:", "ai:agent:", "org:tenant:"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .filter(|id| (1..=crate::limits::NAME_CHARS).contains(&id.chars().count()))
            .filter(|id| !id.contains(|c: char| c.is_control() || c.is_whitespace()));
        match subject {
            Some(_) => Ok(SpaceName(name.to_owned())),
            None => Err(Refusal::invalid(
                "space",
                "must be personal:user:ID, ai:agent:ID or org:tenant:ID, with no spaces in the ID",
            )),
        }
    }
}

impl fmt::Display for SpaceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
