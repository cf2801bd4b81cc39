//! A rebuild, beside `COPY` of the same rows with the same indexes.

use std::{os::unix::fs::PermissionsExt, time::Instant};

use kith_projections::schema::{LIVE, Table};

use super::row;
use crate::App;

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
