//! Walking folders and archives, and telling the format of each file from its first bytes.

use std::{
    cell::Cell,
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use kith_domain::{Instant, limits};

use crate::{
    Damage, Message, chat, folders,
    lines::{Lines, Metered, Slimmed},
    mail, mbox, sms,
};

/// Bytes that an archive may expand to whatever its own size.
const FREE_EXPANSION: u64 = 256 * 1024 * 1024;
const SNIFFED: usize = 16 * 1024;

pub struct Walker<'a> {
    pub now: Instant,
    /// Takes each message or damage, with its file and offset.
    pub sink: FileSink<'a>,
}

type FileSink<'a> = &'a mut dyn FnMut(&str, u64, Result<Message, Damage>);

/// What a stream has been unpacked from.
#[derive(Clone, Copy, Default)]
struct Wrapping {
    archive: bool,
    gzip: bool,
}

impl Walker<'_> {
    /// Reads a file or folder. `name` is what it is called in reports and as a mail folder.
    pub fn path(&mut self, path: &Path, name: &str, depth: usize) {
        let walked =
            if path.is_dir() { self.folder(path, name, depth) } else { self.file(path, name) };
        walked.unwrap_or_else(|damage| (self.sink)(name, 0, Err(damage)));
    }

    fn folder(&mut self, path: &Path, name: &str, depth: usize) -> Result<(), Damage> {
        if depth >= limits::BODY_DEPTH {
            return Err(Damage::OverLimit("nesting"));
        }
        let is_maildir = path.join("cur").is_dir();
        let mut files = fs::read_dir(path)?
            .map(|entry| Ok(entry?.file_name()))
            .collect::<io::Result<Vec<_>>>()?;
        files.sort();
        for file in files {
            let inner = path.join(&file);
            let inner_name = format!("{name}/{}", file.to_string_lossy());
            let is_wanted = match inner.is_dir() {
                // A link to a folder could lead in a circle.
                true => !(inner.is_symlink() || file == ".git" || (is_maildir && file == "tmp")),
                false => inner.is_file() && !folders::is_bookkeeping(&inner_name),
            };
            if is_wanted {
                self.path(&inner, &inner_name, depth + 1);
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, name: &str) -> Result<(), Damage> {
        let file = File::open(path)?;
        let left = Cell::new(
            FREE_EXPANSION + file.metadata()?.len().saturating_mul(limits::EXPANSION as u64),
        );
        let mut lines = Lines::new(&file);
        if !lines.peek(2)?.starts_with(b"PK") {
            return self.stream(&mut lines, name, Wrapping::default(), &left);
        }
        let damaged = |_| {
            Damage::Malformed(
                "the zip file is cut short, encrypted, or packed other than by deflate",
            )
        };
        let mut archive = zip::ZipArchive::new(io::BufReader::new(&file)).map_err(damaged)?;
        for place in 0..archive.len() {
            match archive.by_index(place) {
                Ok(entry) if entry.is_dir() => {}
                Ok(entry) => {
                    let inner = format!("{name}/{}", String::from_utf8_lossy(entry.name_raw()));
                    self.entry(
                        &mut Metered { reader: entry, left: &left, limit: "expansion" },
                        &inner,
                        place,
                        &left,
                    )?;
                }
                Err(error) => (self.sink)(name, 0, Err(damaged(error))),
            }
        }
        Ok(())
    }

    fn entry(
        &mut self,
        reader: &mut dyn Read,
        name: &str,
        place: usize,
        left: &Cell<u64>,
    ) -> Result<(), Damage> {
        if place >= limits::ARCHIVE_FILES || left.get() == 0 {
            return Err(Damage::OverLimit("the files and size of an archive"));
        }
        if !folders::is_bookkeeping(name) {
            let read = self.stream(reader, name, Wrapping { archive: true, gzip: false }, left);
            read.unwrap_or_else(|damage| (self.sink)(name, 0, Err(damage)));
        }
        Ok(())
    }

    fn stream(
        &mut self,
        reader: &mut dyn Read,
        name: &str,
        within: Wrapping,
        left: &Cell<u64>,
    ) -> Result<(), Damage> {
        let mut lines = Lines::new(reader);
        let start = lines.peek(SNIFFED)?;
        let is_gzip = start.starts_with(b"\x1f\x8b");
        let is_tar = start.get(257..262) == Some(b"ustar");
        if (is_gzip && within.gzip)
            || (is_tar && within.archive)
            || start.starts_with(b"PK\x03\x04")
        {
            Err(Damage::NestedArchive)
        } else if is_gzip {
            let reader = flate2::read::MultiGzDecoder::new(lines);
            self.stream(
                &mut Metered { reader, left, limit: "expansion" },
                name,
                Wrapping { gzip: true, ..within },
                left,
            )
        } else if is_tar {
            for (place, entry) in tar::Archive::new(lines).entries()?.enumerate() {
                let mut entry = entry?;
                let inner = format!("{name}/{}", String::from_utf8_lossy(&entry.path_bytes()));
                if entry.header().entry_type().is_file() {
                    self.entry(&mut entry, &inner, place, left)?;
                }
            }
            Ok(())
        } else {
            self.messages(lines, name)
        }
    }

    fn messages(&mut self, mut lines: Lines<&mut dyn Read>, name: &str) -> Result<(), Damage> {
        let whole = lines.peek(SNIFFED)?;
        let start = whole.strip_prefix(b"\xef\xbb\xbf").unwrap_or(whole).trim_ascii_start();
        let lead = whole.len() - start.len();
        let start = start[..start.len().min(SNIFFED)].to_vec();
        lines.skip(lead);
        let now = self.now;
        let sink = &mut self.sink;
        let mut take = |offset, message| sink(name, lead as u64 + offset, message);
        let read = match &start[..] {
            [] => return Err(Damage::Empty),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err(Damage::Utf16),
            [b'<', ..] => sms::read(lines, now, &mut take),
            [b'[' | b'{', ..] => {
                chat::read(lines, name.rsplit('/').next().unwrap_or(name), now, &mut take)
            }
            _ if start.starts_with(b"From ") => {
                return Ok(mbox::split(lines, |offset, bytes| {
                    let mut message = mail::parse(bytes, now);
                    // Takeout's one file is named for all the labels in it, Spam among them.
                    message.iter_mut().filter(|message| message.folders.is_empty()).for_each(
                        |message| {
                            if name.ends_with(".eml") {
                                message.file_by_path(name)
                            } else {
                                message.file_under(folders::of_mbox(name))
                            }
                        },
                    );
                    sink(name, offset, message);
                })?);
            }
            _ if mail::is_mail(&start) => {
                let mut message = mail::parse(&Slimmed::read(lines)?, now)?;
                message.file_by_path(name);
                take(0, Ok(message));
                Ok(())
            }
            _ => return Err(Damage::UnknownFormat),
        };
        read.unwrap_or_else(|(offset, damage)| take(offset, Err(damage)));
        Ok(())
    }
}
