//! Follows `docs/tutorial.md`, by its code blocks.
//!
//! A `sh` block is run, with no window. A `text` block is what must be printed next, where `…` is
//! anything. A `diff` changes the file that was last named, and any other block is added to it.

use std::path::{Path, PathBuf};

use crate::command::{Background, Sandbox};

const PAGE: &str = include_str!("../../docs/tutorial.md");

struct Reader {
    sandbox: Sandbox,
    folder: PathBuf,
    /// What follows `new`'s own arguments.
    model: &'static str,
    watch: Option<Background>,
    printed: String,
    reloads: usize,
}

fn matches(line: &str, pattern: &str) -> bool {
    let mut parts = pattern.split('…');
    let rest = line.strip_prefix(parts.next().unwrap());
    let rest = parts.fold(rest, |rest, part| Some(rest?.split_once(part)?.1));
    rest.is_some_and(|rest| rest.is_empty() || pattern.ends_with('…'))
}

impl Reader {
    fn run(&mut self, line: &str) {
        if let Some(folder) = line.strip_prefix("cd ") {
            return self.folder.push(folder);
        }
        let arguments = line.strip_prefix("tsdev ").expect("it is a tsdev command");
        let mut command = self.sandbox.command(arguments);
        command.current_dir(self.sandbox.path("").join(&self.folder));
        self.watch = None;
        match arguments.split(' ').next().unwrap() {
            "new" => _ = command.args(self.model.split_whitespace()),
            "run" => _ = command.args(["--headless", "--frames", "150"]),
            "watch" => {
                command.arg("--headless").stderr(std::process::Stdio::piped());
                let mut child = command.spawn().unwrap();
                self.watch = Some(Background::follow(child.stderr.take().unwrap(), child));
                return self.expect("watching for saves…");
            }
            _ => {}
        }
        let ran = Sandbox::finish(&mut command);
        assert!(ran.status == 0 && !ran.err.contains("warning"), "{line}: {ran:?}");
        assert!(!arguments.starts_with("run") || ran.out.contains("STAR RUN"), "{ran:?}");
        self.printed = ran.out;
    }

    fn expect(&mut self, pattern: &str) {
        let Some(watch) = &self.watch else {
            let printed = self.printed.replace("ZX Spectrum 48K", "TS2068");
            return assert!(printed.lines().any(|it| matches(it, pattern)), "{pattern}: {printed}");
        };
        loop {
            let line = watch.line();
            if matches(&line, pattern) {
                return self.reloads += usize::from(line.contains("state kept"));
            }
            let is_other_news = ["state kept", "restarted", "build failed", "warning", "stopped"];
            assert!(!is_other_news.iter().any(|news| line.contains(news)), "{pattern}: {line}");
        }
    }

    fn edit(&self, file: &str, language: &str, block: &str) {
        let name = self.folder.join(file).into_os_string().into_string().unwrap();
        let old = std::fs::read_to_string(self.sandbox.path(&name)).unwrap_or_default();
        let side = |other: char| -> String {
            let lines = block.split_inclusive('\n').filter(|line| !line.starts_with(other));
            lines.map(|line| &line[1..]).collect()
        };
        let new = if language == "diff" {
            assert_eq!(old.matches(&side('+')).count(), 1, "{file}: {block}");
            old.replace(&side('+'), &side('-'))
        } else {
            format!("{old}\n{block}")
        };
        self.sandbox.save_by_rename(&name, new);
    }
}

fn follow(model: &'static str) {
    let (sandbox, folder, printed) = (Sandbox::new(), PathBuf::new(), String::new());
    let mut reader = Reader { sandbox, folder, model, watch: None, printed, reloads: 0 };
    let pieces: Vec<&str> = PAGE.split("```").collect();
    for [prose, fenced] in pieces.as_chunks().0 {
        match fenced.split_once('\n').unwrap() {
            ("sh", block) => block.lines().for_each(|line| reader.run(line)),
            ("text", block) => block.lines().for_each(|line| reader.expect(line)),
            (language, block) => {
                let quoted = prose.split('`').skip(1).step_by(2);
                let file = quoted.filter(|it| Path::new(it).extension().is_some()).last();
                reader.edit(file.expect("the text before names the file"), language, block);
            }
        }
    }
    assert_eq!(reader.reloads, 5);
    assert!(reader.sandbox.read("star-run/star-run.wav").starts_with(b"RIFF"));
}

#[test]
fn the_tutorial_goes_from_a_new_project_to_a_tape() {
    follow("");
}

#[test]
fn the_tutorial_also_serves_the_spectrum() {
    follow("--model 48");
}
