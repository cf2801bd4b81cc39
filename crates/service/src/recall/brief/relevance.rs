//! How well each claim and interaction matches the task of a brief, according to the search.

use std::{collections::HashMap, sync::LazyLock};

use itertools::Itertools;
use kith_domain::Id;
use kith_recall::{document::DocumentKind, text::term_texts};

use crate::recall::search::Retrieval;

/// How many claims a brief considers from each selection, such as the newest facts about a person,
/// or the best matches for the task.
pub const CLAIMS_OF_EACH_KIND: usize = 40;
/// A record matches the task only if its search score is at least this share of the best one.
pub const MIN_SHARE_OF_BEST: f32 = 0.4;
/// What the best match adds to its line's score. A weaker match adds its share of this.
const BEST_MATCH_BONUS: f32 = 90.0;

/// A fact with one of these words can matter to any plan that involves the person, so it is shown
/// whatever the task is. A nut allergy matters to a dinner, though the task never mentions nuts.
static HEALTH_TERMS: LazyLock<Vec<String>> = LazyLock::new(|| {
    term_texts(
        "allergic allergy anaphylaxis anaphylactic epipen intolerant intolerance coeliac celiac gluten \
         lactose diabetes diabetic insulin asthma asthmatic epilepsy epileptic seizure migraine \
         pregnant medication diagnosed illness disease cancer chemo surgery dementia pacemaker \
         wheelchair disabled deaf sober vegan vegetarian shellfish peanut hives rash swell throat",
    )
});

/// A claim or an interaction that matches the task.
struct MatchingRecord<'a> {
    id: Id,
    /// The records that it is about. There are none if it is only about the owner or the agent.
    about: &'a [Id],
}

/// The claims and interactions that match the task.
pub struct Relevance<'a> {
    retrieval: &'a Retrieval,
    /// The best match comes first.
    matches: Vec<MatchingRecord<'a>>,
    /// The search score of each match, as a share of the best score of anything, passages included.
    shares: HashMap<Id, f32>,
    /// Whether the task asks about promises or debts.
    pub is_about_commitments: bool,
}

impl<'a> Relevance<'a> {
    /// Picks the matches out of a search. If the task only names people, nothing counts as a match.
    pub fn new(retrieval: &'a Retrieval, is_about_commitments: bool) -> Relevance<'a> {
        let has_topic = retrieval.has_topic_or_period();
        let relevant =
            retrieval.ranked.iter().filter(|ranked| ranked.is_relevant && has_topic).collect_vec();
        let mut relevance = Relevance {
            retrieval,
            matches: Vec::new(),
            shares: HashMap::new(),
            is_about_commitments,
        };
        for ranked in &relevant {
            let share = ranked.score.total() / relevant[0].score.total();
            let document = retrieval.index().document_of(ranked.passage);
            if !document.kind.is_message() && share >= MIN_SHARE_OF_BEST {
                let is_claim = document.kind == DocumentKind::Claim;
                let id = if is_claim { document.stamp.record } else { document.group };
                relevance.matches.push(MatchingRecord { id, about: &document.about });
                relevance.shares.insert(id, share);
            }
        }
        relevance
    }

    /// A record's search score as a share of the best one, or 0 if it does not match.
    pub fn share(&self, id: Id) -> f32 {
        self.shares.get(&id).copied().unwrap_or_default()
    }

    /// What matching the task adds to the score of a record's line.
    pub fn bonus(&self, id: Id) -> i32 {
        (BEST_MATCH_BONUS * self.share(id)) as i32
    }

    /// The best matches that are about any of `parties`.
    pub fn matches_about(&self, parties: &[Id]) -> Vec<Id> {
        self.best_matches(|about| about.iter().any(|id| parties.contains(id)))
    }

    /// The best matches for which `is_wanted` accepts the records that they are about.
    pub fn best_matches(&self, is_wanted: impl Fn(&[Id]) -> bool) -> Vec<Id> {
        let wanted = self.matches.iter().filter(|record| is_wanted(record.about));
        wanted.map(|record| record.id).take(CLAIMS_OF_EACH_KIND).collect()
    }

    /// The newest claims about any of `parties` that contain one of the [`HEALTH_TERMS`].
    pub fn health_facts(&self, parties: &[Id]) -> Vec<Id> {
        let claims =
            self.retrieval.index().claims_holding(&self.retrieval.visible, parties, &HEALTH_TERMS);
        claims.into_iter().sorted().rev().dedup().take(CLAIMS_OF_EACH_KIND).collect()
    }
}
