//! Which claims and interactions belong in a brief, and what each is worth.

use std::{cmp::Reverse, collections::HashMap, sync::LazyLock};

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Instant,
    dates::Holds,
    record::{
        Assertion, AssertionKind, Authority, Claim, CommitmentState, Evidence, Freshness,
        Interaction, Making, Mention, Party, Role, Status,
    },
};
use kith_projections::{
    Paging, Reader,
    answer::{self, Renderer},
    query::HistoryFilter,
};
use kith_recall::{document::DocumentKind, text::term_texts};
use strum::VariantArray;

use super::plan::{Line, Section};
use crate::{Result, recall::search::Retrieval};

const CLAIMS_OF_EACH_KIND: usize = 40;
/// The worth of someone's latest interactions, from the last one back.
const INTERACTION_WORTHS: [i32; 5] = [90, 60, 40, 30, 25];
const RELATIONSHIPS: usize = 10;
const MENTIONS: usize = 20;
const BRIDGES: usize = 2;
const MEMORIES: usize = 10;
/// With no interaction on record, changes in so many days count as recent.
const RECENT_DAYS: usize = 365;
/// What is added to the worth of a record that matches the task as well as anything does.
const BEST_MATCH_WORTH: f32 = 90.0;
/// A record bears on the task only if its score is at least this share of the best one.
const SHARE_OF_BEST: f32 = 0.4;
/// A claim that was drawn from a message goes before the passages only if it matches this well,
/// since the passage itself can say the same.
const SHARE_FOR_DRAWN_CLAIM: f32 = 0.8;
/// The most that a tie to an organization is worth, so that it never displaces who someone is.
const OWN_ORGANIZATION: i32 = 100;
const HEALTH_WORTH: i32 = 140;

/// A fact with one of these words can matter to any plan that involves the person.
static HEALTH_TERMS: LazyLock<Vec<String>> = LazyLock::new(|| {
    term_texts(
        "allergic allergy anaphylaxis anaphylactic epipen intolerant intolerance coeliac celiac gluten \
         lactose diabetes diabetic insulin asthma asthmatic epilepsy epileptic seizure migraine \
         pregnant medication diagnosed illness disease cancer chemo surgery dementia pacemaker \
         wheelchair disabled deaf sober vegan vegetarian shellfish peanut hives rash swell throat",
    )
});

#[derive(Clone)]
pub struct RankedLine {
    pub worth: i32,
    /// Whether it goes in before any passage does.
    pub is_essential: bool,
    pub line: Line,
}

impl RankedLine {
    fn new(worth: i32, id: Id, revision: u32, section: Section, about: Option<Id>) -> RankedLine {
        let line = Line { id, revision, section, about, is_new: false, conflicts_with: None };
        RankedLine { worth, is_essential: false, line }
    }

    fn into_memory(mut self) -> RankedLine {
        self.line.section = Section::Memory;
        self
    }
}

/// The claims and interactions that search found to bear on the task.
pub struct Relevance<'a> {
    retrieval: &'a Retrieval,
    /// The id of each, the best first, with the records that it is about.
    found: Vec<(Id, &'a [Id])>,
    /// The score of each, as a share of the best score of anything.
    shares: HashMap<Id, f32>,
    is_about_commitments: bool,
}

impl<'a> Relevance<'a> {
    pub fn of(retrieval: &'a Retrieval, is_about_commitments: bool) -> Relevance<'a> {
        let has_topic = retrieval.query.has_topic() || !retrieval.query.periods.is_empty();
        let bearing =
            retrieval.ranked.iter().filter(|one| one.is_relevant && has_topic).collect_vec();
        let mut relevance = Relevance {
            retrieval,
            found: Vec::new(),
            shares: HashMap::new(),
            is_about_commitments,
        };
        for one in &bearing {
            let share = one.score.total() / bearing[0].score.total();
            let document = retrieval.index().document_of(one.passage);
            if !document.kind.is_message() && share >= SHARE_OF_BEST {
                let is_claim = document.kind == DocumentKind::Claim;
                let id = if is_claim { document.stamp.record } else { document.group };
                relevance.found.push((id, &document.about));
                relevance.shares.insert(id, share);
            }
        }
        relevance
    }

    fn share(&self, id: Id) -> f32 {
        self.shares.get(&id).copied().unwrap_or_default()
    }

    fn worth(&self, id: Id) -> i32 {
        (BEST_MATCH_WORTH * self.share(id)) as i32
    }

    /// The best of those that are about any of some parties.
    fn about(&self, parties: &[Id]) -> Vec<Id> {
        let theirs =
            self.found.iter().filter(|(_, about)| about.iter().any(|id| parties.contains(id)));
        theirs.map(|(id, _)| *id).take(CLAIMS_OF_EACH_KIND).collect()
    }

    fn health_facts(&self, parties: &[Id]) -> Vec<Id> {
        let all =
            self.retrieval.index().claims_holding(&self.retrieval.visible, parties, &HEALTH_TERMS);
        all.into_iter().sorted().rev().dedup().take(CLAIMS_OF_EACH_KIND).collect()
    }
}

/// Whom claims stand under in the brief, and what is known of them.
#[derive(Clone, Copy)]
struct Subject<'a> {
    id: Option<Id>,
    /// The last recorded interaction with them.
    last_met: Option<Instant>,
    health_facts: &'a [Id],
}

const NOBODY: Subject = Subject { id: None, last_met: None, health_facts: &[] };

fn claim(
    renderer: &Renderer,
    id: Id,
    subject: Subject,
    relevance: &Relevance,
) -> Option<RankedLine> {
    let stored = renderer.view.get::<Assertion>(id)?;
    let is_fresh = renderer.assertion(id)?.freshness == Freshness::Current;
    let is_recent =
        stored.evidence_at > subject.last_met.unwrap_or(renderer.as_of.minus_days(RECENT_DAYS));
    let is_own =
        stored.claim.parties().iter().any(|party| matches!(party, Party::Owner | Party::Agent));
    let is_closed = matches!(
        stored.claim.state_at(renderer.as_of),
        Some(CommitmentState::Completed | CommitmentState::Cancelled)
    );
    let is_unknown_yet =
        stored.first_evidence_at > renderer.as_of && stored.period.outer().0 > renderer.as_of;
    let is_drawn = stored.making.extractor.is_some() && stored.making.corrected_at.is_none();
    let (section, worth, is_essential) = match &stored.claim {
        _ if is_unknown_yet || stored.status == Status::Retracted => return None,
        // Nobody reports on the small promises of old mail, so an undated one ages out.
        Claim::Commitment { due: None, .. }
            if !is_fresh && stored.authority == Authority::Reported =>
        {
            return None;
        }
        _ if stored.holds(renderer.as_of) == Holds::No || is_closed => {
            (Section::Change, if is_recent && subject.id.is_some() { 55 } else { 10 }, false)
        }
        Claim::Commitment { .. } if is_own => (
            Section::Commitment,
            80,
            relevance.is_about_commitments && (is_fresh || stored.authority > Authority::Reported)
                || is_fresh && subject.id.is_some(),
        ),
        Claim::Commitment { .. } => (Section::Commitment, 35, false),
        Claim::Relationship { .. } if is_own => (Section::Relationship, 150, subject.id.is_some()),
        Claim::Relationship { .. } => (Section::Relationship, 45, false),
        Claim::Fact { .. } if subject.health_facts.contains(&id) => {
            (Section::Fact, HEALTH_WORTH, true)
        }
        // No passage holds a fact that was written directly.
        Claim::Fact { .. } => (Section::Fact, 50, !is_drawn),
    };
    let is_new = is_recent && subject.last_met.is_some();
    let doubt = 30 * i32::from(stored.making.tentative)
        + 5 * i32::from(stored.authority == Authority::Reported);
    let worth = worth + relevance.worth(id) + 10 * i32::from(is_new) - doubt;
    let mut ranked = RankedLine::new(worth, id, stored.revision.number, section, subject.id);
    ranked.line.is_new = is_new;
    ranked.is_essential = is_essential
        || relevance.share(id) >= if is_drawn { SHARE_FOR_DRAWN_CLAIM } else { SHARE_OF_BEST };
    Some(ranked)
}

/// An interaction whose summary bears on the task.
fn matching_interaction(
    renderer: &Renderer,
    id: Id,
    about: Option<Id>,
    relevance: &Relevance,
) -> Option<RankedLine> {
    let stored = renderer.view.get::<Interaction>(id)?;
    let has_happened = stored.occurred.as_ref().is_none_or(|when| when.from <= renderer.as_of);
    let ranked = RankedLine::new(
        40 + relevance.worth(id),
        id,
        stored.revision.number,
        Section::Interaction,
        about,
    );
    (has_happened && stored.status == Status::Active)
        .then_some(RankedLine { is_essential: true, ..ranked })
}

/// The quotations that the first release stored on mentions.
fn stored_quotations(renderer: &Renderer, mentions: &[Id], about: Id) -> Vec<RankedLine> {
    let said = mentions
        .iter()
        .filter_map(|id| renderer.view.get::<Mention>(*id))
        .filter(|mention| mention.at <= renderer.as_of);
    let links = said.flat_map(|mention| {
        renderer.view.only(renderer.view.state.parts::<Evidence>(mention.id()))
    });
    let links = links.sorted_by_key(Entry::id).unique_by(|link| &link.body.quote);
    links.map(|link| RankedLine::new(20, link.id(), 1, Section::Said, Some(about))).collect()
}

fn happened(renderer: &Renderer, event: &answer::Interaction) -> Option<Instant> {
    renderer.view.get::<Interaction>(event.id)?.occurred.as_ref().map(|day| day.until)
}

/// For someone with no tie to the owner, the owner's ties to those whom they are tied to.
fn bridges(renderer: &Renderer, person: Id, claims: &[Id]) -> Vec<Id> {
    let is_tie = |claim: &Entry<Assertion>| matches!(claim.claim, Claim::Relationship { .. });
    let is_own = |claim: &Entry<Assertion>| claim.claim.parties().contains(&Party::Owner);
    let ties = claims
        .iter()
        .filter_map(|id| renderer.view.get::<Assertion>(*id))
        .filter(is_tie)
        .collect_vec();
    if ties.iter().any(is_own) {
        return Vec::new();
    }
    let others = ties.iter().flat_map(|tie| tie.claim.parties()).filter_map(|party| party.person());
    let others = others.filter(|id| renderer.view.survivor(*id) != person).unique().take(BRIDGES);
    let theirs =
        others.flat_map(|id| renderer.view.state.keyed::<Assertion>(Making::standing_key(id)));
    theirs.filter(|tie| is_tie(tie) && is_own(tie)).map(|tie| tie.id()).collect()
}

/// All that could be shown under one person.
pub struct Profile {
    pub lines: Vec<RankedLine>,
    pub is_never_met: bool,
    /// Whether they have claims or interactions beyond `lines`.
    pub has_more: bool,
}

pub async fn of_person(
    reader: &mut Reader,
    person: Id,
    relevance: &Relevance<'_>,
) -> Result<Profile> {
    let cluster = reader.cluster(person).await?.unwrap_or_default();
    let latest = Paging::first(2 * INTERACTION_WORTHS.len());
    let history = reader.history(&cluster, &HistoryFilter::default(), latest).await?;
    let took_part = |event: &&answer::Interaction| {
        event
            .participants
            .iter()
            .any(|one| one.person_id == Some(person) && one.role != Role::Mentioned)
    };
    let events = history.items.iter().filter(took_part).collect_vec();
    let newest =
        reader.newest_claims(&cluster, AssertionKind::VARIANTS, CLAIMS_OF_EACH_KIND).await?;
    let spoken_keys = cluster.iter().copied().map(Mention::spoken_key).collect_vec();
    let mentions = reader.newest_under(&spoken_keys, MENTIONS).await?;
    let health_facts = relevance.health_facts(&cluster);
    let matching = relevance.about(&cluster);
    let lines = reader.resolve(|renderer| {
        let last_met = events.first().and_then(|event| happened(renderer, event));
        let subject = Subject { id: Some(person), last_met, health_facts: &health_facts };
        // Who they are is never crowded out by newer claims.
        let standing = cluster
            .iter()
            .flat_map(|id| renderer.view.state.keyed::<Assertion>(Making::standing_key(*id)));
        let others = [&newest, &health_facts, &matching].into_iter().flatten().copied();
        let ids = standing.map(|claim| claim.id()).chain(others).collect_vec();
        let ids = ids.iter().copied().chain(bridges(renderer, person, &ids)).unique();
        let claims = ids.filter_map(|id| claim(renderer, id, subject, relevance));
        let meetings = matching
            .iter()
            .filter_map(|id| matching_interaction(renderer, *id, Some(person), relevance));
        let own = claims.chain(meetings).chain(latest_interactions(&events, person, relevance));
        own.chain(written_dossier(renderer, person))
            .chain(stored_quotations(renderer, &mentions, person))
            .collect_vec()
    });
    let mut lines = lines.await?;
    let has_more_ties = keep_the_best_relationships(&mut lines);
    Ok(Profile {
        lines,
        is_never_met: events.is_empty() && history.next.is_none(),
        has_more: has_more_ties
            || events.len() > INTERACTION_WORTHS.len()
            || newest.len() >= CLAIMS_OF_EACH_KIND,
    })
}

fn latest_interactions(
    events: &[&answer::Interaction],
    person: Id,
    relevance: &Relevance,
) -> Vec<RankedLine> {
    let lines = events.iter().zip(INTERACTION_WORTHS).map(|(event, worth)| {
        let ranked = RankedLine::new(
            worth + relevance.worth(event.id),
            event.id,
            event.revision,
            Section::Interaction,
            Some(person),
        );
        RankedLine { is_essential: worth == INTERACTION_WORTHS[0], ..ranked }
    });
    lines.collect()
}

fn written_dossier(renderer: &Renderer, person: Id) -> Vec<RankedLine> {
    let written = renderer
        .dossier(person)
        .filter(|dossier| dossier.origin == answer::DossierOrigin::Written && !dossier.paused);
    let lines = written.iter().flat_map(|dossier| &dossier.support).map(|own| RankedLine {
        is_essential: true,
        ..RankedLine::new(160, own.id, own.revision, Section::Dossier, Some(person))
    });
    lines.collect()
}

/// Returns whether any was dropped.
fn keep_the_best_relationships(lines: &mut Vec<RankedLine>) -> bool {
    lines.sort_by_key(|one| Reverse((one.worth, one.line.id)));
    let mut ties = 0;
    lines.retain(|one| {
        ties += usize::from(one.line.section == Section::Relationship);
        one.line.section != Section::Relationship || ties <= RELATIONSHIPS
    });
    ties > RELATIONSHIPS
}

/// What is known of someone who is only spoken of, by their unresolved mentions.
pub async fn of_stranger(
    reader: &mut Reader,
    mentions: &[Id],
    relevance: &Relevance<'_>,
) -> Result<Vec<RankedLine>> {
    let claims =
        reader.newest_claims(mentions, AssertionKind::VARIANTS, CLAIMS_OF_EACH_KIND).await?;
    let health_facts = relevance.health_facts(mentions);
    let subject = Subject { id: Some(mentions[0]), last_met: None, health_facts: &health_facts };
    let ranked = reader.resolve(|renderer| {
        let ids = claims.iter().copied().chain(bridges(renderer, mentions[0], &claims));
        let claims = ids.filter_map(|id| claim(renderer, id, subject, relevance));
        claims.chain(stored_quotations(renderer, mentions, mentions[0])).collect()
    });
    Ok(ranked.await?)
}

/// What bears on the task among the owner's and the agent's own memories or, with `of_anyone`, among
/// all. A task about promises that names nobody also gets the owner's open commitments.
pub async fn memories(
    reader: &mut Reader,
    relevance: &Relevance<'_>,
    of_anyone: bool,
) -> Result<Vec<RankedLine>> {
    let found = relevance.found.iter().filter(|(_, about)| of_anyone || about.is_empty());
    let matching = found.map(|(id, _)| *id).take(CLAIMS_OF_EACH_KIND).collect_vec();
    let owed = match of_anyone && relevance.is_about_commitments {
        true => {
            reader
                .newest_claims(
                    &[Id::NIL, Id::MAX],
                    &[AssertionKind::Commitment],
                    CLAIMS_OF_EACH_KIND,
                )
                .await?
        }
        false => Vec::new(),
    };
    let ranked = reader.resolve(|renderer| {
        let is_open = |id: &&Id| {
            renderer.view.get::<Assertion>(**id).is_some_and(|one| one.claim.is_pending())
        };
        let ids = matching.iter().chain(owed.iter().filter(is_open));
        let claims = ids.filter_map(|id| claim(renderer, *id, NOBODY, relevance));
        let claims = claims.filter(|one| of_anyone || one.line.section != Section::Change);
        let meetings =
            matching.iter().filter_map(|id| matching_interaction(renderer, *id, None, relevance));
        let lowered = claims.map(|one| RankedLine { worth: one.worth - 20, ..one.into_memory() });
        lowered.chain(meetings).collect()
    });
    Ok(ranked.await?)
}

/// The owner's ties to some organizations, past ones too, or with `of_anyone` everyone's.
pub async fn of_organizations(
    reader: &mut Reader,
    organizations: &[Id],
    relevance: &Relevance<'_>,
    of_anyone: bool,
) -> Result<Vec<RankedLine>> {
    if organizations.is_empty() {
        return Ok(Vec::new());
    }
    let mut ids = reader.owners_ties_to(organizations, MEMORIES).await?;
    if of_anyone {
        ids.extend(reader.newest_claims(organizations, AssertionKind::VARIANTS, MEMORIES).await?);
        ids.extend(relevance.about(organizations));
    }
    let ranked = reader.resolve(|renderer| {
        let claims = ids.iter().filter_map(|id| claim(renderer, *id, NOBODY, relevance));
        claims
            .map(|one| RankedLine { worth: one.worth.min(OWN_ORGANIZATION), ..one.into_memory() })
            .collect()
    });
    Ok(ranked.await?)
}
