//! The benchmark. Each figure is printed beside a bare PostgreSQL baseline from the same run,
//! with fsync and row-level security on.

mod dedupe;
mod erasure;
mod extraction;
mod import;
mod load;
mod reads;
mod rebuild;
mod writes;

use std::path::{Path, PathBuf};

use crate::App;

#[derive(clap::Args)]
pub struct Options {
    /// Use a twentieth of the load, and fewer samples
    #[arg(long)]
    quick: bool,
    /// Keep the database here, and reuse its load on the next run
    #[arg(long)]
    data: Option<PathBuf>,
    /// Run only these of: reads, rebuild, online, writes, dedupe, erasure (which uses up the busiest person), extraction, import
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
}

pub async fn run(program: &Path, options: Options) {
    let app = App::private(program, options.data.clone()).await;
    let scale = if options.quick { 20 } else { 1 };
    let wanted =
        |part: &str| options.only.is_empty() || options.only.iter().any(|only| only == part);
    let needs_load = ["reads", "rebuild", "online", "erasure"].into_iter().any(wanted);
    let load = if needs_load { Some(load::ensure(&app, scale).await) } else { None };
    println!("\n{:<52} {:>14} {:>14} {:>7}", "", "Kith", "baseline", "ratio");
    if let Some(load) = load.as_ref().filter(|_| wanted("reads")) {
        reads::run(&app, load, if options.quick { 100 } else { 500 }).await;
    }
    if wanted("rebuild") {
        rebuild::run(&app).await;
    }
    if let Some(load) = load.as_ref().filter(|_| wanted("online")) {
        rebuild::under_load(&app, load).await;
    }
    if wanted("writes") {
        writes::run(&app, if options.quick { 1.5 } else { 8.0 }).await;
    }
    if wanted("dedupe") {
        dedupe::run(&app, if options.quick { 2_000 } else { 10_000 }).await;
    }
    if let Some(load) = load.as_ref().filter(|_| wanted("erasure")) {
        erasure::run(&app, load).await;
    }
    if wanted("extraction") {
        extraction::run(if options.quick { 0.2 } else { 2.0 });
    }
    if wanted("import") {
        import::run(&app, 100_000 / scale, if options.quick { 1.0 } else { 10.0 }).await;
    }
}

fn row(work: &str, kith: f64, baseline: f64, unit: &str) {
    let digits = if unit == "ms" { 2 } else { 0 };
    let [shown, base] = [kith, baseline].map(|value| format!("{value:.digits$} {unit}"));
    println!("{work:<52} {shown:>14} {base:>14} {:>6.2}x", kith / baseline);
}
