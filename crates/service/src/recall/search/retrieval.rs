//! Running a question against a space's index. Search, briefs and diagnosis all start from this.

use std::sync::Arc;

use itertools::Itertools;
use kith_domain::{Instant, normalise, vocabulary};
use kith_log::Head;
use kith_projections::{Reader, Snapshot};
use kith_recall::{
    index::{Index, Scope, Visible},
    ranking::{self, Filter, NamedPerson, Query, QuestionVector, Ranked},
    text::{self, term_texts},
};

use super::{embedding::EmbeddingModel, indexes::IndexGuard, question::Question};
use crate::{Result, recall::Recall, store::on_thread};

vocabulary! {
    /// Whether an embedding model took part in the ranking.
    pub enum Matching { Words, WordsAndMeaning }
}

pub struct Retrieval {
    pub(super) loaded: IndexGuard,
    pub visible: Arc<Visible>,
    pub query: Query,
    pub ranked: Vec<Ranked>,
    /// How many visible passages wait for a vector.
    pub pending: usize,
    pub matching: Matching,
    /// The serial of the newest vector that took part.
    pub last_vector: i64,
}

impl Retrieval {
    pub fn index(&self) -> &Index {
        &self.loaded.index
    }
}

/// What a read may find.
pub fn scope(cut: &Snapshot, with_messages: bool) -> Scope {
    // A client's clock may run a little ahead, and it should still find what it has just sent.
    let is_present = cut.as_of >= cut.known_until;
    Scope {
        position: cut.position,
        sent_by: if is_present { Instant::MAX } else { cut.as_of },
        ceiling: cut.ceiling,
        matters: cut.viewer.matters,
        with_messages: with_messages && cut.viewer.opens_sources,
    }
}

impl Recall {
    pub fn matching(&self) -> Matching {
        if self.embedding_model().is_some() { Matching::WordsAndMeaning } else { Matching::Words }
    }

    /// `last_vector` leaves out newer vectors, so that a later page is ranked as the first one was.
    pub(crate) async fn retrieve(
        &self,
        reader: &mut Reader,
        head: &Head,
        question: &Question,
        filter: Filter,
        last_vector: Option<i64>,
    ) -> Result<Retrieval> {
        let matching = self.matching();
        let model = self.embedding_model();
        let wants_vectors = self.wants_vectors();
        let loaded = self.index(reader, head).await?;
        let last_vector = last_vector.unwrap_or(loaded.version.last_vector);
        let scope = scope(&reader.cut, filter.kinds.iter().any(|kind| kind.is_message()));
        let mut query = question.query.clone();
        let text = question.text.clone();
        let unknown_names = question.found.unknown.clone();
        on_thread(move || {
            let index = &loaded.index;
            let visible = index.visible(&scope);
            let speakers_names = add_speakers(index, &visible, &unknown_names, &mut query);
            // To a model, a name that is not on record is much like the names that are.
            let name_terms = term_texts(&unknown_names.join(" "));
            let is_only_a_name = text.trim_start().starts_with(char::is_uppercase)
                && name_terms.len() == term_texts(&text).len();
            if let Some(model) = model.as_ref().filter(|_| query.has_topic() && !is_only_a_name) {
                query.meaning =
                    Some(meaning(model, &without(&text, &speakers_names), last_vector)?);
            }
            let ranked = ranking::rank(index, &visible, &query, &filter);
            let pending = if wants_vectors { index.pending(&visible) } else { 0 };
            Ok(Retrieval { loaded, visible, query, ranked, pending, matching, last_vector })
        })
        .await?
    }
}

fn meaning(model: &Arc<EmbeddingModel>, text: &str, last_serial: i64) -> Result<QuestionVector> {
    Ok(QuestionVector {
        vector: model.model.embed_question(text)?,
        chance: model.model.chance(),
        last_serial,
    })
}

/// Takes a name that is in no directory entry for the one speaker who goes by it. Returns the terms
/// of the names of everyone in the question who speaks in a conversation.
fn add_speakers(
    index: &Index,
    visible: &Visible,
    unknown_names: &[String],
    query: &mut Query,
) -> Vec<String> {
    if query.people.is_empty() && unknown_names.is_empty() {
        return Vec::new();
    }
    let speakers = index.speakers(visible);
    for name in unknown_names {
        let asked = normalise::name(name);
        let fitting = speakers.iter().filter(|speaker| normalise::words_within(&asked, speaker));
        let Ok(speaker) = fitting.exactly_one() else { continue };
        let terms = term_texts(name);
        query.terms.retain(|term| !terms.contains(&term.text));
        let labels = vec![speaker.to_string()];
        match query.people.iter_mut().find(|person| person.labels.contains(&labels[0])) {
            Some(person) => person.aliases.push(terms),
            None => query.people.push(NamedPerson {
                labels,
                aliases: vec![terms],
                ..NamedPerson::default()
            }),
        }
    }
    let speaks = |person: &&NamedPerson| {
        person.is_owner || person.labels.iter().any(|label| speakers.contains(label.as_str()))
    };
    query.people.iter().filter(speaks).flat_map(|person| person.aliases.concat()).collect()
}

/// People do not say their own names. Left in the question, a speaker's name would draw the model
/// to the turns that greet them.
fn without(question: &str, names: &[String]) -> String {
    let mut rest = question.to_owned();
    let written = text::terms(question).into_iter().filter(|term| names.contains(&term.text));
    let spans = written.map(|term| term.span).sorted_by_key(|span| span.start);
    let joined = spans.coalesce(|one, next| match next.start <= one.end + 1 {
        true => Ok(one.start..one.end.max(next.end)),
        false => Err((one, next)),
    });
    for span in joined.collect_vec().into_iter().rev() {
        let is_possessive =
            question[span.clone()].ends_with("'s") || question[span.clone()].ends_with("’s");
        rest.replace_range(span, if is_possessive { "my" } else { "I" });
    }
    rest
}
