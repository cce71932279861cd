//! `tsdev lsp`. This only translates: `tsdev-editor` has all the answers.

mod convert;
mod diagnostics;
mod documents;
mod requests;
mod server;
mod stamped_disk;

use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use clap::Args;
use lsp_server::Message;
use tsdev_assembler::Syntax;
use tsdev_basic::Notation;
use tsdev_model::{Diagnostic, Model};
use tsdev_project::Overrides;

use crate::arguments::{model, notation, syntax};
use crate::console::{CommandResult, Failure};
use server::{Ending, Server};

/// How long the editor must be quiet before the disk is looked at.
const IDLE: Duration = Duration::from_millis(400);

#[derive(Args)]
pub struct LspOptions {
    /// The machine, for a file that is in no project [default: 2068]
    #[arg(long, value_parser = model)]
    model: Option<&'static Model>,
    /// How its BASIC is written [default: zmakebas]
    #[arg(long, value_parser = notation)]
    notation: Option<Notation>,
    /// The assembler that it was written for
    #[arg(long, value_parser = syntax, value_name = "NAME")]
    syntax: Option<Syntax>,
    /// Changes nothing. Some editors give it to every server
    #[arg(long)]
    stdio: bool,
}

pub fn run(options: &LspOptions) -> CommandResult {
    let LspOptions { model, notation, syntax, .. } = *options;
    let mut server = Server::new(Overrides { model, notation, syntax, ..Overrides::default() });
    match serve(&mut server, &read_messages()) {
        Ok(Ending::AfterShutdown) => Ok(()),
        Ok(Ending::Abrupt) => Err(Failure::Reported),
        Err(error) => Err(Diagnostic::error(format!("cannot talk to the editor: {error}")).into()),
    }
}

/// Reading goes on during a build, so that the keys which are typed meanwhile need only one more.
fn read_messages() -> Receiver<io::Result<Message>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = Message::read(&mut input).transpose() {
            if sender.send(message).is_err() {
                return;
            }
        }
    });
    receiver
}

fn serve(server: &mut Server, messages: &Receiver<io::Result<Message>>) -> io::Result<Ending> {
    let mut output = io::stdout().lock();
    loop {
        let mut failure = None;
        match messages.recv_timeout(IDLE) {
            Ok(first) => {
                let waiting = [first].into_iter().chain(messages.try_iter());
                server.receive(
                    waiting
                        .map_while(|it| it.map_err(|error| failure = Some(error)).ok())
                        .collect(),
                );
            }
            Err(RecvTimeoutError::Timeout) => server.idle(),
            Err(RecvTimeoutError::Disconnected) => return Ok(server.ending()),
        }
        for message in server.take_messages() {
            match message.write(&mut output) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(server.ending()),
                written => written?,
            }
        }
        if server.has_exited() {
            return Ok(server.ending());
        } else if let Some(error) = failure {
            return Err(error);
        }
    }
}
