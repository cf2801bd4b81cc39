//! Building an assertion from a caller's fields, either alone or laid over an earlier assertion.
//! Nothing here appends a record.

use itertools::Itertools;

use super::commands::AssertionFields;
use crate::{
    Id, Instant, Refusal, Result, When,
    dates::{self, Period, Zone},
    draft::{
        Draft,
        fields::{Patch, date_text, patched},
        references::EndpointRef,
    },
    limits, normalise,
    policy::rules,
    record::{
        Act, Assertion, AssertionKind, Authority, Category, Cause, Claim, CommitmentState, Making,
        Party, Predicate, Sharing, Status,
    },
    text::validate,
};

/// Returns the authority of a claim that rests on the caller's word alone.
pub fn callers_authority(draft: &Draft) -> Authority {
    if draft.by_owner() { Authority::Owner } else { Authority::Agent }
}

/// Builds and checks an assertion that rests on the caller's word. `base` supplies what `fields`
/// leaves out.
pub fn compose(
    draft: &Draft,
    base: Option<&Assertion>,
    fields: &AssertionFields,
) -> Result<Assertion> {
    let kind = match (base.map(|base| base.claim.kind()), fields.kind) {
        (Some(kind), Some(requested)) if kind != requested => {
            return Err(Refusal::invalid("kind", "cannot change; reject this and write another"));
        }
        (kind, requested) => kind.or(requested).ok_or_else(|| Refusal::required("kind"))?,
    };
    refuse_foreign_fields(kind, fields)?;
    let period = patched_period(base, fields)?;
    let base_claim = base.map(|base| &base.claim);
    let claim = match kind {
        AssertionKind::Fact => fact(draft, base_claim, fields)?,
        AssertionKind::Relationship => relationship(draft, base_claim, fields)?,
        AssertionKind::Commitment => {
            commitment(draft, base_claim, fields, Zone::parse(period.timezone.as_deref())?)?
        }
    };
    rules::check(draft, &claim, !draft.by_owner())?;
    let kept = base.filter(|base| still_describes(&base.claim, &claim));
    let statement = patched(&fields.statement, kept.and_then(|base| base.statement.as_deref()));
    if statement.is_none() && matches!(claim, Claim::Fact { birthday: None, .. }) {
        return Err(Refusal::required("statement"));
    }
    let evidence_at = evidence_time(draft, fields)?;
    let confidence = fields.confidence;
    validate::confidence(confidence)?;
    let mut assertion = Assertion {
        statement: statement.map(|words| validate::statement("statement", words)).transpose()?,
        claim,
        search: String::new(),
        period,
        status: Status::Active,
        authority: callers_authority(draft),
        first_evidence_at: evidence_at,
        evidence_at,
        supported_since: 1,
        cause: Cause::Created,
        replaces: None,
        replaced_by: None,
        making: Making {
            by_agent: !draft.by_owner(),
            confidence,
            sharing: sharing(draft, base, fields)?,
            ..Making::default()
        },
        about: further_people(draft, base, fields)?,
    };
    assertion.search = search_text(&assertion);
    Ok(assertion)
}

/// Works out the assertion's matter, and which member of the organization saved it. A member who
/// gives new words becomes the one who saved it.
fn sharing(draft: &Draft, base: Option<&Assertion>, fields: &AssertionFields) -> Result<Sharing> {
    let member = draft.context.viewer.member;
    let old = base.map_or(Sharing { captured_by: member, ..Sharing::default() }, |base| {
        base.making.sharing.clone()
    });
    let is_misplaced = member.is_none() && matches!(fields.matter, Some(Some(_)));
    validate::refuse_if(
        &[("matter", is_misplaced)],
        "can be given only in an organization's space",
    )?;
    let matter = patched(&fields.matter, old.matter.as_deref());
    Ok(Sharing {
        matter: matter
            .map(|name| validate::line("matter", name, limits::NAME_CHARS))
            .transpose()?,
        captured_by: if fields.statement.is_some() || fields.description.is_some() {
            member
        } else {
            old.captured_by
        },
        ..old
    })
}

/// Returns the people whom a fact is about besides its subject.
fn further_people(
    draft: &Draft,
    base: Option<&Assertion>,
    fields: &AssertionFields,
) -> Result<Vec<Id>> {
    let Some(requested) = &fields.person_ids else {
        return Ok(base.map(|base| base.about.clone()).unwrap_or_default());
    };
    validate::count("person_ids", requested.len(), 0, limits::FACT_PEOPLE)?;
    Ok(validate::each("person_ids", requested, |person| draft.person("", *person))?
        .into_iter()
        .unique()
        .collect())
}

/// Whether the statement that was written for one claim can be kept for its replacement. A plain
/// fact has only its statement, so it keeps it. For other claims, the old statement would
/// contradict any change.
fn still_describes(before: &Claim, after: &Claim) -> bool {
    match (before, after) {
        (Claim::Fact { birthday: old, .. }, Claim::Fact { birthday: new, .. }) => {
            old.is_none() || old == new
        }
        (Claim::Commitment { description: old, .. }, Claim::Commitment { description, .. }) => {
            old == description && before.parties() == after.parties()
        }
        _ => before == after,
    }
}

/// Returns the text by which an assertion is searched: its statement and the words of its
/// structure, folded.
pub fn search_text(assertion: &Assertion) -> String {
    let words = assertion.words();
    let structure = Assertion { statement: None, ..assertion.clone() }.words();
    match assertion.claim {
        Claim::Fact { birthday: None, .. } => normalise::searchable(&words),
        _ if words == structure => normalise::searchable(&words),
        _ => normalise::searchable(&format!("{words} {structure}")),
    }
}

/// Returns when the writer learned the claim, which is now unless `evidence_at` is given.
fn evidence_time(draft: &Draft, fields: &AssertionFields) -> Result<Instant> {
    match &fields.evidence_at {
        None => Ok(draft.now()),
        Some(_) if !fields.evidence.is_empty() => {
            Err(Refusal::invalid("evidence_at", "is set by `evidence`"))
        }
        Some(given) => Ok(draft.past("evidence_at", given)?.min(draft.now())),
    }
}

/// Refuses a field that belongs to another kind of assertion.
fn refuse_foreign_fields(kind: AssertionKind, fields: &AssertionFields) -> Result<()> {
    use AssertionKind::{Commitment, Fact, Relationship};
    let given = |patch: &Patch<String>| matches!(patch, Some(Some(_)));
    let foreign = [
        ("subject", kind == Commitment && fields.subject.is_some()),
        ("category", kind != Fact && fields.category.is_some()),
        ("person_ids", kind != Fact && fields.person_ids.is_some()),
        ("birthday", kind != Fact && given(&fields.birthday)),
        ("predicate", kind != Relationship && fields.predicate.is_some()),
        ("object", kind != Relationship && fields.object.is_some()),
        ("qualifier", kind != Relationship && given(&fields.qualifier)),
        ("debtor", kind != Commitment && fields.debtor.is_some()),
        ("beneficiary", kind != Commitment && fields.beneficiary.is_some()),
        ("description", kind != Commitment && fields.description.is_some()),
        ("act", kind != Commitment && fields.act.is_some()),
        ("due", kind != Commitment && given(&fields.due)),
        ("state", kind != Commitment && fields.state.is_some()),
    ];
    validate::refuse_if(&foreign, "does not belong to this kind of assertion")
}

/// A field of a request that names one party of a claim.
#[derive(Clone, Copy)]
struct PartyField<'a> {
    name: &'a str,
    given: Option<&'a EndpointRef>,
}

impl<'a> PartyField<'a> {
    fn new(name: &'a str, given: &'a Option<EndpointRef>) -> Self {
        PartyField { name, given: given.as_ref() }
    }

    /// Returns the party that the field names or, if it is left out, the party at the index `place`
    /// in the `base` claim.
    fn party(self, draft: &Draft, base: Option<&Claim>, place: usize) -> Result<Party> {
        match self.given {
            Some(endpoint) => draft.party(self.name, endpoint),
            None => base
                .and_then(|base| base.parties().get(place).copied())
                .ok_or_else(|| Refusal::required(self.name)),
        }
    }
}

/// Returns the two parties of a relationship or a commitment. If the request names either, they
/// must be different people.
fn pair(
    draft: &Draft,
    first: PartyField,
    second: PartyField,
    base: Option<&Claim>,
) -> Result<[Party; 2]> {
    // Both are looked up before either is refused, so that a partial state loads them together.
    let one = first.party(draft, base, 0);
    let other = second.party(draft, base, 1);
    let one = one?;
    let other = other?;
    let survivor = |party: Party| party.id().map(|id| draft.view().survivor(id));
    let is_new = first.given.is_some() || second.given.is_some();
    if is_new && (one == other || (survivor(one).is_some() && survivor(one) == survivor(other))) {
        return Err(Refusal::invalid(second.name, format!("must differ from `{}`", first.name)));
    }
    Ok([one, other])
}

/// Builds the claim of a fact.
fn fact(draft: &Draft, base: Option<&Claim>, fields: &AssertionFields) -> Result<Claim> {
    let (category, birthday) = match base {
        Some(Claim::Fact { category, birthday, .. }) => (*category, birthday.as_deref()),
        _ => (Category::Fact, None),
    };
    let birthday = patched(&fields.birthday, birthday);
    birthday.map(dates::check_birthday).transpose()?;
    Ok(Claim::Fact {
        subject: PartyField::new("subject", &fields.subject).party(draft, base, 0)?,
        category: fields.category.unwrap_or(category),
        birthday: birthday.map(str::to_owned),
    })
}

/// Builds the claim of a relationship.
fn relationship(draft: &Draft, base: Option<&Claim>, fields: &AssertionFields) -> Result<Claim> {
    let (predicate, qualifier) = match base {
        Some(Claim::Relationship { predicate, qualifier, .. }) => {
            (Some(*predicate), qualifier.as_deref())
        }
        _ => (None, None),
    };
    let predicate = fields.predicate.or(predicate).ok_or_else(|| Refusal::required("predicate"))?;
    let qualifier = patched(&fields.qualifier, qualifier)
        .map(|qualifier| validate::line("qualifier", qualifier, limits::NAME_CHARS))
        .transpose()?;
    let [subject, object] = pair(
        draft,
        PartyField::new("subject", &fields.subject),
        PartyField::new("object", &fields.object),
        base,
    )?;
    if predicate.is_kinship() || predicate == Predicate::Spouse {
        let is_organization = |party| matches!(party, Party::Organization(_));
        let ends = [("subject", is_organization(subject)), ("object", is_organization(object))];
        validate::refuse_if(&ends, "cannot be an organization for this predicate")?;
    }
    Ok(relationship_claim(subject, predicate, object, qualifier))
}

/// Builds a relationship as it is stored: "Ana is Bo's child" becomes "Bo is Ana's parent".
pub fn relationship_claim(
    subject: Party,
    predicate: Predicate,
    object: Party,
    qualifier: Option<String>,
) -> Claim {
    match predicate {
        Predicate::Child => Claim::Relationship {
            subject: object,
            predicate: Predicate::Parent,
            object: subject,
            qualifier,
        },
        _ => Claim::Relationship { subject, predicate, object, qualifier },
    }
}

/// Builds the claim of a commitment. Its due date is read in `zone`.
fn commitment(
    draft: &Draft,
    base: Option<&Claim>,
    fields: &AssertionFields,
    zone: Zone,
) -> Result<Claim> {
    let (description, act, due, states) = match base {
        Some(Claim::Commitment { description, act, due, state, transitions, .. }) => {
            (Some(description), *act, date_text(due), Some((*state, transitions.clone())))
        }
        _ => (None, Act::Promise, None, None),
    };
    let description = fields.description.as_ref().or(description);
    let description = description.ok_or_else(|| Refusal::required("description"))?;
    let act = fields.act.unwrap_or(act);
    // Only a promise binds at once: a request or an offer waits for the other side.
    let usual = if act == Act::Promise { CommitmentState::Open } else { CommitmentState::Proposed };
    // A state that is given in a correction was the true one all along, so it replaces the
    // transitions too.
    let (state, transitions) =
        fields.state.map(|state| (state, Vec::new())).or(states).unwrap_or((usual, Vec::new()));
    let description = validate::statement("description", description)?;
    let due = When::parse_optional("due", patched(&fields.due, due), zone)?;
    let [debtor, beneficiary] = pair(
        draft,
        PartyField::new("debtor", &fields.debtor),
        PartyField::new("beneficiary", &fields.beneficiary),
        base,
    )?;
    Ok(Claim::Commitment { debtor, beneficiary, description, act, due, state, transitions })
}

/// Returns the period that results from laying the request's dates over those of `base`.
fn patched_period(base: Option<&Assertion>, fields: &AssertionFields) -> Result<Period> {
    let before = base.map(|base| base.period.clone()).unwrap_or_default();
    let mut period = Period::parse(
        patched(&fields.valid_from, date_text(&before.from)),
        patched(&fields.valid_to, date_text(&before.to)),
        patched(&fields.timezone, before.timezone.as_deref()),
    )?;
    if fields.timezone.is_none() {
        // A bound that the request leaves alone keeps its stored span, even if time zone data has
        // changed since.
        period.from = before.from.filter(|_| fields.valid_from.is_none()).or(period.from);
        period.to = before.to.filter(|_| fields.valid_to.is_none()).or(period.to);
    }
    Ok(period)
}
