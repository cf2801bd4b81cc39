//! Measures a rebuild of the projections. The baseline is a `COPY` of the same rows into tables
//! with the same indexes.

use std::{
    os::unix::fs::PermissionsExt,
    process::Stdio,
    time::{Duration, Instant},
};

use kith_projections::schema::{LIVE, Table};

use super::{load::Load, print_row};
use crate::{App, id};

/// Prints the rate and the memory of a rebuild with no other work going on.
pub async fn run(app: &App) {
    let started = Instant::now();
    let mut rebuild = app.command(&["rebuild", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let peak = super::peak_memory(&mut rebuild);
    let report: serde_json::Value =
        serde_json::from_reader(rebuild.stdout.take().unwrap()).unwrap();
    let rows = report["rows"].as_f64().unwrap();
    let kith = rows / started.elapsed().as_secs_f64();

    // PostgreSQL may run as another user, who must be able to write here.
    let folder = tempfile::tempdir().unwrap();
    std::fs::set_permissions(&folder, std::fs::Permissions::from_mode(0o733)).unwrap();
    let mut export = String::new();
    let mut import = "SET maintenance_work_mem = '128MB'; CREATE SCHEMA bare;".to_owned();
    for table in Table::ALL {
        let name = table.name();
        let file = folder.path().join(table.name());
        export += &format!("COPY {LIVE}.{name} TO '{}' (FORMAT binary);", file.display());
        import += &table.create("bare");
        import += &format!("COPY bare.{name} FROM '{}' (FORMAT binary);", file.display());
        import += &table.create_indexes("bare");
    }
    app.tamper(&export).await;
    let started = Instant::now();
    app.tamper(&import).await;
    print_row("rebuild, in rows", kith, rows / started.elapsed().as_secs_f64(), "/s");
    println!("  it took {:.0} s, and at most {} MB", rows / kith, peak.unwrap_or_default());
    app.tamper("DROP SCHEMA bare CASCADE").await;
}

/// What a client saw.
struct ClientRun {
    requests: usize,
    /// The 95th percentile of the reads, in milliseconds.
    read_p95: f64,
}

/// Writes a fact and reads a profile by turns, until `is_over` says to stop after so many turns.
async fn run_client(app: &App, load: &Load, mut is_over: impl FnMut(usize) -> bool) -> ClientRun {
    let mut times = Vec::new();
    for person in load.people.iter().map(id).cycle().step_by(37) {
        app.owner.fact(&person, "Prefers the early train.").await;
        let started = Instant::now();
        app.owner.get(&format!("/people/{person}")).await.ok();
        times.push(started.elapsed().as_secs_f64() * 1e3);
        tokio::time::sleep(Duration::from_millis(10)).await;
        if is_over(times.len()) {
            break;
        }
    }
    times.sort_by(f64::total_cmp);
    ClientRun { requests: 2 * times.len(), read_p95: times[times.len() * 95 / 100] }
}

/// Rebuilds while a client writes and reads. A failed request or a fault panics.
pub async fn under_load(app: &App, load: &Load) {
    let mut rebuild = app.command(&["rebuild"]).stdout(Stdio::null()).spawn().unwrap();
    let ClientRun { requests, read_p95: during } =
        run_client(app, load, |_| rebuild.try_wait().unwrap().is_some()).await;
    assert!(rebuild.wait().unwrap().success());
    let idle = run_client(app, load, |turns| turns >= 500.min(requests / 2)).await.read_p95;
    print_row("p95, profile, during a rebuild beside idle", during, idle, "ms");
    let started = Instant::now();
    app.run("verify").ok();
    println!(
        "  none of {requests} requests failed; verify, with the projections, then passed in {:.0} s",
        started.elapsed().as_secs_f64()
    );
}
