//! Reads text as people save it, and writes files whole or not at all.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use bouton_rules::{Error, Result};
use encoding_rs_io::DecodeReaderBytes;
use itertools::Itertools;

/// The text of a file, or of standard input for `-`. A byte-order mark picks UTF-16; without one it is UTF-8.
pub fn read_text(path: &Path, most_bytes: usize) -> Result<String> {
    let mut bytes = Vec::new();
    let source: io::Result<Box<dyn Read>> = if path == "-" {
        Ok(Box::new(io::stdin()))
    } else {
        File::open(path).map(|file| Box::new(file) as _)
    };
    source
        .and_then(|source| source.take(most_bytes as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() > most_bytes {
        return Err(Error::input(format!("{} is past the limit of {most_bytes} bytes", path.display())));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The lines of standard input, each as soon as it has come. A byte-order mark picks UTF-16, as in a file.
pub fn input_lines(most_bytes: usize) -> impl Iterator<Item = io::Result<String>> {
    let mut input: Box<dyn BufRead> = Box::new(io::stdin().lock());
    // The decoder waits for three bytes, which a program that asks `5` and waits for the answer never sends.
    if input.fill_buf().is_ok_and(|first| encoding_rs::Encoding::for_bom(first).is_some()) {
        input = Box::new(BufReader::new(DecodeReaderBytes::new(input)));
    }
    let next = move || {
        let mut line = Vec::new();
        match (&mut input).take(most_bytes as u64 + 1).read_until(b'\n', &mut line)? {
            0 => Ok(None),
            length if length > most_bytes => {
                Err(io::Error::other(format!("it is past the limit of {most_bytes} bytes")))
            }
            _ => Ok(Some(
                String::from_utf8_lossy(&line).trim_end().split('\r').map(String::from).collect_vec(),
            )),
        }
    };
    std::iter::repeat_with(next).map_while(io::Result::transpose).flatten_ok()
}

/// Replaces a file only once all its new contents are on the disk.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let _writing = super::watchdog::hold_off();
    let buffered = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out).and_then(|()| out.flush())
    };
    let replace = || {
        // A link stays a link, and a device or a pipe cannot be replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return buffered(&File::options().write(true).open(&path)?);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let draft =
            tempfile::Builder::new().prefix(".bouton").make_in(folder, |draft| File::create_new(draft))?;
        existing.map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
        buffered(draft.as_file())?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|error| Error::input(format!("cannot write {}: {error}", path.display())))
}
