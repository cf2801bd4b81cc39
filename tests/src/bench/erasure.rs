//! Measures erasure: whether a small preview slows down as the space grows, and what it costs to
//! forget the person with the most links.

use std::time::Instant;

use serde_json::Value;

use super::{import, load::Load, print_row};
use crate::{App, Client, id, items};

const SAMPLES: usize = 41;

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// A person to forget, with a client of their space.
struct Target {
    client: Client,
    person: String,
}

/// Imports a mailbox into a new space, and then ten mails to one more person, who is the target.
async fn mailbox_with_ten_links(app: &App, messages: usize) -> Target {
    let space = import::import(app, messages).space;
    let mail = |day: usize| {
        format!(
            "From - Mon Jan  1 00:00:00 2020\nFrom: Vi Tormar <me@example.org>\n\
             To: Zelda Quarrington <zelda@example.net>\nDate: {day} Jan 2020 09:00:00 +0000\n\
             Subject: Kiln {day}\n\nZelda, the kiln is free on day {day}.\n\n"
        )
    };
    let path = app.folder.path().join("ten.mbox");
    std::fs::write(&path, (1..=10).map(mail).collect::<String>()).unwrap();
    app.run(&format!("import {} --all --me me@example.org --space {space}", path.display())).ok();
    let client = app.client(&space, Default::default()).await;
    let person = id(&items(&client.get("/people?text=Quarrington").await.ok())[0]);
    Target { client, person }
}

/// Times the preview of forgetting someone with ten mails, alternating between a large mailbox and
/// one of a tenth the size.
pub async fn preview_as_the_space_grows(app: &App, messages: usize) {
    let small = mailbox_with_ten_links(app, messages / 10).await;
    let large = mailbox_with_ten_links(app, messages).await;
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..SAMPLES {
        for (Target { client, person }, times) in [&small, &large].into_iter().zip(&mut times) {
            let started = Instant::now();
            let preview = client.preview_erasure("person", person, true).await;
            times.push(milliseconds(started));
            assert_eq!(preview["counts"]["sources"], 10);
        }
    }
    let [in_small, in_large] = times.map(median);
    print_row(
        &format!("preview of ten links, {messages} mails; a tenth"),
        in_large,
        in_small,
        "ms",
    );
}

/// The baseline for cleanup: the milliseconds that one UPDATE takes to blank the events of a
/// preview. It is rolled back.
async fn bare_update(app: &App, preview: &Value) -> f64 {
    let sql = "UPDATE kith.event e SET salt = NULL, content = NULL FROM kith.doomed d
               WHERE d.erasure = $1::uuid AND e.space = d.space AND e.position = d.position";
    let mut connection = app.admin().await;
    sqlx::raw_sql("ANALYZE kith.doomed; BEGIN").execute(&mut connection).await.unwrap();
    let started = Instant::now();
    sqlx::query(sql).bind(id(preview)).execute(&mut connection).await.unwrap();
    let spent = milliseconds(started);
    sqlx::raw_sql("ROLLBACK").execute(&mut connection).await.unwrap();
    spent
}

/// Forgets the person with the most links, and times the preview, the hiding and the cleanup.
pub async fn forget_the_busiest(app: &App, load: &Load) {
    let client = &app.owner;
    let busiest = id(&load.people[0]);
    let mut writes = Vec::new();
    for _ in 0..SAMPLES {
        let started = Instant::now();
        client.fact(&id(&load.people[1]), "Prefers the early train.").await;
        writes.push(milliseconds(started));
    }
    let started = Instant::now();
    let preview = client.preview_erasure("person", &busiest, false).await;
    let previewing = milliseconds(started);
    let bare = bare_update(app, &preview).await;

    let started = Instant::now();
    let erasure = client.apply_erasure(&preview).await.ok();
    let hiding = milliseconds(started);
    assert_eq!(client.get(&format!("/people/{busiest}")).await.status, 404);
    client.completed(&erasure).await;
    let cleaning = milliseconds(started);

    let links = &preview["counts"]["participants"];
    print_row(
        &format!("hiding a person with {links} links; one write"),
        hiding,
        median(writes),
        "ms",
    );
    print_row("their preview and cleanup; a bare UPDATE", previewing + cleaning, bare, "ms");
    let counts = preview["counts"].as_object().unwrap().values();
    let records: u64 = counts.filter_map(Value::as_u64).sum();
    println!(
        "The preview took {:.1} s, and the cleanup of {records} records {:.1} s",
        previewing / 1e3,
        cleaning / 1e3
    );
}
