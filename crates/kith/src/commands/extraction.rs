//! `kith reextract`, and the flags that name a model.

use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use kith_domain::Instant;
use kith_formation::model::{Micros, Model};
use kith_service::{Extraction, ExtractionState, Extractor, Kith, Reextract};

use super::Session;
use crate::{cli::Usage, output::Lines};

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// An OpenAI-compatible endpoint, such as http://127.0.0.1:11434/v1; its key is read from KITH_MODEL_KEY
    #[arg(
        long,
        env = "KITH_MODEL_URL",
        hide_env_values = true,
        value_name = "URL",
        requires = "model"
    )]
    model_url: Option<String>,
    /// The model's name there
    #[arg(long, env = "KITH_MODEL", value_name = "NAME", requires = "model_url")]
    model: Option<String>,
    /// What a million tokens cost, as INPUT,OUTPUT [default: 0,0, unless there is a key]
    #[arg(long, env = "KITH_MODEL_PRICE", value_name = "PRICES", value_parser = prices)]
    model_price: Option<[Micros; 2]>,
    /// The most to spend on one job or, for new messages, in one space on one day
    #[arg(long, env = "KITH_MODEL_BUDGET", value_name = "AMOUNT", value_parser = amount)]
    model_budget: Option<Micros>,
    /// How long one call may take
    #[arg(long, env = "KITH_MODEL_TIMEOUT", default_value_t = 120, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    model_timeout: u64,
}

fn amount(text: &str) -> Result<Micros, &'static str> {
    let amount = text.trim().parse::<f64>().ok().filter(|amount| (0.0..1e9).contains(amount));
    amount.map(|amount| (amount * 1e6).round() as Micros).ok_or("must be an amount such as 2.50")
}

fn prices(text: &str) -> Result<[Micros; 2], &'static str> {
    let (input, output) = text.split_once(',').ok_or("must be two amounts, such as 0.15,0.60")?;
    Ok([amount(input)?, amount(output)?])
}

impl ModelOptions {
    pub fn model(&self) -> Result<Option<(Model, Micros)>> {
        let Some((url, name)) = self.model_url.as_ref().zip(self.model.as_ref()) else {
            return Ok(None);
        };
        let key = std::env::var("KITH_MODEL_KEY").ok().filter(|key| !key.is_empty());
        let prices = self.model_price.or(key.is_none().then_some([0, 0]));
        let prices = prices
            .ok_or(Usage("an endpoint with a key needs --model-price; give 0,0 if it is free"))?;
        let budget = self.model_budget.or((prices == [0, 0]).then_some(0));
        let budget = budget.ok_or(Usage("a model with a price needs --model-budget"))?;
        let model = Model::new(url, name, key, prices, Duration::from_secs(self.model_timeout));
        Ok(Some((model.ok_or(Usage("--model-url must be an http:// or https:// URL"))?, budget)))
    }

    pub fn equip(&self, kith: Kith) -> Result<Kith> {
        Ok(match self.model()? {
            Some((model, budget)) => kith.with_model(model, budget),
            None => kith,
        })
    }
}

#[derive(Args)]
pub struct Arguments {
    /// builtin or model
    #[arg(long, default_value = "builtin")]
    extractor: Extractor,
    /// Only messages sent from this date or time on
    #[arg(long, value_name = "DATE")]
    since: Option<Instant>,
    /// Only messages sent before it
    #[arg(long, value_name = "DATE")]
    until: Option<Instant>,
    /// Only this conversation or account
    #[arg(long, visible_alias = "account", value_name = "NAME")]
    conversation: Option<String>,
    /// Stop after so many messages
    #[arg(long, value_name = "N")]
    max_records: Option<usize>,
    /// Only show how the space's jobs stand
    #[arg(long, conflicts_with = "resume")]
    status: bool,
    /// Go on with the jobs that are paused or were cut off
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    pub model: ModelOptions,
}

fn describe(lines: &mut Lines, job: &Extraction) {
    let what = if job.follows { "New messages" } else { "Stored messages" };
    let Extraction { extractor, state, read, formed, calls, .. } = job;
    lines.add(format!(
        "{what}, {extractor} extractor: {state}. Read {read}; {formed} records made or changed."
    ));
    if *calls > 0 {
        let [spent, budget] =
            [job.spent_micros, job.budget_micros].map(|micros| micros as f64 / 1e6);
        lines.add(format!("  {calls} calls; {spent:.4} spent of {budget:.4}."));
    }
    if let Some((problem, source)) = job.problem.as_ref().zip(job.stopped_at) {
        lines.add(format!(
            "  Stopped at source {source}: {problem}. `kith reextract --resume` goes on from there."
        ));
    }
}

pub async fn run(session: &Session<'_>, asked: &Arguments) -> Result<()> {
    let caller = if asked.status { session.reader().await? } else { session.writer().await? };
    let (kith, bar) = (&session.kith, ProgressBar::new_spinner());
    let report = |job: &Extraction| bar.set_message(format!("{} messages read", job.read));
    let jobs = match () {
        () if asked.status => kith.extractions(caller.space).await?,
        () if asked.resume => kith.resume_extractions(caller.space, &report).await?,
        () => {
            let Arguments { extractor, since, until, max_records, .. } = *asked;
            let order = Reextract {
                extractor,
                since,
                until,
                origin: asked.conversation.clone(),
                max_records,
            };
            vec![kith.reextract(caller.space, &order, &report).await?]
        }
    };
    bar.finish_and_clear();
    match &jobs[..] {
        [job] if !asked.status && !asked.resume => session.print(job, describe)?,
        _ => session.print(&serde_json::json!({ "items": jobs }), |lines, _| {
            jobs.iter().for_each(|job| describe(lines, job));
            if jobs.is_empty() {
                lines.add("This space has no extraction jobs.");
            }
        })?,
    }
    if !asked.status && jobs.iter().any(|job| job.state == ExtractionState::Paused) {
        bail!("the job is paused, and nothing is lost");
    }
    Ok(())
}
