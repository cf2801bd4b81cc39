//! Measures the import of a made-up mailbox: its rate, its memory, and how much it slows a client.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::PathBuf,
    process::{Child, Stdio},
    time::{Duration, Instant},
};

use kith_domain::Id;
use kith_projections::{fold::Rows, schema::Table, store};
use kith_replay::Walk;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::Value;

use super::print_row;
use crate::App;

const ROUNDS: u8 = 3;
const ROUND_SECONDS: f64 = 10.0;
const SYLLABLES: [&str; 16] = [
    "ba", "do", "fi", "ga", "ke", "lu", "mo", "ni", "pa", "ro", "si", "tu", "ve", "wa", "yo", "zu",
];

/// A made-up word. Each group of four bits of `number` chooses one syllable.
pub fn word(number: usize, syllables: usize) -> String {
    (0..syllables).map(|place| SYLLABLES[number >> (4 * place) & 15]).collect()
}

/// Writes an mbox file. Two mails in five are from the owner, one in four has a Cc, and a few
/// correspondents have most of the mail.
fn mailbox(app: &App, messages: usize) -> PathBuf {
    let path = app.folder.path().join(format!("{messages}.mbox"));
    let mut file = BufWriter::new(File::create(&path).unwrap());
    let mut random = StdRng::seed_from_u64(1);
    for number in 0..messages {
        let mut someone = || {
            let who = (random.random::<f64>().powi(3) * messages as f64 / 20.0) as usize;
            format!("A{} O{} <{}@example.org>", word(who * 7, 2), word(who, 4), word(who, 4))
        };
        let me = "Vi Tormar <me@example.org>".to_owned();
        let other = someone();
        let (from, to) = if number % 5 < 2 { (me, other) } else { (other, me) };
        let copied = if number % 4 == 0 {
            format!("Cc: {}, {}\n", someone(), someone())
        } else {
            String::new()
        };
        let mut line =
            || (0..11).map(|_| word(random.random_range(0..4096), 3)).collect::<Vec<_>>().join(" ");
        let subject = line();
        let body = [line(), line(), line(), line()].join(".\n");
        let quoted = [line(), line(), line(), line()].join("\n> ");
        let date = kith_domain::Instant(
            1_500_000_000_000_000 + random.random_range(0..200_000_000i64) * 1_000_000,
        );
        let date = date.to_string().replace(".000000", "");
        writeln!(
            file,
            "From - Mon Jan  1 00:00:00 2020\nFrom: {from}\nTo: {to}\n{copied}Date: {date}"
        )
        .unwrap();
        writeln!(
            file,
            "Message-ID: <{number}@example.org>\nSubject: {subject}\n\n{body}\n\n> {quoted}\n"
        )
        .unwrap();
    }
    file.flush().unwrap();
    path
}

/// A `kith import` process, and the space into which it imports.
struct RunningImport {
    child: Child,
    space: String,
}

/// What a finished import cost.
pub struct ImportCost {
    seconds: f64,
    peak_megabytes: Option<u64>,
    pub space: String,
}

/// Starts importing a made-up mailbox into a new space.
fn start(app: &App, messages: usize) -> RunningImport {
    let path = mailbox(app, messages);
    let space = format!("personal:user:{:x}", rand::random::<u64>());
    let mut command =
        app.command(&["import", "--json", "--all", "--me", "me@example.org", "--space", &space]);
    RunningImport { child: command.arg(path).stdout(Stdio::piped()).spawn().unwrap(), space }
}

/// Imports a made-up mailbox into a new space, and waits for it to finish.
pub fn import(app: &App, messages: usize) -> ImportCost {
    let RunningImport { mut child, space } = start(app, messages);
    let started = Instant::now();
    let peak = super::peak_memory(&mut child);
    let report: Value = serde_json::from_reader(child.stdout.take().unwrap()).unwrap();
    assert_eq!(report["imported"], messages);
    ImportCost { seconds: started.elapsed().as_secs_f64(), peak_megabytes: peak, space }
}

/// The baseline: the seconds that it takes only to insert a space's rows into tables with the same
/// indexes, a thousand events to a commit.
async fn bare_inserts(app: &App, space: Id) -> f64 {
    let tables =
        Table::ALL.iter().map(|table| table.create("bare") + &table.create_indexes("bare"));
    app.tamper(&format!(
        "DROP SCHEMA IF EXISTS bare CASCADE; CREATE SCHEMA bare AUTHORIZATION kith_owner; SET ROLE kith_owner;
         CREATE TABLE bare.event (LIKE kith.event INCLUDING INDEXES); {}",
        tables.collect::<String>()
    ))
    .await;
    let database = app.database();
    let mut walk = Walk::new(space);
    let mut spent = Duration::ZERO;
    let mut reading = database.read(space).await.unwrap();
    while let Some(events) = walk.next(&mut reading).await.unwrap() {
        for events in events.chunks(1_000) {
            let first = events[0].envelope.position;
            let last = events[events.len() - 1].envelope.position;
            let rows = Rows::of_records(events).unwrap();
            let started = Instant::now();
            let mut tx = database.maintain(false).await.unwrap();
            let log = "INSERT INTO bare.event SELECT * FROM kith.event WHERE space = $1 AND position BETWEEN $2 AND $3";
            sqlx::query(log)
                .bind(space.0)
                .bind(first.0)
                .bind(last.0)
                .execute(tx.connection())
                .await
                .unwrap();
            store::insert(&mut tx, "bare", &rows).await.unwrap();
            tx.commit().await.unwrap();
            spent += started.elapsed();
        }
    }
    drop(reading);
    app.tamper("DROP SCHEMA bare CASCADE").await;
    spent.as_secs_f64()
}

/// For `ROUND_SECONDS`, writes a fact and reads a profile again and again. Adds the milliseconds of
/// each such turn to `times`.
async fn time_client_turns(app: &App, space: &str, times: &mut Vec<f64>) {
    let client = app.client(space, Default::default()).await;
    let person = client.person("Ro Talvik").await;
    let started = Instant::now();
    while started.elapsed().as_secs_f64() < ROUND_SECONDS {
        let turn = Instant::now();
        client.fact(&person, "Prefers the early train.").await;
        client.get(&format!("/people/{person}")).await.ok();
        times.push(turn.elapsed().as_secs_f64() * 1e3);
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// Prints the rate of an import, and how its time grows with the size of the mailbox.
pub async fn run(app: &App, messages: usize) {
    let tenth = import(app, messages / 10).seconds;
    let ImportCost { seconds: whole, peak_megabytes: peak, space } = import(app, messages);
    let bare = bare_inserts(app, app.space_id(&space).await).await;
    print_row(
        &format!("import of {messages} messages"),
        messages as f64 / whole,
        messages as f64 / bare,
        "/s",
    );
    print_row("  its time, beside that of a tenth of them", whole * 1e3, tenth * 1e3, "ms");
    peak.iter().for_each(|peak| println!("  its peak memory: {peak} MB"));
}

/// Compares a client's latency during an import with its latency without one. The two alternate, so
/// that both are measured on a database of the same size.
pub async fn beside_a_client(app: &App, messages: usize) {
    let mut during = Vec::new();
    let mut idle = Vec::new();
    let mut imported = 0;
    for _ in 0..ROUNDS {
        let RunningImport { mut child, space } = start(app, messages);
        let client = app.client(&space, Default::default()).await;
        let progress = async || client.all("/people/imports").await.pop().unwrap_or_default();
        while progress().await["state"] != "running" {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        let before = progress().await["imported"].as_u64().unwrap();
        time_client_turns(app, &space, &mut during).await;
        let after = progress().await;
        assert_eq!(after["state"], "yielding");
        imported += after["imported"].as_u64().unwrap() - before;
        child.kill().and_then(|()| child.wait()).unwrap();
        time_client_turns(app, &space, &mut idle).await;
    }
    let p95 = |times: &mut Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() * 95 / 100]
    };
    print_row(
        "a write and a profile during an import, p95",
        p95(&mut during),
        p95(&mut idle),
        "ms",
    );
    println!(
        "  meanwhile it imported {:.0} messages a second",
        imported as f64 / ROUND_SECONDS / f64::from(ROUNDS)
    );
}
