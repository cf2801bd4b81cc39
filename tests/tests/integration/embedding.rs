//! Tests with the real embedding model: its numbers, search by meaning, and when vectors are made
//! and deleted.

use std::fs;

use kith_embedding::{DEFAULT_MODEL, Model, ModelName};
use kith_tests::{
    App, SPACE, items,
    letters::{ME, letter, mbox},
    texts,
};
use serde_json::json;

use crate::{app, eventually};

const OTHER_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/// How many vectors are stored, and by how many different models they were made.
#[derive(Debug, PartialEq)]
struct VectorCounts {
    vectors: i64,
    models: i64,
}

async fn vector_counts(app: &App) -> VectorCounts {
    let counts = sqlx::query_as("SELECT count(*), count(DISTINCT model) FROM kith.vector");
    let (vectors, models) = counts.fetch_one(&mut app.admin().await).await.unwrap();
    VectorCounts { vectors, models }
}

/// An app with the default model and three messages, all of which have their vectors.
async fn with_notes() -> App {
    let mut app = app().await;
    for (date, text) in [
        ("2024-01-01", "The vet says that our spaniel must lose two kilos."),
        ("2024-02-01", "The boiler is making a grinding noise again."),
        ("2024-03-01", "Swam thirty lengths before breakfast."),
    ] {
        app.owner.tell(date, text).await;
    }
    app.use_embedding_model(DEFAULT_MODEL);
    app.owner.wait_for_vectors().await;
    app
}

/// The expected cosines are those of the same weights under ONNX Runtime, at full precision.
#[tokio::test]
async fn vectors_agree_with_another_runtime_whatever_their_batch() {
    let files = ModelName::Hub(DEFAULT_MODEL.into()).download(|_| ()).await.unwrap();
    let model = Model::load(&files).unwrap();
    let long = "The path was muddy. ".repeat(200);
    let passages = ["Our spaniel must lose two kilos.", "The boiler is noisy.", "雨 😀", "", &long];
    let vectors = model.embed_passages(&passages).unwrap();
    let question = model.embed_question("Is the dog overweight?").unwrap();
    for (vector, expected) in vectors.iter().zip([0.494, 0.099, 0.078, 0.049, -0.016]) {
        let cosine: f32 = vector.iter().zip(&question).map(|(a, b)| a * b).sum();
        assert!((cosine - expected).abs() < 0.03, "{cosine} is not {expected}");
    }
    assert_eq!(model.embed_passages(&passages[1..2]).unwrap()[0], vectors[1]);
}

#[tokio::test]
async fn a_question_finds_a_passage_with_which_it_shares_no_word_and_nothing_else() {
    let mut app = with_notes().await;
    let brief = app.owner.brief("Is the dog overweight?", "").await;
    assert_eq!(items(&brief).len(), 1, "{}", brief["text"]);
    assert!(texts(items(&brief), "text")[0].contains("spaniel"));
    assert_eq!(app.owner.brief("What is my blood group?", "").await["items"], json!([]));
    assert!(app.run("search dog overweight").ok().contains("spaniel"));
    assert!(app.run("status").ok().contains("by words and meaning"));

    app.use_embedding_model("off");
    let by_words = app.owner.search("dog overweight", "").await;
    assert_eq!(
        [&by_words["items"], &by_words["matching"], &by_words["pending"]],
        [&json!([]), &json!("words"), &json!(0)]
    );
    assert!(app.run("status").ok().contains("by words alone"));
}

#[tokio::test]
async fn a_change_of_model_embeds_again_and_a_multilingual_one_crosses_languages() {
    let mut app = with_notes().await;
    assert_eq!(vector_counts(&app).await, VectorCounts { vectors: 3, models: 1 });
    app.use_embedding_model(OTHER_MODEL);
    app.owner.wait_for_vectors().await;
    assert_eq!(vector_counts(&app).await, VectorCounts { vectors: 6, models: 2 });
    let hits = app.owner.search("¿Qué dijo el veterinario del perro?", "").await;
    assert!(texts(items(&hits), "text")[0].contains("spaniel"));
}

#[tokio::test]
async fn erasure_deletes_vectors_and_no_process_finds_the_words_by_their_meaning() {
    let app = with_notes().await;
    let source = app.owner.search("spaniel", "").await["items"][0]["id"].clone();
    // Another process erases it, while the server has it in memory.
    app.run(&format!("erasure source {} --yes --space {SPACE}", source.as_str().unwrap())).ok();
    assert_eq!(app.owner.search("Is the dog overweight?", "").await["items"], json!([]));
    assert_eq!(vector_counts(&app).await.vectors, 2);

    app.owner.tell("2024-04-01", "My aunt Ines is terrified of flying. The gutter leaks.").await;
    app.owner.wait_for_vectors().await;
    assert!(app.owner.search("fear of aeroplanes", "").await.to_string().contains("flying"));
    app.owner.erase("person", &app.owner.person_called("Ines").await, false).await;
    app.owner.wait_for_vectors().await;
    assert_eq!(app.owner.search("fear of aeroplanes", "").await["items"], json!([]));
    assert_eq!(
        texts(items(&app.owner.search("rainwater drain dripping", "").await), "text"),
        ["The gutter leaks."]
    );
    assert_eq!(vector_counts(&app).await.vectors, 3);
}

#[tokio::test]
async fn writes_do_not_wait_for_vectors_and_an_import_ends_by_making_them() {
    let mut app = app().await;
    app.embedding_model = DEFAULT_MODEL.into();
    app.restart(&["--no-worker"]);
    app.owner.tell("2024-01-01", "The boiler is making a grinding noise again.").await;
    let waiting = app.owner.search("boiler", "").await;
    assert_eq!((items(&waiting).len(), &waiting["pending"]), (1, &json!(1)));
    let low = app.owner.ask("/search?ceiling=internal", json!({ "text": "boiler" })).await.ok();
    assert_eq!(low["pending"], 0);

    app.file(
        "mail.mbox",
        mbox(&[letter(1, ME, "bo@example.org", "", "The spaniel is on a diet.")]),
    );
    app.import("mail.mbox", "--all --me vi@example.org");
    assert_eq!(app.owner.search("boiler", "").await["pending"], 0);
}

#[tokio::test]
async fn a_model_that_cannot_be_had_leaves_search_by_words_and_says_why() {
    let mut app = app().await;
    app.owner.tell("2024-01-01", "The boiler is noisy.").await;
    let folder = app.file("model/config.json", "{}").parent().unwrap().to_owned();
    app.use_embedding_model(folder.to_str().unwrap());
    eventually("the server gave up on the model", async || {
        app.owner.search("boiler", "").await["pending"] == 0
    })
    .await;
    let hits = app.owner.search("boiler", "").await;
    assert_eq!((items(&hits).len(), &hits["matching"]), (1, &json!("words")));
    assert!(app.log().contains("by words alone") && app.log().contains("config.json"));
    fs::remove_dir_all(folder).unwrap();
    assert_eq!(app.run("status").code, 2);
}

#[tokio::test]
async fn a_greeting_and_a_name_that_is_not_on_record_find_nobody_by_meaning() {
    let app = with_notes().await;
    app.owner.tell("2024-04-01", "My sister Maya Chen works at Norvik. My friend Ida sails.").await;
    app.owner.wait_for_vectors().await;
    for greeting in ["thanks", "Good morning", "hi there"] {
        assert_eq!(app.owner.brief(greeting, "").await["items"], json!([]), "{greeting}");
    }
    assert_eq!(app.owner.search("Lena", "").await["items"], json!([]));
}
