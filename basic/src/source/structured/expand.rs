//! Turning each clause into an ordinary statement, by putting something in place of every word.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tsdev_model::{Diagnostic, Diagnostics, Dialect, Model, Sources, token};

use super::Letters;
use super::clause::{Clause, ClauseKind, ReadLine, Reading};
use super::constants::Constant;
use super::fold::fold;
use super::letters::share_out;
use super::precedence::{needs_brackets, outside_brackets};
use super::words::Key;
use crate::Typed;
use crate::grammar::{Kind, Problem, SyntaxError};
use crate::notation::{TYPED_LIMIT, Word};
use crate::source::compile::too_big;
use crate::source::explain;
use crate::source::typed_line::TypedLine;
use crate::structure::{Meaning, Structure, WrittenName};

pub(super) struct Expander<'a> {
    pub reading: &'a Reading,
    letters: &'a Letters,
    model: &'a Model,
    sources: &'a Sources,
    pub structure: Structure,
    pub errors: Vec<Diagnostic>,
    pub constants: Vec<Constant<'a>>,
    pub constant_indices: FxHashMap<Key, usize>,
    /// The index in the structure's names of each variable and function.
    globals: FxHashMap<Key, usize>,
    /// The same for the parameters of the clause in hand.
    parameters: FxHashMap<Key, usize>,
    /// The bytes that CONSTs have been replaced by.
    pub growth: usize,
}

/// A statement that is being made.
#[derive(Default)]
pub(super) struct Expansion {
    pub typed: Typed,
    /// The bytes that came from CONSTs, in order.
    pub constants: Vec<Range<usize>>,
    /// Something in it has been reported, so to check it would only say that again.
    is_faulty: bool,
}

fn is_value_end(code: u8) -> bool {
    use token::{INKEY, PI, RND};
    code.is_ascii_alphanumeric() || matches!(code, b'.' | b'"' | b')' | PI | RND | INKEY)
}

impl<'a> Expander<'a> {
    pub fn new(
        reading: &'a Reading,
        letters: &'a Letters,
        model: &'a Model,
        sources: &'a Sources,
    ) -> Expander<'a> {
        Expander {
            reading,
            letters,
            model,
            sources,
            structure: Structure::default(),
            errors: reading.errors().collect(),
            constants: Vec::new(),
            constant_indices: FxHashMap::default(),
            globals: FxHashMap::default(),
            parameters: FxHashMap::default(),
            growth: 0,
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.model.dialect
    }

    fn is_full(&self) -> bool {
        self.errors.len() >= Diagnostics::LIMIT
    }

    pub fn report(&mut self, error: Diagnostic) {
        if !self.is_full() {
            self.errors.push(error);
        }
    }

    pub fn add_name(&mut self, word: &Word, kind: Kind, meaning: Meaning) -> usize {
        let (text, mentions) = (word.text.clone(), Vec::new());
        self.structure.names.push(WrittenName { text, kind, meaning, definition: None, mentions });
        self.structure.names.len() - 1
    }

    /// A plain statement, or IF and a condition. Other clauses give no bytes.
    pub fn statement(&mut self, clause: usize) -> Typed {
        let line = self.reading.line_of(clause);
        let Clause { kind, start, operand, .. } = self.reading.clauses[clause].clone();
        let mut expansion = Expansion::default();
        if kind.has_condition() {
            let keyword = [self.dialect().own(token::IF)];
            expansion.typed.push(&keyword, line.typed.origin_of(start..operand.start));
        } else if kind != ClauseKind::Plain {
            return Typed::default();
        }
        self.declare_parameters(clause);
        self.expand(clause, operand, &mut expansion);
        self.parameters.clear();
        match self.check(clause, &mut expansion) {
            Some(checked) => fold(checked, &expansion.constants, self.dialect()),
            None => expansion.typed,
        }
    }

    /// Takes the expansion's bytes if they make sense, and otherwise says why they do not.
    pub fn check(&mut self, clause: usize, expansion: &mut Expansion) -> Option<TypedLine> {
        if expansion.is_faulty || !self.reading.line_of(clause).typed.errors.is_empty() {
            return None;
        }
        let typed = std::mem::take(&mut expansion.typed);
        let line = TypedLine::new(0, self.reading.span(clause), typed, self.dialect());
        let kind = self.reading.clauses[clause].kind;
        let wants_then = Problem::Expected("`THEN`");
        let error = match line.checked.error {
            None => return Some(line),
            Some(SyntaxError { at, problem })
                if problem == wants_then && at == line.codes.len() =>
            {
                return Some(line);
            }
            Some(SyntaxError { at, problem }) if problem == wants_then => {
                SyntaxError { at, problem: Problem::Expected("the end of the condition") }
            }
            Some(error) => error,
        };
        if !self.is_full() {
            let mut error = explain::syntax_error(&line, error, self.model, self.sources);
            // These were checked as IF and LET, whose forms would be no help.
            if matches!(kind, ClauseKind::While | ClauseKind::Until | ClauseKind::Const) {
                error.hints.retain(|hint| !hint.starts_with(explain::FORM_HINT));
            }
            self.report(error);
        }
        expansion.typed = line.typed;
        None
    }

    /// Adds some bytes of a clause's line to `expansion`.
    pub fn expand(&mut self, clause: usize, part: Range<usize>, expansion: &mut Expansion) {
        let line = self.reading.line_of(clause);
        let is_plain = self.reading.clauses[clause].kind == ClauseKind::Plain;
        let mut words = line.words_within(part.clone());
        let has_keyword = !is_plain || words.first().is_none_or(|first| first.at > part.start);
        if !has_keyword {
            // The grammar has most to say of that word.
            words = &words[1..];
        }
        let items: BTreeSet<usize> = match self.reading.keyword(clause) {
            Some(token::READ | token::INPUT) => {
                outside_brackets(self.reading.operand(clause)).map(|it| part.start + it.0).collect()
            }
            _ => BTreeSet::new(),
        };
        let mut copied = part.start;
        for word in words {
            expansion.typed.append(&line.typed, copied..word.at);
            copied = word.at + 1;
            if has_keyword
                && !expansion.is_faulty
                && let Some(error) = self.missing_operator(line, word, &part)
            {
                self.report(error);
                expansion.is_faulty = true;
            }
            let key = line.key(word);
            match self.constant_indices.get(&key).filter(|_| !self.parameters.contains_key(&key)) {
                Some(&index) => self.put_constant(clause, word, index, &items, expansion),
                None => self.put_name(line, word, key, expansion),
            }
        }
        expansion.typed.append(&line.typed, copied..part.end);
    }

    /// The machine ignores spaces, so it would read two names in a row as one.
    fn missing_operator(
        &self,
        line: &ReadLine,
        word: &Word,
        part: &Range<usize>,
    ) -> Option<Diagnostic> {
        let starts_value = |code: &u8| code.is_ascii_alphanumeric() || matches!(code, b'.' | b'"');
        let second = if word.is_quoted {
            return None;
        } else if word.at > part.start && line.before(word).is_some_and(is_value_end) {
            word.at
        } else {
            line.codes[..part.end].get(word.at + 1).filter(|code| starts_value(code))?;
            word.at + 1
        };
        let error = Diagnostic::error("expected an operator or a separator before this")
            .at(line.span(second..second + 1));
        let error = explain::with_foreign_advice(error, &word.text, self.model);
        Some(error.or_hint("a name has no spaces in it; its words can be joined by `_`"))
    }

    /// `items` are the offsets in a READ or an INPUT that are outside its brackets.
    fn put_constant(
        &mut self,
        clause: usize,
        word: &Word,
        index: usize,
        items: &BTreeSet<usize>,
        expansion: &mut Expansion,
    ) {
        let (line, dialect) = (self.reading.line_of(clause), self.dialect());
        let span = line.span_of(word);
        let name = &mut self.structure.names[self.constants[index].name];
        name.mentions.push(span);
        let definition = name.definition;
        let value = self.constants[index].value();
        let codes = dialect.common_codes(value.map_or(&[], |value| &value.bytes));
        self.growth += codes.len();
        let error = if self.is_assigned(clause, word, items) {
            let error = Diagnostic::error(format!("`{}` is a CONST, and cannot change", word.text));
            let error = error.at(span).related(definition, "it is defined here");
            Some(error.hint("give the variable another name; letter case makes no difference"))
        } else if word.is_quoted && codes.contains(&b'"') {
            let message = format!("`{}` has quotes, which would end this string", word.text);
            Some(Diagnostic::error(message).at(span))
        } else {
            (self.growth > TYPED_LIMIT).then(|| too_big(span))
        };
        let origin = line.typed.origins[word.at].clone();
        let typed = &mut expansion.typed;
        let Some(value) = value.filter(|_| error.is_none()) else {
            typed.push(&[dialect.own(b'0')], origin);
            expansion.is_faulty = true;
            if let Some(error) = error {
                self.report(error);
            }
            if self.growth > TYPED_LIMIT {
                self.give_up_constants();
            }
            return;
        };
        let has_brackets = needs_brackets(line.before(word), &codes, line.after(word));
        let bracket = |code: u8| has_brackets.then_some(dialect.own(code));
        let first = typed.bytes.len();
        typed.push(bracket(b'(').as_slice(), origin.clone());
        typed.append(value, 0..codes.len());
        typed.push(bracket(b')').as_slice(), origin.clone());
        typed.origins[first..].fill(origin);
        expansion.constants.push(first..typed.bytes.len());
    }

    /// Whether a word is where a statement puts a value. A string before INPUT's last item prompts.
    fn is_assigned(&self, clause: usize, word: &Word, items: &BTreeSet<usize>) -> bool {
        use token::{DIM, FOR, INPUT, LET, LINE, NEXT, READ};
        let line = self.reading.line_of(clause);
        let is_last = word.at + 1 == self.reading.clauses[clause].operand.end;
        let starts_item = items.contains(&word.at)
            && matches!(line.before(word), Some(READ | INPUT | LINE | b',' | b';' | b'\''));
        match self.reading.keyword(clause) {
            Some(LET | FOR | NEXT | DIM) => word.at == self.reading.clauses[clause].start + 1,
            Some(READ) => starts_item,
            Some(INPUT) => starts_item && is_last,
            _ => false,
        }
    }

    fn put_name(&mut self, line: &ReadLine, word: &Word, key: Key, expansion: &mut Expansion) {
        let known = self.parameters.get(&key).or(self.globals.get(&key)).copied();
        let index = known.unwrap_or_else(|| self.add_global(line, word, key));
        let name = &mut self.structure.names[index];
        name.mentions.push(line.span_of(word));
        if line.before(word) == Some(token::DEF_FN) {
            name.definition.get_or_insert(line.span_of(word));
        }
        let stored = name.stored().filter(|stored| !stored.eq_ignore_ascii_case(&word.text));
        let codes = self.model.dialect.own_codes(stored.unwrap_or(&word.text).as_bytes());
        expansion.typed.push(&codes, line.typed.origins[word.at].clone());
    }

    fn add_global(&mut self, line: &ReadLine, word: &Word, key: Key) -> usize {
        let stored = self.letters.stored(&key).map(str::to_owned);
        if stored.is_none() && !self.is_full() {
            self.report(self.no_letter(word, &key).at(line.span_of(word)));
        }
        let stored = stored.unwrap_or_else(|| stand_in(key.kind));
        let meaning = if key.is_function {
            Meaning::Function { stored }
        } else {
            Meaning::Variable { stored }
        };
        let index = self.add_name(word, key.kind, meaning);
        self.globals.insert(key, index);
        index
    }

    fn no_letter(&self, word: &Word, key: &Key) -> Diagnostic {
        let what = match (key.is_function, key.kind) {
            (true, Kind::String) => "functions that give strings",
            (true, _) => "functions that give numbers",
            (false, Kind::String) => "strings and arrays of strings",
            (false, Kind::NumberArray) => "arrays of numbers",
            (false, Kind::Number) => "FOR variables and numbers of one letter",
        };
        let rivals: Vec<&str> = self.letters.rivals(key).collect();
        Diagnostic::error(format!("there is no letter left for `{}`", word.text))
            .hint(format!("the machine has 26 {what}, and they are {}", rivals.join(", ")))
            .hint("use one name for two things that are never needed at the same time")
    }

    /// A parameter must not have the letter of a variable that its function reads.
    fn declare_parameters(&mut self, clause: usize) {
        let (line, words) = (self.reading.line_of(clause), self.reading.parameters(clause));
        if words.is_empty() {
            return;
        }
        let keys: BTreeSet<Key> = words.iter().map(|word| line.key(word)).collect();
        let others = self.reading.words(clause).iter().map(|word| line.key(word));
        let as_stored = |key: Key| Some(Key { text: self.letters.stored(&key)?.to_owned(), ..key });
        let mut taken = others.filter(|key| !keys.contains(key)).filter_map(as_stored).collect();
        let letters = share_out(&keys.iter().collect::<Vec<_>>(), &mut taken);
        for word in words {
            let (key, span) = (line.key(word), line.span_of(word));
            let stored = letters.get(&key).cloned().unwrap_or_else(|| {
                let error =
                    Diagnostic::error(format!("there is no letter left for `{}`", word.text));
                self.report(
                    error.at(span).hint("a function has 26 for numbers and 26 for strings"),
                );
                stand_in(key.kind)
            });
            let index = self.add_name(word, key.kind, Meaning::Parameter { stored });
            self.structure.names[index].definition = Some(span);
            self.parameters.entry(key).or_insert(index);
        }
    }
}

/// What a name that has no letter is stored as, so that its lines can still be checked.
fn stand_in(kind: Kind) -> String {
    if kind == Kind::String { "z$" } else { "z" }.to_owned()
}
