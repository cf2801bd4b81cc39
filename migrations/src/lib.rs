//! Forward-only SQL for the log, its roles and row-level security.
//!
//! A released file is never edited: its checksum is stored, and start-up would stop.

use sqlx::{
    SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
};

/// Creates the two roles and the `kith` schema where they are missing.
pub const ROLES: &str = include_str!("../sql/roles.sql");

const MIGRATIONS: &[(&str, &str)] = &[
    ("log", include_str!("../sql/0001_log.sql")),
    ("erasure", include_str!("../sql/0002_erasure.sql")),
    ("jobs", include_str!("../sql/0003_jobs.sql")),
    ("imports", include_str!("../sql/0004_imports.sql")),
    ("extraction", include_str!("../sql/0005_extraction.sql")),
    ("traces", include_str!("../sql/0006_traces.sql")),
    ("grants", include_str!("../sql/0007_grants.sql")),
    ("sessions", include_str!("../sql/0008_sessions.sql")),
    ("search", include_str!("../sql/0009_search.sql")),
    ("staged withholdings", include_str!("../sql/0010_staged_withholdings.sql")),
];

/// The version of the newest migration.
pub const LATEST: i64 = MIGRATIONS.len() as i64;

/// The migrations, to be run as `kith_owner`.
pub fn migrator() -> Migrator {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    let mut migrator = Migrator::with_migrations(migrations.collect());
    migrator.dangerous_set_table_name("kith.migration");
    migrator
}
