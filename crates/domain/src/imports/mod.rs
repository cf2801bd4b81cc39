//! Imports: their stages, and storing the messages that they bring. Reading files and mailboxes is
//! the job of `kith-sources`.

pub mod card;
pub mod commands;
mod contacts;
mod correspondents;
mod delivery;
mod history;
pub mod own_addresses;
mod receive;
pub mod stages;
