//! Replaces a file's text without any moment at which it could be lost.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// `path` must be the file itself: renaming over a symbolic link would replace the link.
pub fn replace(path: &Path, original: &str, fixed: &str) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut draft = tempfile::Builder::new().prefix(".looplens-").tempfile_in(path.parent().unwrap_or(path))?;
    draft.write_all(fixed.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. Anyone else becomes its owner, as after saving it in an editor.
        let _ = fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.as_file().sync_data()?;
    if fs::read(path)? != original.as_bytes() {
        return Err(io::Error::other("it changed while it was being fixed"));
    }
    draft.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_a_file_that_changed_meanwhile() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.js");
        fs::write(&path, "saved by the user").unwrap();

        let error = replace(&path, "as it was read", "fixed").unwrap_err();

        assert_eq!(error.to_string(), "it changed while it was being fixed");
        assert_eq!(fs::read_to_string(&path).unwrap(), "saved by the user");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
