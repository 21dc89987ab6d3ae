//! The settings that a project file and an editor share, and how they are read from JSON.

use std::collections::BTreeMap;

use looplens_analysis::{Finding, Host, Options, RULES, Severity, VueVersion};
use serde_json::Value;

pub const MAX_BUDGET: u32 = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub host: Option<Host>,
    pub vue: Option<VueVersion>,
    pub budget: Option<u32>,
    /// `None` turns a rule off.
    pub rules: BTreeMap<&'static str, Option<Severity>>,
}

impl Settings {
    /// Takes one setting, or notes what is wrong with it. Returns whether `key` names a setting.
    pub fn set(&mut self, key: &str, value: &Value, problems: &mut Problems) -> bool {
        match key {
            "host" => {
                let hosts = [
                    ("auto", None),
                    ("node", Some(Host::Node)),
                    ("browser", Some(Host::Browser)),
                    ("node10", Some(Host::Node10)),
                ];
                self.host = problems.choice(key, value, &hosts).unwrap_or(self.host);
            }
            "vue" => {
                let versions = [("auto", None), ("2", Some(VueVersion::Two)), ("3", Some(VueVersion::Three))];
                self.vue = problems.choice(key, value, &versions).unwrap_or(self.vue);
            }
            "budget" => match value.as_u64().and_then(|budget| u32::try_from(budget).ok()) {
                Some(budget @ 1..=MAX_BUDGET) => self.budget = Some(budget),
                _ => problems.expected(key, &format!("a whole number from 1 to {MAX_BUDGET}"), value),
            },
            "rules" => self.set_rules(value, problems),
            _ => return false,
        }
        true
    }

    fn set_rules(&mut self, value: &Value, problems: &mut Problems) {
        let levels = [
            ("off", None),
            ("hint", Some(Severity::Hint)),
            ("warning", Some(Severity::Warning)),
            ("error", Some(Severity::Error)),
        ];
        self.rules.clear();
        for (id, level) in problems.entries("rules", value) {
            let key = format!("rules.{id}");
            match RULES.iter().find(|rule| rule.id == id) {
                Some(rule) => self.rules.extend(problems.choice(&key, level, &levels).map(|level| (rule.id, level))),
                None => problems.unknown(&key),
            }
        }
    }

    /// These settings, with `base` filling in what they leave open.
    pub fn over(&self, mut base: Self) -> Self {
        base.rules.extend(&self.rules);
        Self {
            host: self.host.or(base.host),
            vue: self.vue.or(base.vue),
            // Editors send their default of 1 as if the user had chosen it.
            budget: self.budget.max(base.budget),
            rules: base.rules,
        }
    }

    pub fn options(&self) -> Options {
        Options { default_host: self.host, vue: self.vue, budget: self.budget.unwrap_or(1), ..Options::default() }
    }

    /// Gives each finding its configured severity. An unconfigured one stays if it is at least `least`.
    pub fn select(&self, mut findings: Vec<Finding>, least: Severity) -> Vec<Finding> {
        findings.retain_mut(|finding| match self.rules.get(finding.rule) {
            Some(&Some(severity)) => {
                finding.severity = severity;
                true
            }
            Some(None) => false,
            None => finding.severity >= least,
        });
        findings
    }
}

/// Reads JSON values, and collects a sentence for each that is wrong.
#[derive(Debug, Default)]
pub struct Problems(pub Vec<String>);

impl Problems {
    /// An object's entries, less those that are null.
    pub fn entries<'a>(&mut self, key: &str, value: &'a Value) -> Vec<(&'a str, &'a Value)> {
        match value {
            Value::Object(entries) => {
                entries.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (&**key, value)).collect()
            }
            Value::Null => Vec::new(),
            // Lua has one empty table for both objects and arrays.
            Value::Array(items) if items.is_empty() => Vec::new(),
            _ => {
                self.expected(key, "an object", value);
                Vec::new()
            }
        }
    }

    pub fn choice<T: Copy>(&mut self, key: &str, value: &Value, choices: &[(&str, T)]) -> Option<T> {
        let given = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let chosen = choices.iter().find(|(name, _)| *name == given).map(|&(_, choice)| choice);
        if chosen.is_none() {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
            self.expected(key, &format!("one of {}", names.join(", ")), value);
        }
        chosen
    }

    pub fn unknown(&mut self, key: &str) {
        self.0.push(format!("there is no setting `{key}`"));
    }

    pub fn expected(&mut self, key: &str, expected: &str, found: &Value) {
        self.0.push(format!("`{key}` must be {expected}, not {found}"));
    }
}
