//! An import's stages. Only a queued one takes messages, so cancelling it fences every slice.

use super::{
    Outcome, arrival,
    draft::{Draft, Held},
    identity::automatic,
    source, text,
};
use crate::{
    Id, Refusal, Result,
    command::{ImportStep, Report},
    dates::Period,
    limits, normalise,
    record::{Import, Label, Order, OriginKind, OwnerAddress, Stage},
};

pub fn step(draft: &mut Draft, step: &ImportStep) -> Result<Outcome> {
    match step {
        ImportStep::Open(import, sensitivity) => {
            draft.require_owner("Authorization")?;
            let sensitivity = draft.classify(*sensitivity)?;
            let by = draft.context.actor.kind;
            let held = Held { id: draft.mint(), number: 0, by, sensitivity, body: import.clone() };
            append(draft, held).map(Outcome::Record)
        }
        ImportStep::Move { id, stage, report } => {
            advance(draft, *id, *stage, report).map(Outcome::Record)
        }
        ImportStep::Slice { id, arrivals } => {
            let import = draft.find::<Import>("id", *id)?;
            if import.body.stage != Stage::Queued {
                return Err(not_running());
            }
            source::check_no_cleanup(draft)?;
            arrival::receive_all(draft, &import, arrivals).map(Outcome::Arrived)
        }
    }
}

fn not_running() -> Refusal {
    Refusal::conflict("id", "not_running", "the import is not running; read it to see its state")
}

fn advance(draft: &mut Draft, id: Id, stage: Stage, report: &Option<Report>) -> Result<Id> {
    let mut import = draft.find::<Import>("id", id)?;
    if draft.context.actor != crate::Actor::SYSTEM {
        draft.require_owner("Authorization")?;
    }
    match (import.body.stage, stage) {
        (Stage::Queued, Stage::Queued) | (Stage::Cancelled, Stage::Cancelled) => return Ok(id),
        (Stage::Completed, Stage::Queued) => {
            return Err(Refusal::conflict("id", "completed", "the import is complete"));
        }
        (Stage::Queued, _) | (_, Stage::Queued) | (Stage::Failed, Stage::Cancelled) => {}
        _ => return Err(not_running()),
    }
    import.body.stage = stage;
    import.body.problem = None;
    if let Some(Report { tally, failures, problem }) = report.clone() {
        import.body = Import { tally, failures, problem, ..import.body };
    }
    append(draft, import)
}

fn append(draft: &mut Draft, mut import: Held<Import>) -> Result<Id> {
    let Import { order, stage, origin, added, .. } = &mut import.body;
    if *stage == Stage::Queued {
        added.extend(add_to_owner(draft, order)?);
        let account = order.account.as_ref();
        *origin = account
            .map(|name| source::named_origin(draft, OriginKind::Account, name, import.sensitivity))
            .transpose()?;
    }
    Ok(draft.revise(import))
}

/// Takes back the addresses and names that an import gave the owner, unless another import has them.
pub fn take_from_owner(draft: &mut Draft, id: Id) -> Option<Id> {
    let mut owner = Held::from(draft.state.owner()?);
    let added = &draft.state.get::<Import>(id)?.body.added;
    let others = draft.state.keyed::<Import>(Import::started_key());
    let orders = others.iter().filter(|other| other.id() != id).map(|other| &other.body.order);
    let shared: Vec<String> = orders
        .flat_map(|order| order.me.iter().chain(&order.names))
        .map(|text| normalise::name(text))
        .collect();
    let stays = |label: &Label| {
        !added.contains(&label.normalised) || shared.contains(&normalise::name(&label.value))
    };
    let before = owner.body.clone();
    owner.body.addresses.retain(|own| stays(&own.label));
    owner.body.names.retain(stays);
    (owner.body != before).then(|| draft.revise(owner))
}

/// Returns what was new.
fn add_to_owner(draft: &mut Draft, order: &Order) -> Result<Vec<String>> {
    let mut owner = draft.state.owner().map(Held::from).ok_or(Refusal::not_found("owner"))?;
    let before = owner.body.clone();
    for address in &order.me {
        let label = normalise::contact(address, before.country.as_deref());
        let label =
            label.ok_or(Refusal::invalid("me", "must be mail addresses or phone numbers"))?;
        if !owner.body.addresses.iter().any(|own| own.label.same_as(&label)) {
            owner.body.addresses.push(OwnerAddress { label, period: Period::default() });
        }
    }
    text::count("me", owner.body.addresses.len(), 0, limits::IDENTIFIERS)?;
    for name in order.names.iter().filter_map(|name| text::name("me", name).ok()) {
        if owner.body.names.len() < limits::IDENTIFIERS
            && !owner.body.names.iter().any(|own| own.same_as(&name))
        {
            owner.body.names.push(name);
        }
    }
    // Texts give numbers as they are dialled at home.
    let home = owner.body.addresses.iter().find_map(|own| normalise::country_of(&own.label));
    owner.body.country = before.country.clone().or(home);
    if owner.body != before {
        draft.revise(owner.clone());
        automatic::repair_admissions(draft, &owner.body);
    }
    let addresses = owner.body.addresses[before.addresses.len()..].iter().map(|own| &own.label);
    Ok(addresses
        .chain(&owner.body.names[before.names.len()..])
        .map(|label| label.normalised.clone())
        .collect())
}
