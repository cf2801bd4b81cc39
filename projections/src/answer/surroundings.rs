//! The part of a preview that shows what forgetting someone means for everything around them: the
//! text that may name them, and the other people who are affected.

use itertools::Itertools;
use kith_domain::{
    Id, Kind, Record,
    erasure::{NamePattern, words_that_name},
    limits,
    record::Erasure,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Person, Renderer};

/// The text of an offer is cut off after this many characters.
const MAX_OFFER_CHARS: usize = 300;

// What forgetting someone touches besides their own records.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Surroundings {
    /// What may name them, and stays unless a new preview has its id in `also`.
    pub offered: Vec<Offer>,
    /// Whether there was more than can be offered at once.
    pub has_more_offered: bool,
    /// Names of files, folders and conversations that may name them. `blank_labels` takes these away.
    pub labels: Vec<String>,
    /// People who stay, and whose history loses a message.
    pub affected: Vec<Person>,
    /// Those of them who are known from no other message. `with_companions` takes them too.
    pub companions: Vec<Person>,
}

// A record that may name the person, and that the owner can choose to erase with them.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Offer {
    pub id: Id,
    /// `source` for a message, or `assertion`, `summary` or `dossier`.
    pub kind: Kind,
    /// The sentence that may name them. It is empty for a message if the token may not read sources.
    pub text: String,
}

impl Renderer<'_> {
    /// Renders the surroundings of a preview. The preview stores only ids, so the text is looked up
    /// here, and masked for the caller.
    pub(super) fn surroundings(&self, preview: &Erasure) -> Surroundings {
        let ids = &preview.surroundings;
        let patterns = self.view.possible_names(&preview.roots.records);
        let people = |people: &[Id]| people.iter().filter_map(|id| self.person(*id)).collect_vec();
        let labelled =
            ids.labelled.iter().take(limits::OFFERED).filter(|_| self.view.viewer.opens_sources);
        let labels = labelled.filter_map(|id| self.offer(*id, &patterns)).map(|offer| offer.text);
        Surroundings {
            offered: ids.offered.iter().filter_map(|id| self.offer(*id, &patterns)).collect(),
            has_more_offered: ids.has_more_offered,
            labels: labels.filter(|label| !label.is_empty()).unique().collect(),
            affected: people(&ids.affected),
            companions: people(&ids.companions),
        }
    }

    /// Renders one offered record, with the first sentence or label in it that has one of the
    /// patterns. A message that has none is shown by its opening words.
    fn offer(&self, id: Id, patterns: &[NamePattern]) -> Option<Offer> {
        let revision = self.view.state.record(id).filter(|revision| self.view.shows(revision))?;
        let mut record = revision.record.clone();
        let mut message_text = String::new();
        if let Record::Source(message) = &mut record {
            message.text = self.readable_text(id)?;
            message_text.clone_from(&message.text);
        }
        let may_read = revision.kind() != Kind::Source || self.view.viewer.opens_sources;
        let words = words_that_name(&record, patterns).unwrap_or(&message_text);
        let text = words.chars().take(if may_read { MAX_OFFER_CHARS } else { 0 }).collect();
        Some(Offer { id, kind: revision.kind(), text })
    }
}
