//! The docs are true: the tutorial and the other worked examples print what their pages show,
//! every relative link resolves, and every test that the guarantees cite exists.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use itertools::Itertools;
use kith_service::NewToken;
use tempfile::TempDir;

use crate::{app, format::project_path, program};

/// Pages whose examples use only the command line. Each starts with an empty data directory.
const COMMAND_LINE_PAGES: [&str; 10] = [
    "using/agenda.md",
    "using/contacts.md",
    "using/erasure.md",
    "using/import.md",
    "using/recall.md",
    "using/rules.md",
    "operating/audit.md",
    "operating/extraction.md",
    "operating/log-format.md",
    "operating/operations.md",
];

/// Pages whose examples call a server. Each starts with an empty space.
const HTTP_PAGES: [&str; 9] = [
    "clients/dossiers.md",
    "clients/feed.md",
    "clients/http.md",
    "clients/identity.md",
    "clients/limits.md",
    "clients/messages.md",
    "clients/notes.md",
    "clients/sharing.md",
    "clients/time.md",
];

/// The line that the script prints after each example, to separate their outputs.
const SEPARATOR: &str = "=== end of example ===";

/// A fenced code block of a page.
struct Block {
    /// The prose between the previous block and this one, trimmed.
    prose_before: String,
    language: String,
    text: String,
}

fn code_blocks(page: &str) -> Vec<Block> {
    let markdown = fs::read_to_string(project_path("../docs").join(page)).unwrap();
    let blocks = markdown.split("```").tuples().map(|(prose, fenced)| {
        let (language, text) = fenced.split_once('\n').unwrap();
        Block { prose_before: prose.trim().into(), language: language.into(), text: text.into() }
    });
    blocks.collect()
}

/// Shell commands, and the output that the page shows for them.
struct Example<'a> {
    commands: &'a str,
    output: &'a str,
}

/// An example is a `sh` block that is followed directly by a `text` block.
fn examples(blocks: &[Block]) -> Vec<Example<'_>> {
    let pairs = blocks.iter().tuple_windows().filter(|(first, second)| {
        first.language == "sh" && second.language == "text" && second.prose_before.is_empty()
    });
    pairs.map(|(first, second)| Example { commands: &first.text, output: &second.text }).collect()
}

/// Writes the files that a page asks for with the words "save this as `NAME`:".
fn save_files(blocks: &[Block], folder: &Path) {
    for block in blocks {
        let prose = block.prose_before.to_lowercase();
        if let Some((_, name)) = prose.rsplit_once("save this as `") {
            fs::write(folder.join(name.trim_end_matches("`:")), &block.text).unwrap();
        }
    }
}

/// Whether a word differs from run to run. Such words are ids, the six-digit ends of ids that
/// briefs show, signatures, and the times of writes, such as `2025-03-04T19:00:00.123456Z`.
fn varies(word: &str) -> bool {
    let is_hex = word.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let is_id = is_hex && (word.len() == 6 || word.len() >= 16);
    let is_time = word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with('Z');
    is_id || is_time
}

/// Replaces each word that [varies] with `*`.
fn masked(output: &str) -> String {
    let runs = output.chars().chunk_by(|c| c.is_ascii_alphanumeric() || "-:.".contains(*c));
    let mut masked = String::new();
    for (_, run) in &runs {
        let run: String = run.collect();
        let word = run.trim_end_matches('.');
        masked += &if varies(word) { run.replacen(word, "*", 1) } else { run };
    }
    masked
}

/// A shell that runs in `folder`, where it finds `docs` as it would in the repository's root.
/// `kith` is the program under test, with its default settings and its data inside `folder`.
fn shell_in(folder: &Path) -> Command {
    symlink(project_path("../docs"), folder.join("docs")).unwrap();
    fs::create_dir(folder.join("bin")).unwrap();
    symlink(program(), folder.join("bin/kith")).unwrap();
    let path = format!("{}/bin:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.current_dir(folder).env("PATH", path).env("TMPDIR", folder);
    shell.env("KITH_DATA", folder.join("data"));
    shell.env_remove("KITH_DATABASE_URL").env_remove("KITH_EMBEDDING_MODEL");
    shell
}

/// Runs `setup` and then all examples of a page in one shell, and compares their standard output
/// with what the page shows.
fn check_examples(page: &str, setup: &str, variables: &[(&str, &str)]) {
    let folder = TempDir::new().unwrap();
    let blocks = code_blocks(page);
    save_files(&blocks, folder.path());
    let examples = examples(&blocks);
    assert!(!examples.is_empty(), "{page} has no example");
    let steps = examples.iter().map(|example| format!("{}echo {SEPARATOR}\n", example.commands));
    let script = setup.to_owned() + &steps.collect::<String>();

    let mut shell = shell_in(folder.path());
    shell.envs(variables.iter().copied()).args(["-euo", "pipefail", "-c", &script]);
    let run = shell.output().unwrap();
    let stderr = String::from_utf8_lossy(&run.stderr);
    assert!(run.status.success(), "a command in {page} failed:\n{stderr}");

    let stdout = String::from_utf8(run.stdout).unwrap();
    let separator = format!("{SEPARATOR}\n");
    for (example, printed) in examples.iter().zip_eq(stdout.split_terminator(&separator)) {
        assert!(
            masked(printed) == masked(example.output),
            "in {page}:\n{}\nprints:\n{printed}\nbut the page shows:\n{}\nstderr:\n{stderr}",
            example.commands,
            example.output
        );
    }
}

#[test]
fn only_ids_and_the_times_of_writes_are_masked() {
    for (output, expected) in [
        ("source 01a2c238-f6d4-700e-8000-0bc627f13978.", "source *."),
        ("works for Acme [d3ac6a, bc085f]", "works for Acme [*, *]"),
        ("at 2025-03-04T19:00:00.123456Z (position 14)", "at * (position 14)"),
        ("2025-03-14  Maya turns 34", "2025-03-14  Maya turns 34"),
    ] {
        assert_eq!(masked(output), expected);
    }
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let page = "using/tutorial.md";
    let blocks = code_blocks(page);
    let shell_blocks = blocks.iter().filter(|block| block.language == "sh").count();
    assert_eq!(examples(&blocks).len(), shell_blocks, "every step must show its output");
    check_examples(page, "", &[]);
}

#[test]
fn the_command_line_examples_print_what_they_show() {
    for page in COMMAND_LINE_PAGES {
        check_examples(page, "", &[]);
    }
}

#[tokio::test]
async fn the_http_examples_print_what_they_show() {
    let guide = code_blocks("clients/http.md");
    let api_function = guide.iter().find(|block| block.text.starts_with("api()")).unwrap();
    for page in HTTP_PAGES {
        let app = app().await;
        let owner = app.client("personal:user:me", NewToken::default()).await;
        let variables = [
            ("KITH_URL", owner.base.as_str()),
            ("KITH_TOKEN", &owner.token),
            ("KITH_DATA", app.data.to_str().unwrap()),
            ("KITH_DATABASE_URL", &app.database_url),
        ];
        check_examples(page, &api_function.text, &variables);
    }
}

/// The files with this extension under `folder`, apart from hidden, built and downloaded ones.
fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name == "target" || name == "node_modules" {
            continue;
        }
        let path = entry.path();
        if entry.file_type().unwrap().is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files
}

/// The text of a Markdown file without its fenced code blocks.
fn prose(file: &Path) -> String {
    fs::read_to_string(file).unwrap().split("```").step_by(2).collect()
}

/// The fragment that links to a heading. For "Merge, split and undo" it is `merge-split-and-undo`.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
}

/// Whether a relative link on `page` leads to a file, and to a heading if it has a fragment.
fn resolves(page: &Path, link: &str) -> bool {
    let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() { page.to_owned() } else { page.parent().unwrap().join(path) };
    let is_heading = |line: &str| line.starts_with('#') && anchor(line) == fragment;
    target.exists() && (fragment.is_empty() || prose(&target).lines().any(is_heading))
}

#[test]
fn every_relative_link_in_the_docs_resolves() {
    let mut pages = files_under(&project_path("../docs"), "md");
    pages.push(project_path("../README.md"));
    let mut broken = Vec::new();
    for page in pages {
        for rest in prose(&page).split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            if !link.contains("://") && !resolves(&page, link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_test_that_the_guarantees_cite_exists() {
    let files = files_under(&project_path(".."), "rs");
    let code: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let page = prose(&project_path("../docs/operating/guarantees.md"));
    let test_cells = page.lines().filter_map(|row| row.split('|').nth(2));
    let quoted = test_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let names = quoted.filter(|name| !name.starts_with("./dev")).collect_vec();
    assert!(!names.is_empty(), "the page cites no test");
    let missing = names.iter().filter(|name| !code.contains(&format!("fn {name}("))).collect_vec();
    assert!(missing.is_empty(), "{missing:#?}");
}
