//! What a structured source says that its stored program does not: names, CONSTs and blocks.

use std::collections::BTreeMap;

use tsdev_model::Span;

use crate::NameUse;
use crate::analysis::VariableName;
use crate::grammar::Kind;
use crate::variables::Position;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Structure {
    /// Every variable, function, parameter and CONST, whether or not it has been given a letter.
    pub names: Vec<WrittenName>,
    /// In the order in which they open.
    pub blocks: Vec<Block>,
    /// Each line that has a statement, less its label, number and comment. In order of span.
    pub lines: Vec<Span>,
    /// Those that follow something on their line, each from its `#`.
    pub comments: Vec<Span>,
    /// The labels, symbols and sprites in CONSTs, which no line has unless the CONST is used.
    pub symbols: Vec<NameUse>,
    /// Of each stored IF that was written, as IF, WHILE or UNTIL.
    pub conditions: BTreeMap<Position, Condition>,
}

/// What is lost of a condition when its opposite is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub is_negated: bool,
    /// The common codes of its comparisons, NOTs, ANDs, ORs and brackets, as they were written.
    pub logic: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenName {
    /// As it is first written, with its `$` if it has one. Letter case tells no two names apart.
    pub text: String,
    pub kind: Kind,
    pub meaning: Meaning,
    /// For a variable, the first place that makes it.
    pub definition: Option<Span>,
    /// Everywhere that it is written, its definition too.
    pub mentions: Vec<Span>,
}

/// A stored name is in lower case, with its `$` if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    Variable {
        stored: String,
    },
    Function {
        stored: String,
    },
    Parameter {
        stored: String,
    },
    /// What is put in its place, in the machine's codes and as they would be typed. It is empty if
    /// the definition has an error.
    Constant {
        value: Vec<u8>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    If,
    While,
    Repeat,
    For,
}

/// Each span is that of a whole statement, up to any THEN. An IF on one line is no block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    pub opening: Span,
    /// Each ELSE IF and ELSE.
    pub branches: Vec<Span>,
    /// Each EXIT that leaves it.
    pub exits: Vec<Span>,
    /// None after an error, or for a FOR whose every NEXT is inside an IF or another block.
    pub closing: Option<Span>,
}

/// How a stored statement comes from the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    /// It was written, though a condition may be stored as its opposite. These are stored in the
    /// order of the source.
    #[default]
    Written,
    /// The GO TO that an EXIT has become.
    Exit,
    /// A RETURN or GO TO that is stored a second time, in place of a jump to it.
    Copied,
    /// A jump or a second test that only joins blocks up. Nobody wrote it, so no tool stops at it.
    /// Its span is that of the statement that needs it.
    Added,
}

impl BlockKind {
    pub fn keyword(self) -> &'static str {
        match self {
            BlockKind::If => "IF",
            BlockKind::While => "WHILE",
            BlockKind::Repeat => "REPEAT",
            BlockKind::For => "FOR",
        }
    }
}

impl Provenance {
    /// Whether any line that the statement names was chosen by the lowering.
    pub fn has_chosen_target(self) -> bool {
        matches!(self, Provenance::Exit | Provenance::Added)
    }
}

impl WrittenName {
    /// What the machine calls it. A CONST is not stored.
    pub fn stored(&self) -> Option<&str> {
        match &self.meaning {
            Meaning::Variable { stored }
            | Meaning::Function { stored }
            | Meaning::Parameter { stored } => Some(stored),
            Meaning::Constant { .. } => None,
        }
    }

    /// The machine's variable, if this is one.
    pub fn variable(&self) -> Option<VariableName> {
        let Meaning::Variable { stored } = &self.meaning else { return None };
        Some(VariableName { text: stored.clone(), kind: self.kind })
    }

    /// Whether the source's spelling would mean something else to the machine.
    pub fn is_replaced(&self) -> bool {
        !self.stored().is_some_and(|stored| stored.eq_ignore_ascii_case(&self.text))
    }
}

impl Structure {
    /// The variable or CONST that is written `text`, in any letter case.
    pub fn find(&self, text: &str, kind: Kind) -> Option<&WrittenName> {
        self.names.iter().find(|name| {
            matches!(name.meaning, Meaning::Variable { .. } | Meaning::Constant { .. })
                && name.kind == kind
                && name.text.eq_ignore_ascii_case(text)
        })
    }

    /// Whether the program has a name or a block that the machine's own BASIC could not have.
    pub(crate) fn is_needed(&self) -> bool {
        self.names.iter().any(WrittenName::is_replaced)
            || self.blocks.iter().any(|block| block.kind != BlockKind::For)
    }

    /// The line of source that a statement is on.
    pub fn line_of(&self, statement: Span) -> Option<Span> {
        let start = (statement.file, statement.start);
        let after = self.lines.partition_point(|line| (line.file, line.start) <= start);
        self.lines[..after].last().copied()
    }

    /// The index in `names` of the variable that the machine knows as `variable`.
    pub fn index_of_stored(&self, variable: &VariableName) -> Option<usize> {
        self.names.iter().position(|name| {
            name.kind == variable.kind
                && matches!(&name.meaning, Meaning::Variable { stored } if *stored == variable.text)
        })
    }
}
