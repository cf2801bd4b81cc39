//! A language model as an extractor.
//!
//! It is sent one segment of one message, with the turns just before it, and no claim that Kith holds.

mod endpoint;
mod grounds;
mod note;
mod schema;

use std::{ops::Range, time::Duration};

pub use endpoint::{Failure, KeyHeader, Preset, Settings, TokenField};
use itertools::Itertools;
use kith_domain::{
    Instant,
    command::{Findings, Objection},
    limits,
    record::Author,
};
use serde_json::json;

use self::{endpoint::Endpoint, note::Note};
use crate::{Message, reading::Reading, token::Token};

const PROMPT: &str = include_str!("prompt.txt");
/// The start of the name of every model's extractor.
pub(crate) const EXTRACTOR_PREFIX: &str = "model:";

/// A message that no model has a reason to refuse. If it fails too, the fault is the server's.
pub const TEST_MESSAGE: Message<'static> = Message {
    text: "Good morning.",
    author: Author::Owner,
    channel: None,
    at: Instant(0),
    timezone: None,
    passages: &[],
};

/// Millionths of a unit of money.
pub type Micros = u64;

#[derive(Clone)]
pub struct Model {
    endpoint: Endpoint,
    name: String,
    /// For a million tokens of input, and of output.
    prices: [Micros; 2],
    pub settings: Settings,
}

/// Part of a message, with what must not leave the machine taken out.
pub struct Segment {
    range: Range<usize>,
    /// What the model is shown of the earlier turns.
    earlier: String,
    body: String,
}

pub struct Answer {
    pub findings: Result<Findings, Failure>,
    /// What it cost, if that is known.
    pub cost: Option<Micros>,
}

/// The author's own sentences, without secrets and pasted text, in stretches of bounded size.
fn usable_parts(message: &Message) -> Vec<(Range<usize>, String)> {
    let reading = Reading::of(message);
    let is_withheld =
        |token: &Token| matches!(token.bar, Some(Objection::Secret | Objection::Pasted));
    let runs = reading
        .sentences
        .iter()
        .flat_map(|sentence| reading.tokens[sentence.clone()].split(is_withheld));
    let spans = runs.filter_map(|run| Some(run.first()?.span.start..run.last()?.span.end));
    let mut parts: Vec<(Range<usize>, String)> = Vec::new();
    for span in spans {
        let words = &message.text[span.clone()];
        let words = &words[..words.floor_char_boundary(limits::SEGMENT_BYTES)];
        match parts.last_mut().filter(|(_, text)| text.len() + words.len() < limits::SEGMENT_BYTES)
        {
            Some((range, text)) => {
                let gap = &message.text[range.end..span.start];
                text.push_str(if gap.len() < 4 && gap.trim().is_empty() { gap } else { "\n" });
                text.push_str(words);
                range.end = span.end;
            }
            None => parts.push((span, words.into())),
        }
    }
    parts
}

/// The end of an earlier turn, where the person whom a later "she" means is most likely named.
fn ending(turn: &Message) -> Option<String> {
    let (_, text) = usable_parts(turn).pop()?;
    let start = text.ceil_char_boundary(text.len().saturating_sub(limits::EARLIER_TURN_BYTES));
    Some(text[start..].to_owned())
}

impl Model {
    /// `base` is what comes before `/chat/completions`. The settings are those of its preset.
    pub fn new(
        base: &str,
        name: &str,
        key: Option<String>,
        prices: [Micros; 2],
        timeout: Duration,
    ) -> Option<Model> {
        let endpoint = Endpoint::new(base, key, timeout)?;
        Some(Model {
            endpoint,
            name: name.into(),
            prices,
            settings: Preset::of_url(base).settings(),
        })
    }

    pub fn extractor(&self) -> String {
        format!("{EXTRACTOR_PREFIX}{}@2", self.name)
    }

    fn price(&self, input: u64, output: u64) -> Micros {
        input
            .saturating_mul(self.prices[0])
            .saturating_add(output.saturating_mul(self.prices[1]))
            .div_ceil(1_000_000)
    }

    /// The most that a call can cost: no token is shorter than a byte.
    pub fn reservation(&self, segment: &Segment) -> Micros {
        self.price(segment.body.len() as u64, self.settings.answer_tokens)
    }

    pub fn segments(&self, message: &Message) -> Vec<Segment> {
        self.segments_after(&[], message)
    }

    /// The same, with the turns that came before the message, oldest first.
    pub fn segments_after(&self, earlier: &[Message], message: &Message) -> Vec<Segment> {
        if message.author == Author::Assistant {
            return Vec::new();
        }
        let earlier = earlier.iter().filter_map(ending).join("\n");
        let segment = |(range, text): (Range<usize>, String)| {
            let content = match earlier.is_empty() {
                true => text,
                false => format!("Earlier turns:\n{earlier}\n\nThe message:\n{text}"),
            };
            Segment { range, earlier: earlier.clone(), body: self.request(&content) }
        };
        usable_parts(message).into_iter().map(segment).collect()
    }

    fn request(&self, content: &str) -> String {
        let messages = json!([{ "role": "system", "content": PROMPT }, { "role": "user", "content": content }]);
        let settings = self.settings;
        let mut fields = vec![
            ("model".to_owned(), json!(self.name).to_string()),
            ("messages".to_owned(), messages.to_string()),
            ("response_format".to_owned(), schema::response_format()),
            (settings.token_field.to_string(), settings.answer_tokens.to_string()),
        ];
        fields.extend(
            settings.temperature.map(|value| ("temperature".to_owned(), json!(value).to_string())),
        );
        format!("{{{}}}", fields.iter().map(|(name, json)| format!(r#""{name}":{json}"#)).join(","))
    }

    /// Makes one call.
    pub async fn read(&self, message: &Message<'_>, segment: &Segment) -> Answer {
        let completion =
            match self.endpoint.call(segment.body.clone(), self.settings.key_header).await {
                Ok(completion) => completion,
                Err(failure) => {
                    return Answer { findings: Err(failure), cost: failure.is_free().then_some(0) };
                }
            };
        let note = completion
            .content()
            .and_then(|json| serde_json::from_str::<Note>(json).map_err(|_| Failure::Malformed));
        let findings = note.map(|note| {
            let proposals = note.proposals(&Reading::of(message), segment);
            message.check(&proposals, &self.extractor())
        });
        let cost =
            completion.usage.map(|usage| self.price(usage.prompt_tokens, usage.completion_tokens));
        Answer { findings, cost }
    }
}
