//! The editor's settings.

use looplens_analysis::HintOptions;
use serde_json::Value;

use crate::settings::{Problems, Settings};

pub const SECTION: &str = "looplens";

/// Keys that share the section with the settings, and mean something only to the client or at start-up.
const OTHER_KEYS: [&str; 4] = ["commands", "server", "status", "trace"];

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub settings: Settings,
    pub shows_hints: bool,
    pub hints: HintOptions,
    pub shows_lenses: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self { settings: Settings::default(), shows_hints: true, hints: HintOptions::default(), shows_lenses: true }
    }
}

impl Config {
    /// Takes the valid settings in `json`.
    pub fn update(&mut self, json: &Value, problems: &mut Problems) {
        for (key, value) in problems.entries(SECTION, json) {
            match key {
                "hints" => self.update_hints(value, problems),
                "codeLens" => set_flag(&mut self.shows_lenses, key, value, problems),
                _ if OTHER_KEYS.contains(&key) || self.settings.set(key, value, problems) => {}
                _ => problems.unknown(key),
            }
        }
    }

    fn update_hints(&mut self, json: &Value, problems: &mut Problems) {
        for (name, value) in problems.entries("hints", json) {
            let key = &format!("hints.{name}");
            match name {
                "enabled" => set_flag(&mut self.shows_hints, key, value, problems),
                "values" => set_flag(&mut self.hints.values, key, value, problems),
                "loneLogs" => set_flag(&mut self.hints.lone_logs, key, value, problems),
                "detail" => {
                    let queues = problems.choice(key, value, &[("full", true), ("number", false)]);
                    self.hints.queues = queues.unwrap_or(self.hints.queues);
                }
                _ => problems.unknown(key),
            }
        }
    }
}

fn set_flag(flag: &mut bool, key: &str, value: &Value, problems: &mut Problems) {
    match value.as_bool() {
        Some(value) => *flag = value,
        None => problems.expected(key, "true or false", value),
    }
}
