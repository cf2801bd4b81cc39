//! A language model as an extractor, over the OpenAI chat completions protocol.
//!
//! It is sent one segment of one message, and nothing that Kith remembers.

mod schema;

use std::{
    ops::Range,
    time::{Duration, SystemTime},
};

use kith_domain::{
    command::{Findings, Objection},
    limits,
    record::Author,
};
use reqwest::{StatusCode, Url, header};
use serde::Deserialize;
use serde_json::json;

use crate::{Message, Proposals, gate, reading::Reading};

const PROMPT: &str = include_str!("prompt.txt");
const ANSWER_TOKENS: u64 = 4_096;
const ANSWER_BYTES: usize = 1024 * 1024;

/// Millionths of a unit of money.
pub type Micros = u64;

#[derive(Clone)]
pub struct Model {
    endpoint: Url,
    name: String,
    key: Option<String>,
    /// For a million tokens of input, and of output.
    prices: [Micros; 2],
    http: reqwest::Client,
}

/// Why a call gave nothing. None holds any of the endpoint's words, which could repeat the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the model's endpoint cannot be reached")]
    Unreachable,
    #[error("the model did not answer in time")]
    Timeout,
    #[error("the model's endpoint is busy or failing (HTTP {0})")]
    Busy(u16, Option<Duration>),
    #[error(
        "the model's endpoint refused the request (HTTP {0}); check the URL, the model's name and the key"
    )]
    Refused(u16),
    #[error("the model's answer was cut short, or was not in the shape asked for")]
    Malformed,
}

/// Part of a message, with what must not leave the machine taken out.
pub struct Segment {
    range: Range<usize>,
    body: String,
}

pub struct Answer {
    pub findings: Result<Findings, Failure>,
    /// What it cost, if that is known.
    pub cost: Option<Micros>,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    message: Content,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Content {
    content: Option<String>,
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: u64,
    completion_tokens: u64,
}

impl Model {
    /// `base` is what comes before `/chat/completions`.
    pub fn new(
        base: &str,
        name: &str,
        key: Option<String>,
        prices: [Micros; 2],
        timeout: Duration,
    ) -> Option<Model> {
        let endpoint = Url::parse(&format!("{}/chat/completions", base.trim_end_matches('/'))).ok();
        // A redirect would take the message to a host that nobody chose.
        let http =
            reqwest::Client::builder().timeout(timeout).redirect(reqwest::redirect::Policy::none());
        Some(Model {
            endpoint: endpoint.filter(|url| ["http", "https"].contains(&url.scheme()))?,
            name: name.into(),
            key,
            prices,
            http: http.build().ok()?,
        })
    }

    pub fn extractor(&self) -> String {
        format!("model:{}@1", self.name)
    }

    fn price(&self, input: u64, output: u64) -> Micros {
        input
            .saturating_mul(self.prices[0])
            .saturating_add(output.saturating_mul(self.prices[1]))
            .div_ceil(1_000_000)
    }

    /// The most that a call can cost: no token is shorter than a byte.
    pub fn reservation(&self, segment: &Segment) -> Micros {
        self.price(segment.body.len() as u64, ANSWER_TOKENS)
    }

    /// The author's own sentences, without secrets and pasted text, in stretches of bounded size.
    pub fn segments(&self, message: &Message) -> Vec<Segment> {
        let reading = Reading::of(message);
        let mut parts: Vec<(Range<usize>, String)> = Vec::new();
        for sentence in reading.sentences.iter().filter(|_| message.author != Author::Assistant) {
            let is_withheld = |token: &crate::token::Token| {
                matches!(token.bar, Some(Objection::Secret | Objection::Pasted))
            };
            for run in reading.tokens[sentence.clone()].split(is_withheld) {
                let Some(span) = run
                    .first()
                    .zip(run.last())
                    .map(|(first, last)| first.span.start..last.span.end)
                else {
                    continue;
                };
                let words = &message.text[span.clone()];
                let words = &words[..words.floor_char_boundary(limits::SEGMENT_BYTES)];
                match parts
                    .last_mut()
                    .filter(|(_, text)| text.len() + words.len() < limits::SEGMENT_BYTES)
                {
                    Some((range, text)) => {
                        let gap = &message.text[range.end..span.start];
                        text.extend([
                            if gap.len() < 4 && gap.trim().is_empty() { gap } else { "\n" },
                            words,
                        ]);
                        range.end = span.end;
                    }
                    None => parts.push((span, words.into())),
                }
            }
        }
        let request = |text: String| {
            json!({
                "model": self.name,
                "temperature": 0,
                "max_tokens": ANSWER_TOKENS,
                "messages": [{ "role": "system", "content": PROMPT }, { "role": "user", "content": text }],
                "response_format": { "type": "json_schema", "json_schema": { "name": "proposals", "strict": true, "schema": schema::proposals() } },
            })
        };
        parts
            .into_iter()
            .map(|(range, text)| Segment { range, body: request(text).to_string() })
            .collect()
    }

    /// Makes one call.
    pub async fn read(&self, message: &Message<'_>, segment: &Segment) -> Answer {
        let completion = match self.call(segment).await {
            Ok(completion) => completion,
            Err(failure) => {
                let is_free = matches!(
                    failure,
                    Failure::Unreachable | Failure::Refused(_) | Failure::Busy(429, _)
                );
                return Answer { findings: Err(failure), cost: is_free.then_some(0) };
            }
        };
        let choice = completion
            .choices
            .first()
            .filter(|choice| choice.finish_reason.as_deref().is_none_or(|reason| reason == "stop"));
        let proposals = choice.and_then(|choice| {
            serde_json::from_str::<Proposals>(choice.message.content.as_ref()?).ok()
        });
        let findings = proposals.map(|mut proposals| {
            // A quote is looked for in its own segment.
            let start = |quote: &str| {
                gate::locate(&message.text[segment.range.clone()], quote, None)
                    .ok()
                    .map(|span| segment.range.start + span.start)
            };
            proposals
                .mentions
                .iter_mut()
                .flatten()
                .for_each(|mention| mention.start = start(&mention.quote));
            proposals.items.iter_mut().flatten().for_each(|item| item.start = start(&item.quote));
            message.check(&proposals, &self.extractor())
        });
        Answer {
            findings: findings.ok_or(Failure::Malformed),
            cost: completion
                .usage
                .map(|usage| self.price(usage.prompt_tokens, usage.completion_tokens)),
        }
    }

    async fn call(&self, segment: &Segment) -> Result<Completion, Failure> {
        let failed = |error: reqwest::Error| match () {
            () if error.is_connect() => Failure::Unreachable,
            () if error.is_timeout() => Failure::Timeout,
            () => Failure::Malformed,
        };
        let mut request =
            self.http.post(self.endpoint.clone()).header(header::CONTENT_TYPE, "application/json");
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let mut response = request.body(segment.body.clone()).send().await.map_err(failed)?;
        let status = response.status();
        if status.is_server_error()
            || [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(&status)
        {
            let wait =
                response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok());
            return Err(Failure::Busy(status.as_u16(), wait.and_then(retry_after)));
        } else if !status.is_success() {
            return Err(Failure::Refused(status.as_u16()));
        }
        let mut body = Vec::new();
        while let Some(chunk) =
            response.chunk().await.map_err(failed)?.filter(|_| body.len() < ANSWER_BYTES)
        {
            body.extend(chunk);
        }
        serde_json::from_slice(&body).map_err(|_| Failure::Malformed)
    }
}

/// Seconds, or an HTTP date.
fn retry_after(value: &str) -> Option<Duration> {
    let until = || {
        httpdate::parse_http_date(value)
            .ok()
            .map(|at| at.duration_since(SystemTime::now()).unwrap_or_default())
    };
    value.trim().parse().ok().map(Duration::from_secs).or_else(until)
}
