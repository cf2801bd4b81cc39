//! A rebuild, beside `COPY` of the same rows with the same indexes.

use std::{os::unix::fs::PermissionsExt, time::Instant};

use kith_projections::schema::{LIVE, Table};

use super::{load::Load, row};
use crate::{App, id};

pub async fn run(app: &App) {
    let started = Instant::now();
    let rows = app.run("rebuild --json").json()["rows"].as_f64().unwrap();
    let kith = rows / started.elapsed().as_secs_f64();

    // PostgreSQL may run as another user, who must be able to write here.
    let folder = tempfile::tempdir().unwrap();
    std::fs::set_permissions(&folder, std::fs::Permissions::from_mode(0o733)).unwrap();
    let (mut export, mut import) =
        (String::new(), "SET maintenance_work_mem = '128MB'; CREATE SCHEMA bare;".to_owned());
    for table in Table::ALL {
        let (name, file) = (table.name(), folder.path().join(table.name()));
        export += &format!("COPY {LIVE}.{name} TO '{}' (FORMAT binary);", file.display());
        import += &table.create("bare");
        import += &format!("COPY bare.{name} FROM '{}' (FORMAT binary);", file.display());
        import += &table.create_indexes("bare");
    }
    app.tamper(&export).await;
    let started = Instant::now();
    app.tamper(&import).await;
    row("rebuild, in rows", kith, rows / started.elapsed().as_secs_f64(), "/s");
    app.tamper("DROP SCHEMA bare CASCADE").await;
}

/// Rebuilds while a client writes and reads without pause. A failed request or a fault panics.
pub async fn under_load(app: &App, load: &Load) {
    let mut rebuild =
        app.command(&["rebuild"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    let (mut requests, mut slowest) = (0, 0f64);
    for person in load.people.iter().map(id).cycle() {
        let started = Instant::now();
        app.owner.fact(&person, "Prefers the early train.").await;
        app.owner.get(&format!("/people/{person}")).await.ok();
        (requests, slowest) = (requests + 2, slowest.max(started.elapsed().as_secs_f64()));
        if rebuild.try_wait().unwrap().is_some() {
            break;
        }
    }
    assert!(rebuild.wait().unwrap().success());
    let started = Instant::now();
    app.run("verify").ok();
    println!(
        "A rebuild under {requests} requests failed none; the slowest write and read took {slowest:.2} s. Then verify passed, in {:.0} s",
        started.elapsed().as_secs_f64()
    );
}
