//! Walking folders and archives, and handing each file in them to the reader for its format. The
//! format is recognised from a file's first bytes, never from its name.

use std::{
    cell::{Cell, RefCell},
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use kith_domain::limits;

use crate::{
    calendar, chat, contacts, emlx,
    error::{Damage, DamageAt},
    extras::{self, Extras},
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

/// A file on disk, with the allowances that everything which is unpacked from it shares.
struct DiskFile<'a> {
    path: &'a Path,
    name: &'a str,
    bytes_left: Cell<u64>,
    files_left: Cell<usize>,
    extras: &'a RefCell<Extras>,
}

/// The file that a stream comes from, and the containers that it has been unpacked from.
#[derive(Clone, Copy)]
struct Containers<'a> {
    file: &'a DiskFile<'a>,
    /// The number of zip and tar archives around it. A zip may be inside one other archive.
    archives: usize,
    gzip: bool,
}

impl<'a> Containers<'a> {
    /// Counts the bytes of an unpacked stream against the file's allowance.
    fn limited<R>(self, reader: R) -> LimitedReader<'a, R> {
        LimitedReader { reader, bytes_left: &self.file.bytes_left, limit_name: "expansion" }
    }

    /// Records that the stream with this name is a chat export.
    fn add_export(self, name: &str, attachments: Vec<String>) {
        let archive = (self.archives > 0).then_some(self.file.name);
        self.file.extras.borrow_mut().add_export(name, archive, attachments);
    }
}

/// Whether a file in a folder or an archive is left unread, without being counted.
fn is_passed_over(name: &str, extras: &RefCell<Extras>) -> bool {
    folders::is_metadata_file(name)
        || emlx::is_companion_file(name)
        || extras.borrow().is_attachment(name)
}

impl Walker<'_> {
    /// Reads a file or a folder. `name` is what it is called in reports and as a mail folder, and
    /// `depth` is the number of folders that were entered to reach it.
    pub fn read_path(&mut self, path: &Path, name: &str, depth: usize) {
        self.walk(path, name, depth, &RefCell::default());
    }

    fn walk(&mut self, path: &Path, name: &str, depth: usize, extras: &RefCell<Extras>) {
        let walked = if path.is_dir() {
            self.read_folder(path, name, depth, extras)
        } else {
            self.read_file(path, name, extras)
        };
        walked.unwrap_or_else(|damage| self.report(name, damage.at(0), extras));
    }

    /// Reports a file that cannot be read, unless it only accompanies a chat export.
    fn report(&mut self, name: &str, stop: DamageAt, extras: &RefCell<Extras>) {
        if !extras.borrow().explains(name, &stop.damage) {
            (self.sink)(name, stop.offset, Err(stop.damage));
        }
    }

    /// Reads a folder's files and folders in the order of their names, but chat exports first.
    fn read_folder(
        &mut self,
        path: &Path,
        name: &str,
        depth: usize,
        extras: &RefCell<Extras>,
    ) -> Result<(), Damage> {
        if depth >= limits::BODY_DEPTH {
            return Err(Damage::OverLimit("nesting"));
        }
        let is_maildir = path.join("cur").is_dir();
        let mut files = fs::read_dir(path)?
            .map(|entry| Ok(entry?.file_name()))
            .collect::<io::Result<Vec<_>>>()?;
        files.sort();
        files.sort_by_cached_key(|file| extras::reading_order(&file.to_string_lossy()));
        for file in files {
            let inner = path.join(&file);
            let inner_name = format!("{name}/{}", file.to_string_lossy());
            let is_wanted = match inner.is_dir() {
                // A link to a folder could lead in a circle, and a Maildir's `tmp` holds deliveries
                // that were never finished.
                true => !(inner.is_symlink() || file == ".git" || (is_maildir && file == "tmp")),
                false => inner.is_file() && !is_passed_over(&inner_name, extras),
            };
            if is_wanted {
                self.walk(&inner, &inner_name, depth + 1, extras);
            }
        }
        Ok(())
    }

    /// Reads a file on disk.
    fn read_file(
        &mut self,
        path: &Path,
        name: &str,
        extras: &RefCell<Extras>,
    ) -> Result<(), Damage> {
        let file = File::open(path)?;
        let bytes_left = Cell::new(
            BASE_EXPANSION_BYTES + file.metadata()?.len().saturating_mul(limits::EXPANSION as u64),
        );
        let files_left = Cell::new(limits::ARCHIVE_FILES);
        let on_disk = DiskFile { path, name, bytes_left, files_left, extras };
        let containers = Containers { file: &on_disk, archives: 0, gzip: false };
        let mut lines = Lines::new(&file);
        if !lines.peek(2)?.starts_with(b"PK") {
            return self.read_stream(&mut lines, name, containers);
        }
        self.read_zip(&file, name, containers)
    }

    /// Reads each file in a zip archive. Its index is at its end, so it cannot be read as a stream.
    fn read_zip(&mut self, file: &File, name: &str, containers: Containers) -> Result<(), Damage> {
        let damaged = |_| {
            Damage::Malformed(
                "the zip file is cut short, encrypted, or packed other than by deflate",
            )
        };
        let mut archive = zip::ZipArchive::new(io::BufReader::new(file)).map_err(damaged)?;
        let mut indices: Vec<usize> = (0..archive.len()).collect();
        indices.sort_by_cached_key(|index| {
            let entry = archive.by_index_raw(*index).ok()?;
            Some(extras::reading_order(&String::from_utf8_lossy(entry.name_raw())))
        });
        for index in indices {
            match archive.by_index(index) {
                Ok(entry) if entry.is_dir() => {}
                Ok(entry) => {
                    let inner = format!("{name}/{}", String::from_utf8_lossy(entry.name_raw()));
                    self.read_archive_entry(&mut containers.limited(entry), &inner, containers)?;
                }
                Err(error) => (self.sink)(name, 0, Err(damaged(error))),
            }
        }
        Ok(())
    }

    /// Reads one file of an archive. It fails only if the archive is over its limits, so that one
    /// damaged file does not stop the others from being read.
    fn read_archive_entry(
        &mut self,
        reader: &mut dyn Read,
        name: &str,
        containers: Containers,
    ) -> Result<(), Damage> {
        let DiskFile { bytes_left, files_left, extras, .. } = containers.file;
        if files_left.get() == 0 || bytes_left.get() == 0 {
            return Err(Damage::OverLimit("the files and size of an archive"));
        }
        files_left.set(files_left.get() - 1);
        if !is_passed_over(name, extras) {
            let inside =
                Containers { archives: containers.archives + 1, gzip: false, ..containers };
            let read = self.read_stream(reader, name, inside);
            read.unwrap_or_else(|damage| self.report(name, damage.at(0), extras));
        }
        Ok(())
    }

    /// Unpacks a stream if it is gzip, tar or zip, and reads the messages in it.
    fn read_stream(
        &mut self,
        reader: &mut dyn Read,
        name: &str,
        containers: Containers,
    ) -> Result<(), Damage> {
        let mut lines = Lines::new(reader);
        let start = lines.peek(SNIFFED_BYTES)?;
        let is_gzip = start.starts_with(b"\x1f\x8b");
        let is_tar = start.get(257..262) == Some(b"ustar");
        let is_zip = start.starts_with(b"PK\x03\x04");
        // An office document is a zip file too, so only the name tells an archive from it.
        if is_zip && containers.archives == 1 && name.to_lowercase().ends_with(".zip") {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut lines, &mut copy)?;
            self.read_zip(&copy, name, containers)
        } else if (is_gzip && containers.gzip) || (is_tar && containers.archives > 0) || is_zip {
            Err(Damage::NestedArchive)
        } else if is_gzip {
            let mut reader = containers.limited(flate2::read::MultiGzDecoder::new(lines));
            self.read_stream(&mut reader, name, Containers { gzip: true, ..containers })
        } else if is_tar {
            for entry in tar::Archive::new(lines).entries()? {
                let mut entry = entry?;
                let inner = format!("{name}/{}", String::from_utf8_lossy(&entry.path_bytes()));
                if entry.header().entry_type().is_file() {
                    self.read_archive_entry(&mut entry, &inner, containers)?;
                }
            }
            Ok(())
        } else {
            self.read_messages(lines, name, containers)
        }
    }

    /// Reads a stream that needs no unpacking, after any byte order mark and white space at its
    /// start.
    fn read_messages(
        &mut self,
        mut lines: Lines<&mut dyn Read>,
        name: &str,
        containers: Containers,
    ) -> Result<(), Damage> {
        let (skipped, start) = skip_to_start(&mut lines)?;
        let options = self.options;
        let now = options.now;
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let sink = &mut self.sink;
        let mut sink_in_file = |offset, message| sink(name, skipped + offset, message);
        let outcome = match &start[..] {
            [] => return Err(Damage::Empty),
            _ if contacts::is_vcard(&start) => {
                contacts::read_vcards(lines, name, options, &mut sink_in_file)
            }
            _ if calendar::is_calendar(&start) => {
                calendar::read(lines, name, options, &mut sink_in_file)
            }
            _ if whatsapp::is_export(&start) => {
                let attachments = whatsapp::read(lines, name, options, &mut sink_in_file);
                // The other files belong to the export even if it cannot be read yet.
                containers.add_export(name, attachments.as_ref().cloned().unwrap_or_default());
                return attachments.map(drop);
            }
            [b'<', ..] => sms::read(lines, options, &mut sink_in_file),
            [b'[' | b'{', ..] => {
                let found_export = &mut || containers.add_export(name, Vec::new());
                chat::read(lines, file_name, now, found_export, &mut sink_in_file)
            }
            _ if start.starts_with(b"From ") => return self.read_mbox(lines, name),
            _ if emlx::is_emlx(&start) => {
                let on_disk = (containers.archives == 0).then_some(containers.file.path);
                sink_in_file(0, emlx::read(lines, name, on_disk, now));
                Ok(())
            }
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
        if let Err(stop) = outcome {
            self.report(name, stop.damage.at(skipped + stop.offset), containers.file.extras);
        }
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

/// Skips any byte order mark and white space. Returns their length, and the bytes from which the
/// format is recognised.
fn skip_to_start(lines: &mut Lines<impl Read>) -> io::Result<(u64, Vec<u8>)> {
    let whole = lines.peek(SNIFFED_BYTES)?;
    let start = whole.strip_prefix(b"\xef\xbb\xbf").unwrap_or(whole).trim_ascii_start();
    let skipped = whole.len() - start.len();
    let start = start[..start.len().min(SNIFFED_BYTES)].to_vec();
    lines.skip(skipped);
    Ok((skipped as u64, start))
}
