//! From the analysis's postfix steps to the intermediate form.

use rustc_hash::FxHashMap;
use tsdev_basic::analysis::{self, VariableName};
use tsdev_basic::grammar::{Action, After, Kind, Name, Parser, Payload, Step, Type};
use tsdev_basic::variables::Position;
use tsdev_basic::{Analysis, Number};
use tsdev_model::charset::ENTER;
use tsdev_model::token;

use crate::fold;
use crate::ir::*;
use crate::search::Searcher;

/// A line number from here up is no line's.
const NOT_A_LINE: u16 = 0x4000;
/// The deepest tree that the passes, which all recurse, are given.
const DEPTH_LIMIT: u16 = 200;
const SENSELESS: &str = "it is not sound BASIC";

/// The text that some steps were read from.
#[derive(Clone, Copy)]
struct Source<'a> {
    text: &'a [u8],
    /// Where that is in memory, unless it is a string's.
    address: Option<u16>,
    parameters: &'a [(Name, VariableId)],
}

/// A variable or a slice whose brackets are being read.
struct Place {
    base: Base,
    picks: Vec<Pick>,
    first: Option<NodeId>,
}

enum Base {
    Variable(Kind, VariableId),
    Value(NodeId),
}

#[derive(Clone, Copy)]
enum Definition {
    /// It is being lowered, so to call it would be endless.
    Open,
    Function(usize),
}

struct Lowerer<'a> {
    analysis: &'a Analysis,
    searcher: Searcher<'a>,
    start: u16,
    program: Program,
    depths: Vec<u16>,
    names: FxHashMap<VariableName, VariableId>,
    definitions: FxHashMap<Name, Definition>,
    /// Why the statement in hand cannot be followed.
    obstacle: Option<&'static str>,
}

/// `bytes` are the program as it is stored, from `start`.
pub fn lower(analysis: &Analysis, bytes: &[u8], start: u16) -> Program {
    let mut lowerer = Lowerer {
        analysis,
        searcher: Searcher::new(analysis, bytes),
        start,
        program: Program::default(),
        depths: Vec::new(),
        names: FxHashMap::default(),
        definitions: FxHashMap::default(),
        obstacle: None,
    };
    let mut is_data_sound = lowerer.searcher.finds_just_the_data();
    let mut highest = None;
    for line in &analysis.lines {
        let can_be_found = Some(line.number) > highest;
        highest = highest.max(Some(line.number));
        for index in line.statements.clone() {
            let statement = &analysis.statements[index];
            let mut instruction = lowerer.statement(index);
            let keeps_position = matches!(instruction, Instruction::For(_) | Instruction::GoSub(_));
            if keeps_position && !(can_be_found && line.number < 0x3DFF) {
                lowerer.obstacle = Some("its line's number is out of order");
            }
            if let Some(cause) = lowerer.obstacle.take() {
                is_data_sound &= statement.keyword != token::DATA;
                instruction = Instruction::Unknowable(cause);
            }
            lowerer.program.statements.push(Statement {
                instruction,
                position: Position { line: line.number, statement: statement.number },
                line_address: start + line.bytes.start as u16,
                can_be_found,
            });
        }
    }
    let data = analysis.statements.iter().filter(|it| it.keyword == token::DATA);
    let addresses = data.map(|it| start + analysis.bytes(it).start as u16);
    lowerer.program.data_addresses = is_data_sound.then(|| addresses.collect());
    lowerer.program
}

impl<'a> Lowerer<'a> {
    fn source_of(&self, statement: &analysis::Statement) -> Source<'a> {
        let line = self.analysis.line_of(statement);
        let address = Some(self.start + line.text_offset() as u16);
        Source { text: &line.text, address, parameters: &[] }
    }

    /// Whether the interpreter would read a statement to its end, and go on.
    fn is_sound(&self, statement: &analysis::Statement) -> bool {
        let line = self.analysis.line_of(statement);
        let dialect = self.analysis.dialect;
        let is_separated = match line.codes.get(statement.text.end) {
            None => statement.keyword != token::IF,
            Some(&token::THEN) => statement.keyword == token::IF,
            Some(code) => *code == b':' && dialect.has_colons,
        };
        let mut parser = Parser::stored(&line.text, statement.text.start, dialect);
        parser = parser.reading_definitions();
        let is_read = statement.keyword == ENTER || statement.keyword == token::REM || {
            let is_whole = parser.statement().is_ok();
            parser.peek();
            is_whole && parser.at == statement.text.end
        };
        is_separated && is_read && statement.number < 128
    }

    fn statement(&mut self, index: usize) -> Instruction {
        let statement = &self.analysis.statements[index];
        if !self.is_sound(statement) {
            self.obstacle = Some(SENSELESS);
            return Instruction::Nothing;
        } else if matches!(statement.keyword, token::REM | token::DEF_FN | ENTER) {
            return Instruction::Nothing;
        }
        let source = self.source_of(statement);
        let steps = self.analysis.steps(statement);
        let (operations, _) = self.operations(source, steps);
        let operands: Vec<NodeId> =
            operations.iter().flat_map(|it| it.operands.iter().copied()).collect();
        let Some(last) = steps.last() else { return Instruction::Nothing };
        match (last.action, &operands[..]) {
            (Action::DataItem(_), items) => {
                self.program.data.extend(items);
                Instruction::Nothing
            }
            (Action::Assign(_), &[target, value]) => Instruction::Let { target, value },
            (Action::If, &[condition]) => {
                Instruction::If { condition, otherwise: self.analysis.next_line(index) }
            }
            (Action::For, &[target, first, limit, step]) => {
                let variable = self.counter(source, &steps[0]);
                let letter = self.program.variable(variable).name.text.as_bytes()[0];
                let exit = self.searcher.loop_exit(index, letter).unwrap_or_else(|cause| {
                    self.obstacle = Some(cause);
                    None
                });
                Instruction::For(Loop { target, variable, first, limit, step, exit })
            }
            (Action::Next(_), _) => Instruction::Next(self.counter(source, last)),
            (Action::Command(token::GO_TO), &[line]) => Instruction::GoTo(self.destination(line)),
            (Action::Command(token::GO_SUB), &[line]) => Instruction::GoSub(self.destination(line)),
            (Action::Command(token::RUN), &[line]) => Instruction::Run(self.destination(line)),
            (Action::Command(token::RETURN), _) => Instruction::Return,
            (Action::Command(token::STOP), _) => Instruction::Stop,
            (Action::Command(token::CLEAR), _) => Instruction::Clear(operands.first().copied()),
            (Action::OnError(token::GO_TO), &[line]) => Instruction::OnErrorGoTo(line),
            (Action::OnError(token::CONTINUE), _) => Instruction::OnErrorContinue,
            (Action::EndDim(name), _) => {
                let array = self.variable(source, &steps[0], name);
                Instruction::Dim { array, sizes: operands }
            }
            (Action::Read(_), _) => Instruction::Read(operands),
            (Action::Tape(token::LOAD, Payload::Array(name)), &[file]) => {
                Instruction::LoadArray(self.named(short_name(name), name.kind), file)
            }
            (Action::Tape(token::LOAD | token::MERGE, Payload::Program { .. }), _)
            | (Action::Command(token::DELETE | token::NEW), _) => {
                Instruction::Unknowable("it changes the program")
            }
            (Action::Command(token::CONTINUE), _) => Instruction::Unknowable("it can go anywhere"),
            _ => Instruction::Operations(operations),
        }
    }

    fn destination(&self, line: NodeId) -> Destination {
        let number = match *self.program.node(line) {
            Node::Number(number) => fold::as_word(number, self.analysis.dialect),
            _ => None,
        };
        match number {
            Some(number @ ..NOT_A_LINE) => Destination::Statement(self.analysis.jump_to(number)),
            _ => Destination::Line(line),
        }
    }

    fn add_variable(&mut self, name: VariableName, role: Role) -> VariableId {
        self.program.variables.push(Variable { name, role });
        VariableId(self.program.variables.len() as u32 - 1)
    }

    fn named(&mut self, text: String, kind: Kind) -> VariableId {
        let name = VariableName { text, kind };
        if let Some(known) = self.names.get(&name) {
            return *known;
        }
        let id = self.add_variable(name.clone(), Role::Plain);
        self.names.insert(name, id);
        id
    }

    fn variable(&mut self, source: Source, step: &Step, name: Name) -> VariableId {
        if let Some((_, parameter)) = source.parameters.iter().find(|(known, _)| *known == name) {
            return *parameter;
        } else if !name.is_long {
            return self.named(short_name(name), name.kind);
        }
        let dialect = self.analysis.dialect;
        let mut letters = String::new();
        let mut parser = Parser::stored(source.text, step.text.start, dialect);
        while parser.peek().is_ascii_alphanumeric() {
            letters.push(parser.peek().to_ascii_lowercase().into());
            parser.at += 1;
        }
        if letters.len() > crate::generate::LONGEST_NAME {
            self.obstacle = Some("a name in it is very long");
        }
        self.named(letters, name.kind)
    }

    /// The variable of FOR or NEXT.
    fn counter(&mut self, source: Source, step: &Step) -> VariableId {
        let (Action::FindTarget(name) | Action::Next(name)) = step.action else {
            unreachable!("FOR and NEXT start with their variable")
        };
        let id = self.variable(source, step, name);
        self.program.make_counter(id);
        id
    }

    fn add(&mut self, node: Node) -> NodeId {
        let node = fold::fold(&self.program, node, self.analysis.dialect);
        let id = NodeId(self.program.nodes.len() as u32);
        self.program.nodes.push(node);
        let mut below = self.program.operands(id);
        if let Node::Call(function, _) = self.program.node(id) {
            below.push(self.program.functions[*function].body);
        }
        let depth = below.iter().map(|it| self.depths[it.0 as usize] + 1).max().unwrap_or(0);
        if depth > DEPTH_LIMIT {
            self.obstacle = Some("an expression in it is very deep");
            self.program.nodes[id.0 as usize] = Node::Failure(self.program.type_of(id), Vec::new());
        }
        self.depths.push(depth % (DEPTH_LIMIT + 1));
        id
    }

    /// Builds the trees of `steps`. Any other step becomes an operation, and takes all the trees
    /// that are waiting. Also gives those that are left.
    fn operations(&mut self, source: Source, steps: &[Step]) -> (Vec<Operation>, Vec<NodeId>) {
        let mut operations = Vec::new();
        let mut stack: Vec<NodeId> = Vec::new();
        let mut places: Vec<Place> = Vec::new();
        let mut calls: Vec<(Name, usize)> = Vec::new();
        for step in steps {
            let mut pop = || stack.pop().expect("the grammar gives each step its operands");
            let node = match step.action {
                Action::Number(number) => {
                    Node::Number(fold::literal(number, self.analysis.dialect))
                }
                Action::Default(value) => Node::Number(Number::from(value)),
                Action::Text => self.text(source, step),
                Action::Negate => Node::Negate(pop()),
                Action::UsrOfString => Node::UdgAddress(pop()),
                Action::InkeyFromStream => Node::KeyFrom(pop()),
                Action::Operator(operator) => {
                    let right = pop();
                    Node::Binary(operator, pop(), right)
                }
                Action::Function(keyword) => {
                    let operands = stack.split_off(stack.len() - operand_count(keyword));
                    if let Some(value) = self.val_of_literal(source, keyword, &operands) {
                        stack.push(value);
                        continue;
                    }
                    Node::Function(keyword, operands)
                }
                Action::Find(name) | Action::FindTarget(name) => {
                    let base = Base::Variable(name.kind, self.variable(source, step, name));
                    places.push(Place { base, picks: Vec::new(), first: None });
                    continue;
                }
                Action::Slice => {
                    places.push(Place { base: Base::Value(pop()), picks: Vec::new(), first: None });
                    continue;
                }
                Action::Subscript(_) | Action::SliceFromStart | Action::SliceTo { .. } => {
                    let place = places.last_mut().expect("brackets follow a place");
                    match step.action {
                        Action::Subscript(After::To) => place.first = Some(pop()),
                        Action::Subscript(after) => {
                            let is_last = after == After::Close;
                            place.picks.push(Pick::One { index: pop(), is_last });
                        }
                        Action::SliceTo { given } => {
                            place.picks.push(Pick::Range(place.first.take(), given.then(pop)));
                        }
                        _ => {}
                    }
                    continue;
                }
                Action::Fetch | Action::Target => places.pop().expect("a place was found").node(),
                Action::FindFunction(name) => {
                    calls.push((name, stack.len()));
                    continue;
                }
                Action::Argument { .. } | Action::DefineFunction(_) | Action::Parameter(_) => {
                    continue;
                }
                Action::CallFunction { .. } => {
                    let (name, first) = calls.pop().expect("a function was found");
                    self.call(name, stack.split_off(first))
                }
                action => {
                    operations.push(Operation { action, operands: std::mem::take(&mut stack) });
                    continue;
                }
            };
            stack.push(self.add(node));
        }
        (operations, stack)
    }

    fn text(&self, source: Source, step: &Step) -> Node {
        let inside = step.text.start + 1..step.text.end - 1;
        let mut bytes = source.text[inside.clone()].to_vec();
        if self.analysis.dialect.doubles_quotes {
            let mut quotes = 0;
            bytes.retain(|byte| {
                if *byte == b'"' {
                    quotes += 1;
                }
                *byte != b'"' || quotes % 2 == 0
            });
        }
        let address = source.address.filter(|_| bytes.len() == inside.len());
        Node::Text { bytes, address: address.map(|start| start + inside.start as u16) }
    }

    /// VAL of a string that is written out is the expression in that string.
    fn val_of_literal(
        &mut self,
        source: Source,
        keyword: u8,
        operands: &[NodeId],
    ) -> Option<NodeId> {
        let wanted = match keyword {
            token::VAL => Type::Number,
            token::VAL_STRING => Type::String,
            _ => return None,
        };
        let Node::Text { bytes, .. } = self.program.node(operands[0]).clone() else { return None };
        let mut parser = Parser::typed(&bytes, 0, self.analysis.dialect);
        if parser.expression() != Ok(wanted) || parser.peek() != ENTER || parser.at != bytes.len() {
            return None;
        }
        let inner = Source { text: &bytes, address: None, parameters: source.parameters };
        self.operations(inner, &parser.steps).1.pop()
    }

    fn call(&mut self, name: Name, arguments: Vec<NodeId>) -> Node {
        let Some(Definition::Function(index)) = self.definition(name) else {
            return Node::Failure(name.value_type(), arguments);
        };
        let program = &self.program;
        let wanted = program.functions[index].parameters.iter();
        let wanted = wanted.map(|it| program.variable(*it).name.kind == Kind::String);
        if wanted.eq(arguments.iter().map(|it| program.type_of(*it) == Type::String)) {
            Node::Call(index, arguments)
        } else {
            Node::Failure(name.value_type(), arguments)
        }
    }

    fn definition(&mut self, name: Name) -> Option<Definition> {
        if let Some(known) = self.definitions.get(&name) {
            return Some(*known);
        }
        let found = self.searcher.definition(name).unwrap_or_else(|cause| {
            self.obstacle = Some(cause);
            None
        });
        let statement = &self.analysis.statements[found?];
        if !self.is_sound(statement) {
            self.obstacle = Some("its function is not sound BASIC");
            return None;
        }
        self.definitions.insert(name, Definition::Open);
        let steps = self.analysis.steps(statement);
        let mut parameters = Vec::new();
        for step in steps {
            if let Action::Parameter(name) = step.action {
                let full_name = VariableName { text: short_name(name), kind: name.kind };
                parameters.push((name, self.add_variable(full_name, Role::Parameter)));
            }
        }
        let source = self.source_of(statement);
        let source = Source { parameters: &parameters, ..source };
        let body = self.operations(source, steps).1.pop().expect("a sound function has a body");
        if self.obstacle.is_some() {
            self.definitions.remove(&name);
            return None;
        }
        let parameters = parameters.iter().map(|(_, id)| *id).collect();
        self.program.functions.push(Function { name: short_name(name), parameters, body });
        let definition = Definition::Function(self.program.functions.len() - 1);
        self.definitions.insert(name, definition);
        Some(definition)
    }
}

impl Program {
    /// Gives a number the room for a limit and a step.
    pub fn make_counter(&mut self, id: VariableId) {
        if self.variable(id).role == Role::Plain {
            let part = Variable { name: self.variable(id).name.clone(), role: Role::LimitOrStep };
            let limit = VariableId(self.variables.len() as u32);
            self.variables.extend([part.clone(), part]);
            self.variables[id.index()].role =
                Role::Counter { limit, step: VariableId(limit.0 + 1) };
        }
    }
}

impl Place {
    fn node(self) -> Node {
        let Place { base, picks, .. } = self;
        match base {
            Base::Value(of) => Node::Slice { of, picks },
            Base::Variable(Kind::String, variable) => Node::String { variable, picks },
            Base::Variable(Kind::Number, variable) => Node::Variable(variable),
            Base::Variable(Kind::NumberArray, array) => {
                let subscripts = picks.iter().filter_map(|pick| match pick {
                    Pick::One { index, .. } => Some(*index),
                    Pick::Range(..) => None,
                });
                Node::Element { array, subscripts: subscripts.collect() }
            }
        }
    }
}

fn short_name(name: Name) -> String {
    let dollar = if name.kind == Kind::String { "$" } else { "" };
    format!("{}{dollar}", char::from(name.letter))
}

fn operand_count(keyword: u8) -> usize {
    match keyword {
        token::RND | token::PI | token::FREE | token::INKEY => 0,
        token::POINT | token::SCREEN | token::ATTR | token::STICK => 2,
        _ => 1,
    }
}
