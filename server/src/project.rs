//! The project file, which the command line and the server both read.

use std::path::Path;

use serde_json::Value;

use crate::files::{BOM, read_regular};
use crate::settings::{Problems, Settings};

pub const FILE_NAME: &str = ".looplens.json";

#[derive(Clone, Debug, Default)]
pub struct Project {
    /// The settings that were valid.
    pub settings: Settings,
    /// What is wrong with the file, after its path.
    pub problem: Option<String>,
}

impl Project {
    /// Reads the project file in `folder` or the nearest one above it.
    pub fn nearest(folder: &Path) -> Self {
        let Some(path) = folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.exists()) else {
            return Self::default();
        };
        let mut problems = Problems::default();
        let settings = match read_json(&path) {
            Ok(json) => parse(&json, &mut problems),
            Err(problem) => {
                problems.0.push(problem);
                Settings::default()
            }
        };
        let problem = (!problems.0.is_empty()).then(|| format!("{}: {}", path.display(), problems.0.join("; ")));
        Self { settings, problem }
    }
}

fn read_json(path: &Path) -> Result<Value, String> {
    let text = read_regular(path).map_err(|error| error.to_string())?;
    serde_json::from_str(text.trim_start_matches(BOM)).map_err(|error| format!("it is not valid JSON: {error}"))
}

fn parse(json: &Value, problems: &mut Problems) -> Settings {
    let mut settings = Settings::default();
    for (key, value) in problems.entries(FILE_NAME, json) {
        if !settings.set(key, value, problems) {
            problems.unknown(key);
        }
    }
    settings
}
