//! Checks the central invariant on random histories: at every cutoff, the live projections, rebuilt
//! projections and a fold of the log agree, and no later write changes an earlier answer.
//! `KITH_SEEDS=100..200` runs other seeds.

use std::collections::BTreeMap;

use itertools::Itertools;
use kith_domain::{Position, Sensitivity};
use kith_log::Event;
use kith_replay::{Fold, Question};
use kith_tests::{
    App, Client, SPACE,
    histories::{COMMANDS, History},
    id,
};
use serde_json::{Value, json};

use crate::{agent, app};

const STEPS: usize = 140;

/// A cutoff, and what is asked at it.
#[derive(Clone, Copy, Debug)]
struct Probe {
    position: i64,
    question: Question,
}

/// The answers for the whole space and for one person, through HTTP.
async fn served_answers(client: &Client, Probe { position, question }: Probe) -> Value {
    let Question { as_of, ceiling, include_inactive, person } = question;
    let clocks = format!("ceiling={ceiling}&as_of={as_of}&known_position={position}");
    let list = async |path: &str| {
        client.all(&format!("{path}{clocks}&include_inactive={include_inactive}&limit=20")).await
    };
    let mut answers = json!({
        "people": client.all(&format!("/people?{clocks}&state=active&state=provisional&state=merged")).await,
        "organizations": list("/organizations?").await,
        "assertions": list("/memories?").await,
    });
    let Some(person) = person else { return answers };
    let profile = client.get(&format!("/people/{person}?{clocks}")).await;
    if profile.is_ok() {
        answers["person"] = json!({
            "identifiers": profile.body["identifiers"],
            "assertions": list(&format!("/memories?subject={person}&")).await,
            "interactions": list(&format!("/people/{person}/history?")).await,
        });
    }
    answers
}

/// What search finds at a cutoff, for the words of all that is claimed there.
async fn search_hits(client: &Client, probe: Probe, served_answers: &Value) -> Value {
    let Question { as_of, ceiling, .. } = probe.question;
    let statements =
        kith_tests::texts(served_answers["assertions"].as_array().unwrap(), "statement").join(" ");
    let text: String = "note ".chars().chain(statements.chars().take(2_000)).collect();
    let path = format!("/search?ceiling={ceiling}&as_of={as_of}&known_position={}", probe.position);
    client.ask(&path, json!({ "text": text })).await.ok()
}

/// The answers of `served_answers`, worked out from the log alone.
fn folded_answers(events: &[Event], Probe { position, question }: Probe) -> Value {
    let mut fold = Fold::new(Position(position));
    events.iter().for_each(|event| fold.apply(event).unwrap());
    let space = fold.account(&Question { person: None, ..question }).unwrap();
    let people = space.people.iter().map(|entry| &entry.person).collect_vec();
    let mut answers = json!({ "people": people, "organizations": space.organizations, "assertions": space.assertions });
    if let Some(own) = question.person.and_then(|_| fold.account(&question)) {
        answers["person"] = json!({
            "identifiers": own.people[0].identifiers, "assertions": own.assertions, "interactions": own.interactions,
        });
    }
    answers
}

/// A copy of a JSON value without the fields that have these names, at any depth.
pub fn without(answer: &Value, names: &[&str]) -> Value {
    match answer {
        Value::Array(items) => items.iter().map(|item| without(item, names)).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(name, _)| !names.contains(&name.as_str()));
            Value::Object(kept.map(|(name, value)| (name.clone(), without(value, names))).collect())
        }
        other => other.clone(),
    }
}

/// Drops the `sensitivity` fields, because raising one is the only thing that may change about the
/// past.
fn without_sensitivity(answer: &Value) -> Value {
    without(answer, &["sensitivity"])
}

/// What was asked and answered while a history was being written.
struct Observations {
    probes: Vec<ProbeRecord>,
    searches: Vec<SearchRecord>,
}

struct ProbeRecord {
    probe: Probe,
    /// The answers just after the cutoff. They are kept only at the highest ceiling, where a
    /// later rise in sensitivity cannot hide a record.
    at_the_time: Option<Value>,
}

struct SearchRecord {
    probe: Probe,
    /// The answers from which the search's words were taken.
    answers: Value,
    hits: Value,
}

/// Writes a random history, and asks a random question after each command that is accepted.
async fn write_and_observe(app: &App, history: &mut History) -> Observations {
    use Sensitivity::{Internal, Restricted, Sensitive};
    let mut probes = Vec::new();
    let mut searches = Vec::new();
    for _ in 0..STEPS {
        let Some(position) = history.step().await else { continue };
        if probes.len() % 20 == 19 {
            app.kith.people.dedupe(app.space_id(SPACE).await).await.unwrap();
        }
        let question = Question {
            as_of: history
                .pick(&["2020-06-10", "2021-03-15T12:00:00Z", "2023-01-01", "2100-01-01"])
                .parse()
                .unwrap(),
            ceiling: history.pick(&[Internal, Sensitive, Restricted, Restricted]),
            include_inactive: history.pick(&[true, false]),
            person: history.any("/people").map(|person| person.parse().unwrap()),
        };
        let probe = Probe { position, question };
        let at_the_time = match question.ceiling {
            Restricted => Some(without_sensitivity(&served_answers(&app.owner, probe).await)),
            _ => None,
        };
        if let Some(answers) = at_the_time.as_ref().filter(|_| probes.len() % 3 == 0) {
            let hits = search_hits(&app.owner, probe, answers).await;
            searches.push(SearchRecord { probe, answers: answers.clone(), hits });
        }
        probes.push(ProbeRecord { probe, at_the_time });
    }
    Observations { probes, searches }
}

/// Checks the invariant on one seed, and returns how often each kind of command was accepted.
async fn check(seed: u64) -> BTreeMap<&'static str, usize> {
    let app = app().await;
    let mut history = History::new(seed, app.owner.clone(), agent(&app).await);
    let Observations { probes, searches } = write_and_observe(&app, &mut history).await;
    let events = app.events().await;
    for ProbeRecord { probe, at_the_time } in &probes {
        let live = served_answers(&app.owner, *probe).await;
        assert_eq!(
            live,
            folded_answers(&events, *probe),
            "seed {seed}: live and fold differ at {probe:?}"
        );
        if let Some(then) = at_the_time {
            assert_eq!(
                &without_sensitivity(&live),
                then,
                "seed {seed}: the past changed at {probe:?}"
            );
        }
    }
    app.assert_verified().await;
    // The rebuild compares every row of every table, which covers every cutoff.
    assert_eq!(
        app.kith.audit.rebuild(&|_| ()).await.unwrap().differing_tables,
        Some(vec![]),
        "seed {seed}"
    );
    for ProbeRecord { probe, .. } in probes.iter().step_by(8) {
        assert_eq!(
            served_answers(&app.owner, *probe).await,
            folded_answers(&events, *probe),
            "seed {seed}: rebuilt, {probe:?}"
        );
    }
    // The search index was built write by write above. It is now loaded from the rebuilt tables,
    // and must give the same hits.
    assert!(searches.iter().any(|search| search.hits["items"] != json!([])), "seed {seed}");
    for SearchRecord { probe, answers, hits: at_the_time } in &searches {
        assert_eq!(
            &search_hits(&app.owner, *probe, answers).await,
            at_the_time,
            "seed {seed}: {probe:?}"
        );
    }
    let by_name = app.owner.all("/people").await.iter().map(id).sorted().collect_vec();
    assert_eq!(
        app.owner.all("/people?sort=recent&limit=3").await.iter().map(id).sorted().collect_vec(),
        by_name
    );
    merge_and_undo(&app.owner, &by_name, seed).await;
    erase_at_random(
        &app,
        &mut history,
        &probes.iter().map(|record| record.probe).collect_vec(),
        seed,
    )
    .await;
    history.accepted
}

/// Erases random records. At every cutoff, the answers while the cleanup is pending must equal
/// those after it, and those of a fold.
async fn erase_at_random(app: &App, history: &mut History, probes: &[Probe], seed: u64) {
    for round in 0..5 {
        let Some(preview) = history.preview_erasure().await else { continue };
        app.pause_cleanup().await;
        let erasure = app.owner.apply_erasure(&preview).await.ok();
        let probes = probes.iter().skip(round).step_by(9).map(|probe| Probe {
            question: Question { ceiling: Sensitivity::Restricted, ..probe.question },
            ..*probe
        });
        let mut hidden = Vec::new();
        for probe in probes {
            hidden.push((probe, without_sensitivity(&served_answers(&app.owner, probe).await)));
        }
        app.resume_cleanup().await;
        app.kith.erasure.clean_up(app.space_id(SPACE).await).await.unwrap();
        app.owner.completed(&erasure).await;
        let events = app.events().await;
        for (probe, while_pending) in hidden {
            let live = served_answers(&app.owner, probe).await;
            assert_eq!(
                without_sensitivity(&live),
                while_pending,
                "seed {seed}: cleanup changed {probe:?} after {preview}"
            );
            assert_eq!(
                live,
                folded_answers(&events, probe),
                "seed {seed}: live and fold differ at {probe:?} after {preview}"
            );
        }
        for claim in app.owner.all("/memories?include_inactive=true").await {
            assert_ne!(
                claim["evidence"],
                json!([]),
                "seed {seed}: {claim} has no evidence after {preview}"
            );
        }
        for _ in 0..6 {
            history.step().await;
        }
    }
    app.assert_verified().await;
}

/// Merging two people and undoing it gives back every earlier answer.
async fn merge_and_undo(client: &Client, people: &[String], seed: u64) {
    for (source, target) in people.iter().tuples().take(3) {
        let answers = async || {
            let position = client.get("/people").await.position.unwrap();
            let as_of = "2100-01-01".parse().unwrap();
            let ceiling = Sensitivity::Restricted;
            let question = |id: &String| Question {
                as_of,
                ceiling,
                person: id.parse().ok(),
                include_inactive: true,
            };
            let [one, other] = [source, target]
                .map(|id| served_answers(client, Probe { position, question: question(id) }));
            // The merge and its undoing both revise a claim whose mention the merge resolved, so
            // the fields of the revision are ignored.
            without(
                &json!([one.await, other.await]),
                &["revision", "position", "recorded_at", "actor"],
            )
        };
        let before = answers().await;
        let merge = json!({ "operation": "merge", "source_id": source, "target_id": target, "override_keep_apart": true });
        let merge = client.operate(merge).await;
        assert_ne!(answers().await, before, "seed {seed}");
        client.operate(json!({ "operation": "undo", "operation_id": merge["id"] })).await;
        assert_eq!(
            answers().await,
            before,
            "seed {seed}: undo did not give the earlier answers back"
        );
    }
}

#[tokio::test]
async fn live_rebuilt_and_folded_answers_agree_and_the_past_never_changes() {
    let mut accepted = Vec::new();
    for seed in kith_tests::seeds(0..4) {
        accepted.extend(
            check(seed).await.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name),
        );
    }
    assert_eq!(COMMANDS.iter().find(|command| !accepted.contains(command)), None, "never accepted");
}
