//! What Kith knows and how it decides: records, dates, policy, and a pure [`decide`].
//!
//! Nothing here reads a clock, draws a random number or touches a database.

#[macro_use]
mod vocabulary;

pub mod command;
mod compat;
pub mod dates;
mod decide;
pub mod erasure;
mod event;
pub mod hashed;
mod id;
pub mod identity;
pub mod limits;
pub mod normalise;
pub mod policy;
pub mod policy_file;
pub mod record;
mod refusal;
mod state;
pub mod stem_set;
mod viewer;
mod visibility;
pub mod wording;

#[allow(deprecated)]
#[doc(hidden)]
pub use compat::gist;
pub use dates::{Instant, When};
pub use decide::{Context, Decision, Outcome, decide, span_of};
pub use event::{Actor, ActorKind, ContentError, Revision, Sensitivity};
pub use id::{Id, Key, Position, Scope, SpaceName};
pub use record::{Kind, Record};
pub use refusal::{Refusal, Result};
pub use state::{Entry, Lookup, Mark, State};
pub use viewer::{Matters, Seat, Viewer, matter_key};
pub use visibility::View;
