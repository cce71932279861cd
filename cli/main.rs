//! The `tsdev` command: arguments, files, the terminal, the watcher and the window.

mod arguments;
mod commands;
mod console;
mod disk;
mod lettering;
mod player;
mod project;
mod rom_store;
mod studio;
mod watcher;
#[cfg(window)]
mod window;

use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command};
use console::{Console, Failure};

fn main() -> ExitCode {
    let Arguments { command, message_format } = Arguments::parse();
    let console = Console::new(message_format);
    let outcome = match command {
        Command::New(options) => commands::new::run(&options, console),
        Command::Check(options) => commands::build::check(&options, console),
        Command::Build(options) => commands::build::run(&options, console),
        Command::Run(options) => commands::run::run(&options, console),
        Command::Watch(options) => commands::watch::run(&options, console),
        Command::Tape(options) => commands::tape::run(&options, console),
        Command::List(options) => commands::list::run(&options, console),
        Command::Import(options) => commands::import::run(&options, console),
        Command::Test(options) => commands::test::run(&options, console),
        Command::Profile(options) => commands::profile::run(&options, console),
        Command::Asm(options) => commands::asm::run(&options, console),
        Command::Rom(command) => commands::rom::run(&command, console),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(Failure::Error(error)) => {
            console.diagnostic(&error, &Default::default());
            ExitCode::FAILURE
        }
    }
}
