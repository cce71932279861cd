//! Z80 for the statements that are compiled, and the tables that the runtime reads.
//!
//! An integer is worked out into HL, a number's address into DE, and a string into DE and BC.
//! No register lives from one statement to the next, so any can be started at or stopped before.
//! Nothing is on the stack while something that can fail is called: the runtime finds the
//! statement by the first word there.

/// Adds instructions, each written as `format!` takes it.
macro_rules! emit {
    ($generator:expr, $($text:literal),+) => {{ $($generator.code.push(format!($text));)+ }};
}

mod arrays;
mod assignment;
mod condition;
mod control;
mod integer;
mod number;
mod operands;
mod operations;
mod string;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tsdev_basic::Number;
use tsdev_basic::grammar::Type;
use tsdev_model::{Dialect, token};

use crate::assembly::Code;
use crate::infer::{Fact, Inference, Outcome};
use crate::ir::{Instruction, Node, NodeId, Program, Role, VariableId};
use crate::memory::Memory;
use crate::plan::{Mode, Plan};
pub use string::NO_CHARACTER;
pub use tables::{LONGEST_NAME, PLACE_LINE, PLACE_MORE, Record};

/// The code of a program, with no address yet.
pub struct Generated {
    pub code: Code,
    /// For each statement, its lines of `code`.
    pub statements: Vec<Range<usize>>,
    /// The lines of the routines that statements share, which come after those.
    pub routines: Range<usize>,
    /// The variables that have records.
    pub records: BTreeSet<VariableId>,
    /// The values of the runtime's names for the sizes of the tables.
    pub constants: Vec<(&'static str, usize)>,
}

/// What code is made from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub program: &'a Program,
    pub inference: &'a Inference,
    pub plan: &'a Plan,
    pub memory: &'a Memory,
    /// For some statements, the frames to let pass between one start and the next.
    pub paces: &'a BTreeMap<usize, u8>,
    /// Short routines may be written out where they are used in loops.
    pub favours_speed: bool,
}

struct Generator<'a> {
    program: &'a Program,
    inference: &'a Inference,
    plan: &'a Plan,
    memory: &'a Memory,
    dialect: Dialect,
    code: Code,
    labels: usize,
    /// The statement in hand.
    index: usize,
    /// Whether its speed is worth more bytes.
    is_hot: bool,
    /// Whose temporaries are in use, the statements' or a function's, and how many bytes of them.
    scope: String,
    temporaries: usize,
    /// The most that each scope needs.
    temporary_sizes: BTreeMap<String, usize>,
    records: BTreeSet<VariableId>,
    numbers: BTreeSet<[u8; 5]>,
    texts: Vec<Vec<u8>>,
    accessors: BTreeMap<arrays::Dimension, arrays::Checks>,
    functions: BTreeSet<usize>,
    /// The variables that some NEXT goes back by, without knowing where.
    wandering: BTreeSet<VariableId>,
}

pub fn generate(
    Inputs { program, inference, plan, memory, paces, favours_speed }: Inputs,
) -> Generated {
    let mut generator = Generator {
        program,
        inference,
        plan,
        memory,
        dialect: memory.model.dialect,
        code: Code::default(),
        labels: 0,
        index: 0,
        is_hot: false,
        scope: "temporaries".to_owned(),
        temporaries: 0,
        temporary_sizes: BTreeMap::new(),
        records: BTreeSet::new(),
        numbers: BTreeSet::new(),
        texts: Vec::new(),
        accessors: BTreeMap::new(),
        functions: BTreeSet::new(),
        wandering: BTreeSet::new(),
    };
    generator.find_wandering_loops();
    generator.code.label("statements");
    let mut statements = Vec::new();
    for index in 0..program.statements.len() {
        let first = generator.code.lines.len();
        generator.index = index;
        generator.is_hot = favours_speed && plan.heat[index] > 0;
        generator.statement(paces.get(&index).copied());
        statements.push(first..generator.code.lines.len());
    }
    generator.is_hot = false;
    let first_routine = generator.code.lines.len();
    generator.function_bodies();
    generator.accessor_bodies();
    let routines = first_routine..generator.code.lines.len();
    generator.code.shorten_jumps();
    let constants = generator.tables(&statements, paces);
    Generated { code: generator.code, statements, routines, records: generator.records, constants }
}

/// The label of a variable's record, or of a parameter's value.
pub fn variable_label(program: &Program, id: VariableId) -> String {
    let variable = program.variable(id);
    let letters = variable.name.text.trim_end_matches('$');
    match (variable.role, variable.name.kind) {
        (Role::Parameter, _) => format!("parameter_{}_{letters}", id.0),
        (_, tsdev_basic::grammar::Kind::Number) => format!("v_{letters}"),
        (_, tsdev_basic::grammar::Kind::NumberArray) => format!("a_{letters}"),
        (_, tsdev_basic::grammar::Kind::String) => format!("s_{letters}"),
    }
}

impl<'a> Generator<'a> {
    fn node(&self, id: NodeId) -> &'a Node {
        self.program.node(id)
    }

    fn fact(&self, id: NodeId) -> Fact {
        self.inference.fact(id)
    }

    fn is_active(&self, id: NodeId) -> bool {
        self.inference.note(id).is_active
    }

    fn outcome(&self) -> &'a Outcome {
        self.inference.outcomes[self.index].as_ref().expect("a compiled statement is reached")
    }

    fn new_label(&mut self) -> String {
        self.labels += 1;
        format!("j{}", self.labels)
    }

    fn statement_label(&self, index: usize) -> String {
        let statement = &self.program.statements[index];
        let position = statement.position;
        if statement.can_be_found {
            format!("line{}_{}", position.line, position.statement)
        } else {
            format!("statement{index}")
        }
    }

    /// Room that lasts for the rest of the statement, or of the function.
    fn temporary(&mut self, size: usize) -> String {
        let name = format!("{}+{}", self.scope, self.temporaries);
        self.temporaries += size;
        let most = self.temporary_sizes.entry(self.scope.clone()).or_default();
        *most = self.temporaries.max(*most);
        name
    }

    /// The address of a variable's state.
    fn record(&mut self, id: VariableId) -> String {
        self.records.insert(id);
        variable_label(self.program, id)
    }

    /// The address of byte `offset` of a number's value.
    fn value_of(&mut self, id: VariableId, offset: usize) -> String {
        let variable = self.program.variable(id);
        let start = if variable.role == Role::Parameter { 0 } else { 1 + variable.name.text.len() };
        format!("{}+{}", self.record(id), start + offset)
    }

    fn pointer_of(&mut self, id: VariableId) -> String {
        format!("{}_pointer", self.record(id))
    }

    fn constant_number(&mut self, number: Number) -> String {
        self.numbers.insert(number.0);
        tables::number_label(number.0)
    }

    /// Gives report 2 unless the variable that `id` names exists.
    fn check_exists(&mut self, id: NodeId, variable: VariableId) {
        if self.inference.note(id).shape.may_be(crate::infer::Shape::ABSENT) {
            let record = self.record(variable);
            emit!(self, "ld a,({record})", "or a", "call z,error_not_found");
        }
    }

    fn statement(&mut self, pace: Option<u8>) {
        let statement = &self.program.statements[self.index];
        let label = self.statement_label(self.index);
        self.code.label(label);
        let way_out = match self.plan.modes[self.index] {
            Mode::Compiled => return self.compiled_statement(&statement.instruction, pace),
            _ if !self.plan.follows_code[self.index] => return,
            Mode::Final(_) => "give_up",
            Mode::Unreached | Mode::Interpreted(_) => "hand_over",
        };
        let (line, number) = (statement.line_address, statement.position.statement);
        emit!(self, "call {way_out}", "dw {line}", "db {number}");
    }

    fn compiled_statement(&mut self, instruction: &'a Instruction, pace: Option<u8>) {
        let first = self.code.lines.len();
        self.temporaries = 0;
        if let Some(frames) = pace {
            let index = self.index;
            emit!(self, "ld hl,pace{index}", "ld a,{frames}", "call pace");
        }
        if self.can_close_loop(instruction) && self.is_hot {
            emit!(self, "ld a,$7F", "in a,($FE)", "rra", "call nc,space_is_down");
        } else if self.can_close_loop(instruction) {
            emit!(self, "call look_for_break");
        }
        if self.outcome().effects.may_begin_again {
            emit!(self, "call keep_seed");
        }
        if self.makes_strings(instruction) {
            emit!(self, "call begin_strings");
        }
        match instruction {
            Instruction::Nothing => {}
            Instruction::Let { target, value } => self.assignment(*target, *value),
            Instruction::If { condition, otherwise } => self.conditional(*condition, *otherwise),
            Instruction::For(parts) => self.begin_loop(*parts),
            Instruction::Next(variable) => self.next(*variable),
            Instruction::GoTo(destination) => return self.go_to(*destination),
            Instruction::GoSub(destination) => self.go_sub(*destination),
            Instruction::Return => return emit!(self, "call return_from_go_sub"),
            Instruction::Stop => return emit!(self, "ld a,REPORT_STOP", "call raise"),
            Instruction::Dim { array, sizes } => self.dim(*array, sizes),
            Instruction::Read(targets) => targets.iter().for_each(|target| self.read(*target)),
            Instruction::Operations(all) => all.iter().for_each(|it| self.operation(it)),
            other => unreachable!("{other:?} is always interpreted"),
        }
        if self.index + 1 == self.program.statements.len() {
            emit!(self, "call finish");
        } else if self.code.lines.len() == first && !matches!(instruction, Instruction::Nothing) {
            // So that it has an address of its own to be stopped at.
            emit!(self, "nop");
        }
    }

    /// Whether a statement needs free memory for strings.
    fn makes_strings(&self, instruction: &Instruction) -> bool {
        let is_string = |id: &NodeId| self.program.type_of(*id) == Type::String;
        let (targets, values) = match instruction {
            Instruction::Let { target, value } => (vec![*target], vec![*value]),
            Instruction::Read(targets) => (targets.clone(), Vec::new()),
            Instruction::If { condition, .. } => (Vec::new(), vec![*condition]),
            Instruction::For(parts) => (Vec::new(), vec![parts.first, parts.limit, parts.step]),
            Instruction::GoTo(to) | Instruction::GoSub(to) => match to {
                crate::ir::Destination::Line(line) => (Vec::new(), vec![*line]),
                crate::ir::Destination::Statement(_) => return false,
            },
            Instruction::Dim { sizes, .. } => (Vec::new(), sizes.clone()),
            Instruction::Operations(all) => {
                (Vec::new(), all.iter().flat_map(|it| it.operands.clone()).collect())
            }
            _ => return false,
        };
        let allocates = |node: &Node| {
            use token::{CHR, INKEY, SCREEN, STR, VAL_STRING};
            matches!(
                node,
                Node::Binary(tsdev_basic::grammar::Operator::Join, ..)
                    | Node::Function(CHR | INKEY | SCREEN | STR | VAL_STRING, _)
            )
        };
        targets.iter().any(is_string)
            || targets.iter().chain(&values).any(|id| self.program.contains(*id, &allocates))
    }

    /// Passes a function its arguments, each as soon as it is known, and calls it.
    fn call(&mut self, function: usize, arguments: &[NodeId]) {
        for (parameter, argument) in
            self.program.functions[function].parameters.iter().zip(arguments)
        {
            let place = self.record(*parameter);
            if self.program.type_of(*argument) == Type::String {
                self.string(*argument);
                emit!(self, "ld hl,{place}", "call keep_string");
            } else {
                self.store_at(&place, *argument);
            }
        }
        self.functions.insert(function);
        let name = self.function_label(function);
        emit!(self, "call {name}");
    }

    fn function_label(&self, function: usize) -> String {
        format!("fn_{}", self.program.functions[function].name.replace('$', "_string"))
    }

    /// A function gives an integer if its result is always a word. It can only call earlier ones.
    fn function_bodies(&mut self) {
        for (index, function) in self.program.functions.iter().enumerate().rev() {
            if !self.functions.contains(&index) {
                continue;
            }
            let name = self.function_label(index);
            self.code.label(&name);
            self.scope = format!("{name}_temporaries");
            self.temporaries = 0;
            self.records.extend(&function.parameters);
            match self.program.type_of(function.body) {
                Type::String => self.string(function.body),
                Type::Number if self.inference.results[index].is_word() => {
                    self.integer(function.body)
                }
                Type::Number => self.number(function.body),
            }
            emit!(self, "ret");
        }
    }
}
