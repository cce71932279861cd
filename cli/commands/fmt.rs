//! `tsdev fmt`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use tsdev_editor::{Document, Language, Snapshot, Subject, normalised};
use tsdev_model::Diagnostic;

use crate::arguments::{SourceOptions, WritingOptions};
use crate::console::{CommandResult, Console, Failure};
use crate::disk::{self, Disk};
use crate::project::Project;

#[derive(Args)]
pub struct FmtOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    /// More of them
    #[arg(value_name = "PATH", index = 2)]
    pub more: Vec<PathBuf>,
    /// Change nothing, and fail if any file is not formatted
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub writing: WritingOptions,
}

pub fn run(options: &FmtOptions, console: Console) -> CommandResult {
    let mut is_tidy = true;
    for path in
        [options.source.path.clone()].into_iter().chain(options.more.iter().cloned().map(Some))
    {
        let source = SourceOptions { path, ..options.source.clone() };
        let is_source = |path: &&Path| path.is_file() && !disk::has_extension(path, &["toml"]);
        is_tidy &= match source.path.as_deref().filter(is_source) {
            Some(file) => format_file(file, &source, options, console)?,
            None => format_project(&source, options, console)?,
        };
    }
    if is_tidy { Ok(()) } else { Err(Failure::Reported) }
}

fn absolute(path: &Path) -> PathBuf {
    normalised(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

fn build(subject: Subject, console: Console) -> CommandResult<Snapshot> {
    let snapshot = Snapshot::new(&Disk, subject);
    if snapshot.is_lost || snapshot.document(&snapshot.subject.path).is_none() {
        for diagnostic in &snapshot.diagnostics {
            console.diagnostic(diagnostic, &snapshot.sources);
        }
        return Err(Failure::Reported);
    }
    Ok(snapshot)
}

/// A file outside the project's folder is somebody else's, even if the project includes it.
fn format_project(
    source: &SourceOptions,
    options: &FmtOptions,
    console: Console,
) -> CommandResult<bool> {
    let project = Project::find(source)?;
    let snapshot = build(Subject::of(&project.root, source.overrides()), console)?;
    let folder = absolute(project.root.path()).with_file_name("");
    let own = snapshot.documents().filter(|it| absolute(&it.path()).starts_with(&folder));
    format(&snapshot, own.map(|document| (document, document.path())).collect(), options, console)
}

/// A file is read as its project reads it, if it has one.
fn format_file(
    path: &Path,
    source: &SourceOptions,
    options: &FmtOptions,
    console: Console,
) -> CommandResult<bool> {
    let whole = absolute(path);
    let around = Subject::around(&whole, &Disk, source.overrides());
    let around = around.map(|subject| build(subject, console)).transpose()?;
    let snapshot = match around {
        Some(project) if project.document(&whole).is_some() => project,
        _ => {
            let overrides = around.map_or(source.overrides(), |it| it.overrides_for_stray());
            let subject = match Language::of(path) {
                Some(language) => Subject { path: whole.clone(), language, overrides },
                None => Subject {
                    path: whole.clone(),
                    ..Subject::of(&Project::find(source)?.root, overrides)
                },
            };
            build(subject, console)?
        }
    };
    let documents = snapshot.document(&whole).map(|document| (document, path.to_owned()));
    format(&snapshot, documents.into_iter().collect(), options, console)
}

/// Each document comes with the path to show for it. Says if none is left unformatted.
fn format(
    snapshot: &Snapshot,
    documents: Vec<(Document, PathBuf)>,
    options: &FmtOptions,
    console: Console,
) -> CommandResult<bool> {
    let formatted = snapshot.format(documents.iter().map(|(document, _)| *document));
    let saved = snapshot.saved_with(&formatted.edits).map_err(Diagnostic::error)?;
    let writer = options.writing.writer(Default::default());
    for (document, path) in &documents {
        let shown = path.display();
        if let Some((_, cause)) = formatted.left_alone.iter().find(|(it, _)| *it == document.path())
        {
            console.note(format!("{shown} is left as it is: {cause}"));
        }
        let Some(first) = formatted.edits.iter().find(|edit| edit.span.file == document.file)
        else {
            continue;
        };
        let (line, _) = document.source().position(first.span.start);
        let event = json!({"file": path.to_string_lossy(), "line": line});
        if options.check {
            console.result(format!("{shown}:{line}: not formatted"), event);
        } else {
            writer.write_own(path, &saved[&document.source().path])?;
            console.result(format!("formatted {shown}"), event);
        }
    }
    Ok(!options.check || formatted.edits.is_empty())
}
