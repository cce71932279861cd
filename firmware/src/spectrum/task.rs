//! This family's pieces of work; see [`crate::task::Task`].

use tsdev_basic::grammar::{Action, Type};
use tsdev_model::Report;
use tsdev_model::sysvar::Flag;

use super::{Arc, Note, Position, TapeRequest};
use crate::interpreter::{Basic, BasicResult, Exit};

#[derive(Clone, Debug)]
pub enum Task {
    /// Hands the CPU to a ROM address for good.
    Jump(u16),
    SetFlag(Flag, bool),
    /// Waits for the next interrupt.
    Sleep,

    /// Starts the statement after CH_ADD.
    Statement,
    /// Ends an IF, whose condition is on the stack.
    Decide,
    SkipLine,
    /// Ends a READ item, whose value is on the stack.
    AfterRead {
        wanted: Type,
        found: Type,
    },
    /// Ends the reading of an item from a cartridge: `length` bytes were copied, from `address`.
    ForgetDataCopy {
        address: u16,
        length: u16,
    },
    /// Ends FN, whose value is on the stack.
    AfterFunction {
        defadd: u16,
        ch_add: u16,
    },
    Pause(u16),
    ShowReport(Report),
    Stopped,
    Prompt,

    /// Sends a character to the current channel.
    Put(u8),
    /// Sends a character to the screen or printer, whatever the channel's own routine is.
    PrintOut(u8),
    PrintFlashing(u8),
    /// The channel's own output routine has returned.
    AfterOutput {
        hl_alt: u16,
    },
    PrintMemory {
        address: u16,
        length: u16,
    },
    AfterScrollPrompt {
        colours: [u8; 3],
    },
    ListFrom(u16),
    /// Sends the printer the pixel row at this address.
    PrintRow(u16),
    EmptyPrinterBuffer,

    /// Waits for a character from the current channel, or with `once` only looks for one.
    Get {
        once: bool,
    },
    /// The channel's own input routine has returned.
    Got {
        once: bool,
    },
    AfterInkey {
        channel: u16,
    },
    Edit,
    EditKey,
    Redraw,
    BlankRest {
        start: Position,
        old_end: Position,
        end: Option<Position>,
    },
    InputEntered(Type),
    InputAccepted(Type),
    AfterInput(Type),

    Arc(Arc),
    Note(Note),
    Save(TapeRequest),
    SaveData(TapeRequest),
    FindHeader(TapeRequest),
    LoadData(TapeRequest, tsdev_tape::Header),
}

impl From<Task> for crate::task::Task {
    fn from(task: Task) -> crate::task::Task {
        crate::task::Task::Spectrum(task)
    }
}

impl Task {
    /// What follows a statement whose last step is `action`. Most go on at the address `next`.
    pub fn after(action: Option<Action>, next: u16) -> Task {
        match action {
            Some(Action::If) => Task::Decide,
            Some(Action::SkipLine) => Task::SkipLine,
            _ => Task::Jump(next),
        }
    }
}

impl Basic<'_> {
    pub fn spectrum_perform(&mut self, task: Task) -> BasicResult {
        match task {
            Task::Jump(address) => self.exit(Exit::Jump(address)),
            Task::SetFlag(flag, value) => self.set_flag(flag, value),
            Task::Sleep => self.exit(Exit::Sleep),
            Task::Statement => self.begin_statement()?,
            Task::Decide => self.decide()?,
            Task::SkipLine => self.next_line()?,
            Task::AfterRead { wanted, found } => self.after_read(wanted, found)?,
            Task::ForgetDataCopy { address, length } => self.forget_data_copy(address, length),
            Task::AfterFunction { defadd, ch_add } => self.after_function(defadd, ch_add),
            Task::Pause(frames) => self.after_pause_frame(frames),
            Task::Stopped => self.stopped(),
            Task::Prompt => self.open_prompt()?,
            Task::ShowReport(report) => self.show_report(report)?,
            Task::Put(code) => self.put(code)?,
            Task::PrintOut(code) => self.print_out(code)?,
            Task::PrintFlashing(code) => self.print_flashing(code)?,
            Task::AfterOutput { hl_alt } => self.after_output(hl_alt),
            Task::PrintMemory { address, length } => self.print_memory(address, length),
            Task::AfterScrollPrompt { colours } => self.after_scroll_prompt(colours)?,
            Task::ListFrom(address) => self.list_from(address),
            Task::PrintRow(address) => self.print_row(address),
            Task::EmptyPrinterBuffer => self.empty_printer_buffer(),
            Task::Get { once } => self.get(once)?,
            Task::Got { once } => self.got(once)?,
            Task::AfterInkey { channel } => self.after_inkey(channel)?,
            Task::Edit => self.edit(),
            Task::EditKey => self.edit_key()?,
            Task::Redraw => self.redraw(),
            Task::BlankRest { start, old_end, end } => self.blank_rest(start, old_end, end),
            Task::InputEntered(of_type) => self.input_entered(of_type)?,
            Task::InputAccepted(of_type) => self.input_accepted(of_type)?,
            Task::AfterInput(of_type) => self.after_input(of_type)?,
            Task::Arc(arc) => self.draw_arc_segment(arc)?,
            Task::Note(note) => self.play_half_cycle(note),
            Task::Save(request) => self.save_header(request),
            Task::SaveData(request) => self.save_data(request),
            Task::FindHeader(request) => self.find_header(request)?,
            Task::LoadData(request, header) => self.load_data(request, header)?,
        }
        Ok(())
    }
}
