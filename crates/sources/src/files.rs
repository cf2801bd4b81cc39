//! Walking folders and archives, and handing each file in them to the reader for its format. The
//! format is recognised from a file's first bytes, never from its name.

use std::{
    cell::Cell,
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use kith_domain::limits;

use crate::{
    calendar, chat, contacts,
    error::Damage,
    folders, mail, mbox,
    message::Message,
    options::ReadOptions,
    sms,
    streams::{LimitedReader, Lines, MessageBytes},
    whatsapp,
};

/// An archive may unpack to this many bytes plus [`limits::EXPANSION`] times its own size. The
/// limit stops a small file that unpacks without end.
const BASE_EXPANSION_BYTES: u64 = 256 * 1024 * 1024;
/// A file's format is recognised from this many bytes at its start.
const SNIFFED_BYTES: usize = 16 * 1024;

/// Reads every message under a path. Damage never stops the walk: it is reported to the sink.
pub struct Walker<'a> {
    pub options: &'a ReadOptions,
    pub sink: FileSink<'a>,
}

/// Receives each message, or the reason why it cannot be read, with its file's name and byte
/// offset.
type FileSink<'a> = &'a mut dyn FnMut(&str, u64, Result<Message, Damage>);

/// The containers that a stream has been unpacked from. Neither kind may be nested in itself.
#[derive(Clone, Copy, Default)]
struct Containers {
    /// Whether it is a file in a zip or tar archive.
    archive: bool,
    gzip: bool,
}

impl Walker<'_> {
    /// Reads a file or a folder. `name` is what it is called in reports and as a mail folder, and
    /// `depth` is the number of folders that were entered to reach it.
    pub fn read_path(&mut self, path: &Path, name: &str, depth: usize) {
        let walked = if path.is_dir() {
            self.read_folder(path, name, depth)
        } else {
            self.read_file(path, name)
        };
        walked.unwrap_or_else(|damage| (self.sink)(name, 0, Err(damage)));
    }

    /// Reads a folder's files and folders in the order of their names.
    fn read_folder(&mut self, path: &Path, name: &str, depth: usize) -> Result<(), Damage> {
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
                // A link to a folder could lead in a circle, and a Maildir's `tmp` holds deliveries
                // that were never finished.
                true => !(inner.is_symlink() || file == ".git" || (is_maildir && file == "tmp")),
                false => inner.is_file() && !folders::is_metadata_file(&inner_name),
            };
            if is_wanted {
                self.read_path(&inner, &inner_name, depth + 1);
            }
        }
        Ok(())
    }

    /// Reads a file on disk. Everything that is unpacked from it shares one allowance of bytes.
    fn read_file(&mut self, path: &Path, name: &str) -> Result<(), Damage> {
        let file = File::open(path)?;
        let bytes_left = Cell::new(
            BASE_EXPANSION_BYTES + file.metadata()?.len().saturating_mul(limits::EXPANSION as u64),
        );
        let mut lines = Lines::new(&file);
        if !lines.peek(2)?.starts_with(b"PK") {
            return self.read_stream(&mut lines, name, Containers::default(), &bytes_left);
        }
        self.read_zip(&file, name, &bytes_left)
    }

    /// Reads each file in a zip archive. Its index is at its end, so it cannot be read as a stream.
    fn read_zip(&mut self, file: &File, name: &str, bytes_left: &Cell<u64>) -> Result<(), Damage> {
        let damaged = |_| {
            Damage::Malformed(
                "the zip file is cut short, encrypted, or packed other than by deflate",
            )
        };
        let mut archive = zip::ZipArchive::new(io::BufReader::new(file)).map_err(damaged)?;
        for index in 0..archive.len() {
            match archive.by_index(index) {
                Ok(entry) if entry.is_dir() => {}
                Ok(entry) => {
                    let inner = format!("{name}/{}", String::from_utf8_lossy(entry.name_raw()));
                    self.read_archive_entry(
                        &mut LimitedReader { reader: entry, bytes_left, limit_name: "expansion" },
                        &inner,
                        index,
                        bytes_left,
                    )?;
                }
                Err(error) => (self.sink)(name, 0, Err(damaged(error))),
            }
        }
        Ok(())
    }

    /// Reads file number `index` of an archive. It fails only if the archive is over its limits, so
    /// that one damaged file does not stop the others from being read.
    fn read_archive_entry(
        &mut self,
        reader: &mut dyn Read,
        name: &str,
        index: usize,
        bytes_left: &Cell<u64>,
    ) -> Result<(), Damage> {
        if index >= limits::ARCHIVE_FILES || bytes_left.get() == 0 {
            return Err(Damage::OverLimit("the files and size of an archive"));
        }
        if !folders::is_metadata_file(name) {
            let read = self.read_stream(
                reader,
                name,
                Containers { archive: true, gzip: false },
                bytes_left,
            );
            read.unwrap_or_else(|damage| (self.sink)(name, 0, Err(damage)));
        }
        Ok(())
    }

    /// Unpacks a stream if it is gzip or tar, and reads the messages in it.
    fn read_stream(
        &mut self,
        reader: &mut dyn Read,
        name: &str,
        containers: Containers,
        bytes_left: &Cell<u64>,
    ) -> Result<(), Damage> {
        let mut lines = Lines::new(reader);
        let start = lines.peek(SNIFFED_BYTES)?;
        let is_gzip = start.starts_with(b"\x1f\x8b");
        let is_tar = start.get(257..262) == Some(b"ustar");
        if (is_gzip && containers.gzip)
            || (is_tar && containers.archive)
            || start.starts_with(b"PK\x03\x04")
        {
            Err(Damage::NestedArchive)
        } else if is_gzip {
            let reader = flate2::read::MultiGzDecoder::new(lines);
            self.read_stream(
                &mut LimitedReader { reader, bytes_left, limit_name: "expansion" },
                name,
                Containers { gzip: true, ..containers },
                bytes_left,
            )
        } else if is_tar {
            for (index, entry) in tar::Archive::new(lines).entries()?.enumerate() {
                let mut entry = entry?;
                let inner = format!("{name}/{}", String::from_utf8_lossy(&entry.path_bytes()));
                if entry.header().entry_type().is_file() {
                    self.read_archive_entry(&mut entry, &inner, index, bytes_left)?;
                }
            }
            Ok(())
        } else {
            self.read_messages(lines, name)
        }
    }

    /// Reads a stream that needs no unpacking, after any byte order mark and white space at its
    /// start.
    fn read_messages(&mut self, mut lines: Lines<&mut dyn Read>, name: &str) -> Result<(), Damage> {
        let whole = lines.peek(SNIFFED_BYTES)?;
        let start = whole.strip_prefix(b"\xef\xbb\xbf").unwrap_or(whole).trim_ascii_start();
        let skipped = whole.len() - start.len();
        let start = start[..start.len().min(SNIFFED_BYTES)].to_vec();
        lines.skip(skipped);
        let options = self.options;
        let now = options.now;
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let sink = &mut self.sink;
        let mut sink_in_file = |offset, message| sink(name, skipped as u64 + offset, message);
        let outcome = match &start[..] {
            [] => return Err(Damage::Empty),
            _ if contacts::is_vcard(&start) => {
                contacts::read_vcards(lines, name, options, &mut sink_in_file)
            }
            _ if calendar::is_calendar(&start) => {
                calendar::read(lines, name, options, &mut sink_in_file)
            }
            _ if whatsapp::is_export(&start) => {
                whatsapp::read(lines, name, options, &mut sink_in_file)
            }
            [b'<', ..] => sms::read(lines, now, &mut sink_in_file),
            [b'[' | b'{', ..] => chat::read(lines, file_name, now, &mut sink_in_file),
            _ if start.starts_with(b"From ") => return self.read_mbox(lines, name),
            _ if mail::is_mail(&start) => {
                let mut message = mail::parse(&MessageBytes::read(lines)?, now)?;
                message.add_folder_from_path(name);
                sink_in_file(0, Ok(message));
                Ok(())
            }
            _ if contacts::is_sheet(&start) => {
                contacts::read_sheet(lines, name, options, &mut sink_in_file)
            }
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err(Damage::Utf16),
            _ => return Err(Damage::UnknownFormat),
        };
        outcome.unwrap_or_else(|stop| sink_in_file(stop.offset, Err(stop.damage)));
        Ok(())
    }

    /// Reads the mails of an mbox, or of an `.eml` file that starts with a `From ` line.
    fn read_mbox(&mut self, lines: Lines<&mut dyn Read>, name: &str) -> Result<(), Damage> {
        mbox::split(lines, |offset, bytes| {
            let mut message = mail::parse(bytes, self.options.now);
            // The file's name counts only for a mail without Gmail labels. Google Takeout puts all
            // mail in one file, whose name mentions spam.
            if let Ok(message) = &mut message
                && message.folders.is_empty()
            {
                if name.ends_with(".eml") {
                    message.add_folder_from_path(name)
                } else {
                    message.add_folder(folders::of_mbox(name))
                }
            }
            (self.sink)(name, offset, message);
        })?;
        Ok(())
    }
}
