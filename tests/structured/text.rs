//! A generated program as source, in a random style.

use fastrand::Rng;

use super::generator::{Loop, Number, Program, SIZE, Statement, Text};

/// The priorities are those of the Spectrum's manual.
const ATOM: u8 = 12;
const FUNCTION: u8 = 11;

struct Writer<'a> {
    program: &'a Program,
    random: Rng,
    lines: Vec<String>,
    /// Whether a statement can follow the last line's after a colon.
    is_open: bool,
    depth: usize,
}

pub fn source(program: &Program, style: u64) -> String {
    let random = Rng::with_seed(style);
    let mut writer = Writer { program, random, lines: Vec::new(), is_open: false, depth: 0 };
    for (name, value) in &program.constants {
        let text = format!("CONST {}={}", writer.name(*name), writer.number(value, 0));
        writer.put(text);
    }
    for function in &program.functions {
        let [name, first, second] = [function.name, function.parameters[0], function.parameters[1]]
            .map(|it| writer.name(it));
        let value = writer.number(&function.value, 0);
        writer.put(format!("DEF FN {name}({first},{second})={value}"));
    }
    writer.body(&program.set_up);
    writer.body(&program.main);
    writer.put("STOP".to_owned());
    for index in &program.order {
        writer.lines.push(format!("@routine{index}:"));
        writer.is_open = false;
        writer.body(&program.routines[*index]);
        writer.put("RETURN".to_owned());
    }
    for (name, value) in &program.text_constants {
        let text = format!("CONST {}$ = {}", writer.name(*name), writer.text(value, false));
        writer.put(text);
    }
    writer.lines.join("\n") + "\n"
}

fn priority(operator: &str) -> u8 {
    match operator {
        "OR" => 2,
        "AND" => 3,
        "+" | "-" => 6,
        "*" => 8,
        _ => 5,
    }
}

impl Writer<'_> {
    fn name(&mut self, name: usize) -> String {
        let name = &self.program.names[name];
        if self.random.u8(..8) == 0 { name.to_uppercase() } else { name.clone() }
    }

    fn either(&mut self, usual: &str, other: &str) -> String {
        if self.random.u8(..4) == 0 { other } else { usual }.to_owned()
    }

    fn pair(&mut self, [first, second]: &[Number; 2]) -> String {
        format!("({},{})", self.number(first, 0), self.number(second, 0))
    }

    /// With brackets if it binds less tightly than `least`.
    fn number(&mut self, number: &Number, least: u8) -> String {
        let (own, text) = match number {
            Number::Literal(value) => (ATOM, value.to_string()),
            Number::Hexadecimal(value) => (ATOM, format!("{}{value:X}", self.either("$", "0x"))),
            Number::Named(name) => (ATOM, self.name(*name)),
            Number::Element(name, subscripts) => (ATOM, self.name(*name) + &self.pair(subscripts)),
            Number::Prefix(operator, operand) => {
                let own = match *operator {
                    "-" => 9,
                    "NOT" => 4,
                    _ => FUNCTION,
                };
                (own, format!("{operator} {}", self.number(operand, own)))
            }
            Number::Infix(operator, operands) => {
                let own = priority(operator);
                let left = self.number(&operands[0], own);
                (own, format!("{left} {operator} {}", self.number(&operands[1], own + 1)))
            }
            Number::Half(operand) => (FUNCTION, format!("INT ({}/2)", self.number(operand, 8))),
            Number::Length(text) => (FUNCTION, format!("LEN {}", self.text(text, true))),
            Number::Compare(operator, texts) => {
                let left = self.text(&texts[0], false);
                (5, format!("{left}{operator}{}", self.text(&texts[1], false)))
            }
            Number::Call(name, arguments) => {
                (ATOM, format!("FN {}{}", self.name(*name), self.pair(arguments)))
            }
            Number::Bracketed(inner) => (ATOM, format!("({})", self.number(inner, 0))),
        };
        if own < least { format!("({text})") } else { text }
    }

    fn text(&mut self, text: &Text, must_be_atom: bool) -> String {
        match text {
            Text::Literal(letters) => format!("\"{letters}\""),
            Text::Named(name) => self.name(*name) + "$",
            Text::Join(texts) => {
                let sum = format!("{}+{}", self.text(&texts[0], false), self.text(&texts[1], true));
                if must_be_atom { format!("({sum})") } else { sum }
            }
            Text::Initial(text) => format!("{}( TO 1)", self.text(text, true)),
        }
    }

    fn put(&mut self, text: String) {
        match self.lines.last_mut() {
            Some(line) if self.is_open && self.random.u8(..4) == 0 => *line += &format!(": {text}"),
            _ => self.lines.push(format!("{}{text}", "  ".repeat(self.depth))),
        }
        self.is_open = true;
        if self.random.u8(..10) == 0 {
            *self.lines.last_mut().unwrap() += " # a comment: with \"ELSE";
            self.is_open = false;
        }
    }

    fn put_last(&mut self, text: String) {
        self.put(text);
        self.is_open = false;
    }

    fn body(&mut self, body: &[Statement]) {
        for statement in body {
            self.statement(statement);
        }
    }

    fn inner(&mut self, body: &[Statement]) {
        self.depth += 1;
        self.body(body);
        self.depth -= 1;
    }

    /// The text of a statement that has no others in it.
    fn simple(&mut self, statement: &Statement) -> Option<String> {
        Some(match statement {
            Statement::Let(name, value) => {
                format!("LET {}={}", self.name(*name), self.number(value, 0))
            }
            Statement::LetElement(name, subscripts, value) => {
                format!(
                    "LET {}{}={}",
                    self.name(*name),
                    self.pair(subscripts),
                    self.number(value, 0)
                )
            }
            Statement::LetText(name, value) => {
                format!("LET {}$={}", self.name(*name), self.text(value, false))
            }
            Statement::Dim(name) => format!("DIM {}({SIZE},{SIZE})", self.name(*name)),
            Statement::Exit(None) => self.either("EXIT", "exit"),
            Statement::Exit(Some(Loop::For)) => "EXIT FOR".to_owned(),
            Statement::Exit(Some(Loop::While)) => "EXIT WHILE".to_owned(),
            Statement::Exit(Some(Loop::Repeat)) => "EXIT REPEAT".to_owned(),
            Statement::GoSub(index) => {
                format!("{} @routine{index}", self.either("GO SUB", "gosub"))
            }
            Statement::Return => "RETURN".to_owned(),
            _ => return None,
        })
    }

    fn on_one_line(&mut self, body: &[Statement]) -> Option<String> {
        let all: Option<Vec<String>> = body.iter().map(|it| self.simple(it)).collect();
        Some(all.filter(|all| !all.is_empty())?.join(": "))
    }

    fn one_line_if(
        &mut self,
        arms: &[(Number, Vec<Statement>)],
        otherwise: Option<&[Statement]>,
    ) -> Option<String> {
        let mut parts = Vec::new();
        for (condition, body) in arms {
            parts.push(format!(
                "IF {} THEN {}",
                self.number(condition, 0),
                self.on_one_line(body)?
            ));
        }
        if let Some(body) = otherwise {
            parts.push(self.on_one_line(body)?);
        }
        Some(parts.join(" ELSE "))
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::If { arms, otherwise } => {
                if self.random.u8(..3) == 0
                    && let Some(line) = self.one_line_if(arms, otherwise.as_deref())
                {
                    return self.put_last(line);
                }
                for (index, (condition, body)) in arms.iter().enumerate() {
                    let words =
                        if index == 0 { "IF".into() } else { self.either("ELSE IF", "elseif") };
                    let line = format!("{words} {} THEN", self.number(condition, 0));
                    self.put_last(line);
                    self.inner(body);
                }
                if let Some(body) = otherwise {
                    self.put("ELSE".to_owned());
                    self.inner(body);
                }
                let words = self.either("END IF", "endif");
                self.put(words);
            }
            Statement::While(condition, body) => {
                let opening = format!("WHILE {}", self.number(condition, 0));
                let closing = self.either("END WHILE", "WEND");
                self.block(opening, body, closing);
            }
            Statement::Repeat(body, condition) => {
                let until = condition.as_ref().map(|it| format!("UNTIL {}", self.number(it, 0)));
                let closing = until.unwrap_or_else(|| self.either("END REPEAT", "UNTIL 0"));
                self.block("REPEAT".to_owned(), body, closing);
            }
            Statement::For { variable, first, last, step, body } => {
                let (name, last) = (self.name(*variable), self.number(last, 0));
                let closing = format!("NEXT {}", self.name(*variable));
                self.block(format!("FOR {name}={first} TO {last} STEP {step}"), body, closing);
            }
            _ => {
                let text = self.simple(statement).unwrap();
                self.put(text);
            }
        }
    }

    fn block(&mut self, opening: String, body: &[Statement], closing: String) {
        self.put(opening);
        self.inner(body);
        self.put(closing);
    }
}
