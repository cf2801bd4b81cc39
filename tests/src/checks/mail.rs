//! A real mailbox, and the files that other mail readers are tested on.

use std::{
    collections::HashSet,
    fs::{self, File},
    path::{Path, PathBuf},
};

use kith_sources::{Catalog, Error, Input};

use crate::{App, letters::counts};

pub fn unpack(archive: &Path, into: &Path) -> Vec<PathBuf> {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(File::open(archive).unwrap()));
    fs::create_dir_all(into).unwrap();
    let unpacked = archive.entries().unwrap().map(|entry| {
        let mut entry = entry.unwrap();
        entry.unpack_in(into).unwrap();
        into.join(entry.path().unwrap())
    });
    unpacked.filter(|path| path.is_file()).collect()
}

/// A message without the headers in which the corpus's copies differ.
fn essence(path: &PathBuf) -> Vec<u8> {
    let bytes = fs::read(path).unwrap();
    let is_kept = |line: &&[u8]| {
        !line.starts_with(b"Message-ID:")
            && !line.starts_with(b"X-F")
            && !line.starts_with(b"X-Origin")
    };
    bytes.split(|byte| *byte == b'\n').filter(is_kept).flatten().copied().collect()
}

pub async fn run(program: &Path, folder: &Path) {
    let app = App::start(program).await;
    let files =
        unpack(&folder.join("mail/enron-derrick-j.tar.gz"), &app.folder.path().join("enron"));
    let read = files.len() as u64;
    let distinct = files.iter().map(essence).collect::<HashSet<_>>().len() as u64;
    assert_eq!(counts(&app.import("enron", "--all")), [read, distinct, read - distinct, 0, 0, 0]);
    let first = app.owner.directory_with_history().await;
    assert_eq!(counts(&app.import("enron", "--all")), [read, 0, read, 0, 0, 0]);
    assert_eq!(app.owner.directory_with_history().await, first);
    let name = first[0][0].as_str().unwrap();
    app.owner.erase("person", &app.owner.person_called(name).await, true).await;
    let people = first.as_array().unwrap().len();
    let left = app.owner.all("/people").await;
    assert!(left.iter().all(|person| person["display_name"] != name));
    assert_eq!(app.import("enron", "--all")["imported"], 0);
    assert_eq!(app.owner.all("/people").await, left);
    println!(
        "mailbox: {read} files, {distinct} messages, {people} people; the same when imported again"
    );

    let mut files =
        unpack(&folder.join("mail/format-cases.tar.gz"), &app.folder.path().join("cases"));
    files.extend(unpack(&folder.join("chat/exports.tar.gz"), &app.folder.path().join("cases")));
    let mut messages = 0;
    let mut refused = 0;
    for file in &files {
        match Catalog::read(
            vec![Input::Path(file.clone(), "case".into())],
            "2100-01-01".parse().unwrap(),
        )
        .await
        {
            Ok(catalog) => messages += catalog.entries.len(),
            Err(Error::NothingReadable(_)) => refused += 1,
            Err(other) => panic!("{}: {other}", file.display()),
        }
    }
    let import = app.import("cases", "--all");
    assert_eq!((&import["state"], &import["remaining"]), (&"completed".into(), &0.into()));
    println!(
        "format cases: {messages} messages in {} files; {refused} more files refused, each with a reason",
        files.len() - refused
    );
    app.assert_verified().await;
}
