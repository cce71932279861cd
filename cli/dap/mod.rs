//! `tsdev dap`: the Debug Adapter Protocol. It only translates; the debugger is `live`'s.

mod breakpoints;
mod launch;
mod memory;
mod places;
mod stops;
mod variables;
mod wire;

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tsdev_live::Workbench;
use tsdev_live::debug::{Grain, Group, Step};

use crate::console::{CommandResult, Console};
use crate::player::Game;
use crate::studio::Studio;
use breakpoints::Breakpoints;
use places::Numbering;
use wire::{Answer, Request};

/// There is one CPU.
const THREAD: u32 = 1;
/// Breakpoints can be checked only once there is a build, so a client is asked for them after
/// `launch`. One that waits to be asked before it launches is asked after this long.
const LAUNCH_PATIENCE: Duration = Duration::from_millis(300);
const NOT_LAUNCHED: &str = "no program has been launched";

struct Adapter {
    console: Console,
    numbering: Numbering,
    takes_invalidation: bool,
    /// When to send `initialized`, until it has been sent.
    initialized_due: Option<Instant>,
    studio: Option<Studio<'static>>,
    launch: launch::Progress,
    breakpoints: Breakpoints,
    /// What each `variablesReference` stands for, counting from 1.
    groups: Vec<Group>,
    /// Where the client last heard that the program had stopped, if it thinks that it still is.
    told_stop: Option<tsdev_live::Instant>,
    is_done: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InitializeArguments {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    path_format: Option<String>,
    supports_invalidated_event: Option<bool>,
}

#[derive(Deserialize)]
struct StepArguments {
    granularity: Option<String>,
}

pub fn serve(console: Console) -> CommandResult {
    let messages = wire::listen();
    let mut adapter = Adapter {
        console: console.relayed(wire::output),
        numbering: Numbering { first_line: 1, first_column: 1 },
        takes_invalidation: false,
        initialized_due: None,
        studio: None,
        launch: launch::Progress::default(),
        breakpoints: Breakpoints::default(),
        groups: Vec::new(),
        told_stop: None,
        is_done: false,
    };
    let mut due = Instant::now();
    while !adapter.is_done && !wire::is_closed() {
        match messages.recv_timeout(due.saturating_duration_since(Instant::now())) {
            Ok(Ok(request)) => request.answer(adapter.obey(&request)),
            Ok(Err(malformed)) => malformed.answer(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        adapter.tell_news();
        if Instant::now() >= due {
            due = adapter.turn();
            adapter.tell_news();
        }
    }
    adapter.close();
    Ok(())
}

impl Adapter {
    /// Gives when the next is due.
    fn turn(&mut self) -> Instant {
        if let Some(due) = self.studio.as_mut().and_then(Studio::turn) {
            return due;
        } else if self.studio.is_some() {
            self.terminate();
            // The window was closed, or a signal has come.
            self.is_done = true;
        }
        Instant::now() + Duration::from_millis(20)
    }

    fn game(&self) -> Result<&Game, String> {
        self.studio.as_ref().and_then(Studio::game).ok_or_else(|| NOT_LAUNCHED.to_owned())
    }

    fn debug<T>(&mut self, command: impl FnOnce(&mut Workbench) -> T) -> Result<T, String> {
        let outcome = self.studio.as_mut().and_then(|studio| studio.debug(command));
        outcome.ok_or_else(|| NOT_LAUNCHED.to_owned())
    }

    /// For a command that moves the program, which the client then takes to be running.
    fn set_off(&mut self, command: impl FnOnce(&mut Workbench)) -> Answer {
        if !self.game()?.workbench.is_stopped() {
            return Err("the program is running; pause it first".to_owned());
        }
        self.told_stop = None;
        self.debug(command).map(|()| Value::Null)
    }

    fn obey(&mut self, request: &Request) -> Answer {
        let grain = || {
            let StepArguments { granularity } = request.arguments()?;
            let is_fine = granularity.as_deref() == Some("instruction");
            Ok::<_, String>(if is_fine { Grain::Instruction } else { Grain::Statement })
        };
        let step = |adapter: &mut Adapter, step: Step| {
            let grain = grain()?;
            adapter.set_off(|it| it.step(step, grain))
        };
        match &*request.command {
            "initialize" => self.initialize(request.arguments()?),
            "launch" => self.launch(request.arguments()?),
            "configurationDone" => self.finish_configuration(),
            "restart" => self.restart(),
            "terminate" => {
                self.terminate();
                Ok(Value::Null)
            }
            "disconnect" => {
                self.is_done = true;
                Ok(Value::Null)
            }
            "setBreakpoints" => self.set_line_breakpoints(request.arguments()?),
            "setFunctionBreakpoints" => self.set_label_breakpoints(request.arguments()?),
            "setInstructionBreakpoints" => self.set_address_breakpoints(request.arguments()?),
            "setDataBreakpoints" => self.set_data_breakpoints(request.arguments()?),
            "setExceptionBreakpoints" => self.set_exception_filters(request.arguments()?),
            "dataBreakpointInfo" => self.describe_data_breakpoint(request.arguments()?),
            "continue" => self.resume(),
            "pause" => self.debug(Workbench::pause).map(|()| Value::Null),
            "next" => step(self, Step::Over),
            "stepIn" => step(self, Step::In),
            "stepOut" => step(self, Step::Out),
            "stepBack" => grain().and_then(|grain| self.set_off(|it| it.step_backwards(grain))),
            "reverseContinue" => self.set_off(Workbench::continue_backwards),
            "threads" => Ok(json!({"threads": [{"id": THREAD, "name": "Z80"}]})),
            "stackTrace" => self.stack_trace(request.arguments()?),
            "exceptionInfo" => self.exception_info(),
            "scopes" => self.scopes(),
            "variables" => self.variables(request.arguments()?),
            "setVariable" => self.set_variable(request.arguments()?),
            "evaluate" => self.evaluate(request.arguments()?),
            "setExpression" => self.set_expression(request.arguments()?),
            "readMemory" => self.read_memory(request.arguments()?),
            "writeMemory" => self.write_memory(request.arguments()?),
            "disassemble" => self.disassemble(request.arguments()?),
            other => Err(format!("tsdev has no request `{other}`")),
        }
    }

    fn initialize(&mut self, arguments: InitializeArguments) -> Answer {
        if arguments.path_format.is_some_and(|format| format != "path") {
            return Err("tsdev takes paths, not URIs".to_owned());
        }
        let first = |is_one: Option<bool>| usize::from(is_one.unwrap_or(true));
        self.numbering = Numbering {
            first_line: first(arguments.lines_start_at1),
            first_column: first(arguments.columns_start_at1),
        };
        self.takes_invalidation = arguments.supports_invalidated_event == Some(true);
        self.initialized_due = Some(Instant::now() + LAUNCH_PATIENCE);
        #[rustfmt::skip]
        let supported = [
            "ConfigurationDoneRequest", "RestartRequest", "TerminateRequest", "StepBack", "SteppingGranularity",
            "ConditionalBreakpoints", "HitConditionalBreakpoints", "LogPoints", "FunctionBreakpoints",
            "InstructionBreakpoints", "DataBreakpoints", "DataBreakpointBytes", "ExceptionInfoRequest",
            "DelayedStackTraceLoading", "EvaluateForHovers", "SetVariable", "SetExpression",
            "ReadMemoryRequest", "WriteMemoryRequest", "DisassembleRequest",
        ];
        let mut capabilities: Value =
            supported.into_iter().map(|name| (format!("supports{name}"), true)).collect();
        capabilities["exceptionBreakpointFilters"] = breakpoints::exception_filters();
        Ok(capabilities)
    }
}
