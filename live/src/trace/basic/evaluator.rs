//! Working out what a statement is about to store, and where each value comes from.
//!
//! The machine runs the statement itself. This only reads, so it serves both firmwares.

use std::ops::Range;
use std::rc::Rc;

use tsdev_basic::analysis::VariableId;
use tsdev_basic::grammar::{Action, After, Kind, Name, Operator, Parser, Step};
use tsdev_basic::{NameUsage, Number};
use tsdev_model::charset::ENTER;
use tsdev_model::{Dialect, token};
use tsdev_project::map::{SymbolId, SymbolKind};

use super::dependence::{Base, Dependence, Half, Term};
use super::operand::Operand;
use super::origin::{Datum, Input, Origin, SIZES, Slot, Source};
use crate::trace::code::tag::Anchor;
use crate::version::Listing;

/// FN and VAL within each other.
const DEPTH_LIMIT: usize = 16;
/// Steps for one statement, however its functions call each other.
const STEP_LIMIT: usize = 20_000;

/// What a statement can read.
pub trait Store {
    /// An array's dimensions; none for anything else.
    fn sizes(&self, variable: VariableId) -> Vec<u16>;
    fn fetch(&mut self, variable: VariableId, element: u32) -> Option<Rc<Origin>>;
    fn peek(&mut self, address: u16) -> Operand;
    fn next_item(&mut self) -> Option<usize>;
    fn udg_address(&self) -> u16;
    /// What a POKE to `address` writes.
    fn slot_at(&self, address: u16) -> Slot {
        Slot::Memory(address.into())
    }
    fn seed_address(&self) -> u16;
}

/// A value that a statement stores.
#[derive(Clone, Debug)]
pub struct Effect {
    pub slot: Slot,
    pub operand: Operand,
    /// None if it cannot be worked out again.
    pub source: Option<Source>,
    /// What a POKE's address came from.
    pub home: Option<Anchor>,
}

/// A variable or a string whose subscripts are being read.
struct Place {
    /// None for a value that is no variable's.
    variable: Option<VariableId>,
    value: Operand,
    /// The dimensions that have yet to be given, but for the width of a row of characters.
    sizes: Vec<u16>,
    width: Option<usize>,
    element: u32,
    /// The characters that slices have picked so far, if there have been any.
    slice: Option<Range<usize>>,
    /// Where the slice that is being read starts.
    from: usize,
}

/// The steps being run, and where their names and literals are.
#[derive(Clone, Copy)]
struct Text<'a> {
    steps: &'a [Step],
    codes: &'a [u8],
    /// None within VAL.
    statement: Option<usize>,
}

pub struct Evaluator<'a, S> {
    listing: Listing<'a>,
    dialect: Dialect,
    store: &'a mut S,
    stack: Vec<Operand>,
    places: Vec<Place>,
    /// The functions whose arguments are being read, with the height of the stack before those.
    calls: Vec<(Name, usize)>,
    parameters: Vec<(Name, Operand)>,
    depth: usize,
    steps_left: usize,
    /// Nothing but the program and its variables has had a part so far.
    is_pure: bool,
    pub inputs: Vec<Input>,
    pub effects: Vec<Effect>,
}

impl<'a, S: Store> Evaluator<'a, S> {
    pub fn new(listing: Listing<'a>, store: &'a mut S) -> Evaluator<'a, S> {
        Evaluator {
            listing,
            dialect: listing.analysis.dialect,
            store,
            stack: Vec::new(),
            places: Vec::new(),
            calls: Vec::new(),
            parameters: Vec::new(),
            depth: 0,
            steps_left: STEP_LIMIT,
            is_pure: true,
            inputs: Vec::new(),
            effects: Vec::new(),
        }
    }

    /// None if it cannot get to the end. The effects so far still hold.
    pub fn statement(&mut self, index: usize) -> Option<()> {
        self.run(self.text_of(index), 0..self.listing.steps(index).len())
    }

    /// The value of an item of DATA, unless something outside the program has a part in that.
    pub fn pure_item(&mut self, index: usize) -> Option<Operand> {
        self.item(index).filter(|_| self.is_pure)
    }

    fn item(&mut self, index: usize) -> Option<Operand> {
        let item = self.listing.data().get(index)?;
        self.run(self.text_of(item.statement), item.steps.clone())?;
        self.stack.pop()
    }

    fn text_of(&self, index: usize) -> Text<'a> {
        let line = self.listing.analysis.line_of(self.listing.statement(index));
        Text { steps: self.listing.steps(index), codes: &line.text, statement: Some(index) }
    }

    fn run(&mut self, text: Text, steps: Range<usize>) -> Option<()> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= DEPTH_LIMIT)?;
        for place in steps {
            self.steps_left = self.steps_left.checked_sub(1)?;
            self.step(text, place)?;
        }
        self.depth -= 1;
        Some(())
    }

    fn step(&mut self, text: Text, place: usize) -> Option<()> {
        let step = &text.steps[place];
        let variable = text.statement.and_then(|index| self.listing.variable_at(index, place));
        let result = match step.action {
            Action::Number(number) => Operand::of_number(Some(number), self.name_in(text, step)),
            Action::Default(value) => Operand::plain(value),
            Action::Text => self.string(text, step),
            Action::Negate => self.stack.pop()?.negate(),
            Action::Operator(operator) => {
                let right = self.stack.pop()?;
                self.stack.pop()?.operate(operator, right, self.dialect)
            }
            Action::Function(keyword) => self.function(keyword, text, place)?,
            Action::UsrOfString => self.stack.pop()?.udg_address(self.store.udg_address())?,
            Action::InkeyFromStream => self.outside(1)?,
            Action::Fetch => {
                let place = self.places.pop()?;
                let whole = self.whole_of(&place);
                place.slice.map_or(whole.clone(), |slice| whole.slice(slice.start, slice.len()))
            }
            Action::CallFunction { .. } => self.call()?,
            Action::Find(name) | Action::FindTarget(name) => return self.find(name, variable),
            Action::Slice => {
                let value = self.stack.pop()?;
                self.places.push(Place::new(None, value));
                return Some(());
            }
            Action::Subscript(_) | Action::SliceFromStart | Action::SliceTo { .. } => {
                return self.subscript(step.action);
            }
            Action::FindFunction(name) => {
                self.calls.push((name, self.stack.len()));
                return Some(());
            }
            Action::Target | Action::Argument { .. } | Action::Dimension => return Some(()),
            Action::BeginDim(_) => {
                self.places.push(Place::new(variable, Operand::default()));
                return Some(());
            }
            action => return self.act(action, text.statement?, variable),
        };
        self.stack.push(result);
        Some(())
    }

    /// The term for the label or the address that a number is written as.
    fn name_in(&self, text: Text, step: &Step) -> Dependence {
        let first = text.statement.and_then(|index| self.listing.names_in(index, step).next());
        first.and_then(|(_, id)| self.term_of(id)).map(Dependence::from).unwrap_or_default()
    }

    fn term_of(&self, id: SymbolId) -> Option<Term> {
        let symbol = self.listing.map.symbol(id);
        let value = u16::try_from(symbol.value?).ok()?;
        let base = match symbol.kind {
            SymbolKind::Line => Base::Line(id),
            SymbolKind::SystemVariable | SymbolKind::RomRoutine => return None,
            _ if symbol.is_address || value >= 0x4000 => {
                Base::Address(Anchor::of_symbol(id, self.listing.map))
            }
            _ => return None,
        };
        Some(Term::new(base, value))
    }

    fn string(&self, text: Text, step: &Step) -> Operand {
        let quote = self.dialect.own(b'"');
        let inside = step.text.start + 1..step.text.end - 1;
        // Where each character is in the line. A doubled quote is one.
        let mut places: Vec<usize> = Vec::with_capacity(inside.len());
        let mut is_second = true;
        for at in inside {
            is_second ^= text.codes[at] == quote;
            if text.codes[at] != quote || is_second {
                places.push(at);
            }
        }
        let mut names = Dependence::default();
        for (used, symbol) in
            text.statement.into_iter().flat_map(|index| self.listing.names_in(index, step))
        {
            let NameUsage::Sprite { row } = used.usage else {
                names = names.joined(
                    0,
                    &self.term_of(symbol).map(Dependence::from).unwrap_or_default().lost(),
                );
                continue;
            };
            for (column, place) in (0..).zip(used.text.clone()) {
                let base = Base::Sprite { symbol, row: row as u8, column };
                let term = Term::new(base, text.codes[place].into());
                names.terms.extend(places.binary_search(&place).ok().map(|at| Term { at, ..term }));
            }
        }
        Operand {
            value: Some(Datum::Text(places.iter().map(|at| text.codes[*at]).collect())),
            names,
        }
    }

    /// The value of a function that takes `count` operands and looks outside the program.
    fn outside(&mut self, count: usize) -> Option<Operand> {
        self.stack.truncate(self.stack.len().checked_sub(count)?);
        self.is_pure = false;
        Some(Operand::default())
    }

    fn function(&mut self, keyword: u8, text: Text, place: usize) -> Option<Operand> {
        use token::*;
        Some(match keyword {
            PI => Operand::plain(Number::PI),
            RND | INKEY | FREE => self.outside(0)?,
            IN => self.outside(1)?,
            POINT | SCREEN | ATTR | STICK => self.outside(2)?,
            USR => Operand { names: Term::new(Base::Returned, 0).into(), ..self.outside(1)? },
            PEEK => {
                self.is_pure = false;
                self.stack
                    .pop()?
                    .whole()
                    .map(|address| self.store.peek(address))
                    .unwrap_or_default()
            }
            VAL | VAL_STRING => {
                let string = self.stack.pop()?;
                let result = self.evaluate_string(&string).unwrap_or_else(|| {
                    self.is_pure = false;
                    Operand::default()
                });
                // To save memory, a name's number can be written as VAL of its digits.
                let before = &text.steps[place.checked_sub(1)?];
                let written = (before.action == Action::Text).then(|| self.name_in(text, before));
                let is_all =
                    |names: &Dependence| names.only().map(|term| term.value) == result.whole();
                let names = written.filter(is_all).unwrap_or(string.names.lost());
                Operand { names: result.names.clone().plus(names), ..result }
            }
            _ => self.stack.pop()?.apply(keyword, self.dialect),
        })
    }

    fn evaluate_string(&mut self, string: &Operand) -> Option<Operand> {
        let codes = [string.text()?, &[self.dialect.own(ENTER)]].concat();
        let mut parser = Parser::typed(&codes, 0, self.dialect);
        parser.expression().ok()?;
        // Its variables are known only by their letters.
        if parser.steps.iter().any(|step| matches!(step.action, Action::Find(_))) {
            return None;
        }
        self.run(
            Text { steps: &parser.steps, codes: &codes, statement: None },
            0..parser.steps.len(),
        )?;
        self.stack.pop()
    }

    fn call(&mut self) -> Option<Operand> {
        let (name, height) = self.calls.pop()?;
        let text = self.text_of(self.listing.function(name)?);
        let names = text.steps.iter().filter_map(|step| match step.action {
            Action::Parameter(name) => Some(name),
            _ => None,
        });
        let parameters: Vec<_> =
            names.zip(self.stack.drain(height.min(self.stack.len())..)).collect();
        let body = 1 + parameters.len()..text.steps.len();
        let outer = std::mem::replace(&mut self.parameters, parameters);
        self.run(text, body)?;
        self.parameters = outer;
        self.stack.pop()
    }

    fn find(&mut self, name: Name, variable: Option<VariableId>) -> Option<()> {
        let Some(variable) = variable else {
            let (_, value) = self.parameters.iter().find(|(known, _)| *known == name)?;
            self.places.push(Place::new(None, value.clone()));
            return Some(());
        };
        let mut place = Place::new(Some(variable), Operand::default());
        if name.kind != Kind::Number {
            place.sizes = self.store.sizes(variable);
        }
        if name.kind == Kind::String {
            place.width = place.sizes.pop().map(usize::from);
        }
        self.places.push(place);
        Some(())
    }

    fn subscript(&mut self, action: Action) -> Option<()> {
        let mut place = self.places.pop()?;
        let is_given = !matches!(action, Action::SliceFromStart | Action::SliceTo { given: false });
        let given = if is_given { Some(usize::from(self.stack.pop()?.whole()?)) } else { None };
        if !place.sizes.is_empty() {
            let (size, index) = (place.sizes.remove(0), given?.checked_sub(1)?);
            place.element = place.element.checked_mul(size.into())?.checked_add(index as u32)?;
        } else if let Action::Subscript(After::To) | Action::SliceFromStart = action {
            place.from = given.unwrap_or(1).checked_sub(1)?;
        } else {
            let outer = match place.slice.take() {
                Some(slice) => slice,
                None => 0..self.whole_of(&place).text()?.len(),
            };
            let from = if let Action::SliceTo { .. } = action {
                place.from
            } else {
                given?.checked_sub(1)?
            };
            let to = given.unwrap_or(outer.len());
            place.slice = Some(if to > from { outer.start + from..outer.start + to } else { 0..0 });
        }
        self.places.push(place);
        Some(())
    }

    /// The element that a place is in, before any slice is taken.
    fn whole_of(&mut self, place: &Place) -> Operand {
        place.variable.map_or(place.value.clone(), |variable| self.fetch(variable, place.element))
    }

    fn fetch(&mut self, variable: VariableId, element: u32) -> Operand {
        let slot = Slot::Element(variable, element);
        if let Some(effect) = self.effects.iter().rfind(|effect| effect.slot == slot) {
            self.is_pure = false;
            return effect.operand.clone();
        }
        let known = self.inputs.iter().find(|it| it.variable == variable && it.element == element);
        if let Some(input) = known {
            return Operand::from(&*input.origin);
        }
        let Some(origin) = self.store.fetch(variable, element) else {
            self.is_pure = false;
            return Operand::default();
        };
        let operand = Operand::from(&*origin);
        self.inputs.push(Input { variable, element, origin });
        operand
    }

    fn give(&mut self, slot: Slot, operand: Operand, source: Option<Source>) -> &mut Effect {
        self.effects.push_mut(Effect {
            slot,
            operand,
            source: source.filter(|_| self.is_pure),
            home: None,
        })
    }

    fn assign(&mut self, place: Place, operand: Operand, source: Source) -> Option<()> {
        let slot = Slot::Element(place.variable?, place.element);
        let Some(slice) = place.slice.clone() else {
            let fitted = place.width.map(|width| operand.fitted(width, self.dialect));
            self.give(slot, fitted.unwrap_or(operand), Some(source));
            return Some(());
        };
        let whole = self.whole_of(&place);
        let after = whole.slice(slice.end, whole.text()?.len().checked_sub(slice.end)?);
        let mut middle = operand.fitted(slice.len(), self.dialect);
        // The rest keeps its names even if what is put in cannot be known yet.
        let names = whole
            .names
            .sliced(0, slice.start)
            .joined(slice.start, &std::mem::take(&mut middle.names));
        let value = whole.slice(0, slice.start).join(&middle).join(&after).value;
        self.give(slot, Operand { value, names: names.joined(slice.end, &after.names) }, None);
        Some(())
    }

    /// The step that ends a statement, or a part of one.
    fn act(&mut self, action: Action, index: usize, variable: Option<VariableId>) -> Option<()> {
        let source = |ordinal: usize| Source::Statement { index, ordinal };
        match action {
            Action::Assign(_) => {
                let (place, operand) = (self.places.pop()?, self.stack.pop()?);
                self.assign(place, operand, source(0))?;
            }
            Action::Read(_) => {
                let (place, item) = (self.places.pop()?, self.store.next_item()?);
                let (operand, width) = (self.item(item)?, place.width);
                self.assign(place, operand, Source::Item { index: item, width })?;
            }
            Action::Input { .. } => {
                let (place, operand) = (self.places.pop()?, self.outside(0)?);
                self.assign(place, operand, source(0))?;
            }
            Action::For => {
                let variable = self.places.pop()?.variable?;
                for (ordinal, operand) in std::mem::take(&mut self.stack).into_iter().enumerate() {
                    // The loop is under way, so it is too late to start it anywhere else.
                    let source = (ordinal > 0).then(|| source(ordinal));
                    self.give(Slot::Element(variable, ordinal as u32), operand, source);
                }
            }
            Action::Next(_) => {
                let [value, step] =
                    [0, 2].map(|element| variable.map(|it| self.fetch(it, element)));
                let sum = value?.operate(Operator::Add, step?, self.dialect);
                self.give(Slot::Element(variable?, 0), sum, None);
            }
            Action::EndDim(_) => {
                let sizes: Option<Vec<u16>> =
                    self.stack.drain(..).map(|size| size.whole()).collect();
                let operand =
                    Operand { value: sizes.map(|it| Datum::of_sizes(&it)), ..Operand::default() };
                let slot = Slot::Element(self.places.pop()?.variable?, SIZES);
                self.give(slot, operand, Some(source(0)));
            }
            Action::Command(token::POKE) => {
                let (mut operand, address) = (self.stack.pop()?, self.stack.pop()?);
                operand.value = operand.value.and_then(|value| value.byte()).map(Datum::of_byte);
                let effect =
                    self.give(self.store.slot_at(address.whole()?), operand, Some(source(0)));
                if let Some(Term { base: Base::Address(anchor), half: Half::Whole, .. }) =
                    address.names.only()
                {
                    effect.home = Some(anchor);
                }
            }
            // Programs do this to cut an address into its two bytes.
            Action::Command(token::RANDOMIZE) => {
                let term = self.stack.pop()?.names.only().filter(|it| it.base != Base::Returned);
                for (offset, half) in (0..).zip([Half::Low, Half::High]) {
                    let names = term.map(|term| Term { half, ..term }.into()).unwrap_or_default();
                    let slot = Slot::Memory((self.store.seed_address() + offset).into());
                    self.give(slot, Operand { value: None, names }, None);
                }
            }
            _ => self.stack.clear(),
        }
        Some(())
    }
}

impl Place {
    fn new(variable: Option<VariableId>, value: Operand) -> Place {
        Place { variable, value, sizes: Vec::new(), width: None, element: 0, slice: None, from: 0 }
    }
}
