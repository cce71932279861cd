//! What a statement does, as a flat list in postfix order.

use std::ops::Range;

use crate::Number;
use crate::number::Comparison;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Number,
    String,
}

/// The kinds of variable that can share a letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Number,
    NumberArray,
    /// A string or an array of them; only running tells which.
    String,
}

/// A variable's name. Its other letters are in the step's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    /// In lower case.
    pub letter: u8,
    pub is_long: bool,
    pub kind: Kind,
}

impl Name {
    pub fn value_type(self) -> Type {
        if self.kind == Kind::String { Type::String } else { Type::Number }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Or,
    And,
    Compare(Comparison),
    Join,
    StringAnd,
    CompareStrings(Comparison),
}

/// What follows a subscript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum After {
    Comma,
    To,
    Close,
}

/// What a tape command moves, besides its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Payload {
    Program {
        has_line: bool,
    },
    /// With this many numbers: the address, then the length.
    Code(u8),
    Screen,
    Array(Name),
}

/// Operands are on the calculator stack. A `u8` is a keyword's token unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Number(Number),
    /// An optional number that was left out.
    Default(u16),
    /// A string literal; the step's text includes its quotes.
    Text,
    Function(u8),
    Negate,
    UsrOfString,
    InkeyFromStream,
    Operator(Operator),

    /// Starts on a variable that is to be read.
    Find(Name),
    /// Starts on a variable that is to be assigned, and need not exist.
    FindTarget(Name),
    /// Starts to slice the string on the stack.
    Slice,
    Subscript(After),
    /// A slice with no first position: `( TO` or `()`.
    SliceFromStart,
    /// Ends a slice, with or without a last position.
    SliceTo {
        given: bool,
    },
    /// Stacks the value that was found.
    Fetch,
    /// Keeps the place that was found for the assignment to come.
    Target,
    Assign(Type),

    FindFunction(Name),
    Argument {
        of_type: Type,
        is_last: bool,
    },
    CallFunction {
        has_arguments: bool,
    },
    /// In DEF FN, the name and then each parameter. They do nothing when run.
    DefineFunction(Name),
    Parameter(Name),
    /// Ends an item of DATA. It is never run.
    DataItem(Type),

    /// A statement that only needs its operands.
    Command(u8),
    If,
    For,
    Next(Name),
    Read(Type),
    /// Passes over DATA or DEF FN.
    SkipStatement,
    /// Passes over a REM.
    SkipLine,
    BeginDim(Name),
    Dimension,
    EndDim(Name),

    /// These two open a stream, given by its number.
    BeginPrint(u8),
    BeginList(u8),
    /// `#n`.
    SelectStream,
    PrintValue(Type),
    /// Prints a character code.
    PrintCode(u8),
    PrintAt,
    PrintTab,
    /// Sets a temporary colour.
    Colour(u8),
    BeginPermanentColour,
    EndPermanentColour,
    BeginGraphics,
    Arc,
    BeginInput,
    Input {
        of_type: Type,
        whole_line: bool,
    },
    EndInput,

    /// Starts a statement that only the 128K's editor ROM can run. A tape command that follows it
    /// is for the RAM disk.
    Begin128(u8),
    CheckFileName(u8),
    Tape(u8, Payload),
    /// A command for a disk system that is not there.
    NoDevice,
    OnError(u8),
    ResetStream,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub action: Action,
    /// Where its name or literal is. For other steps it is empty, and where reading had reached.
    pub text: Range<usize>,
    /// How many operators are waiting for their operands.
    pub waiting: u8,
    /// How many expressions it is within, counting those in brackets.
    pub depth: u8,
}
