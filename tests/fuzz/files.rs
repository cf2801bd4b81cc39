//! Any bytes as a file to import: detection, archives, mbox, mail, HTML, passages, texts and chats.
#![no_main]

use std::io::Write;

use kith_sources::{Catalog, Input};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let place = Input::Path(file.path().into(), "input".into());
        if let Ok(mut catalog) = Catalog::read(vec![place], "2026-01-01".parse().unwrap()).await {
            let wanted: Vec<_> =
                catalog.entries.iter().copied().filter(|entry| entry.skip.is_none()).collect();
            catalog.messages(&wanted).await.unwrap();
        }
    });
});
