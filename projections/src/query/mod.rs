//! The queries. Each finds candidates by index, and leaves the last word to [`crate::answer`].

mod changes;
mod claims;
mod contact;
mod counters;
mod directory;
mod graph;
mod history;
mod identity;
mod judging;
mod listing;
mod naming;
mod offers;
mod profile;
mod reach;
mod recall;
mod recent;
mod ties;
mod undo;
mod withholding;

pub use changes::Change;
pub use claims::{AssertionHistory, ClaimFilter, Lineage, Subject};
pub use contact::Contact;
pub use directory::{DirectoryFilter, Sort};
pub use graph::{Since, since};
pub use history::{Coverage, HistoryFilter};
pub use identity::Assigned;
pub use profile::Profile;
pub use ties::Tie;
