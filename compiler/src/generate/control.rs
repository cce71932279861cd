//! IF, jumps and loops.

use tsdev_basic::number::Comparison;

use super::condition::are_comparable;
use super::number::signedness;
use super::operands::Form;
use super::{Generator, Record};
use crate::assembly::Flag;
use crate::infer::{Fact, LoopTest, Origin, Shape};
use crate::ir::{Destination, Instruction, Loop, Node, NodeId, Role, VariableId};

impl Generator<'_> {
    fn is_end(&self, statement: usize) -> bool {
        statement == self.program.statements.len()
    }

    /// Every loop has such a statement, and BREAK is looked for only there.
    pub fn can_close_loop(&self, instruction: &Instruction) -> bool {
        match instruction {
            Instruction::GoTo(Destination::Statement(target))
            | Instruction::GoSub(Destination::Statement(target)) => *target <= self.index,
            Instruction::Next(_) | Instruction::GoTo(_) | Instruction::GoSub(_) => true,
            _ => false,
        }
    }

    pub fn conditional(&mut self, condition: NodeId, otherwise: usize) {
        if self.is_end(otherwise) {
            // The report must name this statement.
            let unless = self.condition(condition).opposite().name();
            emit!(self, "call {unless},finish");
        } else {
            self.branch(condition, false, &self.statement_label(otherwise));
        }
    }

    pub fn go_to(&mut self, destination: Destination) {
        match destination {
            Destination::Statement(target) if self.is_end(target) => emit!(self, "call finish"),
            Destination::Statement(target) => self.code.jump(None, self.statement_label(target)),
            Destination::Line(line) => {
                self.operand(line, Form::Word);
                emit!(self, "call go_to");
            }
        }
    }

    /// Where RETURN or NEXT goes back to, as the ROM keeps that.
    fn position_after(&mut self) {
        let position = self.program.statements[self.index].position;
        if self.dialect.has_colons {
            let (line, statement) = (position.line, position.statement + 1);
            emit!(self, "dw {line}", "db {statement}");
        } else {
            let line = position.line + 1;
            emit!(self, "dw {line}");
        }
    }

    pub fn go_sub(&mut self, destination: Destination) {
        match destination {
            Destination::Statement(target) => {
                let target = self.statement_label(target);
                emit!(self, "call go_sub", "dw {target}");
            }
            Destination::Line(line) => {
                self.operand(line, Form::Word);
                emit!(self, "call go_sub_line");
            }
        }
        self.position_after();
    }

    /// The first statement of the one loop that the NEXT at `index` can belong to.
    fn body_of(&self, index: usize) -> Option<usize> {
        let before = self.inference.outcomes[index].as_ref()?.loop_test?.before;
        match before.origin {
            Origin::Statement(origin) if before.shape == Shape::COUNTER => {
                Some(usize::from(origin) + 1).filter(|body| !self.is_end(*body))
            }
            _ => None,
        }
    }

    pub fn find_wandering_loops(&mut self) {
        for (index, statement) in self.program.statements.iter().enumerate() {
            if let Instruction::Next(variable) = statement.instruction
                && self.plan.is_compiled(index)
                && self.body_of(index).is_none()
            {
                self.wandering.insert(variable);
            }
        }
    }

    fn loop_test(&self) -> LoopTest {
        self.outcome().loop_test.expect("FOR and NEXT test their variable")
    }

    pub fn begin_loop(&mut self, parts: Loop) {
        let record = self.record(parts.variable);
        let limit = self.fact(parts.limit);
        match self.quiet_constant(parts.step) {
            Some(step @ -128..=127) if limit.is_word() => {
                self.first_value_and_limit(parts);
                let (signedness, step) = (signedness(limit), step as u8);
                emit!(self, "ld bc,{record}", "call for_{signedness}", "db {step}");
            }
            _ => {
                // Nothing is changed until all three are known.
                let kept = [(); 3].map(|()| self.temporary(5));
                for (place, value) in kept.iter().zip([parts.first, parts.limit, parts.step]) {
                    self.store_at(place, value);
                }
                self.make(parts.target, parts.variable);
                let (first, value) = (&kept[0], self.value_of(parts.variable, 0));
                emit!(self, "ld hl,{first}", "ld de,{value}", "ld bc,15", "ldir");
                emit!(self, "ld bc,{record}", "call for_numbers");
            }
        }
        self.position_after();
        if self.wandering.contains(&parts.variable) {
            let (body, offset) =
                (self.statement_label(self.index + 1), Record::of(self.dialect).body());
            let is_there =
                self.plan.is_compiled(self.index + 1) || self.plan.follows_code[self.index + 1];
            let body = if is_there { body } else { "0".to_owned() };
            emit!(self, "ld hl,{body}", "ld ({record}+{offset}),hl");
        }
        let test = self.loop_test();
        if let Some(exit) = parts.exit.filter(|_| test.may_end) {
            let goes_on = match self.direction(test) {
                Some(how) => {
                    let value = self.value_of(parts.variable, 2);
                    emit!(self, "ld hl,({value})");
                    self.compare_with_limit(parts.variable, test, how)
                }
                None => {
                    emit!(self, "ld bc,{record}", "call is_past_limit");
                    Flag::NoCarry
                }
            };
            self.code.jump(Some(goes_on.opposite()), self.statement_label(exit));
        }
    }

    /// Gives the variable its first value, and leaves the limit in HL.
    fn first_value_and_limit(&mut self, Loop { target, variable, first, limit, .. }: Loop) {
        let names_variable = |node: &Node| *node == Node::Variable(variable);
        if !self.is_active(limit) && !self.program.contains(limit, &names_variable) {
            self.assign_variable(target, variable, first);
            return self.integer(limit);
        }
        let (number, word) = (self.temporary(5), self.temporary(2));
        self.store_at(&number, first);
        self.integer(limit);
        emit!(self, "ld ({word}),hl", "ld de,{number}");
        self.store_variable(target, variable);
        emit!(self, "ld hl,({word})");
    }

    /// How the variable compares with the limit while the loop goes on, if words can tell.
    fn direction(&self, test: LoopTest) -> Option<Comparison> {
        match test.step {
            _ if !are_comparable(test.value, test.limit) => None,
            step if step.low >= 0.0 => Some(Comparison::AtMost),
            step if step.high < 0.0 => Some(Comparison::AtLeast),
            _ => None,
        }
    }

    /// With the variable's value in HL.
    fn compare_with_limit(
        &mut self,
        variable: VariableId,
        test: LoopTest,
        how: Comparison,
    ) -> Flag {
        if let Some(limit) = test.limit.constant() {
            return self.compare_word(test.value, how, limit);
        }
        let limit = self.value_of(variable, 7);
        emit!(self, "ld de,({limit})");
        self.compare_words(test.value, how, test.limit)
    }

    pub fn next(&mut self, variable: VariableId) {
        debug_assert!(matches!(self.program.variable(variable).role, Role::Counter { .. }));
        let record = self.record(variable);
        let Some(body) = self.body_of(self.index) else {
            return emit!(self, "ld bc,{record}", "call next_anywhere");
        };
        let test = self.loop_test();
        let goes_on = match self.direction(test) {
            Some(how) => self.step_integer(variable, test, how),
            None => {
                emit!(self, "ld bc,{record}", "call next_number");
                Flag::NoCarry
            }
        };
        self.code.jump(Some(goes_on), self.statement_label(body));
    }

    fn step_integer(&mut self, variable: VariableId, test: LoopTest, how: Comparison) -> Flag {
        let value = self.value_of(variable, 2);
        let is_byte = |fact: Fact| fact.is_integer_within(0, 254);
        if let (Some(step @ (-1 | 1)), Some(limit)) = (test.step.constant(), test.limit.constant())
            && is_byte(test.before.fact.join(test.value).join(test.limit))
        {
            let change = if step > 0 { "inc" } else { "dec" };
            emit!(self, "ld hl,{value}", "{change} (hl)", "ld a,(hl)");
            return self.compare_byte(how, limit);
        }
        emit!(self, "ld hl,({value})");
        match test.step.constant() {
            Some(step) => self.add_constant(step),
            None => {
                let step = self.value_of(variable, 12);
                emit!(self, "ld de,({step})", "add hl,de");
            }
        }
        self.store_integer(variable, test.before.fact, test.value);
        self.compare_with_limit(variable, test, how)
    }
}
