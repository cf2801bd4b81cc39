//! `kith-lab`: the benchmark, the evaluation, the simulation and the checks on public data.
//!
//! Given any other command, this binary acts as `kith` itself. The tests start it as their server,
//! so that the server is always built from the same sources as they are.

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use kith_tests::{bench, checks, eval, simulation};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Lab {
    /// Measure Kith beside bare PostgreSQL
    Bench(bench::Options),
    /// Score what is formed and recalled
    Eval(Box<eval::Options>),
    /// Run the simulation under faults, for each seed from FIRST up to END
    Simulate { first: u64, end: u64 },
    /// Fill the small file system at FOLDER while Kith writes to it, and check that nothing is lost
    FillDisk { folder: PathBuf },
    /// Check Kith against public data
    Check {
        folder: PathBuf,
        #[arg(long, value_delimiter = ',', value_parser = ["mail", "recall", "contributors", "legislators"])]
        only: Vec<String>,
    },
}

fn main() -> ExitCode {
    if !std::env::args().nth(1).is_some_and(|command| {
        ["bench", "check", "eval", "simulate", "fill-disk"].contains(&&*command)
    }) {
        return kith::main();
    }
    let program = std::env::current_exe().unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        match Lab::parse() {
            Lab::Bench(options) => bench::run(&program, options).await,
            Lab::Eval(options) => eval::run(*options).await,
            Lab::Simulate { first, end } => {
                println!("{:#?}", simulation::run(&program, first..end).await)
            }
            Lab::FillDisk { folder } => checks::full_disk(&program, &folder).await,
            Lab::Check { folder, only } => checks::run(&program, &folder, &only).await,
        }
    });
    ExitCode::SUCCESS
}
