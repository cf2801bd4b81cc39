//! The terms in which access is granted: who acts, in which space, with which scopes, and on
//! records of which sensitivity.

use std::{fmt, str::FromStr};

use super::{
    id::Id,
    limits,
    refusal::{Refusal, Result},
};

vocabulary! {
    /// How private a record is, from least to most.
    pub enum Sensitivity { Public, Internal, Sensitive, Restricted }

    /// Who acted: the space's owner, an agent, or Kith itself.
    pub enum ActorKind { Owner, Agent, System }
}

impl Sensitivity {
    /// Reads the number that a sensitivity gives with `as i16`. An unknown number is read as the
    /// most private.
    pub fn from_rank(rank: i16) -> Sensitivity {
        let all = <Self as strum::VariantArray>::VARIANTS;
        all.get(rank as usize).copied().unwrap_or(Sensitivity::Restricted)
    }
}

/// Who issued a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor {
    pub id: Id,
    pub kind: ActorKind,
}

impl Actor {
    /// Kith itself, acting in a background job.
    pub const SYSTEM: Actor = Actor { id: Id::NIL, kind: ActorKind::System };
    /// Whoever runs the command line, acting for the owner.
    pub const OPERATOR: Actor = Actor { id: Id::MAX, kind: ActorKind::Owner };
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

/// The name of a space, which is one owner's memory: `personal:user:ID`, `ai:agent:ID` or
/// `org:tenant:ID`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpaceName(String);

impl SpaceName {
    /// Returns the whole name, with its prefix.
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
            .filter(|id| (1..=limits::NAME_CHARS).contains(&id.chars().count()))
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
