//! Measures recall on a real mailbox. A question scores 1 if the brief quotes a passage of a
//! message that answers it, and otherwise 0.

use std::{collections::HashMap, fs, path::Path};

use itertools::Itertools;
use kith_domain::limits;
use serde::Deserialize;
use serde_json::Value;
use sqlx::{Executor, PgConnection};

use super::{Scores, bm25::Bm25, read_lines};
use crate::{App, id, items};

const QUESTIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/enron-questions.jsonl");

#[derive(Deserialize)]
struct Question {
    kind: String,
    question: String,
    /// The files of the archive that answer it.
    messages: Vec<String>,
}

/// The `Message-ID` of the mail in a file, without its angle brackets.
fn message_id(file: &Path) -> String {
    let bytes = fs::read(file).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    let header = text.lines().find_map(|line| line.strip_prefix("Message-ID: ")).unwrap();
    header.trim().trim_matches(['<', '>']).to_owned()
}

/// The indexes of the messages that PostgreSQL's full-text search ranks first, when any word of the
/// question may match.
async fn full_text(database: &mut PgConnection, question: &str) -> Vec<usize> {
    let sql = "SELECT place - 1 FROM mail, CAST(replace(plainto_tsquery('english', $1)::text, '&', '|') AS tsquery) query
               WHERE words @@ query ORDER BY ts_rank(words, query, 1) DESC, place LIMIT $2";
    let query = sqlx::query_scalar(sql).bind(question).bind(limits::BRIEF_ITEMS as i64);
    let places: Vec<i64> = query.fetch_all(database).await.unwrap();
    places.into_iter().map(|place| place as usize).collect()
}

/// Imports the mailbox that was unpacked to `folder_name` in the app's folder, and prints the
/// scores. Each baseline may return as many whole messages as a brief has items.
pub async fn score(app: &App, folder_name: &str) {
    let folder = app.folder.path().join(folder_name);
    app.import(folder_name, "--all --me james.derrick@enron.com");
    let sources = app.owner.all("/sources?limit=100").await;
    let mut place_of_copy = HashMap::new();
    for (place, source) in sources.iter().enumerate() {
        let copies = source["receipts"].as_array().unwrap().iter();
        place_of_copy.extend(copies.map(|copy| (copy["message_id"].as_str().unwrap(), place)));
    }
    let texts = sources.iter().map(|source| source["text"].as_str().unwrap()).collect_vec();
    let bm25 = Bm25::new(texts.iter().copied());
    let mut database = app.admin().await;
    database.execute("CREATE TEMPORARY TABLE mail (place bigint, words tsvector)").await.unwrap();
    let fill = "INSERT INTO mail SELECT place, to_tsvector('english', text) FROM unnest($1::text[]) WITH ORDINALITY t(text, place)";
    sqlx::query(fill).bind(&texts).execute(&mut database).await.unwrap();

    let [mut brief, mut by_postgres, mut by_bm25] = <[Scores; 3]>::default();
    let mut by_kind: HashMap<String, Scores> = HashMap::new();
    for question in read_lines::<Question>(Path::new(QUESTIONS)) {
        let answering = question
            .messages
            .iter()
            .map(|file| place_of_copy[&*message_id(&folder.join(file))])
            .collect_vec();
        let has_answer = |places: &[usize]| {
            f64::from(
                places.iter().take(limits::BRIEF_ITEMS).any(|place| answering.contains(place)),
            )
        };
        let shown = app.owner.brief(&question.question, "").await;
        let quotes_answer = |item: &Value| {
            item["kind"] == "passage"
                && answering.iter().any(|place| id(item) == id(&sources[*place]))
        };
        let score = f64::from(items(&shown).iter().any(quotes_answer));
        brief.0.push(score);
        by_kind.entry(question.kind).or_default().0.push(score);
        by_postgres.0.push(has_answer(&full_text(&mut database, &question.question).await));
        by_bm25.0.push(has_answer(&bm25.search(&question.question)));
    }
    let kinds = by_kind
        .iter()
        .map(|(kind, scores)| format!("{kind} {:.0}%", scores.percent()))
        .sorted()
        .join(", ");
    println!(
        "mailbox: the brief quotes the answer to {:.1}% of {} model-written questions ({kinds})",
        brief.percent(),
        brief.0.len()
    );
    brief.print_beside("PostgreSQL's full-text search", &by_postgres);
    brief.print_beside("BM25", &by_bm25);
}
