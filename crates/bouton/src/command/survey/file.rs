//! A survey's CSV file, which survives a kill at any moment with no row lost or doubled.
//!
//! Beside FILE lies FILE.survey, which says what survey it is, how far it has got, and the length and CRC-32 of
//! the rows up to there. It is replaced whole, and only once those rows are on the disk. So on resuming, whatever
//! follows them can be cut off and computed again. A file that it does not vouch for is never changed: the survey
//! starts again, and goes on writing only if its rows turn out to be the ones that are there.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bouton_budget::{Budget, Instant};
use bouton_rules::{Error, Result};
use serde::{Deserialize, Serialize};

use super::summed::Summed;
use crate::command::files::write_whole;
use crate::command::watchdog::hold_off;
use crate::periods::{COLUMNS, Row, SavedStanding, Standing, Survey};

const FORMAT: u32 = 1;
const SAVE_EVERY: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
struct Bookmark {
    format: u32,
    survey: serde_json::Value,
    finished: bool,
    bytes: u64,
    crc32: u32,
    standing: SavedStanding,
}

pub struct SurveyFile<'a> {
    survey: &'a Survey,
    path: PathBuf,
    file: Summed<File>,
    /// The bytes that are known to be this survey's, and how many lie after them that should be too.
    bytes: u64,
    unmatched: u64,
    /// Set once the file has turned out to be another's, or could not be written. Nothing more is saved then.
    has_failed: bool,
    due: Instant,
}

impl<'a> SurveyFile<'a> {
    /// Opens or creates the file, and gives the standing to go on from.
    pub fn open(path: &Path, survey: &'a Survey, budget: &Budget) -> Result<(Self, Standing)> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            let error = Error::input(format!("{} is not an ordinary file", path.display()));
            return Err(error.with_help("leave out `--output` to print the rows"));
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.map_err(|error| failure(path, &error))?;
        // Some network file systems have no locks, and that is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::input(format!("another survey is writing to {}", path.display())));
        }
        let unmatched = file.metadata().map_err(|error| failure(path, &error))?.len();
        let (path, file, due) = (path.to_owned(), Summed::new(file), Instant::now());
        let mut this = Self { survey, path, file, bytes: 0, unmatched, has_failed: false, due };
        let standing = match this.read_bookmark()? {
            Some(bookmark) => this.resume(bookmark, budget)?,
            None if survey.leaders_kept().is_some() && unmatched > 0 => return Err(this.foreign("")),
            None => Standing::default(),
        };
        if this.bytes == 0 && survey.leaders_kept().is_none() {
            this.write(&csv(survey, true, [].iter()))?;
        }
        this.save(&standing, false)?;
        Ok((this, standing))
    }

    fn bookmark_path(&self) -> PathBuf {
        self.path.with_added_extension("survey")
    }

    /// `None` if there is none, or it belongs to a file that has since been removed.
    fn read_bookmark(&self) -> Result<Option<Bookmark>> {
        let path = self.bookmark_path();
        let text = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            text => text.map_err(|error| failure(&path, &error))?,
        };
        let bookmark =
            serde_json::from_slice(&text).ok().filter(|bookmark: &Bookmark| bookmark.format == FORMAT);
        let bookmark = bookmark.ok_or_else(|| {
            Error::input(format!("{} is not a bookmark that this version can read", path.display()))
        })?;
        let identity = self.survey.identity();
        let differs = identity
            .as_object()
            .into_iter()
            .flatten()
            .find(|&(key, value)| bookmark.survey.get(key) != Some(value));
        match differs {
            None => Ok(Some(bookmark)),
            Some(_) if self.unmatched == 0 => Ok(None),
            Some((key, _)) => Err(self.foreign(&format!(": it differs in `{key}`"))),
        }
    }

    fn resume(&mut self, bookmark: Bookmark, budget: &Budget) -> Result<Standing> {
        let Bookmark { bytes, crc32, standing, .. } = bookmark;
        let standing = standing.restore(self.survey.names().len(), budget);
        let standing =
            standing.ok_or_else(|| Error::input(format!("{} is damaged", self.bookmark_path().display())))?;
        let heading = csv(self.survey, true, [].iter());
        if self.survey.leaders_kept().is_some() {
            // The bookmark holds the leading rows, and the file is only a copy of them.
            self.unmatched = self.unmatched.min(heading.len() as u64);
            self.write(&heading)?;
            return Ok(standing);
        }
        if self.unmatched < bytes {
            return Ok(Standing::default());
        }
        let mut vouched = Summed::new(io::sink());
        io::copy(&mut (&self.file.out).take(bytes), &mut vouched)
            .map_err(|error| failure(&self.path, &error))?;
        if vouched.crc != crc32 {
            return Err(self.foreign(", or has been edited"));
        }
        (self.bytes, self.unmatched, self.file.crc) = (bytes, self.unmatched - bytes, crc32);
        // A heading alone does not show that the rest is this survey's.
        if bytes > heading.len() as u64 && !bookmark.finished {
            self.file.out.set_len(bytes).map_err(|error| failure(&self.path, &error))?;
            self.unmatched = 0;
        }
        Ok(standing)
    }

    fn foreign(&self, detail: &str) -> Error {
        Error::input(format!("{} is from a different survey{detail}", self.path.display()))
            .with_help("name another file, or remove this one")
    }

    /// Appends the text, except for what is there already, which must be the same.
    fn write(&mut self, text: &[u8]) -> Result<()> {
        let _writing = hold_off();
        let (old, new) = text.split_at(self.unmatched.min(text.len() as u64) as usize);
        let mut found = vec![0; old.len()];
        self.has_failed = true;
        self.file.out.read_exact(&mut found).map_err(|error| failure(&self.path, &error))?;
        if found != old {
            return Err(self.foreign(""));
        }
        self.file.add(old);
        self.file.write_all(new).map_err(|error| failure(&self.path, &error))?;
        (self.bytes, self.unmatched) = (self.bytes + text.len() as u64, self.unmatched - old.len() as u64);
        self.has_failed = false;
        Ok(())
    }

    pub fn append(&mut self, rows: &[Row], standing: &Standing) -> Result<()> {
        self.write(&csv(self.survey, false, rows.iter()))?;
        if Instant::now() >= self.due { self.save(standing, false) } else { Ok(()) }
    }

    pub fn close(&mut self, standing: &Standing, is_finished: bool) -> Result<()> {
        if is_finished && self.unmatched > 0 {
            Err(self.foreign(""))
        } else {
            self.save(standing, is_finished)
        }
    }

    fn save(&mut self, standing: &Standing, finished: bool) -> Result<()> {
        if self.has_failed || self.unmatched > 0 {
            return Ok(());
        }
        let (began, _writing) = (Instant::now(), hold_off());
        self.file.out.sync_data().map_err(|error| failure(&self.path, &error))?;
        let (bytes, crc32) = (self.bytes, self.file.crc);
        let bookmark = Bookmark {
            format: FORMAT,
            survey: self.survey.identity(),
            finished,
            bytes,
            crc32,
            standing: standing.save(),
        };
        write_whole(&self.bookmark_path(), |out| Ok(serde_json::to_writer(out, &bookmark)?))?;
        if self.survey.leaders_kept().is_some() {
            let (text, file) = (csv(self.survey, true, standing.leaders()), &mut self.file.out);
            let rewritten = file.seek(SeekFrom::Start(0)).and_then(|_| file.write_all(&text));
            rewritten
                .and_then(|()| file.set_len(text.len() as u64))
                .map_err(|error| failure(&self.path, &error))?;
        }
        self.due = Instant::now() + SAVE_EVERY.max(10 * began.elapsed());
        Ok(())
    }
}

fn failure(path: &Path, error: &io::Error) -> Error {
    Error::input(format!("cannot use {}: {error}", path.display()))
}

fn csv<'a>(survey: &Survey, with_heading: bool, rows: impl Iterator<Item = &'a Row>) -> Vec<u8> {
    let (names, mut cell) = (survey.names(), String::new());
    let mut out = csv::Writer::from_writer(Vec::new());
    let write = || {
        if with_heading {
            out.write_record(names.iter().chain(&COLUMNS))?;
        }
        for row in rows {
            for index in 0..names.len() {
                cell.clear();
                row.member.write_value(index, &mut cell);
                out.write_field(&cell)?;
            }
            match row.period {
                Some(least) => {
                    for number in [least.preperiod, least.period, least.saltus] {
                        out.write_field(itoa::Buffer::new().format(number))?;
                    }
                    out.write_record(None::<&str>)?;
                }
                None => out.write_record(["unknown"; COLUMNS.len()])?,
            }
        }
        csv::Result::Ok(out.into_inner().ok())
    };
    write().ok().flatten().expect("rows of one length can be written to memory")
}
