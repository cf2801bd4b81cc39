//! Building the assertion that a finding amounts to, before it is compared with those that are
//! stored.

use itertools::Itertools;

use super::{
    context::Verdict,
    findings::{Finding, Found, Objection, Stance},
    parties::PartyResolver,
    stored,
};
use crate::{
    assertions::{
        comparison,
        compose::{relationship_claim, search_text},
    },
    dates::Period,
    draft::Draft,
    policy::rules,
    record::{
        Act, Assertion, Cause, Claim, CommitmentState, IdentifierKind, Making, Mention, Party,
        Status,
    },
    stem_set,
};

/// A commitment can be found by at most this many of the stems of its description.
const TERMS: usize = 8;

/// Builds the assertion for a fact, a relationship or a commitment that was found. Its parties get
/// their mentions here, but the assertion itself is not appended.
pub fn assertion_for(
    draft: &mut Draft,
    resolver: &mut PartyResolver,
    finding: &Finding,
) -> Verdict<Assertion> {
    let message = resolver.message;
    let extractor = Some(message.findings.extractor.clone());
    let mut making =
        Making { by_agent: true, extractor, tentative: finding.is_tentative, ..Making::default() };
    making.sharing.captured_by = draft.context.viewer.member;
    let claim = claim_for(draft, resolver, finding)?;
    let mut statement = None;
    match &finding.found {
        Found::Fact { statement: words, topic, .. } => {
            statement = Some(words.clone());
            making.topic = topic.clone();
        }
        Found::Commitment { description, .. } if !message.is_mail() => {
            making.terms = stem_set::of(description).into_iter().take(TERMS).collect();
        }
        _ => {}
    }
    check_parties(draft, &claim)?;
    if finding.stance == Stance::Holds && rules::check(draft, &claim, true).is_err() {
        return Err(Objection::NeverRemember);
    }
    let period = Period { from: finding.from.clone(), to: None, timezone: None };
    let mut period = match finding.to.clone() {
        Some(end) => period.ending("", end).map_err(|_| Objection::Malformed)?,
        None => period,
    };
    let is_dated =
        period != Period::default() || matches!(claim, Claim::Commitment { due: Some(_), .. });
    period.timezone = message.findings.timezone.clone().filter(|_| is_dated);
    let mut new = Assertion {
        claim,
        statement,
        search: String::new(),
        period,
        status: Status::Active,
        authority: message.authority(finding),
        first_evidence_at: message.at,
        evidence_at: message.at,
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

/// Resolves the parties of a finding, and builds the structured part of its assertion.
fn claim_for(draft: &mut Draft, resolver: &mut PartyResolver, finding: &Finding) -> Verdict<Claim> {
    let message = resolver.message;
    let mut party = |who| resolver.party(draft, who, finding);
    match finding.found.clone() {
        Found::Fact { subject, category, birthday, .. } => {
            Ok(Claim::Fact { subject: party(subject)?, category, birthday })
        }
        Found::Relationship { subject, predicate, object, qualifier } => {
            let subject = party(subject)?;
            let object = object.map(party).transpose()?;
            let object =
                object.or_else(|| stored::only_object(draft, message, finding, subject, predicate));
            let object = object.ok_or(Objection::NothingToChange)?;
            Ok(relationship_claim(subject, predicate, object, qualifier))
        }
        Found::Commitment { debtor, beneficiary, description, act, due } => {
            let state =
                if act == Act::Promise { CommitmentState::Open } else { CommitmentState::Proposed };
            let debtor = party(debtor)?;
            let beneficiary = party(beneficiary)?;
            let transitions = Vec::new();
            Ok(Claim::Commitment { debtor, beneficiary, description, act, due, state, transitions })
        }
        _ => Err(Objection::Malformed),
    }
}

/// Rejects a claim between someone and themselves. It also rejects a relationship between the owner
/// and an unresolved phrase such as "my sister", which says only that the owner's sister is their
/// sister.
fn check_parties(draft: &Draft, claim: &Claim) -> Verdict<()> {
    let parties = claim.parties();
    let is_nobody_known = |party: &Party| {
        let mention = party.mention().and_then(|id| draft.state.get::<Mention>(id));
        mention.is_some_and(|mention| {
            mention.label.kind == IdentifierKind::Role
                && mention.resolution.person.is_none()
                && mention.label.normalised.starts_with("my ")
        })
    };
    let says_nothing = matches!(claim, Claim::Relationship { .. })
        && parties.contains(&Party::Owner)
        && parties.iter().any(is_nobody_known);
    let is_reflexive =
        parties.iter().map(|party| comparison::party_key(draft, *party)).duplicates().count() > 0;
    if says_nothing || is_reflexive { Err(Objection::Unclear) } else { Ok(()) }
}
