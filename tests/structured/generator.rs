//! Random structured programs, as trees. They use only whole numbers and capitals, which every
//! family handles exactly.

use fastrand::Rng;

/// An index into [`Program::names`].
pub type Name = usize;

/// Many share an initial, start with a keyword, or are alike without their `_`.
const WORDS: &str = "score s_core sum seat total to1 top_row t tally a area a_b ab row rank r format2 \
    go end exit print_row in_k x y e1 e n name note_count while_ left last lo_ad open i if2 zone";
/// Each dimension of an array.
pub const SIZE: i64 = 3;

#[derive(Clone, Debug)]
pub enum Number {
    Literal(i64),
    Hexadecimal(i64),
    /// A variable, a CONST or a parameter.
    Named(Name),
    Element(Name, Box<[Number; 2]>),
    /// `-`, NOT, ABS or SGN.
    Prefix(&'static str, Box<Number>),
    Infix(&'static str, Box<[Number; 2]>),
    /// `INT (n/2)`.
    Half(Box<Number>),
    Length(Box<Text>),
    Compare(&'static str, Box<[Text; 2]>),
    Call(Name, Box<[Number; 2]>),
    Bracketed(Box<Number>),
}

#[derive(Clone, Debug)]
pub enum Text {
    Literal(String),
    Named(Name),
    Join(Box<[Text; 2]>),
    /// Its first character.
    Initial(Box<Text>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loop {
    For,
    While,
    Repeat,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Let(Name, Number),
    LetElement(Name, [Number; 2], Number),
    LetText(Name, Text),
    Dim(Name),
    If { arms: Vec<(Number, Vec<Statement>)>, otherwise: Option<Vec<Statement>> },
    While(Number, Vec<Statement>),
    Repeat(Vec<Statement>, Option<Number>),
    For { variable: Name, first: i64, last: Number, step: i64, body: Vec<Statement> },
    Exit(Option<Loop>),
    GoSub(usize),
    Return,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: [Name; 2],
    pub value: Number,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Without any `$`.
    pub names: Vec<String>,
    pub constants: Vec<(Name, Number)>,
    pub text_constants: Vec<(Name, Text)>,
    pub functions: Vec<Function>,
    /// None of these needs another.
    pub set_up: Vec<Statement>,
    pub main: Vec<Statement>,
    pub routines: Vec<Vec<Statement>>,
    /// That in which the routines are written.
    pub order: Vec<usize>,
}

struct Generator {
    random: Rng,
    program: Program,
    /// Those that can be assigned, and then all that can be read here.
    variables: Vec<Name>,
    numbers: Vec<Name>,
    strings: Vec<Name>,
    texts: Vec<Name>,
    arrays: Vec<Name>,
    /// The string that notes each place that the run passes.
    trail: Name,
    /// Of the routine in hand, for each depth.
    counters: Vec<Name>,
    loops: Vec<Loop>,
    is_in_routine: bool,
}

pub fn infix(operator: &'static str, left: Number, right: Number) -> Number {
    Number::Infix(operator, Box::new([left, right]))
}

pub fn generate(seed: u64, has_functions: bool) -> Program {
    let mut random = Rng::with_seed(seed);
    let mut names: Vec<String> = WORDS.split(' ').map(str::to_owned).collect();
    random.shuffle(&mut names);
    let mut free = 0..names.len();
    let mut take = |count: usize| -> Vec<Name> { free.by_ref().take(count).collect() };
    let mut generator = Generator {
        random,
        program: Program { names, ..Program::default() },
        variables: take(4),
        numbers: Vec::new(),
        strings: take(3),
        texts: Vec::new(),
        arrays: Vec::new(),
        trail: take(1)[0],
        counters: Vec::new(),
        loops: Vec::new(),
        is_in_routine: true,
    };
    generator.constants(take(4), take(2));
    generator.set_up(take(2));
    for name in take(if has_functions { 2 } else { 0 }) {
        generator.function(name);
    }
    for index in 0..2 {
        generator.counters = take(3);
        let body = generator.body(2, 3);
        generator.program.routines.push(body);
        generator.program.order.push(index);
    }
    generator.is_in_routine = false;
    generator.counters = take(4);
    generator.program.main = generator.body(3, 15);
    generator.program
}

impl Generator {
    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn constants(&mut self, numbers: Vec<Name>, texts: Vec<Name>) {
        for name in texts {
            let value = self.text(1);
            self.program.text_constants.push((name, value));
            self.texts.push(name);
        }
        for name in numbers {
            let value = self.number(2);
            self.program.constants.push((name, value));
            self.numbers.push(name);
        }
        self.random.shuffle(&mut self.program.constants);
    }

    fn set_up(&mut self, arrays: Vec<Name>) {
        let mut all = vec![Statement::LetText(self.trail, Text::Literal(String::new()))];
        all.extend(self.variables.clone().into_iter().map(|it| Statement::Let(it, self.number(1))));
        all.extend(self.strings.clone().into_iter().map(|it| Statement::LetText(it, self.text(1))));
        all.extend(arrays.iter().copied().map(Statement::Dim));
        self.program.set_up = all;
        self.numbers.extend(&self.variables);
        self.texts.extend(&self.strings);
        self.arrays = arrays;
    }

    /// One parameter hides a variable, and the other has a string's name without its `$`.
    fn function(&mut self, name: Name) {
        let parameters = [self.variables[self.random.usize(..4)], self.strings[0]];
        self.numbers.push(parameters[1]);
        let value = infix("-", self.number(2), Number::Named(parameters[1]));
        self.numbers.pop();
        self.program.functions.push(Function { name, parameters, value });
    }

    fn text(&mut self, depth: u32) -> Text {
        match self.random.u8(..6) {
            0 if depth > 0 => Text::Join(Box::new([self.text(depth - 1), self.text(depth - 1)])),
            1 if depth > 0 => Text::Initial(Box::new(self.text(depth - 1))),
            2.. if let Some(name) = self.random.choice(&self.texts) => Text::Named(*name),
            _ => Text::Literal(
                (0..self.random.u8(1..4)).map(|_| self.random.char('A'..='C')).collect(),
            ),
        }
    }

    fn subscripts(&mut self) -> [Number; 2] {
        [(); 2].map(|()| match self.random.u8(..3) {
            0 => infix("+", Number::Literal(2), Number::Prefix("SGN", Box::new(self.number(1)))),
            _ => Number::Literal(self.random.i64(1..=SIZE)),
        })
    }

    fn number(&mut self, depth: u32) -> Number {
        let choice = if depth == 0 { self.random.u8(..4) } else { self.random.u8(..15) };
        let depth = depth.saturating_sub(1);
        match choice {
            0 if self.random.bool() => Number::Hexadecimal(self.random.i64(0..=20)),
            1..4 if let Some(name) = self.random.choice(&self.numbers) => Number::Named(*name),
            4..8 => {
                infix(self.choose(&["+", "-", "-", "*"]), self.number(depth), self.number(depth))
            }
            8 => {
                Number::Prefix(self.choose(&["-", "-", "ABS", "SGN"]), Box::new(self.number(depth)))
            }
            9 => Number::Half(Box::new(self.number(depth))),
            10 => Number::Length(Box::new(self.text(depth))),
            11 => self.condition(depth),
            12 if let Some(&array) = self.random.choice(&self.arrays) => {
                Number::Element(array, Box::new(self.subscripts()))
            }
            13 if let Some(name) =
                self.random.choice(&self.program.functions).map(|it| it.name) =>
            {
                Number::Call(name, Box::new([self.number(depth), self.number(depth)]))
            }
            14 => Number::Bracketed(Box::new(self.number(depth))),
            _ => Number::Literal(self.random.i64(0..6)),
        }
    }

    fn condition(&mut self, depth: u32) -> Number {
        let comparison = self.choose(&["=", "<>", "<", ">", "<=", ">="]);
        match self.random.u8(..9) {
            0..3 if depth > 0 => {
                let operator = self.choose(&["AND", "OR"]);
                infix(operator, self.condition(depth - 1), self.condition(depth - 1))
            }
            3 => Number::Prefix("NOT", Box::new(self.condition(depth.saturating_sub(1)))),
            4 => Number::Compare(comparison, Box::new([self.text(1), self.text(0)])),
            5 => self.number(depth.min(1)),
            _ => infix(comparison, self.number(depth.min(1)), self.number(0)),
        }
    }

    fn body(&mut self, depth: u32, longest: usize) -> Vec<Statement> {
        let mut body = Vec::new();
        for _ in 0..self.random.usize(longest / 3..=longest).max(self.random.usize(..2)) {
            self.statement(depth, &mut body);
        }
        body
    }

    /// The body of an IF, which may end by leaving a loop or a routine.
    fn arm(&mut self, depth: u32) -> Vec<Statement> {
        let mut body = self.body(depth, 2);
        match (self.random.u8(..8), self.random.choice(&self.loops)) {
            (0, Some(_)) => body.push(Statement::Exit(None)),
            (1, Some(kind)) => body.push(Statement::Exit(Some(*kind))),
            (2, _) if self.is_in_routine => body.push(Statement::Return),
            _ => {}
        }
        body
    }

    fn statement(&mut self, depth: u32, body: &mut Vec<Statement>) {
        let choice = if depth == 0 { self.random.u8(..9) } else { self.random.u8(..20) };
        let statement = match choice {
            0..3 => Statement::Let(self.variables[self.random.usize(..4)], self.number(2)),
            3 => {
                let array = self.arrays[self.random.usize(..2)];
                Statement::LetElement(array, self.subscripts(), self.number(1))
            }
            4 => Statement::LetText(self.strings[self.random.usize(..3)], self.text(1)),
            5 if !self.program.routines.is_empty() => {
                Statement::GoSub(self.random.usize(..self.program.routines.len()))
            }
            9..15 => {
                let count = self.choose(&[1, 1, 1, 2, 3]);
                let arms = (0..count).map(|_| (self.condition(2), self.arm(depth - 1))).collect();
                Statement::If { arms, otherwise: self.random.bool().then(|| self.arm(depth - 1)) }
            }
            15.. => return self.add_loop(depth - 1, body),
            _ => {
                let mark = Text::Literal(self.random.char('A'..='Z').to_string());
                Statement::LetText(
                    self.trail,
                    Text::Join(Box::new([Text::Named(self.trail), mark])),
                )
            }
        };
        body.push(statement);
    }

    /// Every loop counts its turns, and so ends.
    fn add_loop(&mut self, depth: u32, outer: &mut Vec<Statement>) {
        let counter = self.counters[depth as usize];
        let kind = self.choose(&[Loop::For, Loop::While, Loop::Repeat]);
        let last = infix("+", Number::Literal(2), Number::Prefix("SGN", Box::new(self.number(1))));
        self.loops.push(kind);
        self.numbers.push(counter);
        let mut body = self.body(depth, 2);
        let condition = self.random.bool().then(|| self.condition(1));
        self.numbers.pop();
        self.loops.pop();
        if kind == Loop::For {
            let (first, step) = (self.random.i64(0..5), self.choose(&[1, 1, 2, -1]));
            return outer.push(Statement::For { variable: counter, first, last, step, body });
        }
        outer.push(Statement::Let(counter, Number::Literal(0)));
        let count = Statement::Let(counter, infix("+", Number::Named(counter), Number::Literal(1)));
        body.insert(0, count);
        let (comparison, joint) = if kind == Loop::While { ("<", "AND") } else { (">=", "OR") };
        let turns = Number::Literal(self.random.i64(1..4));
        let bound = infix(comparison, Number::Named(counter), turns.clone());
        let test = condition.map_or(bound.clone(), |condition| infix(joint, bound, condition));
        let is_endless = self.random.u8(..4) == 0;
        if is_endless {
            let arms =
                vec![(infix(">", Number::Named(counter), turns), vec![Statement::Exit(None)])];
            body.insert(self.random.usize(1..=body.len()), Statement::If { arms, otherwise: None });
        }
        outer.push(match (kind, is_endless) {
            (Loop::While, true) => Statement::While(Number::Literal(1), body),
            (Loop::While, false) => Statement::While(test, body),
            _ => Statement::Repeat(body, Some(test).filter(|_| !is_endless)),
        });
    }
}
