//! The baseline for writes: Message DB, another event store on PostgreSQL. It is installed from its
//! npm package and driven by pgbench.

use std::{fs, path::Path, process::Command};

use crate::App;

/// The SQL files that install it, in the order in which its own installer runs them.
const FILES: &str = "schema/message-store extensions/pgcrypto tables/messages types/message functions/hash-64 \
    functions/category functions/acquire-lock functions/id functions/cardinal-id functions/stream-version \
    functions/write-message indexes/messages-id indexes/messages-stream indexes/messages-category";

/// The calls of `write_message` per second. The clients are spread over so many categories, which
/// stand for Kith's spaces.
pub async fn rate(app: &App, clients: usize, categories: usize, seconds: f64) -> f64 {
    let package =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("js/node_modules/@eventide/message-db/database");
    let files = FILES
        .split_whitespace()
        .map(|name| fs::read_to_string(package.join(format!("{name}.sql"))).unwrap());
    app.tamper(&format!(
        "DROP SCHEMA IF EXISTS message_store CASCADE; SET search_path = message_store, public; {}",
        files.collect::<String>()
    ))
    .await;
    let script = format!(
        "\\set category :client_id % {categories}\n\\set stream random(1, 10000)
         SELECT write_message(gen_random_uuid()::varchar, ('space' || :category || '-' || :stream)::varchar, 'Noted', '{{\"statement\": \"Prefers the early train.\"}}');"
    );
    let mut pgbench = Command::new(kith::cluster::binaries(None).unwrap().join("pgbench"));
    pgbench
        .env("PGOPTIONS", "-c search_path=message_store,public")
        .args(["--no-vacuum", "--protocol=prepared", "--file"])
        .arg(app.file("write.sql", script));
    let output = pgbench
        .args([
            format!("--client={clients}"),
            format!("--time={}", seconds.ceil()),
            app.database_url.clone(),
        ])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout).unwrap();
    report.split("tps = ").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok()).unwrap()
}
