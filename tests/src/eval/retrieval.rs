//! Whether the evidence for each question is in its brief, beside two baselines with the same budget.

use std::{collections::HashSet, ops::Range};

use kith_domain::limits;
use kith_service::{NewToken, estimate_tokens};
use serde_json::{Value, json};
use sqlx::PgConnection;

use super::corpus::{Corpus, Need, Question, Scenario};
use crate::{App, Client, id, items};

/// For each resolvable question, whether all of its evidence was shown.
#[derive(Default)]
pub struct Retrieval {
    pub brief: Vec<bool>,
    pub full_text: Vec<bool>,
    pub links: Vec<bool>,
}

fn share(hits: &[bool]) -> f64 {
    hits.iter().filter(|hit| **hit).count() as f64 / hits.len() as f64
}

/// The mean of the paired differences, and half of its 95% interval by the normal approximation.
fn gain(hits: &[bool], baseline: &[bool]) -> (f64, f64) {
    let (mean, count) = (share(hits) - share(baseline), hits.len() as f64);
    let squares =
        hits.iter().zip(baseline).map(|(a, b)| (f64::from(*a) - f64::from(*b) - mean).powi(2));
    (mean, 1.96 * (squares.sum::<f64>() / (count - 1.0) / count).sqrt())
}

impl Retrieval {
    pub fn print(&self) {
        println!(
            "  evidence in the brief: {:.1}% of {} questions",
            100.0 * share(&self.brief),
            self.brief.len()
        );
        for (name, baseline) in
            [("full-text search", &self.full_text), ("identity links alone", &self.links)]
        {
            let (mean, margin) = gain(&self.brief, baseline);
            println!(
                "    {name}: {:.1}%; paired gain {:+.1} ± {:.1} points",
                100.0 * share(baseline),
                100.0 * mean,
                100.0 * margin
            );
        }
    }
}

struct Told<'a> {
    scenario: &'a Scenario,
    /// Each turn's source.
    sources: Vec<Value>,
}

impl Told<'_> {
    /// Whether an item rests on the needed words, and not only on their message.
    fn cites(&self, item: &Value, need: &Need) -> bool {
        let text = &self.scenario.turns[need.turn].text;
        let wanted: Range<usize> =
            text.find(&need.quote).map_or(0..0, |at| at..at + need.quote.len());
        let mut evidence = item["evidence"].as_array().into_iter().flatten();
        evidence.any(|cited| {
            let [start, end] = ["start", "end"].map(|edge| cited[edge].as_u64().unwrap() as usize);
            let has_words = match start == end {
                true => text[wanted.clone()]
                    .split(' ')
                    .collect::<Vec<_>>()
                    .chunks(3)
                    .any(|words| item["text"].as_str().unwrap().contains(&words.join(" "))),
                false => start < wanted.end && wanted.start < end,
            };
            cited["source_id"] == self.sources[need.turn] && has_words
        })
    }

    /// Whether whole turns, taken best first for as long as they fit, hold all that is needed.
    fn suffice(&self, turns: impl Iterator<Item = usize>, question: &Question) -> bool {
        let fitting = turns.take(limits::BRIEF_ITEMS).scan(0, |spent, turn| {
            *spent += estimate_tokens(&self.scenario.turns[turn].text);
            (*spent <= limits::BRIEF_TOKENS).then_some(turn)
        });
        let shown: HashSet<usize> = fitting.collect();
        question.needs.iter().all(|need| shown.contains(&need.turn))
    }

    /// The turns with any of the question's words, by PostgreSQL's own ranking.
    async fn searched(&self, database: &mut PgConnection, question: &str) -> Vec<usize> {
        let sql = "SELECT n - 1 FROM unnest($1::text[]) WITH ORDINALITY turn(words, n), to_tsvector('english', words) vector,
                       CAST(replace(plainto_tsquery('english', $2)::text, '&', '|') AS tsquery) query
                   WHERE vector @@ query ORDER BY ts_rank(vector, query) DESC, n DESC";
        let texts: Vec<&str> = self.scenario.turns.iter().map(|turn| &*turn.text).collect();
        let found: Vec<i64> =
            sqlx::query_scalar(sql).bind(texts).bind(question).fetch_all(database).await.unwrap();
        found.into_iter().map(|turn| turn as usize).collect()
    }

    /// The turns with a mention that is linked to one of the brief's people, newest first.
    async fn linked(&self, client: &Client, brief: &Value) -> Vec<usize> {
        let people: Vec<String> = brief["people"].as_array().unwrap().iter().map(id).collect();
        let mentions = client.all("/mentions?outcome=resolved&limit=100").await;
        let is_linked = |turn: &usize| {
            mentions.iter().any(|one| {
                one["source_id"] == self.sources[*turn]
                    && people.iter().any(|id| one["person_id"] == **id)
            })
        };
        (0..self.sources.len()).rev().filter(is_linked).collect()
    }
}

/// Each scenario has a space of its own, and its questions are asked at the end of its last day.
pub async fn score(app: &App, corpus: &Corpus, shows_faults: bool) -> Retrieval {
    let (mut score, mut database) = (Retrieval::default(), app.admin().await);
    for scenario in corpus.scenarios.iter().filter(|scenario| !scenario.questions.is_empty()) {
        let client =
            app.client(&format!("personal:user:{}", scenario.id), NewToken::default()).await;
        let mut told = Told { scenario, sources: Vec::new() };
        for (key, turn) in scenario.turns.iter().enumerate() {
            let message = json!({ "conversation": "chat", "key": key.to_string(), "role": turn.role, "author": turn.author, "sent_at": turn.sent_at, "text": turn.text });
            told.sources.push(client.post("/messages", message).await.ok()["source_id"].take());
        }
        let last = scenario.turns.iter().map(|turn| turn.message().at).max().unwrap();
        for question in
            scenario.questions.iter().filter(|one| one.resolvable && !one.needs.is_empty())
        {
            let brief =
                client.brief(&question.text, &format!("&as_of={}", last.plus_days(1))).await;
            let missed = question
                .needs
                .iter()
                .find(|need| !items(&brief).iter().any(|item| told.cites(item, need)));
            if let Some(need) = missed.filter(|_| shows_faults) {
                println!(
                    "{} {}\n    not shown: {} <= {}",
                    scenario.id, question.text, need.quote, scenario.turns[need.turn].text
                );
            }
            score.brief.push(missed.is_none());
            score.full_text.push(
                told.suffice(
                    told.searched(&mut database, &question.text).await.into_iter(),
                    question,
                ),
            );
            score
                .links
                .push(told.suffice(told.linked(&client, &brief).await.into_iter(), question));
        }
    }
    score
}
