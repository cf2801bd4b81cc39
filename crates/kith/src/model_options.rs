//! The flags that name a language model for extraction, and say how to call it and how much to
//! spend.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use kith_formation::model::{KeyHeader, Micros, Model, Preset, Settings, TokenField};
use kith_service::Kith;

use crate::args::UsageError;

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
    #[arg(long, env = "KITH_MODEL_PRICE", value_name = "PRICES", value_parser = parse_prices)]
    model_price: Option<[Micros; 2]>,
    /// The most to spend on one job or, for new messages, in one space on one day
    #[arg(long, env = "KITH_MODEL_BUDGET", value_name = "AMOUNT", value_parser = parse_amount)]
    model_budget: Option<Micros>,
    /// How long one call may take
    #[arg(long, env = "KITH_MODEL_TIMEOUT", default_value_t = 120, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    model_timeout: u64,
    /// The kind of server: openai, azure, ollama, llama_cpp, vllm or compatible [default: told by the URL's host]
    #[arg(long, env = "KITH_MODEL_PRESET", value_name = "NAME")]
    model_preset: Option<Preset>,
    /// A number, or `none` to send no temperature [default: the preset's]
    #[arg(long, env = "KITH_MODEL_TEMPERATURE", value_name = "VALUE", value_parser = parse_temperature)]
    model_temperature: Option<Temperature>,
    /// The field that bounds an answer: max_tokens or max_completion_tokens [default: the preset's]
    #[arg(long, env = "KITH_MODEL_TOKEN_FIELD", value_name = "FIELD")]
    model_token_field: Option<TokenField>,
    /// The most tokens of one answer, any reasoning included [default: 4096]
    #[arg(long, env = "KITH_MODEL_ANSWER_TOKENS", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    model_answer_tokens: Option<u64>,
    /// The header for the key: authorization or api_key [default: the preset's]
    #[arg(long, env = "KITH_MODEL_KEY_HEADER", value_name = "HEADER")]
    model_key_header: Option<KeyHeader>,
    /// How long to wait out an outage before pausing; a server tries again after as long [default: 300]
    #[arg(long, env = "KITH_MODEL_PATIENCE", value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    model_patience: Option<u64>,
}

/// The value of `--model-temperature`. `None` means that no temperature is sent.
#[derive(Clone, Copy)]
struct Temperature(Option<f64>);

fn parse_temperature(text: &str) -> Result<Temperature, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=2.0).contains(number));
    (number.is_some() || text == "none")
        .then_some(Temperature(number))
        .ok_or("must be from 0 to 2, or none")
}

/// Parses an amount of money into millionths, so that `2.50` is 2,500,000.
fn parse_amount(text: &str) -> Result<Micros, &'static str> {
    let amount = text.trim().parse::<f64>().ok().filter(|amount| (0.0..1e9).contains(amount));
    amount.map(|amount| (amount * 1e6).round() as Micros).ok_or("must be an amount such as 2.50")
}

/// Parses `INPUT,OUTPUT`, the prices of a million input and a million output tokens.
fn parse_prices(text: &str) -> Result<[Micros; 2], &'static str> {
    let (input, output) = text.split_once(',').ok_or("must be two amounts, such as 0.15,0.60")?;
    Ok([parse_amount(input)?, parse_amount(output)?])
}

impl ModelOptions {
    /// The model and its budget, or `None` if no model is named.
    ///
    /// So that nothing is spent by surprise, an endpoint with a key must be given a price, and a
    /// model with a price must be given a budget.
    pub fn model(&self) -> Result<Option<(Model, Micros)>> {
        let Some((url, name)) = self.model_url.as_ref().zip(self.model.as_ref()) else {
            return Ok(None);
        };
        let key = std::env::var("KITH_MODEL_KEY").ok().filter(|key| !key.is_empty());
        let prices = self.model_price.or(key.is_none().then_some([0, 0]));
        let prices = prices.ok_or(UsageError(
            "an endpoint with a key needs --model-price; give 0,0 if it is free",
        ))?;
        let budget = self.model_budget.or((prices == [0, 0]).then_some(0));
        let budget = budget.ok_or(UsageError("a model with a price needs --model-budget"))?;
        let model = Model::new(url, name, key, prices, Duration::from_secs(self.model_timeout));
        let mut model =
            model.ok_or(UsageError("--model-url must be an http:// or https:// URL"))?;
        model.settings = self.settings(self.model_preset.map_or(model.settings, Preset::settings));
        Ok(Some((model, budget)))
    }

    /// The preset's settings, with each one that has its own flag overridden.
    fn settings(&self, preset: Settings) -> Settings {
        Settings {
            temperature: self.model_temperature.map_or(preset.temperature, |given| given.0),
            token_field: self.model_token_field.unwrap_or(preset.token_field),
            answer_tokens: self.model_answer_tokens.unwrap_or(preset.answer_tokens),
            key_header: self.model_key_header.unwrap_or(preset.key_header),
            patience: self.model_patience.map_or(preset.patience, Duration::from_secs),
        }
    }

    /// Gives the service the model that the flags name, if they name one.
    pub fn equip(&self, kith: Kith) -> Result<Kith> {
        Ok(match self.model()? {
            Some((model, budget)) => kith.with_model(model, budget),
            None => kith,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prices_are_two_amounts_in_millionths() {
        let check = |text, expected| assert_eq!(parse_prices(text).ok(), expected, "{text}");
        check("0.15,0.60", Some([150_000, 600_000]));
        check("0, 2.5", Some([0, 2_500_000]));
        check("0.15", None);
        check("-1,1", None);
    }
}
