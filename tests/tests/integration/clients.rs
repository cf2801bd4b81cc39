//! Clients that are generated from the OpenAPI document, and the examples that the HTTP guide prints.

use std::{fs, process::Command};

use crate::{app, format::project_path};

/// Generates a client, runs the example in `file` against a server, and returns what it printed.
/// The HTTP guide must hold the same example, word for word.
async fn run_example(language: &str, file: &str) -> String {
    let app = app().await;
    let mut command = Command::new(project_path("clients/run"));
    command
        .arg(language)
        .env("KITH_URL", app.owner.base.trim_end_matches("/v1"))
        .env("KITH_TOKEN", &app.owner.token);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let guide = fs::read_to_string(project_path("../docs/clients/http.md")).unwrap();
    assert!(
        guide.contains(&fs::read_to_string(project_path(file)).unwrap()),
        "docs/clients/http.md lacks {file}"
    );
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn the_generated_python_client_runs_its_example() {
    assert_eq!(run_example("python", "python/example.py").await, "['Maya Chen']\n");
}

#[tokio::test]
async fn the_generated_typescript_client_runs_its_example() {
    assert!(
        run_example("typescript", "js/example.ts").await.contains("promised Bo: return the ladder")
    );
}
