//! Checks, and perhaps fixes, one file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use annotate_snippets::Level;
use looplens_analysis::{Error, Finding, Fix, Fixer, Options, Request, Severity};
use serde::Serialize;

use super::save;
use super::walk::Target;
use crate::cli::Failure;
use crate::cli::args::{CheckArgs, Format};
use crate::cli::excerpt::{Place, Source};
use crate::files::read_regular;
use crate::fix::Policy;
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
        let options = Options { findings_only: true, ..self.args.simulation.options(&project.settings) };
        let request =
            Request { path: Some(&target.path), loader: &self.loader, ..Request::new(&text, target.kind, &options) };
        let policy = Policy { settings: &project.settings, allow_unsafe: self.args.unsafe_fixes };

        let failure = |error: Error| Failure::of_analysis(&target.name, &text, &error);
        let fixer = Fixer::new(&request).map_err(failure)?;
        let (fixer, applied) = if self.args.fix { policy.fix_all(fixer).map_err(failure)? } else { (fixer, 0) };
        if applied > 0 {
            save::replace(&target.path, &text, fixer.text())
                .map_err(|error| Failure::new(format!("left {} as it is: {error}", target.name)))?;
        }
        Ok(Checked { findings: self.describe(&target.name, &fixer, policy).map_err(failure)?, applied })
    }

    fn project_of(&self, file: &Path) -> Project {
        let folder = file.parent().unwrap_or(file);
        let mut projects = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        projects.entry(folder.to_owned()).or_insert_with(|| Project::nearest(folder)).clone()
    }

    fn describe(&self, name: &str, fixer: &Fixer, policy: Policy) -> Result<Vec<Reported>, Error> {
        let findings = policy.findings(fixer);
        if findings.is_empty() {
            return Ok(Vec::new());
        }
        // Only an excerpt names a fix that this command would not apply.
        let has_excerpts = self.args.format == Format::Text;
        let fixes = fixer.best_fixes(&findings, policy.allow_unsafe || has_excerpts)?;
        let source = Source::new(name, fixer.text());
        let describe = |(finding, fix): (Finding, Option<Fix>)| {
            let help = fix.as_ref().map(|fix| match fix.safe {
                true => format!("{} (--fix)", fix.title),
                false => format!("{} (--fix --unsafe-fixes)", fix.title),
            });
            let excerpt = has_excerpts.then(|| {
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
                fixable: fix.is_some_and(|fix| policy.allows(&fix)),
                excerpt: excerpt.unwrap_or_default(),
            }
        };
        Ok(findings.into_iter().zip(fixes).map(describe).collect())
    }
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Hint => Level::NOTE.with_name("hint"),
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    }
}
