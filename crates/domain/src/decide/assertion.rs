//! Building an assertion from a caller's fields, alone or laid over an earlier one.

use itertools::Itertools;

use super::{
    draft::Draft,
    rule,
    source::{self, Cited},
    text,
};
use crate::{
    Id, Instant, Refusal, Result, Sensitivity, When,
    command::{AssertionFields, EndpointRef, Patch},
    dates::{self, Period, Zone},
    limits, normalise,
    record::{
        Act, Assertion, AssertionKind, Authority, Category, Cause, Claim, CommitmentState, Making,
        Party, Predicate, Sharing, Status, Support,
    },
};

pub fn create(draft: &mut Draft, fields: &AssertionFields) -> Result<Id> {
    let cited = source::citations(draft, &fields.evidence);
    let assertion = compose(draft, None, fields)?;
    let cited = cited?;
    // A claim gives away what its sources say, so it is as private as they are unless told.
    let usual = cited.iter().map(|cited| cited.sensitivity).max();
    let sensitivity = draft.classify(fields.sensitivity.or(usual))?;
    add(draft, sensitivity, assertion, cited)
}

/// Appends a new assertion with its evidence: the cited messages, or else the write itself.
pub fn add(
    draft: &mut Draft,
    sensitivity: Sensitivity,
    mut assertion: Assertion,
    cited: Vec<Cited>,
) -> Result<Id> {
    source::check_not_removed(draft, &assertion, &cited)?;
    let words = assertion.words();
    if let Some((first, last)) = cited.iter().map(|cited| cited.at).minmax().into_option() {
        assertion.first_evidence_at = first;
        assertion.evidence_at = last;
        assertion.authority =
            cited.iter().map(|cited| cited.authority).max().unwrap_or(assertion.authority);
    }
    let id = draft.add(sensitivity, assertion);
    if cited.is_empty() {
        draft.cite_write(id, &[], &words, Support::Whole);
    }
    source::link(draft, id, 1, cited);
    Ok(id)
}

pub fn authority(draft: &Draft) -> Authority {
    if draft.by_owner() { Authority::Owner } else { Authority::Agent }
}

/// The value of a field after a patch.
pub fn patched<'a>(patch: &'a Patch<String>, before: Option<&'a str>) -> Option<&'a str> {
    patch.as_ref().map_or(before, Option::as_deref)
}

pub fn date_text(date: &Option<When>) -> Option<&str> {
    date.as_ref().map(|date| date.text.as_str())
}

/// A first revision on the caller's word, with `base` supplying what `fields` leaves out.
pub fn compose(
    draft: &Draft,
    base: Option<&Assertion>,
    fields: &AssertionFields,
) -> Result<Assertion> {
    let kind = match (base.map(|base| base.claim.kind()), fields.kind) {
        (Some(kind), Some(asked)) if kind != asked => {
            return Err(Refusal::invalid("kind", "cannot change; reject this and write another"));
        }
        (kind, asked) => kind.or(asked).ok_or_else(|| Refusal::required("kind"))?,
    };
    refuse_foreign_fields(kind, fields)?;
    let before = base.map(|base| base.period.clone()).unwrap_or_default();
    let mut period = Period::parse(
        patched(&fields.valid_from, date_text(&before.from)),
        patched(&fields.valid_to, date_text(&before.to)),
        patched(&fields.timezone, before.timezone.as_deref()),
    )?;
    if fields.timezone.is_none() {
        // A bound that is left alone keeps the span that it was given.
        period.from = before.from.filter(|_| fields.valid_from.is_none()).or(period.from);
        period.to = before.to.filter(|_| fields.valid_to.is_none()).or(period.to);
    }
    let base_claim = base.map(|base| &base.claim);
    let claim = match kind {
        AssertionKind::Fact => fact(draft, base_claim, fields)?,
        AssertionKind::Relationship => relationship(draft, base_claim, fields)?,
        AssertionKind::Commitment => {
            commitment(draft, base_claim, fields, Zone::parse(period.timezone.as_deref())?)?
        }
    };
    rule::check(draft, &claim, !draft.by_owner())?;
    let kept = base.filter(|base| still_describes(&base.claim, &claim));
    let statement = patched(&fields.statement, kept.and_then(|base| base.statement.as_deref()));
    if statement.is_none() && matches!(claim, Claim::Fact { birthday: None, .. }) {
        return Err(Refusal::required("statement"));
    }
    let evidence_at = evidence_time(draft, fields)?;
    let confidence = fields.confidence;
    if confidence.is_some_and(|confidence| !(0.0..=1.0).contains(&confidence)) {
        return Err(Refusal::invalid("confidence", "must be from 0 to 1"));
    }
    let mut assertion = Assertion {
        statement: statement.map(|words| text::statement("statement", words)).transpose()?,
        claim,
        search: String::new(),
        period,
        status: Status::Active,
        authority: authority(draft),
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

fn sharing(draft: &Draft, base: Option<&Assertion>, fields: &AssertionFields) -> Result<Sharing> {
    let member = draft.context.viewer.member;
    let old = base.map_or(Sharing { captured_by: member, ..Sharing::default() }, |base| {
        base.making.sharing.clone()
    });
    let is_misplaced = member.is_none() && matches!(fields.matter, Some(Some(_)));
    text::absent(&[("matter", is_misplaced)], "can be given only in an organization's space")?;
    let matter = patched(&fields.matter, old.matter.as_deref());
    Ok(Sharing {
        matter: matter.map(|name| text::line("matter", name, limits::NAME_CHARS)).transpose()?,
        captured_by: if fields.statement.is_some() || fields.description.is_some() {
            member
        } else {
            old.captured_by
        },
        ..old
    })
}

fn further_people(
    draft: &Draft,
    base: Option<&Assertion>,
    fields: &AssertionFields,
) -> Result<Vec<Id>> {
    let Some(asked) = &fields.person_ids else {
        return Ok(base.map(|base| base.about.clone()).unwrap_or_default());
    };
    text::count("person_ids", asked.len(), 0, limits::FACT_PEOPLE)?;
    Ok(text::each("person_ids", asked, |person| draft.person("", *person))?
        .into_iter()
        .unique()
        .collect())
}

/// Whether words written for one claim can stand for its replacement. A plain fact is nothing
/// but its words; other words would contradict a changed structure.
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

pub fn search_text(assertion: &Assertion) -> String {
    let words = assertion.words();
    let structure = Assertion { statement: None, ..assertion.clone() }.words();
    match assertion.claim {
        Claim::Fact { birthday: None, .. } => normalise::searchable(&words),
        _ if words == structure => normalise::searchable(&words),
        _ => normalise::searchable(&format!("{words} {structure}")),
    }
}

fn evidence_time(draft: &Draft, fields: &AssertionFields) -> Result<Instant> {
    match &fields.evidence_at {
        None => Ok(draft.now()),
        Some(_) if !fields.evidence.is_empty() => {
            Err(Refusal::invalid("evidence_at", "is set by `evidence`"))
        }
        Some(given) => Ok(draft.past("evidence_at", given)?.min(draft.now())),
    }
}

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
    text::absent(&foreign, "does not belong to this kind of assertion")
}

fn party(
    draft: &Draft,
    (field, given): (&str, &Option<EndpointRef>),
    base: Option<&Claim>,
    place: usize,
) -> Result<Party> {
    match given {
        Some(endpoint) => draft.party(field, endpoint),
        None => (base.and_then(|base| base.parties().get(place).copied()))
            .ok_or_else(|| Refusal::required(field)),
    }
}

/// The two ends of a relationship or commitment, which must differ.
fn pair(
    draft: &Draft,
    first: (&str, &Option<EndpointRef>),
    second: (&str, &Option<EndpointRef>),
    base: Option<&Claim>,
) -> Result<(Party, Party)> {
    let ends = (party(draft, first, base, 0), party(draft, second, base, 1));
    let one = ends.0?;
    let other = ends.1?;
    let who = |party: Party| party.id().map(|id| draft.view().survivor(id));
    let is_new = first.1.is_some() || second.1.is_some();
    if is_new && (one == other || (who(one).is_some() && who(one) == who(other))) {
        return Err(Refusal::invalid(second.0, format!("must differ from `{}`", first.0)));
    }
    Ok((one, other))
}

fn fact(draft: &Draft, base: Option<&Claim>, fields: &AssertionFields) -> Result<Claim> {
    let (category, birthday) = match base {
        Some(Claim::Fact { category, birthday, .. }) => (*category, birthday.as_deref()),
        _ => (Category::Fact, None),
    };
    let birthday = patched(&fields.birthday, birthday);
    birthday.map(dates::check_birthday).transpose()?;
    Ok(Claim::Fact {
        subject: party(draft, ("subject", &fields.subject), base, 0)?,
        category: fields.category.unwrap_or(category),
        birthday: birthday.map(str::to_owned),
    })
}

fn relationship(draft: &Draft, base: Option<&Claim>, fields: &AssertionFields) -> Result<Claim> {
    let (predicate, qualifier) = match base {
        Some(Claim::Relationship { predicate, qualifier, .. }) => {
            (Some(*predicate), qualifier.as_deref())
        }
        _ => (None, None),
    };
    let predicate = fields.predicate.or(predicate).ok_or_else(|| Refusal::required("predicate"))?;
    let qualifier = patched(&fields.qualifier, qualifier)
        .map(|qualifier| text::line("qualifier", qualifier, limits::NAME_CHARS))
        .transpose()?;
    let (subject, object) =
        pair(draft, ("subject", &fields.subject), ("object", &fields.object), base)?;
    if predicate.is_kinship() || predicate == Predicate::Spouse {
        let is_organization = |party| matches!(party, Party::Organization(_));
        let ends = [("subject", is_organization(subject)), ("object", is_organization(object))];
        text::absent(&ends, "cannot be an organization for this predicate")?;
    }
    let (subject, predicate, object) = match predicate {
        Predicate::Child => (object, Predicate::Parent, subject),
        _ => (subject, predicate, object),
    };
    Ok(Claim::Relationship { subject, predicate, object, qualifier })
}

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
    // A corrected state was the true one all along, so it replaces the transitions too.
    let (state, transitions) =
        fields.state.map(|state| (state, Vec::new())).or(states).unwrap_or((usual, Vec::new()));
    let description = text::statement("description", description)?;
    let due = When::parse_optional("due", patched(&fields.due, due), zone)?;
    let (debtor, beneficiary) =
        pair(draft, ("debtor", &fields.debtor), ("beneficiary", &fields.beneficiary), base)?;
    Ok(Claim::Commitment { debtor, beneficiary, description, act, due, state, transitions })
}
