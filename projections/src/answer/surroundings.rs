//! What the preview of forgetting someone says about everything and everyone around them.

use itertools::Itertools;
use kith_domain::{
    Id, Kind, Record,
    erasure::{Needle, words_that_name},
    limits,
    record::Erasure,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Person, Renderer};

const SENTENCE_CHARS: usize = 300;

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

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Offer {
    pub id: Id,
    /// `source` for a message, or `assertion`, `summary` or `dossier`.
    pub kind: Kind,
    /// The sentence that may name them. It is empty for a message if the token may not read sources.
    pub text: String,
}

impl Renderer<'_> {
    pub(super) fn surroundings(&self, preview: &Erasure) -> Surroundings {
        let around = &preview.surroundings;
        let needles = self.view.possible_names(&preview.roots.records);
        let people = |ids: &[Id]| ids.iter().filter_map(|id| self.person(*id)).collect_vec();
        let labelled =
            around.labelled.iter().take(limits::OFFERED).filter(|_| self.view.viewer.opens_sources);
        let labels = labelled.filter_map(|id| self.offer(*id, &needles)).map(|offer| offer.text);
        Surroundings {
            offered: around.offered.iter().filter_map(|id| self.offer(*id, &needles)).collect(),
            has_more_offered: around.has_more_offered,
            labels: labels.filter(|label| !label.is_empty()).unique().collect(),
            affected: people(&around.affected),
            companions: people(&around.companions),
        }
    }

    fn offer(&self, id: Id, needles: &[Needle]) -> Option<Offer> {
        let stored = self.view.state.record(id).filter(|stored| self.view.shows(stored))?;
        let mut record = stored.record.clone();
        let mut opening = String::new();
        if let Record::Source(message) = &mut record {
            message.text = self.readable_text(id)?;
            opening.clone_from(&message.text);
        }
        let may_read = stored.kind() != Kind::Source || self.view.viewer.opens_sources;
        let words = words_that_name(&record, needles).unwrap_or(&opening);
        let text = words.chars().take(if may_read { SENTENCE_CHARS } else { 0 }).collect();
        Some(Offer { id, kind: stored.kind(), text })
    }
}
