//! `./dev eval`: the quality of what is formed and recalled.

pub mod corpus;
mod language;
pub mod memory;
pub mod score;

use std::path::{Path, PathBuf};

use kith_domain::command::Findings;
use kith_formation::model::Model;

use self::{
    corpus::{Corpus, Turn},
    memory::Memory,
    score::Score,
};
use crate::{App, recall};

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
    /// Leave out the briefs, which need a server
    #[arg(long)]
    no_briefs: bool,
    /// The embedding model for the briefs, or off
    #[arg(long, default_value = kith_embedding::DEFAULT_MODEL)]
    embedding_model: String,
    #[command(flatten)]
    model: kith::ModelOptions,
}

pub async fn score(
    corpus: &Corpus,
    shows_faults: bool,
    extract: impl AsyncFn(&Turn) -> Vec<Findings>,
) -> Score {
    let mut score = Score::default();
    for scenario in &corpus.scenarios {
        let mut memory = Memory::default();
        for turn in &scenario.turns {
            let formed: Vec<_> = extract(turn)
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

async fn ask(model: &Model, turn: &Turn) -> Vec<Findings> {
    let (message, mut all) = (turn.message(), Vec::new());
    for segment in model.segments(&message) {
        all.extend(
            model
                .read(&message, &segment)
                .await
                .findings
                .inspect_err(|failure| eprintln!("{failure}")),
        );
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
    recall::mailbox::score(&app, &folder.join("mail/enron-derrick-j.tar.gz")).await;
}

pub async fn run(options: Options) {
    kith_sources::prepare_tls();
    let model = options.model.model().unwrap();
    for corpus in options.corpus.iter().map(|name| corpus::load(name)) {
        let shows_faults = options.faults && !"holdout".starts_with(&corpus.name);
        let built_in =
            score(&corpus, shows_faults, async |turn| vec![turn.message().extract()]).await;
        println!(
            "{} ({} model-labelled scenarios, digest {})",
            corpus.name,
            corpus.scenarios.len(),
            corpus.digest
        );
        print(kith_formation::BUILT_IN, &built_in);
        if let Some((model, _)) = &model {
            print(
                &model.extractor(),
                &score(&corpus, shows_faults, async |turn| ask(model, turn).await).await,
            );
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
