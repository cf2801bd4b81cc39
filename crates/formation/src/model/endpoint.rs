//! Makes one call to a server that speaks OpenAI's chat completions protocol, and holds the
//! settings in which such servers differ.

use std::time::{Duration, SystemTime};

use kith_domain::vocabulary;
use reqwest::{StatusCode, Url, header};
use serde::Deserialize;

/// Reading an answer stops once it has this many bytes.
const ANSWER_BYTES: usize = 1024 * 1024;

vocabulary! {
    /// A kind of server, which gives the [`Settings`] their defaults.
    pub enum Preset { Compatible, Openai, Azure, Ollama, LlamaCpp, Vllm }

    /// The field of a request that bounds the length of the answer.
    pub enum TokenField { MaxTokens, MaxCompletionTokens }

    /// The header that carries the key.
    pub enum KeyHeader { Authorization, ApiKey }
}

/// How requests to one server are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The sampling temperature. `None` leaves it out of the request.
    pub temperature: Option<f64>,
    pub token_field: TokenField,
    /// The most tokens that an answer may have.
    pub answer_tokens: u64,
    pub key_header: KeyHeader,
    /// How long a job waits for an outage to end before it pauses.
    pub patience: Duration,
}

impl Preset {
    /// The preset for a URL. Only OpenAI and Azure can be recognised by their host.
    pub fn of_url(url: &str) -> Preset {
        let url = Url::parse(url).ok();
        match url.as_ref().and_then(Url::host_str).unwrap_or_default() {
            "api.openai.com" => Preset::Openai,
            host if host.ends_with(".azure.com") => Preset::Azure,
            _ => Preset::Compatible,
        }
    }

    /// The default settings for this kind of server.
    pub fn settings(self) -> Settings {
        let compatible = Settings {
            temperature: Some(0.0),
            token_field: TokenField::MaxTokens,
            answer_tokens: 4_096,
            key_header: KeyHeader::Authorization,
            patience: Duration::from_secs(300),
        };
        // OpenAI's reasoning models refuse a temperature and `max_tokens`, and its other models
        // need neither.
        let openai = Settings {
            temperature: None,
            token_field: TokenField::MaxCompletionTokens,
            ..compatible
        };
        match self {
            Preset::Compatible | Preset::Ollama | Preset::LlamaCpp | Preset::Vllm => compatible,
            Preset::Openai => openai,
            Preset::Azure => Settings { key_header: KeyHeader::ApiKey, ..openai },
        }
    }
}

/// Why a call gave no answer. No variant holds text from the server, because that could repeat the
/// message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the model's endpoint cannot be reached")]
    Unreachable,
    #[error("the model did not answer in time")]
    Timeout,
    /// The HTTP status, and how long the server asks the client to wait.
    #[error("the model's endpoint is busy or failing (HTTP {0})")]
    Busy(u16, Option<Duration>),
    #[error(
        "the model's endpoint refused the request (HTTP {0}); check the URL, the model's name and the key"
    )]
    Refused(u16),
    #[error("the model's answer was cut short, or was not in the shape asked for")]
    Malformed,
    #[error("the model declined to read the message")]
    Declined,
}

impl Failure {
    /// Whether the server is down or overloaded, so that any other request would fail too.
    pub fn is_outage(self) -> bool {
        matches!(self, Failure::Unreachable | Failure::Busy(429 | 502 | 503, _))
    }

    /// Whether the call certainly cost nothing, because the model did no work.
    pub(super) fn is_free(self) -> bool {
        self.is_outage() || matches!(self, Failure::Refused(_))
    }
}

/// The body of a successful response.
#[derive(Deserialize)]
pub(super) struct Completion {
    choices: Vec<Choice>,
    pub usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    message: Content,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Content {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

impl Completion {
    /// The model's answer, unless it was refused or cut short.
    pub fn content(&self) -> Result<&str, Failure> {
        let choice = self.choices.first().ok_or(Failure::Malformed)?;
        let has_refused = choice.message.refusal.as_ref().is_some_and(|words| !words.is_empty());
        match choice.finish_reason.as_deref() {
            Some("content_filter") => Err(Failure::Declined),
            _ if has_refused => Err(Failure::Declined),
            None | Some("stop") => choice.message.content.as_deref().ok_or(Failure::Malformed),
            Some(_) => Err(Failure::Malformed),
        }
    }
}

/// The URL and the key of a server, with an HTTP client for it.
#[derive(Clone)]
pub(super) struct Endpoint {
    url: Url,
    key: Option<String>,
    http: reqwest::Client,
}

impl Endpoint {
    /// `base` may have a query, as Azure's has, and may already end in `/chat/completions`.
    pub fn new(base: &str, key: Option<String>, timeout: Duration) -> Option<Endpoint> {
        let mut url =
            Url::parse(base).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?;
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{path}/chat/completions"));
        // A redirect would take the message to a host that nobody chose.
        let http =
            reqwest::Client::builder().timeout(timeout).redirect(reqwest::redirect::Policy::none());
        Some(Endpoint { url, key, http: http.build().ok()? })
    }

    /// Posts a JSON body. A server error, a 408 and a 429 are `Busy`, and any other unsuccessful
    /// status is `Refused`.
    pub async fn call(&self, body: String, key_header: KeyHeader) -> Result<Completion, Failure> {
        // A connection that breaks midway is not `Unreachable`, because the model may have done
        // work that is charged for.
        let failed = |error: reqwest::Error| match () {
            () if error.is_connect() => Failure::Unreachable,
            () if error.is_timeout() => Failure::Timeout,
            () => Failure::Malformed,
        };
        let request =
            self.http.post(self.url.clone()).header(header::CONTENT_TYPE, "application/json");
        let request = match (&self.key, key_header) {
            (None, _) => request,
            (Some(key), KeyHeader::Authorization) => request.bearer_auth(key),
            (Some(key), KeyHeader::ApiKey) => request.header("api-key", key),
        };
        let mut response = request.body(body).send().await.map_err(failed)?;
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

/// Parses a `Retry-After` header, which is a number of seconds or an HTTP date.
fn retry_after(value: &str) -> Option<Duration> {
    let until = || {
        httpdate::parse_http_date(value)
            .ok()
            .map(|at| at.duration_since(SystemTime::now()).unwrap_or_default())
    };
    value.trim().parse().ok().map(Duration::from_secs).or_else(until)
}
