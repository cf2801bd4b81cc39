//! Checks two properties on random histories. An identity operation does what its preview said.
//! Forgetting someone leaves every record that has no link to them and none of their full
//! identifiers.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use kith_domain::{Id, Kind, Position, Record, Revision};
use kith_tests::{App, histories::History, id};
use serde_json::Value;

use crate::{agent, app};

async fn revisions(app: &App) -> Vec<Revision> {
    app.events().await.iter().filter_map(|event| event.revision().unwrap()).collect()
}

/// The people whom a record is filed under.
fn filed_under(revision: &Revision) -> Vec<Id> {
    match &revision.record {
        Record::Identifier(identifier) => vec![identifier.person],
        Record::Mention(mention) => Vec::from_iter(mention.resolution.person),
        Record::Participant(share) => Vec::from_iter(share.party.person()),
        _ => revision.depends_on.clone(),
    }
}

/// Checks an operation that was just applied against its preview. `log` ends with its events.
fn check_operation(preview: &Value, done: &Value, log: &[Revision], since: Position) {
    assert_eq!(done["counts"], preview["counts"], "{preview}");
    let appended = log.iter().filter(|revision| revision.position > since);
    let revised = appended.filter(|revision| revision.number > 1).collect_vec();
    for (name, kind) in [
        ("identifiers", Kind::Identifier),
        ("mentions", Kind::Mention),
        ("assertions", Kind::Assertion),
        ("interactions", Kind::Participant),
    ] {
        let changed = revised.iter().filter(|one| one.kind() == kind).unique_by(|one| one.id);
        let announced = preview["counts"][name].as_u64().unwrap();
        assert!(changed.count() as u64 <= announced, "more {name} changed than in {preview}");
    }
}

/// Asserts that each record selected for a split or an assignment is afterwards filed under the
/// target.
fn check_moved(request: &Value, done: &Value, log: &[Revision]) {
    let target: Id = done["target_id"].as_str().unwrap().parse().unwrap();
    let selected = request["selected_ids"].as_array().cloned();
    for record in selected.unwrap_or_else(|| vec![request["source_id"].clone()]) {
        let record: Id = record.as_str().unwrap().parse().unwrap();
        let latest = log.iter().rfind(|revision| revision.id == record).unwrap();
        let mut shares = log.iter().filter(|one| one.family() == record);
        let is_shared = shares.any(|share| filed_under(share).contains(&target));
        assert!(filed_under(latest).contains(&target) || is_shared, "{latest:?} after {request}");
    }
}

#[tokio::test]
async fn every_identity_operation_does_what_its_preview_said() {
    let mut checked = BTreeSet::new();
    for seed in kith_tests::seeds(0..3) {
        let app = app().await;
        let mut history = History::new(seed, app.owner.clone(), agent(&app).await);
        for _ in 0..160 {
            history.step().await;
            let Some(operation) = history.last_operation.take() else { continue };
            let log = revisions(&app).await;
            let since = Position(operation.previewed_at);
            check_operation(&operation.preview, &operation.done, &log, since);
            let kind = operation.request["operation"].as_str().unwrap().to_owned();
            if kind == "split" || kind == "assign" {
                check_moved(&operation.request, &operation.done, &log);
            }
            checked.insert(kind);
        }
    }
    let all = ["assign", "keep_apart", "merge", "not_a_person", "split", "undo"];
    assert_eq!(checked.iter().collect_vec(), all);
}

/// The records that are tied to some people by a chain of links, or that hold one of their labels. A chain
/// runs through messages, claims and interactions, and never through another person.
fn related(log: &[Revision], people: &[Id], labels: &[String]) -> HashSet<Id> {
    let mut related: HashSet<Id> = people.iter().copied().collect();
    loop {
        let known = related.len();
        for revision in log {
            let content = serde_json::to_string(&revision.record).unwrap();
            let is_named = revision.kind() != Kind::Person
                && labels.iter().any(|label| content.contains(label));
            let is_linked = revision.depends_on.iter().any(|target| related.contains(target));
            if !is_named && !is_linked && !related.contains(&revision.id) {
                continue;
            }
            related.insert(revision.id);
            match &revision.record {
                Record::Mention(mention) => related.extend([mention.source]),
                Record::Evidence(link) => related.extend([link.source, link.subject]),
                Record::Participant(share) => related.extend([share.interaction]),
                Record::Identifier(_) => {}
                _ => related.extend([revision.family()]),
            }
        }
        if related.len() == known {
            return related;
        }
    }
}

#[tokio::test]
async fn forgetting_leaves_whatever_has_no_link_and_no_full_identifier() {
    // Records of these kinds are erased only when the last record that used them is.
    let containers = [Kind::Origin, Kind::Organization];
    for seed in kith_tests::seeds(0..3) {
        let app = app().await;
        let mut history = History::new(seed, app.owner.clone(), agent(&app).await);
        for _ in 0..120 {
            history.step().await;
        }
        app.owner.tell("2024-01-01", "The ship Ana and the ship Bo carry a Kit each.").await;
        for with_sources in [true, false, true] {
            let person = history.pick(&app.owner.all("/people").await);
            let preview = app.owner.preview_erasure("person", &id(&person), with_sources).await;
            let people: Vec<Id> =
                serde_json::from_value(preview["roots"]["records"].clone()).unwrap();
            let before = revisions(&app).await;
            let labels = before.iter().filter_map(|one| match &one.record {
                Record::Identifier(held) if people.contains(&held.person) => {
                    Some(held.label.value.clone())
                }
                _ => None,
            });
            let full = labels.filter(|label| label.contains([' ', '@']) || !label.is_ascii());
            let related = related(&before, &people, &full.collect_vec());
            app.owner.completed(&app.owner.apply_erasure(&preview).await.ok()).await;
            let left: HashSet<Position> =
                revisions(&app).await.iter().map(|one| one.position).collect();
            let erased = before.iter().filter(|one| !left.contains(&one.position)).collect_vec();
            assert!(!erased.is_empty());
            let in_container = |one: &Revision| {
                let mut targets = before.iter().filter(|other| one.depends_on.contains(&other.id));
                targets.any(|target| target.kind() == Kind::Organization)
            };
            for gone in erased {
                let may_go = related.contains(&gone.id) || containers.contains(&gone.kind());
                assert!(may_go || in_container(gone), "seed {seed}: {gone:?} went with {person}");
                let is_other_person = gone.kind() == Kind::Person && !people.contains(&gone.id);
                assert!(!is_other_person, "seed {seed}: {gone:?} went with {person}");
            }
        }
    }
}
