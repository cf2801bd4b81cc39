//! Forming records from what was found in a message. Each finding stands or falls alone.

mod aliases;
mod bindings;
mod cast;
mod claims;
mod figures;
mod namesakes;
mod progress;
mod remarks;
mod reports;
mod scene;
mod stored;

use itertools::Itertools;
pub use stored::print_of;

use self::{cast::Cast, scene::Scene};
use super::{draft::Draft, source, text};
use crate::{
    Id, Result,
    command::{Finding, Findings, Formation, Found, IngestMessage, Objection, Rejection},
    limits,
    record::{Form, Withholding},
};

type Verdict<T> = std::result::Result<T, Objection>;

pub fn tell(draft: &mut Draft, telling: &IngestMessage) -> Result<Formation> {
    let speaker =
        telling.speaker.as_ref().map(|name| text::line("author", name, limits::NAME_CHARS));
    let form = Form {
        speaker: speaker.transpose()?,
        timezone: telling.findings.timezone.clone(),
        proposed: telling.is_proposed,
        ..Form::default()
    };
    let source = source::create(draft, &telling.source, form)?;
    Ok(form_from(draft, source, &telling.findings))
}

/// Returns the records that were made or changed. A message that is gone by now is passed over.
pub fn form_stored(draft: &mut Draft, read: &[(Id, Findings)]) -> Result<Vec<Id>> {
    source::check_no_cleanup(draft)?;
    let start = draft.state.mark();
    let formed =
        read.iter().flat_map(|(source, findings)| form(draft, *source, findings)).collect_vec();
    let appended = draft.state.appended_since(start).map(|revision| revision.family());
    Ok(appended.unique().filter(|id| formed.contains(id)).collect())
}

pub fn form(draft: &mut Draft, source: Id, findings: &Findings) -> Vec<Id> {
    form_from(draft, source, findings).formed
}

fn form_from(draft: &mut Draft, source: Id, findings: &Findings) -> Formation {
    let rejected = findings.rejected.clone();
    let mut done = Formation { source, formed: Vec::new(), rejected, to_forget: Vec::new() };
    let Some(scene) = Scene::of(draft, source, findings) else { return done };
    let mut cast = Cast::new(&scene);
    let mut withheld = Vec::new();
    // Namesakes are told apart before anything is said of either, and ties come before the rest
    // so that it is about someone who has joined.
    let turn = |finding: &&Finding| match finding.found {
        Found::Distinct(_) => 0,
        _ if scene.ties(finding) => 1,
        Found::Alias { .. } => 2,
        _ => 3,
    };
    for finding in findings.found.iter().sorted_by_key(turn) {
        let start = draft.state.mark();
        let before = cast.clone();
        let verdict = apply(draft, &mut cast, finding);
        if matches!(verdict, Err(Objection::NeverRemember | Objection::Suppressed)) {
            withheld.push(finding.span.clone());
        }
        match verdict {
            Ok(people) if matches!(finding.found, Found::Forget(_)) => {
                done.to_forget.extend(people)
            }
            Ok(records) => done.formed.extend(records),
            Err(reason) => {
                draft.state.roll_back(start);
                cast = before;
                let is_idle = finding.is_amendment && reason != Objection::Corrected;
                done.rejected
                    .extend((!is_idle).then_some(Rejection { index: finding.index, reason }));
            }
        }
    }
    withheld.extend(remarks::link_people(draft, &mut cast));
    source::withhold(draft, Withholding::new(source, withheld));
    done.formed = done.formed.into_iter().unique().collect();
    done.rejected.sort_by_key(|rejection| rejection.index);
    done
}

fn apply(draft: &mut Draft, cast: &mut Cast, finding: &Finding) -> Verdict<Vec<Id>> {
    let is_owners = cast.scene.is_owners_chat() && !finding.is_tentative && !finding.is_hearsay;
    match &finding.found {
        Found::Distinct(_) | Found::Forget(_) | Found::Alias { .. } if !is_owners => {
            Err(Objection::NotTheOwner)
        }
        Found::Distinct(pair) => namesakes::tell_apart(draft, cast, *pair),
        Found::Forget(who) => {
            let person = cast.party(draft, *who, finding)?.person().ok_or(Objection::Unclear)?;
            Ok(vec![draft.view().survivor(person)])
        }
        Found::Alias { who, name } => {
            let person = cast.party(draft, *who, finding)?.person().ok_or(Objection::Unclear)?;
            aliases::record(draft, cast.scene, person, *name).map(|()| Vec::new())
        }
        Found::Transition(progress) => progress::record(draft, cast, finding, progress),
        Found::Interaction { .. } => reports::record(draft, cast, finding),
        _ => claims::record(draft, cast, finding),
    }
}
