//! Reports that a commitment was kept or called off, matched with the one that they are about.

use itertools::Itertools;

use super::{Verdict, cast::Cast, stored};
use crate::{
    Entry, Id,
    command::{Finding, Objection, Progress, Who},
    decide::draft::{Draft, Held, held},
    identity::{Likeness, Name},
    limits,
    record::{
        Assertion, Authority, Cause, Claim, CommitmentState, Evidence, Making, Mention, Party,
        Role, Status, Support, Transition,
    },
    stem_set::{self, StemSet},
};

/// Whether an unresolved speaker can be the one whom the owner calls by a shorter name in the same
/// conversation. That settles a commitment between them, and never who they are.
fn is_speaker(draft: &Draft, speaker: Party, called: Party) -> bool {
    let [speaker, called] =
        [speaker, called].map(|party| draft.state.get::<Mention>(party.mention()?));
    speaker.zip(called).is_some_and(|(speaker, called)| {
        let likeness = Name::parse(&called.label.value)
            .likeness(&Name::parse(&speaker.label.value), draft.state.policy());
        (speaker.role, speaker.resolution.person, speaker.context)
            == (Role::Sender, None, called.context)
            && likeness >= Likeness::Compatible
    })
}

/// Whether a report of completion is of something other than what was promised, though it shares a word.
fn is_of_another(report: &Progress, old: &Assertion, words: &StemSet, others: &StemSet) -> bool {
    let Claim::Commitment { description, .. } = &old.claim else { return true };
    let stems = old.search.split(' ').map(stem_set::stem).collect_vec();
    let is_draft = stem_set::of("draft outline")
        .iter()
        .any(|stem| report.things.contains(stem) && !words.contains(stem));
    let is_only_about = !report.topics.is_disjoint(words)
        && (&report.things - &report.topics).is_disjoint(words)
        && !stems.contains(&"about".into());
    let is_another_kind = report.compounds.iter().any(|[kind, thing]| {
        let mut pairs = stems.iter().skip(1).tuple_windows();
        !words.contains(kind)
            && pairs.any(|(own, head)| {
                head == thing && words.contains(own) && !report.things.contains(own)
            })
    });
    let is_undelivered = !report.deeds.is_empty()
        && report.deeds.is_subset(&stem_set::of("finish complete write"))
        && !words.is_disjoint(&stem_set::of("send give email deliver return"));
    let mut named = description
        .split(' ')
        .tuple_windows()
        .filter(|(link, name)| *link == "to" && name.starts_with(char::is_uppercase));
    let is_for_another = !others.is_subset(words)
        && named.any(|(_, name)| stem_set::of(name).is_disjoint(&report.things));
    is_draft || is_only_about || is_another_kind || is_undelivered || is_for_another
}

pub fn record(
    draft: &mut Draft,
    cast: &mut Cast,
    finding: &Finding,
    report: &Progress,
) -> Verdict<Vec<Id>> {
    let scene = cast.scene;
    let mut party = |who: Who| cast.party(draft, who, finding);
    let sides = [
        report.debtor.map(&mut party).transpose()?,
        report.beneficiary.map(&mut party).transpose()?,
    ];
    let speaker = (!scene.is_owner(Who::Author)).then(|| party(Who::Author).ok());
    let involved = report.involved.iter().filter_map(|who| party(*who).ok()).collect_vec();
    let named = sides
        .iter()
        .flatten()
        .chain(&involved)
        .copied()
        .filter(|party| *party != Party::Owner)
        .collect_vec();
    let mut candidates =
        named.iter().flat_map(|party| stored::near(draft, scene, &[*party])).collect_vec();
    let names: StemSet = named.iter().flat_map(|party| stored::names_of(draft, *party)).collect();
    if !scene.is_mail() {
        let by_term = report
            .things
            .iter()
            .flat_map(|term| draft.state.keyed::<Assertion>(Making::term_key(term)));
        // A stranger's name is no bar only if the commitment has that name in it.
        let fits = |old: &Entry<Assertion>| {
            names.is_empty()
                || !names.is_disjoint(
                    &(&stem_set::of_folded(&old.search) | &stored::names_in(draft, &old.claim)),
                )
        };
        candidates.extend(held(draft.view().only(by_term.filter(fits).collect())));
    }
    let is_same = |one: Party, other: Party| {
        stored::token(draft, one) == stored::token(draft, other)
            || is_speaker(draft, one, other)
            || is_speaker(draft, other, one)
    };
    let is_reported = |old: &Held<Assertion>| {
        draft.state.parts::<Evidence>(old.id).iter().any(|link| link.source == scene.source)
    };
    let scored = candidates.into_iter().unique_by(|old| old.id).filter_map(|old| {
        let parties = old.body.claim.parties();
        let is_theirs = sides
            .iter()
            .zip(&parties)
            .all(|(side, party)| side.is_none_or(|side| is_same(side, *party)));
        let is_open = old.body.claim.is_pending() && old.body.status == Status::Active;
        // A bystander's word does not settle what the owner said.
        let has_standing = speaker.is_none_or(|speaker| {
            old.body.authority == Authority::Reported
                || speaker
                    .is_some_and(|speaker| parties.iter().any(|party| is_same(speaker, *party)))
        });
        (is_open
            && has_standing
            && is_theirs
            && old.body.first_evidence_at
                <= scene.at.plus_days(old.body.making.extractor.is_none().into())
            && !is_reported(&old))
        .then_some(())?;
        let words = stored::gist_of(draft, &old.body);
        let others = &names - &stored::names_in(draft, &old.body.claim);
        if report.state == CommitmentState::Completed
            && is_of_another(report, &old.body, &words, &others)
        {
            return None;
        }
        let deeds = words.intersection(&report.deeds).count();
        let things = words.intersection(&report.things).count();
        // "I called Bo" keeps a promise to call, but "I sent Bo a card" none to send the report.
        let is_whole = !named.is_empty()
            && deeds > 0
            && (words.len() == deeds || report.things.is_subset(&names));
        let is_repaid = !named.is_empty()
            && report.deeds.contains(&stem_set::stem("pay"))
            && report.things.iter().all(|thing| thing == "back" || names.contains(thing))
            && words.iter().any(|word| word.contains(|c: char| c.is_ascii_digit()));
        // One word in common between two long descriptions is chance.
        let shorter = words.len().min((&report.things - &names).len());
        let is_same_thing = things > 0 && 3 * (deeds + things) >= shorter;
        (is_whole || is_repaid || (is_same_thing && (deeds > 0 || report.is_outright)))
            .then_some((deeds + things, old))
    });
    let best = scored.max_set_by_key(|(score, _)| *score).into_iter().at_most_one();
    let (_, mut old) = best.map_err(|_| Objection::Unclear)?.ok_or(Objection::NothingToChange)?;
    if finding.is_tentative {
        return Err(Objection::Unclear);
    }
    if old.body.making.corrected_at > Some(scene.at) {
        return Err(Objection::Corrected);
    }
    // A day would reach back before a promise that was made on it.
    let at = finding
        .from
        .clone()
        .filter(|day| day.from > old.body.first_evidence_at && day.from <= scene.at);
    match &mut old.body.claim {
        Claim::Commitment { transitions, .. } if transitions.len() < limits::TRANSITIONS => {
            transitions.push(Transition { state: report.state, at: at.unwrap_or(scene.by_then()) });
            transitions.sort_by_key(|transition| transition.at.from);
        }
        _ => return Err(Objection::OverLimit),
    }
    (old.body.cause, old.body.evidence_at) =
        (Cause::Transitioned, old.body.evidence_at.max(scene.at));
    old.sensitivity = old.sensitivity.max(scene.sensitivity);
    let revision = old.number + 1;
    let id = draft.revise(old);
    cast.cite(draft, finding, (id, revision, Support::Part)).map(|()| vec![id])
}
