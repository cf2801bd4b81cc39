//! `./dev eval`: scores what the extractors form, and what briefs recall.

pub mod corpus;
mod language;
pub mod memory;
pub mod score;

use std::{
    cell::Cell,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use kith_domain::{command::Findings, limits, record::Author};
use kith_formation::model::Model;

use self::{
    corpus::{Corpus, Turn},
    memory::Memory,
    score::Score,
};
use crate::{App, checks, recall};

#[derive(clap::Args)]
pub struct Options {
    /// The public data; without it, only the scenarios are scored
    #[arg(env = "KITH_PUBLIC_DATA")]
    folder: Option<PathBuf>,
    /// The corpora, by the start of their file names
    #[arg(long, value_delimiter = ',', default_value = "development,traps,holdout")]
    corpus: Vec<String>,
    /// List each fault, but never the holdout's
    #[arg(long)]
    faults: bool,
    /// Score only the first so many scenarios of each corpus, as a slow model needs
    #[arg(long, value_name = "N")]
    scenarios: Option<usize>,
    /// Leave out the briefs, which need a server
    #[arg(long)]
    no_briefs: bool,
    /// The embedding model for the briefs, or off
    #[arg(long, default_value = kith_embedding::DEFAULT_MODEL)]
    embedding_model: String,
    #[command(flatten)]
    model: kith::ModelOptions,
}

/// Scores an extractor on a corpus. `extract` is given the earlier turns and the present one.
pub async fn score(
    corpus: &Corpus,
    shows_faults: bool,
    extract: impl AsyncFn(&[Turn], &Turn) -> Vec<Findings>,
) -> Score {
    let mut score = Score::default();
    for scenario in &corpus.scenarios {
        let mut memory = Memory::default();
        for (index, turn) in scenario.turns.iter().enumerate() {
            let formed: Vec<_> = extract(&scenario.turns[..index], turn)
                .await
                .into_iter()
                .flat_map(|findings| memory.tell(turn, findings))
                .collect();
            let faults = score.add(&formed, &turn.expect);
            if shows_faults && !faults.is_empty() {
                println!("{} {}\n    {}", scenario.id, turn.text, faults.join("\n    "));
            }
        }
    }
    score
}

/// Has a model read a turn, and returns the findings that pass the check against the turn's words.
/// Adds the number that fail it to `rejected`.
async fn extract_with_model(
    model: &Model,
    earlier: &[Turn],
    turn: &Turn,
    rejected: &Cell<usize>,
) -> Vec<Findings> {
    let by_people = earlier.iter().filter(|turn| turn.role != Author::Assistant);
    let earlier = by_people.map(Turn::message).tail(limits::EARLIER_TURNS).collect_vec();
    let message = turn.message();
    let mut all = Vec::new();
    for segment in model.segments_after(&earlier, &message) {
        match model.read(&message, &segment).await.findings {
            Ok(findings) => {
                rejected.set(rejected.get() + findings.rejected.len());
                all.push(findings);
            }
            Err(failure) => eprintln!("{failure}"),
        }
    }
    all
}

fn print(
    extractor: &str,
    Score { precision, recall, direction, dates, abstentions, by_kind }: &Score,
) {
    println!(
        "  {extractor}: precision {precision}, recall {recall}, direction {direction}, dates {dates}, abstentions {abstentions}"
    );
    by_kind.iter().for_each(|(kind, [precision, recall])| {
        println!("    {kind}: precision {precision}, recall {recall}")
    });
}

async fn score_recall(folder: &Path, embedding_model: &str) {
    let mut app = App::start(&std::env::current_exe().unwrap()).await;
    app.use_embedding_model(embedding_model);
    recall::chats::score(&app, &folder.join("recall"), usize::MAX).await.print();
    checks::unpack(&folder.join("mail/enron-derrick-j.tar.gz"), &app.folder.path().join("enron"));
    recall::mailbox::score(&app, "enron").await;
}

/// Scores the corpora, and then the public data if its folder is given.
pub async fn run(options: Options) {
    kith_sources::prepare_tls();
    let model = options.model.model().unwrap();
    for mut corpus in options.corpus.iter().map(|name| corpus::load(name)) {
        corpus.scenarios.truncate(options.scenarios.unwrap_or(usize::MAX));
        let shows_faults = options.faults && !"holdout".starts_with(&corpus.name);
        let built_in =
            score(&corpus, shows_faults, async |_, turn| vec![turn.message().extract()]).await;
        println!(
            "{} ({} model-labelled scenarios, digest {})",
            corpus.name,
            corpus.scenarios.len(),
            corpus.digest
        );
        print(kith_formation::BUILT_IN, &built_in);
        if let Some((model, _)) = &model {
            let rejected = Cell::new(0);
            let read = async |earlier: &[Turn], turn: &Turn| {
                extract_with_model(model, earlier, turn, &rejected).await
            };
            print(&model.extractor(), &score(&corpus, shows_faults, read).await);
            println!("    The gate stopped {} of its items.", rejected.get());
        }
    }
    match &options.folder {
        Some(folder) => {
            language::dates(folder, options.faults);
            language::intents(folder);
            if !options.no_briefs {
                score_recall(folder, &options.embedding_model).await;
            }
        }
        None => println!(
            "No folder of public data was given, so dates, mail intents and recall were not scored."
        ),
    }
}
