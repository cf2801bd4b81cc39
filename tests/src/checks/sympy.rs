//! Checks identity resolution on the names and addresses of SymPy's contributors. The project's
//! `.mailmap` says who is who. Each name and address is sent as the recipient of a mail from the
//! owner, on the date of its first use.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{App, Client, SPACE, id, mail};

/// A contributor, by their canonical name and address in `.mailmap`.
#[derive(PartialEq, Eq, Hash)]
struct Contributor {
    name: String,
    address: String,
}

/// The contributor whom each of Kith's people really is, by the person's id.
type Truth<'a> = HashMap<String, &'a Contributor>;

/// A name and an address that were used together in a commit.
struct Row {
    name: String,
    address: String,
    date: String,
    who: Contributor,
}

fn read(path: &Path) -> Vec<Row> {
    let text =
        std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let row = |line: &str| {
        let cell = line.split('\t').map(str::to_owned).collect_vec();
        Row {
            name: cell[0].clone(),
            address: cell[1].clone(),
            date: cell[5].clone(),
            who: Contributor { name: cell[2].clone(), address: cell[3].clone() },
        }
    };
    text.lines().skip(1).map(row).sorted_by_key(|row| row.date.clone()).collect()
}

/// Prints a percentage, and asserts that it is at least `floor`.
fn report(what: &str, hits: usize, total: usize, floor: f64) {
    let share = 100.0 * hits as f64 / total as f64;
    println!("sympy: {what}: {share:.1}% ({hits} of {total})");
    assert!(share >= floor, "{what} is below {floor}%");
}

/// Sends a mail for each row, and returns each mail's mention as it was first resolved. A mail that
/// was refused gives null.
async fn send(client: &Client, rows: &[Row]) -> Vec<Value> {
    let mut mentions = Vec::new();
    for row in rows {
        let reply =
            client.post("/sources", mail("owner", &row.name, &row.address, &row.date)).await;
        assert!(reply.is_ok() || reply.status == 400, "{reply:?}");
        mentions.push(reply.body["mentions"][0].clone());
    }
    mentions
}

/// Runs the check on the table of contributors at `path`.
pub async fn run(program: &Path, path: &Path) {
    let rows = read(path);
    let app = App::start(program).await;
    let mentions = send(&app.owner, &rows).await;
    let truth = check_links(&rows, &mentions);
    check_suggestions(&app, &truth).await;
    check_automatic_merges(&app, &rows, truth).await;
    app.assert_verified().await;
}

/// Scores the links that were made as the mail arrived, and returns whom each new person stands for.
fn check_links<'a>(rows: &'a [Row], mentions: &[Value]) -> Truth<'a> {
    let holders = rows
        .iter()
        .map(|row| (row.address.to_lowercase(), &row.who))
        .unique()
        .map(|(address, _)| address)
        .counts();
    // Each of Kith's people stands for the contributor whose mail created them.
    let mut truth = HashMap::new();
    let mut seen = HashSet::new();
    let mut links = 0;
    let mut right = 0;
    let mut resolvable = 0;
    let mut found = 0;
    for (row, mention) in rows.iter().zip(mentions) {
        let person = mention["person_id"].as_str();
        let is_link = person.is_some_and(|person| truth.contains_key(person));
        let is_right = person
            .is_some_and(|person| *truth.entry(person.to_owned()).or_insert(&row.who) == &row.who)
            && is_link;
        // A row is resolvable if its address was seen before and only ever belongs to one
        // contributor.
        let is_resolvable =
            !seen.insert(row.address.to_lowercase()) && holders[&row.address.to_lowercase()] == 1;
        links += usize::from(is_link);
        right += usize::from(is_right);
        resolvable += usize::from(is_resolvable);
        found += usize::from(is_resolvable && is_right);
    }
    report("automatic-link precision", right, links, 99.5);
    report("recall on resolvable pairs", found, resolvable, 90.0);
    let abstained = mentions.iter().filter(|mention| mention["person_id"].is_null());
    let reasons = abstained.map(|mention| mention["reason"].as_str().unwrap_or("refused")).counts();
    let total: usize = reasons.values().sum();
    println!(
        "sympy: abstentions: {total} of {} {:?}",
        rows.len(),
        reasons.iter().sorted().collect_vec()
    );

    truth
}

/// Scores the merges that the duplicate pass suggests.
async fn check_suggestions(app: &App, truth: &Truth<'_>) {
    let space = app.space_id(SPACE).await;
    let pass = app.kith.people.dedupe(space).await.unwrap().body;
    assert!(pass.merged.is_empty(), "nothing is decisive before the owner has given an address");
    let who = |person: kith_domain::Id| truth[&person.to_string()];
    let correct = pass
        .suggested
        .iter()
        .filter(|pair| who(pair.source.id) == who(pair.target.id))
        .collect_vec();
    report("suggestion precision", correct.len(), pass.suggested.len(), 85.0);
    // All but one of a contributor's entries are duplicates. A duplicate counts as found if a
    // correct merge is suggested for it.
    let duplicates = truth.len() - truth.values().unique().count();
    report(
        "suggestion recall",
        correct.iter().unique_by(|pair| pair.source.id).count(),
        duplicates,
        55.0,
    );
}

/// Has the owner add everyone under their canonical name and address, and scores the merges that
/// the duplicate pass then makes by itself.
async fn check_automatic_merges<'a>(app: &App, rows: &'a [Row], mut truth: Truth<'a>) {
    let space = app.space_id(SPACE).await;
    for who in rows.iter().map(|row| &row.who).unique() {
        let person = json!({ "display_name": who.name, "identifiers": [{ "kind": "email", "value": who.address }] });
        let reply = app.owner.post("/people", person).await;
        truth.extend(reply.is_ok().then(|| (id(&reply.body), who)));
    }
    let merged = app.kith.people.dedupe(space).await.unwrap().body.merged;
    let who = |person: Option<kith_domain::Id>| truth[&person.unwrap().to_string()];
    let right = merged.iter().filter(|merge| who(merge.source_id) == who(merge.target_id)).count();
    report("automatic-merge precision, once the owner gives addresses", right, merged.len(), 99.5);
}
