//! The collision suite, which checks that different people are never taken for one.
//!
//! Each line of `collision_suite.jsonl` is a fictional, model-labelled case. It lists `arrivals`,
//! which are people whom the owner adds and messages that mention someone, and each says in `who`
//! which person is really meant. Every case is played in every order of arrival.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    Id,
    command::Command,
    identity::duplicates,
    record::{Mention, Person},
    test_space::TestSpace,
};

/// Writes one arrival, and returns the record that it made, unless it was refused.
fn arrive(space: &mut TestSpace, arrival: &Value) -> Option<Id> {
    let name = &arrival["name"];
    let endpoint = ["email", "phone", "handle"]
        .into_iter()
        .find_map(|kind| Some((kind, arrival[kind].as_str()?)));
    let (role, mention) = match (arrival["via"].as_str().unwrap(), endpoint) {
        ("organization", _) => {
            return space.try_write(json!({ "create_organization": { "name": name } })).ok();
        }
        ("owner", _) => {
            let identifier = |(kind, value)| {
                json!({
                    "kind": kind, "value": value, "namespace": arrival["namespace"],
                    "valid_from": arrival["at"], "valid_to": arrival["until"],
                })
            };
            let identifiers = Vec::from_iter(endpoint.map(identifier));
            return space.try_write(json!({ "create_person": { "display_name": name, "identifiers": identifiers } })).ok();
        }
        (via, Some((kind, value))) => {
            let (author, role) =
                if via == "sent" { ("owner", "recipient") } else { ("other", "sender") };
            (
                author,
                json!({ "quote": value, "kind": kind, "namespace": arrival["namespace"], "name": name, "role": role }),
            )
        }
        (_, None) => ("owner", json!({ "quote": name, "tied_to_owner": true })),
    };
    let text = format!("{} {}", name.as_str().unwrap_or(""), endpoint.unwrap_or_default().1);
    space.try_write(json!({ "create_source": {
            "conversation": "only", "key": space.state.position().to_string(), "role": role, "sent_at": arrival["at"],
            "text": text, "mentions": [mention],
        }})).ok()
}

/// Returns the person whom the record that an arrival `made` stands for in the end.
fn person_of(space: &TestSpace, made: Id) -> Option<Id> {
    let mentioned =
        space.state.referrers::<Mention>(made).into_iter().find(|mention| mention.source == made);
    let person = mentioned.map_or(Some(made), |mention| mention.resolution.person)?;
    space.view().get::<Person>(person).map(|_| space.view().survivor(person))
}

/// Plays the arrivals of a case in one order, runs the duplicate pass, and says what is wrong with
/// the result.
fn faults(case: &Value, order: &[usize]) -> Vec<String> {
    let mut space = TestSpace::new();
    let owner = &case["owner"];
    let arrivals = case["arrivals"].as_array().unwrap();
    let addresses = Vec::from_iter(owner["email"].as_str().map(|value| json!({ "value": value })));
    let names = Vec::from_iter(owner["name"].as_str());
    space.write(json!({ "update_owner": { "names": names, "addresses": addresses, "country": owner["country"] } }));
    let mut made = vec![None; arrivals.len()];
    order.iter().for_each(|at| made[*at] = arrive(&mut space, &arrivals[*at]));
    let proposals = duplicates::find(space.view(), &Default::default());
    space.decide(Command::Dedupe(proposals)).unwrap();

    let person = |at: usize| person_of(&space, made[at]?);
    let same = |a: usize, b: usize| person(a).is_some() && person(a) == person(b);
    let mixed = (0..arrivals.len())
        .tuple_combinations()
        .filter(|(a, b)| same(*a, *b) && arrivals[*a]["who"] != arrivals[*b]["who"]);
    let admitted =
        (0..arrivals.len()).filter(|at| arrivals[*at]["who"] == "nobody" && person(*at).is_some());
    let linked: Vec<(usize, usize)> =
        serde_json::from_value(case["linked"].clone()).unwrap_or_default();
    (mixed.map(|pair| format!("false merge of {pair:?}")))
        .chain(admitted.map(|at| format!("{at} is no person")))
        .chain(
            linked
                .into_iter()
                .filter(|(a, b)| !same(*a, *b))
                .map(|pair| format!("{pair:?} not linked")),
        )
        .collect()
}

#[test]
fn no_order_of_arrival_gives_a_false_merge() {
    let cases = include_str!("collision_suite.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases = cases.collect_vec();
    assert!(cases.len() >= 100);
    let failed = cases.iter().filter_map(|case| {
        let count = case["arrivals"].as_array().unwrap().len();
        let (faults, order) = (0..count)
            .permutations(count)
            .map(|order| (faults(case, &order), order))
            .find(|(faults, _)| !faults.is_empty())?;
        Some(format!("{} in order {order:?}: {}", case["name"], faults.join("; ")))
    });
    let failed = failed.collect_vec();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}
