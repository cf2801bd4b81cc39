//! Which records bear on a task, best first.

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Instant,
    dates::Holds,
    gist::{self, Gist},
    record::{
        Assertion, AssertionKind, Authority, Claim, CommitmentState, Evidence, Interaction, Making,
        Mention, Party, Role, Status,
    },
};
use kith_projections::{
    Paging, Reader,
    answer::{self, Lens},
    query::HistoryFilter,
};
use strum::VariantArray;

use super::plan::{Line, Section};
use crate::Result;

const CLAIMS_OF_EACH_KIND: usize = 40;
const RELATIONSHIPS: usize = 10;
const INTERACTIONS: usize = 5;
const MENTIONS: usize = 20;
const BRIDGES: usize = 2;
const MEMORIES: usize = 10;
/// With no interaction on record, changes in so many days count as recent.
const RECENT_DAYS: usize = 365;
/// What each of the task's stems adds to a record's worth.
const PER_STEM: i32 = 30;

/// The most that a tie to an organization is worth, so that it never displaces who someone is.
const OWN_ORGANIZATION: i32 = 100;

pub type Ranked = (i32, Line);

fn line(id: Id, revision: u32, section: Section, about: Option<Id>) -> Line {
    Line { id, revision, section, about, is_new: false, conflicts_with: None }
}

fn relevance(text: &str, topic: &Gist) -> i32 {
    PER_STEM * gist::of(text).intersection(topic).count().min(3) as i32
}

/// `last_met` is the last recorded interaction with whomever the claim stands under.
fn claim(
    lens: &Lens,
    id: Id,
    about: Option<Id>,
    topic: &Gist,
    last_met: Option<Instant>,
) -> Option<Ranked> {
    let (shown, stored) = (lens.assertion(id), lens.view.get::<Assertion>(id)?);
    let relevance = relevance(&shown?.statement, topic);
    let is_recent = stored.evidence_at > last_met.unwrap_or(lens.as_of.minus_days(RECENT_DAYS));
    let is_own =
        stored.claim.parties().iter().any(|party| matches!(party, Party::Owner | Party::Agent));
    let is_closed = matches!(
        stored.claim.state_at(lens.as_of),
        Some(CommitmentState::Completed | CommitmentState::Cancelled)
    );
    let is_unknown_yet =
        stored.first_evidence_at > lens.as_of && stored.period.outer().0 > lens.as_of;
    let (section, worth) = match &stored.claim {
        _ if is_unknown_yet || stored.status == Status::Retracted => return None,
        _ if stored.holds(lens.as_of) == Holds::No || is_closed => match () {
            () if is_recent && about.is_some() => (Section::Change, 55),
            () if relevance > 0 || about.is_some() => (Section::Change, 10),
            () => return None,
        },
        Claim::Commitment { .. } => (Section::Commitment, if is_own { 80 } else { 35 }),
        Claim::Relationship { .. } => (Section::Relationship, if is_own { 150 } else { 45 }),
        Claim::Fact { .. } => (Section::Fact, 50),
    };
    let is_new = is_recent && last_met.is_some();
    let doubt = 30 * i32::from(stored.making.tentative)
        + 5 * i32::from(stored.authority == Authority::Reported);
    Some((
        worth + relevance + 10 * i32::from(is_new) - doubt,
        Line { is_new, ..line(id, stored.revision.number, section, about) },
    ))
}

fn remarks(lens: &Lens, mentions: &[Id], about: Id, topic: &Gist) -> Vec<Ranked> {
    let said = mentions
        .iter()
        .filter_map(|id| lens.view.get::<Mention>(*id))
        .filter(|mention| mention.at <= lens.as_of);
    let links =
        said.flat_map(|mention| lens.view.only(lens.view.state.parts::<Evidence>(mention.id())));
    let links = links.sorted_by_key(Entry::id).unique_by(|link| &link.body.quote);
    links
        .map(|link| {
            (20 + relevance(&link.quote, topic), line(link.id(), 1, Section::Said, Some(about)))
        })
        .collect()
}

fn happened(lens: &Lens, event: &answer::Interaction) -> Option<Instant> {
    lens.view.get::<Interaction>(event.id)?.occurred.as_ref().map(|day| day.until)
}

/// For someone with no tie to the owner, the owner's ties to those whom they are tied to.
fn bridges(lens: &Lens, person: Id, claims: &[Id]) -> Vec<Id> {
    let is_tie = |claim: &Entry<Assertion>| matches!(claim.claim, Claim::Relationship { .. });
    let is_own = |claim: &Entry<Assertion>| claim.claim.parties().contains(&Party::Owner);
    let ties =
        claims.iter().filter_map(|id| lens.view.get::<Assertion>(*id)).filter(is_tie).collect_vec();
    if ties.iter().any(is_own) {
        return Vec::new();
    }
    let others = ties.iter().flat_map(|tie| tie.claim.parties()).filter_map(|party| party.person());
    let others = others.filter(|id| lens.view.survivor(*id) != person).unique().take(BRIDGES);
    let theirs = others.flat_map(|id| lens.view.state.keyed::<Assertion>(Making::standing_key(id)));
    theirs.filter(|tie| is_tie(tie) && is_own(tie)).map(|tie| tie.id()).collect()
}

pub async fn of_person(reader: &mut Reader, person: Id, topic: &Gist) -> Result<Vec<Ranked>> {
    let cluster = reader.cluster(person).await?.unwrap_or_default();
    let mut events = reader
        .history(&cluster, &HistoryFilter::default(), Paging::first(2 * INTERACTIONS))
        .await?
        .items;
    events.retain(|event| {
        event
            .participants
            .iter()
            .any(|one| one.person_id == Some(person) && one.role != Role::Mentioned)
    });
    events.truncate(INTERACTIONS);
    let claims = reader
        .claims_on(Some(&cluster), AssertionKind::VARIANTS, topic, CLAIMS_OF_EACH_KIND)
        .await?;
    let mentions = reader
        .newest_under(&cluster.iter().copied().map(Mention::spoken_key).collect_vec(), MENTIONS)
        .await?;
    let ranked = reader.resolve(|lens| {
        let (last_met, dossier) =
            (events.first().and_then(|event| happened(lens, event)), lens.dossier(person));
        // Who they are is never crowded out by newer claims.
        let standing = cluster
            .iter()
            .flat_map(|id| lens.view.state.keyed::<Assertion>(Making::standing_key(*id)));
        let ids = standing.map(|claim| claim.id()).chain(claims.iter().copied()).collect_vec();
        let ids = ids.iter().copied().chain(bridges(lens, person, &ids)).unique();
        let mut ranked =
            ids.filter_map(|id| claim(lens, id, Some(person), topic, last_met)).collect_vec();
        ranked.sort_by_key(|(worth, line)| std::cmp::Reverse((*worth, line.id)));
        let mut hops = 0;
        ranked.retain(|(_, line)| {
            line.section != Section::Relationship || {
                hops += 1;
                hops <= RELATIONSHIPS
            }
        });
        ranked.extend(events.iter().zip([90, 60, 40, 30, 25]).map(|(event, worth)| {
            let relevance = relevance(
                &format!("{} {}", event.kind, event.summary.as_deref().unwrap_or_default()),
                topic,
            );
            (worth + relevance, line(event.id, event.revision, Section::Interaction, Some(person)))
        }));
        let written = dossier
            .filter(|dossier| dossier.origin == answer::DossierOrigin::Written && !dossier.paused);
        ranked.extend(
            written
                .iter()
                .flat_map(|own| &own.support)
                .map(|own| (160, line(own.id, own.revision, Section::Dossier, Some(person)))),
        );
        [ranked, remarks(lens, &mentions, person, topic)].concat()
    });
    Ok(ranked.await?)
}

pub async fn of_stranger(
    reader: &mut Reader,
    mentions: &[Id],
    topic: &Gist,
) -> Result<Vec<Ranked>> {
    let (claims, about) = (
        reader
            .claims_on(Some(mentions), AssertionKind::VARIANTS, topic, CLAIMS_OF_EACH_KIND)
            .await?,
        mentions[0],
    );
    let ranked = reader.resolve(|lens| {
        let claims = claims
            .iter()
            .copied()
            .chain(bridges(lens, about, &claims))
            .filter_map(|id| claim(lens, id, Some(about), topic, None));
        claims.chain(remarks(lens, mentions, about, topic)).collect()
    });
    Ok(ranked.await?)
}

/// What shares words with the task: the owner's and the agent's own memories or, with `of_anyone`, all.
/// `owed` adds the owner's open commitments.
pub async fn memories(
    reader: &mut Reader,
    topic: &Gist,
    of_anyone: bool,
    owed: bool,
) -> Result<Vec<Ranked>> {
    let own = [Id::NIL, Id::MAX];
    let kinds = if of_anyone { AssertionKind::VARIANTS } else { &[AssertionKind::Fact] };
    let mut ids =
        reader.claims_on((!of_anyone).then_some(&own[..]), kinds, topic, MEMORIES).await?;
    if owed {
        ids.extend(
            reader
                .claims_on(
                    Some(&own),
                    &[AssertionKind::Commitment],
                    &Gist::new(),
                    CLAIMS_OF_EACH_KIND,
                )
                .await?,
        );
    }
    let ranked = reader.resolve(|lens| {
        let bears = |id: &&Id| {
            lens.view.get::<Assertion>(**id).is_some_and(|claim| {
                let is_unlinked = claim.revision.depends_on.is_empty();
                (of_anyone || is_unlinked) && relevance(&claim.search, topic) > 0
                    || owed && claim.claim.is_pending()
            })
        };
        let ranked = ids.iter().filter(bears).filter_map(|id| claim(lens, *id, None, topic, None));
        ranked
            .filter(|(_, line)| of_anyone || line.section != Section::Change)
            .map(|(worth, line)| (worth - 20, Line { section: Section::Memory, ..line }))
            .collect()
    });
    Ok(ranked.await?)
}

/// The owner's ties to some organizations, past ones too, or with `of_anyone` everyone's.
pub async fn of_organizations(
    reader: &mut Reader,
    organizations: &[Id],
    topic: &Gist,
    of_anyone: bool,
) -> Result<Vec<Ranked>> {
    if organizations.is_empty() {
        return Ok(Vec::new());
    }
    let mut ids = reader.owners_ties_to(organizations, MEMORIES).await?;
    if of_anyone {
        let kinds = AssertionKind::VARIANTS;
        ids.extend(reader.claims_on(Some(organizations), kinds, topic, MEMORIES).await?);
    }
    let ranked = reader.resolve(|lens| {
        let ranked = ids.iter().filter_map(|id| claim(lens, *id, None, topic, None));
        let memory = |line| Line { section: Section::Memory, ..line };
        ranked.map(|(worth, line)| (worth.min(OWN_ORGANIZATION), memory(line))).collect()
    });
    Ok(ranked.await?)
}

/// Whether two claims that both stand cannot both be right.
fn is_conflict(lens: &Lens, one: &Assertion, other: &Assertion) -> bool {
    let who = |claim: &Assertion| {
        claim
            .claim
            .parties()
            .into_iter()
            .map(|party| party.id().map(|id| lens.view.survivor(id)))
            .collect_vec()
    };
    let holds = [one, other].map(|claim| claim.holds(lens.as_of) != Holds::No);
    who(one) == who(other)
        && match (&one.claim, &other.claim) {
            // One says that it ended, and the other has not been taken up again since.
            (
                Claim::Relationship { predicate, .. },
                Claim::Relationship { predicate: theirs, .. },
            ) => {
                let (ended, open) = if holds[0] { (other, one) } else { (one, other) };
                predicate == theirs
                    && holds[0] != holds[1]
                    && ended.period.to.as_ref().is_some_and(|end| {
                        open.first_evidence_at < end.until && open.period.outer().0 < end.from
                    })
            }
            (Claim::Fact { birthday, .. }, Claim::Fact { birthday: theirs, .. })
                if holds == [true; 2] =>
            {
                let [mine, others] = [one, other].map(|claim| gist::of_folded(&claim.search));
                let day = |date: &String| date[date.len().saturating_sub(5)..].to_owned();
                one.making.topic.is_some() && one.making.topic == other.making.topic
                    || mine.symmetric_difference(&others).eq([gist::NOT])
                    || birthday
                        .as_ref()
                        .map(day)
                        .zip(theirs.as_ref().map(day))
                        .is_some_and(|(a, b)| a != b)
            }
            _ => false,
        }
}

/// Marks claims that contradict each other, and ranks the two side by side.
pub fn pair_conflicts(lens: &Lens, ranked: &mut [Ranked]) {
    let claims = ranked
        .iter()
        .enumerate()
        .filter_map(|(at, (_, line))| Some((at, lens.view.get::<Assertion>(line.id)?)));
    for ((first, one), (second, other)) in claims.collect_vec().into_iter().tuple_combinations() {
        if ranked[first].1.about == ranked[second].1.about && is_conflict(lens, &one, &other) {
            let worth = ranked[first].0.max(ranked[second].0);
            (ranked[first].0, ranked[first].1.conflicts_with) = (worth, Some(other.id()));
            (ranked[second].0, ranked[second].1.conflicts_with) = (worth, Some(one.id()));
        }
    }
}
