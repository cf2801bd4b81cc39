//! Checks that a full disk loses no acknowledged write, and that refused writes succeed once there
//! is room again.

use std::{fs, io, path::Path};

use itertools::Itertools;
use serde_json::json;

use crate::{App, Client};

/// The check refuses a larger file system, so that it cannot fill a real disk by mistake.
const MAX_FILE_SYSTEM_BYTES: u64 = 2 << 30;

/// Fills the file system of `folder`, writes until 20 requests are refused, frees the space, and
/// retries them.
pub async fn full_disk(program: &Path, folder: &Path) {
    let space = nix::sys::statvfs::statvfs(folder).unwrap();
    assert!(
        u128::from(space.blocks()) * u128::from(space.fragment_size())
            <= MAX_FILE_SYSTEM_BYTES.into(),
        "give a file system of at most 2 GiB"
    );
    let app = App::private(program, Some(folder.join("data"))).await;
    let to_erase = app.owner.person("Gone").await;
    let ballast = folder.join("ballast");
    io::copy(&mut io::repeat(1), &mut fs::File::create(&ballast).unwrap()).unwrap_err();
    let write = |name: &str| json!({ "display_name": name });
    let mut names = Vec::new();
    let mut refused = Vec::new();
    while refused.len() < 20 {
        let name = format!("Writer {}", names.len());
        match app.owner.post_with_key(&name, "/people", &write(&name)).await.unwrap().status {
            201 => {}
            503 => refused.push(name.clone()),
            other => panic!("a full disk gave {other}"),
        }
        names.push(name);
    }
    fs::remove_file(ballast).unwrap();
    let client = Client { is_patient: true, ..app.owner.clone() };
    for name in &refused {
        client
            .answer(
                client
                    .request(reqwest::Method::POST, "/people")
                    .header("Idempotency-Key", name)
                    .json(&write(name)),
            )
            .await
            .ok();
    }
    client.erase("person", &to_erase, false).await;
    assert_eq!(
        client.list("/people", "display_name").await.into_iter().sorted().collect_vec(),
        names.iter().sorted().cloned().collect_vec()
    );
    app.run("verify").ok();
    println!(
        "{} writes were acknowledged on a full disk and {} got 503; after their retries each is stored once",
        names.len() - refused.len(),
        refused.len()
    );
}
