//! Facts, relationships and commitments from a message, set against those already stored:
//! new, repeated, ended, denied, or overruled by the owner.

use itertools::Itertools;

use super::{
    Verdict,
    cast::Cast,
    stored::{self, Likeness},
};
use crate::{
    Id, When,
    command::{Finding, Found, Objection, Stance},
    dates::Period,
    decide::{
        assertion::search_text,
        draft::{Draft, Held},
        rule,
    },
    record::{
        Act, Assertion, Cause, Claim, CommitmentState, IdentifierKind, Making, Mention, Party,
        Predicate, Status, Support,
    },
    stem_set,
};

/// How many of a commitment's stems it can be found by.
const TERMS: usize = 8;
/// A change may be told late, but not by more than this.
const LONG_AGO_DAYS: u32 = 730;

pub fn record(draft: &mut Draft, cast: &mut Cast, finding: &Finding) -> Verdict<Vec<Id>> {
    let scene = cast.scene;
    let mut new = compose(draft, cast, finding)?;
    let near = stored::near(draft, scene, &new.claim.parties());
    if let Some(drawn) = stored::drawn_before(draft, scene, finding, &new)? {
        return Ok(vec![drawn]);
    }
    let likeness = near.iter().map(|old| stored::likeness(draft, &old.body, &new)).collect_vec();
    let those = |least: Likeness| {
        near.iter()
            .zip(&likeness)
            .filter(move |(_, likeness)| **likeness >= least)
            .map(|(old, _)| old)
    };
    let is_overruled = |old: &Held<Assertion>| {
        old.body.status == Status::Retracted
            && !stored::may_change(draft, scene, finding, &old.body)
    };
    if those(Likeness::Same).any(is_overruled) {
        return Err(Objection::Corrected);
    }
    let active = |least| those(least).filter(|old| old.body.status == Status::Active).cloned();
    if finding.stance != Stance::Holds {
        let (open, over): (Vec<_>, Vec<_>) =
            active(Likeness::Covered).partition(|old| old.body.period.to.is_none());
        let changed =
            if finding.stance == Stance::Never { [open, over.clone()].concat() } else { open };
        if changed.len() > 1
            && !matches!(new.claim, Claim::Relationship { .. })
            && active(Likeness::Same).count() != 1
        {
            return Err(Objection::Unclear);
        }
        let is_corrected = changed.iter().any(|old| old.body.making.corrected_at > Some(scene.at));
        let ended: Vec<Id> = (changed.into_iter())
            .filter_map(|old| withdraw(draft, cast, finding, old, None).ok())
            .collect();
        let is_history =
            matches!(new.claim, Claim::Relationship { .. }) && finding.stance == Stance::Ended;
        match over.into_iter().next_back() {
            _ if !ended.is_empty() => return Ok(ended),
            _ if is_corrected => return Err(Objection::Corrected),
            Some(old) if is_history => return repeat(draft, cast, finding, old, &new),
            _ if !is_history || finding.is_amendment => return Err(Objection::NothingToChange),
            _ => new.period.to = new.period.to.or(Some(scene.by_then())),
        }
    } else if let Some(old) = active(Likeness::Same).rfind(|old| is_repeat(&old.body, &new)) {
        return repeat(draft, cast, finding, old, &new);
    }
    let rivals = active(Likeness::None).filter(|old| {
        stored::is_same_topic(draft, &old.body, &new)
            && old.body.period.to.is_none()
            && old.body.claim.kind() == new.claim.kind()
    });
    let rivals = rivals.collect_vec();
    let id = draft.mint();
    let mut touched = vec![id];
    for old in rivals {
        // What was said earlier, and arrives later, had ended by the time of what is stored.
        // So had what began years before the stored claim was made: "she moved to Paris in 2009".
        let is_long_before =
            |start: &When| start.until.plus_days(LONG_AGO_DAYS) < old.body.first_evidence_at;
        if old.body.first_evidence_at > scene.at
            || new.period.from.as_ref().is_some_and(is_long_before)
        {
            new.period =
                new.period.ending("", When::sent(old.body.first_evidence_at)).unwrap_or(new.period);
        } else if let Ok(old) = withdraw(draft, cast, finding, old, Some(id)) {
            new.replaces = Some(old);
            touched.push(old);
        }
    }
    draft.create(id, scene.sensitivity, new);
    cast.cite(draft, finding, (id, 1, Support::Whole))?;
    Ok(touched)
}

/// Whether a like claim is about the same stretch of time.
fn is_repeat(old: &Assertion, new: &Assertion) -> bool {
    let is_settled = old.making.corrected_at > Some(new.evidence_at);
    match (&old.claim, &new.claim) {
        (Claim::Commitment { due: was, transitions, .. }, Claim::Commitment { due, .. }) => {
            let was_pending = old.claim.is_pending()
                || transitions.last().is_some_and(|last| last.at.until >= new.evidence_at);
            is_settled || (was_pending && (due.is_none() || was.is_none() || was == due))
        }
        _ => {
            let start = new.period.from.as_ref().map_or(new.evidence_at, |from| from.from);
            is_settled || old.period.to.as_ref().is_none_or(|end| start < end.until)
        }
    }
}

/// Adds a message to the evidence of what is stored, with any date or authority that it lacked.
fn repeat(
    draft: &mut Draft,
    cast: &mut Cast,
    finding: &Finding,
    mut old: Held<Assertion>,
    new: &Assertion,
) -> Verdict<Vec<Id>> {
    let before = old.body.clone();
    let claim = &mut old.body;
    // What a more private message says must not show in a less private claim.
    if cast.scene.sensitivity <= old.sensitivity && !finding.is_tentative {
        if stored::may_change(draft, cast.scene, finding, claim)
            && new.period.to.is_none()
            && claim.period.to.is_none()
        {
            claim.period.from = claim.period.from.take().or(new.period.from.clone());
            claim.period.timezone = claim.period.timezone.take().or(claim
                .period
                .from
                .as_ref()
                .and(new.period.timezone.clone()));
            if let (
                Claim::Commitment { due, act, state, .. },
                Claim::Commitment { due: given, act: now, state: next, .. },
            ) = (&mut claim.claim, &new.claim)
            {
                *due = due.take().or(given.clone());
                // A request or an offer binds once it is promised.
                if *now == Act::Promise {
                    *act = *now;
                    *state = *next;
                }
            }
        }
        // "By then" gives way to a date.
        let is_vague = claim.period.to.as_ref().is_some_and(|end| {
            end.from == end.until && Some(end.from) > finding.to.as_ref().map(|day| day.from)
        });
        if let Some(end) = finding
            .to
            .clone()
            .filter(|_| is_vague && stored::may_change(draft, cast.scene, finding, claim))
        {
            claim.period = claim.period.ending("", end).unwrap_or(claim.period.clone());
        }
        let is_amended = *claim != before;
        claim.first_evidence_at = claim.first_evidence_at.min(new.evidence_at);
        claim.evidence_at = claim.evidence_at.max(new.evidence_at);
        claim.authority = claim.authority.max(new.authority);
        claim.making.tentative = false;
        if *claim != before {
            claim.cause = if is_amended { Cause::Changed } else { Cause::Affirmed };
            let revision = if is_amended { old.number + 1 } else { before.supported_since };
            let id = draft.revise(old);
            return cast.cite(draft, finding, (id, revision, Support::Whole)).map(|()| vec![id]);
        }
    }
    cast.cite(draft, finding, (old.id, before.supported_since, Support::Whole))
        .map(|()| vec![old.id])
}

/// Ends or retracts a stored claim on a finding's word.
pub fn withdraw(
    draft: &mut Draft,
    cast: &mut Cast,
    finding: &Finding,
    mut old: Held<Assertion>,
    successor: Option<Id>,
) -> Verdict<Id> {
    if !stored::may_change(draft, cast.scene, finding, &old.body) {
        return Err(Objection::Corrected);
    }
    cast.bystanders(draft, finding)?;
    let claim = &mut old.body;
    if finding.stance == Stance::Never {
        claim.status = Status::Retracted;
        claim.cause = Cause::Rejected;
    } else {
        let given = if successor.is_some() { &finding.from } else { &finding.to };
        let end = given.clone().unwrap_or(cast.scene.by_then());
        claim.period = claim.period.ending("", end).map_err(|_| Objection::NothingToChange)?;
        claim.period.timezone =
            claim.period.timezone.take().or(cast.scene.findings.timezone.clone());
        (claim.cause, claim.replaced_by) = (Cause::Changed, successor.or(claim.replaced_by));
    }
    claim.evidence_at = claim.evidence_at.max(cast.scene.at);
    claim.authority = claim.authority.max(cast.scene.authority(finding));
    old.sensitivity = old.sensitivity.max(cast.scene.sensitivity);
    let revision = old.number + 1;
    let id = draft.revise(old);
    cast.cite(draft, finding, (id, revision, Support::Part)).map(|()| id)
}

fn compose(draft: &mut Draft, cast: &mut Cast, finding: &Finding) -> Verdict<Assertion> {
    let scene = cast.scene;
    let extractor = Some(scene.findings.extractor.clone());
    let mut making =
        Making { by_agent: true, extractor, tentative: finding.is_tentative, ..Making::default() };
    making.sharing.captured_by = draft.context.viewer.member;
    let mut party = |who| cast.party(draft, who, finding);
    let (claim, statement) = match finding.found.clone() {
        Found::Fact { subject, category, statement, birthday, topic } => {
            making.topic = topic;
            (Claim::Fact { subject: party(subject)?, category, birthday }, Some(statement))
        }
        Found::Relationship { subject, predicate, object, qualifier } => {
            let subject = party(subject)?;
            let object = object.map(party).transpose()?;
            let object =
                object.or_else(|| stored::only_object(draft, scene, finding, subject, predicate));
            let object = object.ok_or(Objection::NothingToChange)?;
            let (subject, predicate, object) = match predicate {
                Predicate::Child => (object, Predicate::Parent, subject),
                _ => (subject, predicate, object),
            };
            (Claim::Relationship { subject, predicate, object, qualifier }, None)
        }
        Found::Commitment { debtor, beneficiary, description, act, due } => {
            let state =
                if act == Act::Promise { CommitmentState::Open } else { CommitmentState::Proposed };
            let terms = stem_set::of(&description).into_iter().filter(|_| !scene.is_mail());
            making.terms = terms.take(TERMS).collect();
            let debtor = party(debtor)?;
            let beneficiary = party(beneficiary)?;
            let transitions = Vec::new();
            (
                Claim::Commitment {
                    debtor,
                    beneficiary,
                    description,
                    act,
                    due,
                    state,
                    transitions,
                },
                None,
            )
        }
        _ => return Err(Objection::Malformed),
    };
    check_parties(draft, &claim)?;
    if finding.stance == Stance::Holds && rule::check(draft, &claim, true).is_err() {
        return Err(Objection::NeverRemember);
    }
    let period = Period { from: finding.from.clone(), to: None, timezone: None };
    let mut period = match finding.to.clone() {
        Some(end) => period.ending("", end).map_err(|_| Objection::Malformed)?,
        None => period,
    };
    let is_dated =
        period != Period::default() || matches!(claim, Claim::Commitment { due: Some(_), .. });
    period.timezone = scene.findings.timezone.clone().filter(|_| is_dated);
    let mut new = Assertion {
        claim,
        statement,
        search: String::new(),
        period,
        status: Status::Active,
        authority: scene.authority(finding),
        first_evidence_at: scene.at,
        evidence_at: scene.at,
        supported_since: 1,
        cause: Cause::Created,
        replaces: None,
        replaced_by: None,
        making,
        about: Vec::new(),
    };
    new.search = search_text(&new);
    Ok(new)
}

/// Refuses a claim between someone and themselves, and "my sister is my sister".
fn check_parties(draft: &Draft, claim: &Claim) -> Verdict<()> {
    let parties = claim.parties();
    let is_nobody_known = |party: &Party| {
        let found = party.mention().and_then(|id| draft.state.get::<Mention>(id));
        found.is_some_and(|found| {
            found.label.kind == IdentifierKind::Role
                && found.resolution.person.is_none()
                && found.label.normalised.starts_with("my ")
        })
    };
    let says_nothing = matches!(claim, Claim::Relationship { .. })
        && parties.contains(&Party::Owner)
        && parties.iter().any(is_nobody_known);
    let is_reflexive =
        parties.iter().map(|party| stored::token(draft, *party)).duplicates().count() > 0;
    if says_nothing || is_reflexive { Err(Objection::Unclear) } else { Ok(()) }
}
