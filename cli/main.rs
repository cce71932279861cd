//! The `tsdev` command: arguments, files, the terminal, the watcher and the window.

mod arguments;
#[cfg(window)]
mod audio;
mod commands;
mod console;
mod dap;
mod disk;
mod lettering;
mod lsp;
mod moment_file;
mod player;
mod project;
mod rom_store;
mod studio;
mod watcher;
#[cfg(window)]
mod window;

use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command, MessageFormat};
use console::{CommandResult, Console, Failure};

const WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    disk::report_oversized_files();
    let arguments = Arguments::try_parse();
    let format = arguments.as_ref().map_or(MessageFormat::Human, |it| it.message_format);
    let outputs = arguments.as_ref().map(|it| it.command.outputs()).unwrap_or_default();
    let console = Console::new(format, outputs.iter().any(|path| disk::is_standard_output(path)));
    let outcome = match arguments {
        Ok(Arguments { command, .. }) => run(command, console),
        Err(usage) => {
            console.usage(&usage);
            if usage.use_stderr() {
                return WRONG_USAGE.into();
            }
            Ok(())
        }
    };
    let mut status = ExitCode::SUCCESS;
    for failure in [outcome, console.finish()].into_iter().filter_map(Result::err) {
        if let Failure::Error(error) = failure {
            console.diagnostic(&error, &Default::default());
        }
        status = ExitCode::FAILURE;
    }
    status
}

fn run(command: Command, console: Console) -> CommandResult {
    match command {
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
        Command::Dap => dap::serve(console),
        Command::Asm(options) => commands::asm::run(&options, console),
        Command::Fmt(options) => commands::fmt::run(&options, console),
        Command::Lsp(options) => lsp::run(&options),
        Command::Rom(command) => commands::rom::run(&command, console),
        Command::Completions(options) => commands::completions::run(&options, console),
        Command::Man(options) => commands::man::run(&options, console),
    }
}
