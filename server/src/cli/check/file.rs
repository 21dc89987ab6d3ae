//! Checks, and perhaps fixes, one file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use annotate_snippets::Level;
use looplens_analysis::{Error, FileKind, Finding, Options, Request, Severity, fixes};
use serde::Serialize;

use super::save;
use super::walk::Target;
use crate::cli::Failure;
use crate::cli::args::{CheckArgs, Format};
use crate::cli::excerpt::{Place, Source};
use crate::files::read_regular;
use crate::fix::{Fixed, Policy};
use crate::loader::FileLoader;
use crate::project::Project;
use crate::terminal::escape;

#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Reported>,
    pub applied: usize,
}

/// The serialised fields are the public JSON format.
#[derive(Serialize)]
pub struct Reported {
    pub file: String,
    #[serde(flatten)]
    pub start: Place,
    #[serde(skip)]
    pub end: Place,
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fixable: bool,
    /// Empty unless the format is text.
    #[serde(skip)]
    pub excerpt: String,
}

pub struct Checker<'a> {
    args: &'a CheckArgs,
    loader: FileLoader<'static>,
    projects: Mutex<HashMap<PathBuf, Project>>,
}

impl<'a> Checker<'a> {
    pub fn new(args: &'a CheckArgs) -> Self {
        Self { args, loader: FileLoader::default(), projects: Mutex::default() }
    }

    pub fn check(&self, target: &Target) -> Result<Checked, Failure> {
        let text = read_regular(&target.path).map_err(|error| Failure::unreadable(&target.name, error))?;
        let project = self.project_of(&target.path);
        if let Some(problem) = project.problem {
            return Err(Failure::new(problem));
        }
        let options =
            Options { find_pitfalls: true, findings_only: true, ..self.args.simulation.options(&project.settings) };
        let request =
            Request { path: Some(&target.path), loader: &self.loader, ..Request::new(&text, target.kind, &options) };
        let policy =
            Policy { settings: &project.settings, least: Severity::Warning, allow_unsafe: self.args.unsafe_fixes };

        let outcome = if self.args.fix {
            policy.fix_all(&request)
        } else {
            policy.findings(&request).map(|findings| Fixed { text: text.clone(), applied: 0, findings })
        };
        let fixed = match outcome {
            Ok(fixed) => fixed,
            // Prose is full of fragments.
            Err(Error::Syntax { .. }) if target.kind == FileKind::Markdown => return Ok(Checked::default()),
            Err(error) => return Err(Failure::of_analysis(&target.name, &text, &error)),
        };
        if fixed.text != text {
            save::replace(&target.path, &text, &fixed.text)
                .map_err(|error| Failure::new(format!("left {} as it is: {error}", target.name)))?;
        }
        let findings = self.describe(&target.name, &Request { text: &fixed.text, ..request }, policy, fixed.findings);
        Ok(Checked { findings, applied: fixed.applied })
    }

    fn project_of(&self, file: &Path) -> Project {
        let folder = file.parent().unwrap_or(file);
        let mut projects = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        projects.entry(folder.to_owned()).or_insert_with(|| Project::nearest(folder)).clone()
    }

    fn describe(&self, name: &str, request: &Request, policy: Policy, findings: Vec<Finding>) -> Vec<Reported> {
        if findings.is_empty() {
            return Vec::new();
        }
        let source = Source::new(name, request.text);
        let describe = |finding: Finding| {
            let fixes = fixes(request, &finding).unwrap_or_default();
            let allowed = fixes.iter().find(|fix| policy.allows(fix));
            let help = allowed.or(fixes.first()).map(|fix| match fix.safe {
                true => format!("{} (--fix)", fix.title),
                false => format!("{} (--fix --unsafe-fixes)", fix.title),
            });
            let excerpt = (self.args.format == Format::Text).then(|| {
                let title = level(finding.severity).primary_title(escape(&finding.message)).id(finding.rule);
                source.render(title, finding.span, &finding.related, help.as_deref())
            });
            Reported {
                file: name.to_owned(),
                start: source.place(finding.span.start),
                end: source.place(finding.span.end),
                rule: finding.rule,
                severity: finding.severity,
                message: finding.message,
                fixable: allowed.is_some(),
                excerpt: excerpt.unwrap_or_default(),
            }
        };
        findings.into_iter().map(describe).collect()
    }
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Hint => Level::NOTE.with_name("hint"),
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    }
}
