//! One BASIC program of a build, with what tracing and comparing need besides its analysis.

use std::ops::Range;
use std::sync::OnceLock;

use tsdev_basic::analysis::{Statement, Target, VariableId};
use tsdev_basic::grammar::{Action, Name, Step};
use tsdev_basic::structure::Provenance;
use tsdev_basic::variables::Position;
use tsdev_basic::{Analysis, NameUsage, NameUse};
use tsdev_model::{Span, token};
use tsdev_project::Build;
use tsdev_project::map::{Map, SymbolId, SymbolKind, UnitId};

use super::blocks::SourceNames;
use super::{Item, Layout, Sequence, hash};

/// One of the values that READ can take.
#[derive(Clone, Debug)]
pub struct DataItem {
    pub statement: usize,
    /// Its part of its statement's steps.
    pub steps: Range<usize>,
    /// Where it ends, counted from the program's start.
    pub end: usize,
}

pub struct Facts {
    bytes: Vec<u8>,
    /// None for a program that the build made up, to start machine code.
    unit: Option<UnitId>,
    data: Vec<DataItem>,
    /// The DEF FN statements.
    functions: Vec<usize>,
    /// The lines that are REMs of machine code.
    code_lines: Vec<usize>,
    sequence: OnceLock<Sequence>,
    source_names: OnceLock<SourceNames>,
}

#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub analysis: &'a Analysis,
    pub map: &'a Map,
    facts: &'a Facts,
}

impl Facts {
    pub fn of(build: &Build, program: usize, layout: &Layout) -> Facts {
        let analysis = &build.analyses()[program];
        let (mut data, mut functions) = (Vec::new(), Vec::new());
        for (index, statement) in analysis.statements.iter().enumerate() {
            let mut start = 0;
            for (place, step) in analysis.steps(statement).iter().enumerate() {
                if let Action::DataItem(_) = step.action {
                    let end = analysis.line_of(statement).text_offset() + step.text.end;
                    data.push(DataItem { statement: index, steps: start..place, end });
                    start = place + 1;
                }
            }
            if statement.keyword == token::DEF_FN {
                functions.push(index);
            }
        }
        let is_code = |line: &usize| {
            let last = usize::from(build.program_start()) + analysis.lines[*line].bytes.end - 2;
            program == 0 && u16::try_from(last).is_ok_and(|last| layout.is_built(last.into()))
        };
        Facts {
            bytes: build.programs().nth(program).map(|it| it.bytes()).unwrap_or_default(),
            unit: build.map.program(program.checked_sub(1)),
            data,
            functions,
            code_lines: (0..analysis.lines.len()).filter(is_code).collect(),
            sequence: OnceLock::new(),
            source_names: OnceLock::new(),
        }
    }
}

impl<'a> Listing<'a> {
    pub fn new(build: &'a Build, program: usize, facts: &'a Facts) -> Listing<'a> {
        Listing { analysis: &build.analyses()[program], map: &build.map, facts }
    }

    pub fn bytes(self) -> &'a [u8] {
        &self.facts.bytes
    }

    pub fn data(self) -> &'a [DataItem] {
        &self.facts.data
    }

    pub(super) fn source_names(self) -> &'a SourceNames {
        self.facts.source_names.get_or_init(|| SourceNames::of(self.analysis))
    }

    pub fn has_source(self) -> bool {
        self.facts.unit.is_some()
    }

    pub fn len(self) -> usize {
        self.analysis.statements.len()
    }

    pub fn statement(self, index: usize) -> &'a Statement {
        &self.analysis.statements[index]
    }

    pub fn steps(self, index: usize) -> &'a [Step] {
        self.analysis.steps(self.statement(index))
    }

    /// Where a statement is, counted from the program's start.
    pub fn range(self, index: usize) -> Range<usize> {
        self.analysis.bytes(self.statement(index))
    }

    pub fn span(self, index: usize) -> Option<Span> {
        self.analysis.span(self.analysis.statements.get(index)?)
    }

    pub fn is_code_line(self, line: usize) -> bool {
        self.facts.code_lines.contains(&line)
    }

    pub fn function(self, name: Name) -> Option<usize> {
        let is_it = |index: &usize| {
            self.steps(*index)
                .first()
                .is_some_and(|step| step.action == Action::DefineFunction(name))
        };
        self.facts.functions.iter().copied().find(is_it)
    }

    pub fn functions(self) -> &'a [usize] {
        &self.facts.functions
    }

    /// The statement at exactly this position.
    pub fn statement_at(self, position: Position) -> Option<usize> {
        let line = self.analysis.lines.get(self.analysis.line_at_or_after(position.line))?;
        let index = line.statements.clone().nth(usize::from(position.statement).checked_sub(1)?)?;
        (line.number == position.line).then_some(index)
    }

    pub fn position(self, index: usize) -> Position {
        let statement = self.statement(index);
        Position { line: self.analysis.line_of(statement).number, statement: statement.number }
    }

    /// The variable that one of a statement's steps names.
    pub fn variable_at(self, index: usize, step: usize) -> Option<VariableId> {
        let uses = self.analysis.uses(self.statement(index));
        uses.iter().find(|used| used.step as usize == step).map(|used| used.variable)
    }

    /// The labels, symbols and sprites that are written in a step of a statement.
    pub fn names_in(
        self,
        index: usize,
        step: &Step,
    ) -> impl Iterator<Item = (&'a NameUse, SymbolId)> {
        let meaning = move |used: &NameUse| self.map.meaning_of(used, self.facts.unit?).ok();
        self.uses_in(index, step).filter_map(move |used| Some((used, meaning(used)?)))
    }

    fn uses_in(self, index: usize, step: &Step) -> impl Iterator<Item = &'a NameUse> + use<'a> {
        let names = self.analysis.line_of(self.statement(index)).names.iter();
        let text = step.text.clone();
        names.filter(move |used| used.text.start < text.end && text.start < used.text.end)
    }

    pub fn has_sprite(self, index: usize, step: &Step) -> bool {
        self.names_in(index, step).any(|(used, _)| matches!(used.usage, NameUsage::Sprite { .. }))
    }

    /// Each label, with the statement that it is on.
    pub fn labels(self) -> impl Iterator<Item = (SymbolId, usize)> {
        let symbols = self.facts.unit.into_iter().flat_map(|unit| self.map.symbols_of(unit));
        let labels = symbols.filter(|(_, symbol)| symbol.kind == SymbolKind::Line);
        labels.filter_map(|(id, label)| Some((id, self.analysis.jump_to(label.value? as u16))))
    }

    /// The statement that a statement names by a number that is written out, and by no label.
    pub fn numbered_target(self, index: usize) -> Option<usize> {
        let statement = self.statement(index);
        let Target::Statement(target) = self.analysis.target(statement)? else { return None };
        let is_named =
            self.steps(index).iter().any(|step| self.uses_in(index, step).next().is_some());
        let is_own = statement.provenance == Provenance::Written;
        (is_own && !is_named && statement.keyword != token::SAVE).then_some(target)
    }

    /// In its sequence, the variables are numbered on from the map's symbols.
    pub fn name_of(self, variable: VariableId) -> u32 {
        self.map.symbols.len() as u32 + variable.0
    }

    pub fn sequence(self) -> &'a Sequence {
        self.facts.sequence.get_or_init(|| self.make_sequence())
    }

    fn make_sequence(self) -> Sequence {
        let mut sequence = Sequence::with_capacity(self.len());
        sequence.is_own = vec![false; self.map.symbols.len()];
        sequence.is_own.extend(self.analysis.variables.iter().map(|_| true));
        let mut labels = vec![Vec::new(); self.len() + 1];
        for (id, statement) in self.labels() {
            labels[statement].push(id.0);
            sequence.is_own[id.0 as usize] = true;
        }
        let forms: Vec<(u64, Vec<u32>)> = (0..self.len()).map(|index| self.form(index)).collect();
        let block_targets = self.block_targets();
        for (index, (form, uses)) in forms.iter().enumerate() {
            let statement = self.statement(index);
            let first_variable = self.analysis.uses(statement).first();
            let subject = first_variable.map(|used| self.identity(used.variable));
            // A jump that ends a branch is under an IF, though that may be on another line.
            let is_conditional = statement.is_guarded || block_targets.contains(&(index + 1));
            let mut item = Item {
                form: *form,
                likeness: [hash((statement.keyword, subject)), statement.keyword.into()],
                is_filler: !statement.is_active(),
                is_dead_end: !is_conditional && self.analysis.flow(statement).is_dead_end(),
            };
            if !statement.is_written() {
                item = Item { is_filler: true, is_dead_end: item.is_dead_end, ..Item::default() };
            }
            // Numbers shift, so a jump is known by what it leads to.
            if let Some(target) = self.numbered_target(index) {
                let is_plain = |at: &usize| {
                    self.statement(*at).is_active()
                        && self.statement(*at).is_written()
                        && self.analysis.target(self.statement(*at)).is_none()
                };
                let first = (target..self.len().min(target + 8)).filter(is_plain).take(2);
                item.form =
                    first.fold(statement.keyword.into(), |form, at| hash((form, forms[at].0)));
                item.likeness[0] = *form;
            }
            sequence.push(item, &labels[index], uses);
        }
        sequence
    }

    /// All that some of a statement's steps say but for their names, and then those.
    pub fn form_of(self, index: usize, steps: Range<usize>) -> (u64, Vec<u32>) {
        let line = self.analysis.line_of(self.statement(index));
        let (mut form, mut uses) = (0, Vec::new());
        for (place, step) in steps.clone().zip(&self.steps(index)[steps]) {
            let mut text = match step.action {
                Action::Text => line.text.get(step.text.clone()).unwrap_or_default().to_vec(),
                _ => Vec::new(),
            };
            let mut has_name = false;
            for (used, id) in self.names_in(index, step) {
                let symbol = self.map.symbol(id);
                uses.push(id.0);
                has_name = true;
                // A change to a constant is an edit to whatever uses it.
                if symbol.kind != SymbolKind::Line
                    && !symbol.is_address
                    && used.usage == NameUsage::Value
                {
                    form = hash((form, symbol.value));
                }
                let places = step.text.clone().zip(&mut text);
                places.filter(|(at, _)| used.text.contains(at)).for_each(|(_, code)| *code = 0);
            }
            text.dedup_by(|a, b| has_name && *a == 0 && *b == 0);
            let variable = self.variable_at(index, place);
            uses.extend(variable.map(|variable| self.name_of(variable)));
            let kind = std::mem::discriminant(&step.action);
            form = match step.action {
                _ if let Some(written) = self.written_form(index, place) => {
                    written.map_or(form, |written| hash((form, written)))
                }
                Action::Number(_) if has_name || !self.has_source() => hash((form, kind)),
                Action::Number(number) => hash((form, number.to_f64().to_bits())),
                Action::Text => hash((form, text)),
                _ if let Some(variable) = variable => {
                    hash((form, kind, self.analysis.variable(variable).kind))
                }
                Action::EndDim(_) => hash((form, kind)),
                action => hash((form, action)),
            };
        }
        (form, uses)
    }

    fn form(self, index: usize) -> (u64, Vec<u32>) {
        let statement = self.statement(index);
        if !statement.is_written() {
            return Default::default();
        }
        let (form, uses) = self.form_of(index, 0..self.steps(index).len());
        let logic = self.analysis.condition(statement).map(|condition| &condition.logic);
        let is_text = statement.keyword == token::REM || !self.analysis.line_of(statement).is_sound;
        let text =
            (is_text && !self.is_code_line(statement.line)).then(|| self.analysis.text(statement));
        (hash((statement.keyword, form, text, logic)), uses)
    }
}
