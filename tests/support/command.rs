//! Running the real binary in a folder of its own, as someone with no ROM or display would.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

const TSDEV: &str = env!("CARGO_BIN_EXE_tsdev");
/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Sandbox {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Saves as most editors do.
    pub fn save_by_rename(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.write(&format!("{name}.tmp"), contents);
        std::fs::rename(self.path(&format!("{name}.tmp")), self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder, in order.
    pub fn entries(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<String> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        self.confine(Command::new(TSDEV), line)
    }

    /// The same, from a shell that has first run `script`.
    #[cfg(unix)]
    pub fn command_after(&self, script: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{script} && exec \"$@\""), "sh", TSDEV]);
        self.confine(shell, line)
    }

    fn confine(&self, mut command: Command, line: &str) -> Command {
        for name in ["TSDEV_ROM_DIR", "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"] {
            command.env_remove(name);
        }
        for name in ["HOME", "XDG_DATA_HOME", "USERPROFILE", "APPDATA"] {
            command.env(name, self.path("home"));
        }
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Sandbox::finish(&mut self.command(line))
    }

    pub fn finish(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, 0, "{ran:?}");
        ran
    }

    /// The state at the end of a headless run, with the ROMs in `TSDEV_ROM_DIR` or with none.
    #[track_caller]
    pub fn play(&self, is_original: bool, arguments: &str) -> Value {
        let mut command = self.command(&format!("run {arguments} --headless --json"));
        if is_original {
            command.env("TSDEV_ROM_DIR", std::env::var_os("TSDEV_ROM_DIR").unwrap());
        }
        let state = Sandbox::finish(&mut command).json();
        assert_eq!(state["firmware"], if is_original { "original" } else { "builtin" });
        state
    }

    /// Expects status 1, and `message` on standard error.
    #[track_caller]
    pub fn fail(&self, line: &str, message: &str) -> Ran {
        let ran = self.run(line);
        assert!(ran.status == 1 && ran.err.contains(message), "{ran:?}");
        ran
    }
}

/// A process that prints lines, and is ended when this is dropped.
pub struct Background {
    pub child: Child,
    lines: Receiver<String>,
}

impl Background {
    pub fn start(command: &mut Command) -> Background {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        Background::follow(child.stdout.take().unwrap(), child)
    }

    /// Takes the lines that `child` writes to `stream`.
    pub fn follow(stream: impl Read + Send + 'static, child: Child) -> Background {
        let (out, (sender, lines)) = (BufReader::new(stream), channel());
        std::thread::spawn(move || {
            out.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Background { child, lines }
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("another line is printed")
    }

    /// The next event of `watch`, which must be of this kind.
    #[track_caller]
    pub fn event(&self, kind: &str) -> Value {
        let event: Value = serde_json::from_str(&self.line()).unwrap();
        assert_eq!(event["event"], kind, "{event}");
        event
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
