//! Measures recall on long chats with an assistant. Each question lists the messages that answer
//! it, and its score is the share of those that the brief shows.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::Path,
};

use itertools::Itertools;
use kith_domain::limits;
use kith_service::{NewToken, estimate_tokens};
use serde::Deserialize;
use serde_json::Value;

use super::{Scores, bm25::Bm25, read_lines};
use crate::{App, items};

const STOP_WORDS: &str =
    "and are but for from had has have her his said she that the their they was were with you your";
/// If the answer takes no words from a message, this many of the message's words must be quoted for
/// it to count as shown.
const MIN_SHOWN_WORDS: usize = 5;

#[derive(Deserialize)]
struct Question {
    question: String,
    answer: String,
    /// The keys of the messages that answer it.
    evidence: Vec<String>,
}

/// The scores of Kith's briefs and of the baselines, over the same questions.
#[derive(Default)]
pub struct ChatScores {
    pub brief: Scores,
    /// BM25 over the messages of people only, and then BM25 over the assistant's messages too.
    pub bm25: [Scores; 2],
}

fn field<'a>(value: &'a Value, name: &str) -> &'a str {
    value[name].as_str().unwrap()
}

/// The distinct words of a text in lower case, without stop words and words of one or two letters.
fn words(text: &str) -> HashSet<String> {
    let lowered = text.to_lowercase();
    let all =
        lowered.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let significant =
        all.filter(|word| word.chars().count() > 2 || word.chars().all(char::is_numeric));
    significant.filter(|word| !STOP_WORDS.split(' ').contains(word)).map(str::to_owned).collect()
}

impl Question {
    /// Whether enough of a message is quoted. The quotation must have half of the words that the
    /// answer takes from the message and that are not in the question.
    fn is_shown(&self, message: &str, quoted: &str) -> bool {
        let own = words(message);
        let seen = &words(quoted) & &own;
        let needed = &(&words(&self.answer) & &own) - &words(&self.question);
        let is_enough = match needed.len() {
            0 => seen.len() >= MIN_SHOWN_WORDS.min(own.len()),
            count => 2 * (&needed & &seen).len() >= count,
        };
        !quoted.is_empty() && is_enough
    }

    /// The share of the question's evidence that is shown. `quoted` gives the text that is shown of
    /// the message with a given key.
    fn score(&self, messages: &[Value], quoted: impl Fn(&str) -> String) -> f64 {
        let evidence = messages
            .iter()
            .filter(|message| self.evidence.iter().any(|key| message["key"] == **key));
        let shown = evidence.filter(|message| {
            self.is_shown(field(message, "text"), &quoted(field(message, "key")))
        });
        shown.count() as f64 / self.evidence.len() as f64
    }
}

/// Takes whole messages, the best first, skipping any that would exceed a brief's budget. Returns
/// their texts by key.
fn within_budget<'a>(ranked: impl Iterator<Item = &'a Value>) -> HashMap<&'a str, &'a str> {
    let mut shown = HashMap::new();
    let mut spent = 0;
    for message in ranked {
        let cost = estimate_tokens(field(message, "text"));
        if shown.len() < limits::BRIEF_ITEMS && spent + cost <= limits::BRIEF_TOKENS {
            spent += cost;
            shown.insert(field(message, "key"), field(message, "text"));
        }
    }
    shown
}

/// Scores the first `max_chats` chats of a folder, each in a space of its own.
pub async fn score(app: &App, folder: &Path, max_chats: usize) -> ChatScores {
    let files =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let names =
        files.filter_map(|file| Some(file.strip_suffix(".messages.jsonl")?.to_owned())).sorted();
    let mut scores = ChatScores::default();
    for name in names.take(max_chats) {
        let messages: Vec<Value> = read_lines(&folder.join(format!("{name}.messages.jsonl")));
        let questions: Vec<Question> = read_lines(&folder.join(format!("{name}.questions.jsonl")));
        score_briefs(app, &name, &messages, &questions, &mut scores.brief).await;
        for (baseline, with_assistant) in scores.bm25.iter_mut().zip([false, true]) {
            let searched = messages
                .iter()
                .filter(|one| with_assistant || one["role"] != "assistant")
                .collect_vec();
            let index = Bm25::new(searched.iter().map(|message| field(message, "text")));
            for question in &questions {
                let shown = within_budget(
                    index.search(&question.question).into_iter().map(|at| searched[at]),
                );
                baseline
                    .0
                    .push(question.score(&messages, |key| {
                        shown.get(key).copied().unwrap_or_default().into()
                    }));
            }
        }
    }
    scores
}

async fn score_briefs(
    app: &App,
    name: &str,
    messages: &[Value],
    questions: &[Question],
    scores: &mut Scores,
) {
    let client = app.client(&format!("personal:user:{name}"), NewToken::default()).await;
    let mut sources = HashMap::new();
    for message in messages {
        let stored = client.post("/messages", message.clone()).await.ok();
        sources.insert(field(message, "key"), stored["source_id"].clone());
    }
    if app.embedding_model != "off" {
        client.wait_for_vectors().await;
    }
    for question in questions {
        let brief = client.brief(&question.question, "").await;
        let quoted = |key: &str| {
            let cites = |item: &&Value| {
                item["evidence"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|cited| cited["source_id"] == sources[key])
            };
            items(&brief).iter().filter(cites).map(|item| field(item, "text")).join(" ")
        };
        scores.0.push(question.score(messages, quoted));
    }
}

impl ChatScores {
    /// Prints the score of the briefs beside both baselines.
    pub fn print(&self) {
        println!(
            "chats: the brief shows {:.1}% of the evidence for {} questions",
            self.brief.percent(),
            self.brief.0.len()
        );
        self.brief.print_beside("BM25 over what people said", &self.bm25[0]);
        self.brief.print_beside("BM25 over every message", &self.bm25[1]);
    }
}
