//! `tsdev new`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;
use tsdev_model::{Diagnostic, Model};
use tsdev_project::MANIFEST_NAME;

use crate::arguments::model;
use crate::console::{Console, Outcome};
use crate::disk;

#[derive(Args)]
pub struct NewOptions {
    /// The folder to make, which also names the project
    pub name: PathBuf,
    /// The machine: 2068, 48, 1000, 1500 or zx81
    #[arg(long, value_parser = model, default_value = "2068")]
    pub model: &'static Model,
    /// What to start from
    #[arg(long, value_enum, ignore_case = true, default_value = "game")]
    pub template: Template,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Template {
    /// A small game in BASIC, with a machine code routine and sprites
    Game,
    /// Two lines of BASIC
    Blank,
}

/// Each file's path in the project, and its text.
macro_rules! template {
    ($folder:literal: $($path:literal),*) => {
        vec![$(($path, include_str!(concat!("../../templates/", $folder, "/", $path)))),*]
    };
}

fn files(template: Template, model: &Model) -> Vec<(&'static str, &'static str)> {
    let mut files = match template {
        Template::Game if model.dialect.is_zx81() => {
            template!("game-1000": "tsdev.toml", "src/main.bas", "src/scroll.asm", "gfx/pictures.txt")
        }
        Template::Game => {
            template!("game": "tsdev.toml", "src/main.bas", "src/scroll.asm", "gfx/sprites.udg")
        }
        Template::Blank if model.dialect.is_zx81() => {
            [template!("blank": "tsdev.toml"), template!("blank-1000": "src/main.bas")].concat()
        }
        Template::Blank => template!("blank": "tsdev.toml", "src/main.bas"),
    };
    if template == Template::Game && !model.dialect.is_zx81() {
        files.extend(if model.dialect.timex_keywords {
            template!("game": "src/joystick.bas")
        } else {
            template!("game-48": "src/joystick.bas")
        });
    }
    files.push((".gitignore", "/build\n"));
    files
}

/// A template's manifest with the project's own name and model.
fn personalise(manifest: &str, name: &str, model: &Model) -> String {
    // A JSON string is also a TOML one.
    let line = |line: &str| match line.split_once(" = ") {
        Some(("name", _)) => format!("name = {}\n", json!(name)),
        Some(("model", _)) => format!("model = {}\n", json!(model.name)),
        _ => format!("{line}\n"),
    };
    manifest.lines().map(line).collect()
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)?.write_all(text.as_bytes())
}

pub fn run(options: &NewOptions, console: Console) -> Outcome {
    let folder = &options.name;
    let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| {
        entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".git"))
    });
    if folder.symlink_metadata().is_ok() && !is_empty {
        let error = Diagnostic::error(format!("{} already exists", folder.display()));
        return Err(error.hint("choose another name; nothing was changed").into());
    }
    let real = folder.canonicalize().unwrap_or_else(|_| folder.clone());
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    for (path, text) in files(options.template, options.model) {
        let text = if path == MANIFEST_NAME {
            personalise(text, &name, options.model)
        } else {
            text.to_owned()
        };
        let path = folder.join(path);
        create(&path, &text).map_err(|error| disk::cannot("write", &path, &error))?;
    }
    let shown = folder.to_string_lossy();
    let quoted = if shown.contains(' ') { format!("\"{shown}\"") } else { shown.to_string() };
    let text = format!(
        "Made {shown} for the {}. To play it:\n\n    cd {quoted}\n    tsdev watch",
        options.model.title
    );
    console.result(text, json!({"folder": shown, "name": name, "model": options.model.name}));
    Ok(())
}
