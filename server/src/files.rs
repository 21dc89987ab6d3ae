//! Reads text within the analysis's size limit.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use looplens_analysis::{Error, MAX_FILE_SIZE};

pub const BOM: char = '\u{feff}';

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a regular file")]
    NotRegular,
    #[error("{}", Error::TooLarge { limit: MAX_FILE_SIZE })]
    TooLarge,
    #[error("it is not UTF-8 text (the first bad byte is at offset {0}); save it as UTF-8")]
    NotUtf8(usize),
}

/// Refuses pipes and devices, where a read could wait for ever.
pub fn read_regular(path: &Path) -> Result<String, ReadError> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotRegular);
    }
    if metadata.len() > MAX_FILE_SIZE as u64 {
        return Err(ReadError::TooLarge);
    }
    read_stream(File::open(path)?)
}

pub fn read_stream(stream: impl Read) -> Result<String, ReadError> {
    let mut bytes = Vec::with_capacity(16 * 1024);
    stream.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_SIZE {
        return Err(ReadError::TooLarge);
    }
    String::from_utf8(bytes).map_err(|error| ReadError::NotUtf8(error.utf8_error().valid_up_to()))
}

/// The one name of a file, whatever links lead to it. A file that does not exist keeps the name given.
pub fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
