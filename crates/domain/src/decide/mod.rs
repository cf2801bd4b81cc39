//! Deciding: a command and the current state give new revisions, or a refusal.

mod arrival;
mod assertion;
mod conflict;
mod correction;
mod dossier;
mod draft;
mod erasure;
mod formation;
mod identity;
mod import;
mod interaction;
mod note;
mod organization;
mod owner;
mod person;
mod promotion;
mod reclassify;
mod room;
mod rule;
mod source;
mod text;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::draft::{Draft, Held};
pub use self::source::span as span_of;
pub(crate) use self::text::line as checked_line;
use crate::{
    Actor, Id, Instant, Kind, Refusal, Result, Revision, Sensitivity, State, Viewer,
    command::{Batch, Command, Fate, Formation, NoteResult},
    erasure::Secret,
    limits,
    policy::Policy,
    record::{OperationState, Owner},
};

/// All that a decision needs from the world besides the state.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    pub actor: Actor,
    pub ceiling: Sensitivity,
    pub viewer: Viewer,
    /// The command's recorded time.
    pub now: Instant,
    /// Randomness for new ids.
    pub seed: u64,
    /// The key of suppression hashes.
    pub secret: Secret,
}

/// Which records a command's reply shows. It is stored with the idempotency key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Record(Id),
    Correction {
        assertion: Id,
        replacement: Option<Id>,
    },
    Removal {
        assertion: Id,
        erasure: Id,
    },
    Batch(Vec<Outcome>),
    Arrived(Vec<Fate>),
    Formed(Formation),
    Noted(NoteResult),
    /// The dossier of this person.
    Dossier(Id),
    /// Records that a job changed, and that nobody is shown.
    Changed(Vec<Id>),
}

impl Outcome {
    /// The record that `$N` stands for.
    pub fn id(&self) -> Option<Id> {
        match *self {
            Outcome::Record(id) => Some(id),
            Outcome::Correction { assertion, replacement } => replacement.or(Some(assertion)),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Decision {
    pub revisions: Vec<Arc<Revision>>,
    pub outcome: Outcome,
}

/// Decides a command and applies its revisions to `state`. A refusal leaves `state` as it was.
///
/// If `state` is partial, the result stands only when [`State::take_missing`] is empty.
pub fn decide(state: &mut State, context: Context, command: &Command) -> Result<Decision> {
    let start = state.mark();
    let mut draft = Draft::new(state, context);
    let outcome =
        run(&mut draft, command).inspect(|_| promotion::note_corrections(&mut draft, start));
    let outcome = outcome.and_then(|outcome| {
        let within_limit = context.actor == Actor::SYSTEM
            || state.appended_since(start).len() <= limits::COMMAND_EVENTS;
        let problem = || format!("would append more than {} events", limits::COMMAND_EVENTS);
        within_limit.then_some(outcome).ok_or_else(|| Refusal::invalid("body", problem()))
    });
    if outcome.is_err() {
        state.roll_back(start);
    }
    Ok(Decision { outcome: outcome?, revisions: state.appended_since(start).cloned().collect() })
}

fn run(draft: &mut Draft, command: &Command) -> Result<Outcome> {
    let id = match command {
        Command::CreatePerson(new) => person::create(draft, new),
        Command::UpdatePerson { id, change } => person::update(draft, *id, change),
        Command::CreateOrganization(new) => organization::create(draft, new),
        Command::UpdateOrganization { id, change } => organization::update(draft, *id, change),
        Command::UpdateOwner(change) => owner::update(draft, change),
        Command::CreateAssertion(fields) => assertion::create(draft, fields),
        Command::CreateInteraction(fields) => interaction::create(draft, fields),
        Command::CorrectInteraction { id, correction } => {
            interaction::correct(draft, *id, correction)
        }
        Command::CreateSource(new) => source::create(draft, new, Default::default()),
        Command::ReclassifySource(id, asked) => reclassify::source(draft, *id, asked),
        Command::ReclassifyConversation(id, asked) => reclassify::conversation(draft, *id, asked),
        Command::Tell(telling) => return formation::tell(draft, telling).map(Outcome::Formed),
        Command::Note(asked) => return note::store(draft, asked).map(Outcome::Noted),
        Command::Form(read) => return formation::form_stored(draft, read).map(Outcome::Changed),
        Command::Relink(asked) => return Ok(Outcome::Changed(identity::relink::run(draft, asked))),
        Command::Rule(step) => return rule::step(draft, step),
        Command::Promotion(step) => promotion::step(draft, step),
        Command::ProposeRoomFact(new) => room::propose(draft, new),
        Command::EditRoomFact(id, change) => room::edit(draft, *id, change),
        Command::Dossier(person, step) => {
            return dossier::step(draft, *person, step).map(Outcome::Dossier);
        }
        Command::Identity(request) => identity::request(draft, request),
        Command::DecideSuggestion { id, decision } => {
            identity::decide_suggestion(draft, *id, decision)
        }
        Command::Dedupe(proposals) => {
            let made = identity::automatic::dedupe(draft, proposals);
            return Ok(Outcome::Batch(made.into_iter().map(Outcome::Record).collect()));
        }
        Command::Erase(_) | Command::EraseWith(..) => {
            Err(Refusal::invalid("phase", "needs its reach worked out first"))
        }
        Command::ErasureStep(step) => return erasure::step(draft, step),
        Command::Withhold(all) => {
            all.iter().for_each(|words| source::withhold(draft, words.clone()));
            return Ok(Outcome::Changed(Vec::new()));
        }
        Command::Import(step) => return import::step(draft, step),
        Command::Readmit(asked) => erasure::readmit(draft, asked),
        Command::ApplyPolicy(policy) => identity::upgrade::apply(draft, policy),
        Command::RestatePolicy => {
            let policy = draft.state.keyed::<Policy>(Kind::Policy.key()).pop().map(Held::from);
            policy.map(|policy| draft.revise(policy)).ok_or(Refusal::not_found("space"))
        }
        Command::OpenSpace => {
            draft.add(Sensitivity::Public, Policy::standard().clone());
            Ok(draft.add(Sensitivity::Sensitive, Owner::default()))
        }
        Command::CorrectAssertion(correction) => return correction::apply(draft, correction),
        Command::Batch(writes) => return batch(draft, writes),
    };
    id.map(Outcome::Record)
}

fn batch(draft: &mut Draft, Batch { writes }: &Batch) -> Result<Outcome> {
    text::count("writes", writes.len(), 1, limits::BATCH_WRITES)?;
    let mut outcomes = Vec::with_capacity(writes.len());
    let mut first_refusal = None;
    for (index, write) in writes.iter().enumerate() {
        let outcome = run(draft, write);
        draft.earlier.push(outcome.as_ref().ok().and_then(Outcome::id));
        match outcome {
            Ok(outcome) => outcomes.push(outcome),
            Err(refusal) => {
                first_refusal.get_or_insert(refusal.within(&format!("writes[{index}]")));
                // While lookups are unanswered, going on finds all of them in one pass.
                if !draft.state.is_lacking() {
                    break;
                }
            }
        }
    }
    first_refusal.map_or(Ok(Outcome::Batch(outcomes)), Err)
}

/// Checks that an operation is a preview that can still be applied.
fn check_preview(draft: &Draft, state: OperationState, expires_at: Option<Instant>) -> Result<()> {
    let refuse = |code, advice| Err(Refusal::conflict("operation_id", code, advice));
    if state != OperationState::Preview {
        refuse("already_applied", "was applied already; read it to see its state")
    } else if expires_at.is_some_and(|expiry| draft.now() > expiry) {
        refuse("preview_expired", "has expired; make a new preview")
    } else {
        Ok(())
    }
}
