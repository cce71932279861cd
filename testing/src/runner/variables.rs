//! Reading and setting BASIC's variables.

use std::ops::Range;

use tsdev_basic::Number;
use tsdev_basic::grammar::Kind;
use tsdev_basic::number::Calculator;
use tsdev_live::{Value as Stored, Variable};
use tsdev_model::{Diagnostic, Dialect, Span};

use super::evaluate::Value;
use super::{Halt, Outcome, Runner};
use crate::language::Expression;
use crate::screen;

/// What BASIC keeps free between its workspace and the stack.
const SPARE_BYTES: usize = 80;
/// The top three bits of a variable's first byte.
const STRING: u8 = 0x40;
const SHORT_NAME: u8 = 0x60;
const LONG_NAME: u8 = 0xA0;

fn number_bytes(value: f64, dialect: Dialect) -> Option<[u8; 5]> {
    if value.fract() == 0.0 && value.abs() < 65536.0 {
        return Some(
            Calculator::new(dialect).storable(Number::short(value.abs() as u16, value < 0.0)).0,
        );
    }
    // Rounding may carry from the mantissa into the exponent, as it should.
    let bits = (value.abs().to_bits() + (1 << 20)) >> 21;
    let exponent =
        (bits >> 31).checked_sub(1022 - 128).filter(|exponent| (1..=255).contains(exponent))?;
    Some(Number::long(exponent << 32 | u64::from(value < 0.0) << 31 | bits & 0x7FFF_FFFF).0)
}

/// The start of a variable that is no array; none if BASIC has no such name.
fn heading(name: &str, dialect: Dialect) -> Option<Vec<u8>> {
    let letters = name.strip_suffix('$').unwrap_or(name);
    let is_name = letters.bytes().all(|code| code.is_ascii_alphanumeric());
    let mut codes = dialect.own_codes(letters.as_bytes());
    let tag = match codes.len() {
        1 if letters != name => STRING,
        1 => SHORT_NAME,
        2.. if letters == name => LONG_NAME,
        _ => return None,
    };
    *codes.last_mut()? |= 0x80;
    codes[0] = codes[0] & 0x1F | tag;
    is_name.then_some(codes)
}

impl Runner<'_> {
    fn all_variables(&mut self) -> &[Variable] {
        self.variables.get_or_insert_with(|| self.probe.now.session.variables())
    }

    pub(super) fn no_variable(&mut self, name: &str) -> Diagnostic {
        let known = self.all_variables().iter().map(|variable| variable.name.as_str());
        let is_other_kind = known.clone().any(|known| known == name);
        let error = Diagnostic::error(format!("the program has no variable `{name}` now"));
        if is_other_kind {
            return error.hint("an array needs subscripts, and a plain number has none");
        }
        let error = error.suggest(name, known.filter(|_| name.len() > 2));
        match self.bench.build.labels.contains_key(name)
            || self.bench.build.symbols.contains_key(name)
        {
            true => error.hint(format!("did you mean `@{name}`?")),
            false => error,
        }
    }

    /// A variable, and which of its numbers or characters the subscripts pick.
    fn find(
        &mut self,
        name: &str,
        subscripts: &[Expression],
        span: Span,
    ) -> Outcome<(Variable, Range<usize>)> {
        let is_wanted = |variable: &&Variable| {
            variable.name == name
                && (variable.kind() == Kind::String
                    || (variable.kind() == Kind::Number) == subscripts.is_empty())
        };
        let found = self.all_variables().iter().find(is_wanted).cloned();
        let variable = found.ok_or_else(|| Halt::Missing(name.to_owned(), span))?;
        let sizes = match &variable.value {
            Stored::Numbers { sizes, .. } | Stored::Characters { sizes, .. } => sizes.clone(),
            Stored::String(codes) => vec![codes.len() as u16],
            Stored::Number(_) | Stored::Loop { .. } => Vec::new(),
        };
        let least = sizes.len().saturating_sub((variable.kind() == Kind::String).into());
        if !(least..=sizes.len()).contains(&subscripts.len()) {
            let sizes: Vec<String> = sizes.iter().map(u16::to_string).collect();
            let message = format!("these subscripts do not suit `{name}({})`", sizes.join(","));
            return Err(Diagnostic::error(message).at(span).into());
        }
        let mut start = 0;
        let mut length =
            sizes.iter().fold(1usize, |length, size| length.saturating_mul((*size).into()));
        for (subscript, size) in subscripts.iter().zip(sizes) {
            let index = self.whole(subscript, 1..=size.into())? as usize - 1;
            length /= usize::from(size);
            start += index * length;
        }
        Ok((variable, start..start.saturating_add(length)))
    }

    pub(super) fn variable(
        &mut self,
        name: &str,
        subscripts: &[Expression],
        span: Span,
    ) -> Outcome<Value> {
        match (self.values.get(name).cloned(), subscripts) {
            (Some(value), []) => return Ok(value),
            (Some(Value::Text(text)), [place]) => {
                let index = self.whole(place, 1..=text.chars().count() as i64)? as usize - 1;
                return Ok(Value::Text(text.chars().skip(index).take(1).collect()));
            }
            _ => {}
        }
        let ((variable, picked), dialect) =
            (self.find(name, subscripts, span)?, self.bench.build.model.dialect);
        let value = match &variable.value {
            Stored::String(codes) | Stored::Characters { elements: codes, .. } => {
                codes.get(picked).map(|codes| {
                    Value::Text(
                        codes.iter().map(|code| screen::character(*code, dialect)).collect(),
                    )
                })
            }
            _ => variable.numbers().get(picked.start).map(|number| Value::Number(number.to_f64())),
        };
        value.ok_or_else(|| Halt::Missing(name.to_owned(), span))
    }

    pub(super) fn set(
        &mut self,
        name: &str,
        subscripts: &[Expression],
        value: &Expression,
        span: Span,
    ) -> Outcome {
        let (dialect, is_string) = (self.bench.build.model.dialect, name.ends_with('$'));
        let mut bytes = if is_string {
            self.string(value).and_then(|text| self.codes(&text, value.span))?
        } else {
            let beyond = || Diagnostic::error("BASIC cannot hold this number").at(value.span);
            number_bytes(self.number(value)?, dialect).ok_or_else(beyond)?.to_vec()
        };
        match self.find(name, subscripts, span) {
            Ok((Variable { value: Stored::String(_), .. }, _)) | Err(Halt::Missing(..))
                if subscripts.is_empty() =>
            {
                self.replace(name, &bytes)?;
            }
            found => {
                let (variable, picked) = found?;
                let size = if is_string { 1 } else { bytes.len() };
                bytes.resize(picked.len().min(0xFFFF) * size, dialect.own(b' '));
                self.probe
                    .poke(variable.address.wrapping_add((picked.start * size) as u16), &bytes);
            }
        }
        self.variables = None;
        Ok(())
    }

    /// Makes a variable, in place of any of that name. Between statements, nothing after the
    /// variables is in use but the edit line.
    fn replace(&mut self, name: &str, value: &[u8]) -> Outcome {
        let model = self.bench.build.model;
        let unnamed = || Diagnostic::error(format!("BASIC cannot have a variable called `{name}`"));
        let mut item = heading(name, model.dialect).ok_or_else(unnamed)?;
        self.reach_boundary()?;
        let old = self
            .all_variables()
            .iter()
            .find(|old| old.name == name && old.kind() != Kind::NumberArray)
            .cloned();
        let (machine, shared) = (self.probe.machine_mut(), model.shared);
        let end = machine.peek_word(shared.e_line).wrapping_sub(1);
        let mut replaced = end..end;
        if name.ends_with('$') {
            item.extend((value.len() as u16).to_le_bytes());
        }
        if let Some(old) = old {
            let length =
                if let Stored::String(codes) = &old.value { codes.len() } else { value.len() };
            replaced = old.address - item.len() as u16..old.address.saturating_add(length as u16);
        }
        item.extend(value);
        item.extend(machine.peek_bytes(
            replaced.end,
            machine.peek_word(shared.stkend).saturating_sub(replaced.end),
        ));
        let new_end = usize::from(replaced.start) + item.len();
        let ceiling = if model.fixed_stack.is_some() {
            machine.peek_word(shared.ramtop)
        } else {
            machine.cpu.sp
        };
        if new_end + SPARE_BYTES > ceiling.into() {
            return Err(
                Diagnostic::error(format!("there is no room in memory for `{name}`")).into()
            );
        }
        let growth = (new_end as u16).wrapping_sub(machine.peek_word(shared.stkend));
        machine.poke_bytes(replaced.start, &item);
        let mut pointers = vec![shared.e_line, shared.workspace, shared.stkbot, shared.stkend];
        pointers.dedup();
        for pointer in pointers {
            machine.poke_word(pointer, machine.peek_word(pointer).wrapping_add(growth));
        }
        Ok(())
    }
}
