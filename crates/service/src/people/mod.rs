//! People: the directory, and what is believed of each person and of the ties between them.

mod agenda;
mod directory;
mod dossier;
mod identity;
pub(crate) mod in_text;
mod introductions;
pub(crate) mod lookup;
mod reads;
mod relink;
mod rules;
mod upkeep;

use std::sync::Arc;

pub use agenda::{Agenda, AgendaWindow, Birthday, Lapsed};
pub use directory::{PeopleFound, PersonFound, TieFilter};
pub use dossier::{DossierHistory, Reviewed};
pub use identity::{Deduped, Wanted};
pub use introductions::Introduction;
pub use lookup::NamedParty;
pub use reads::{History, Section};
pub use relink::Relinked;

use crate::{store::Store, writes::Writes};

/// Answers questions about people, and keeps the directory free of duplicates.
#[derive(Clone)]
pub struct People {
    store: Arc<Store>,
    writes: Writes,
}

impl People {
    pub(crate) fn new(store: Arc<Store>, writes: Writes) -> People {
        People { store, writes }
    }
}
