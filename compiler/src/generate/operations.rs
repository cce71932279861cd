//! PRINT, graphics, and the statements that only need their operands.

use tsdev_basic::grammar::{Action, Type};
use tsdev_model::{charset, token};

use super::operands::Form;
use super::{Generator, NO_CHARACTER};
use crate::ir::{Node, NodeId, Operation};

impl Generator<'_> {
    pub fn operation(&mut self, Operation { action, operands }: &Operation) {
        match (*action, &operands[..]) {
            (Action::BeginPrint(_), _) if !self.dialect.has_control_codes => {}
            (Action::BeginPrint(2), _) => emit!(self, "call begin_print"),
            (Action::BeginPrint(_), _) => emit!(self, "call begin_lprint"),
            (Action::SelectStream, &[stream]) => {
                self.call_with(stream, Form::Index, "select_stream")
            }
            (Action::PrintValue(Type::Number), &[value]) => {
                self.digits(value);
                emit!(self, "call print_string");
            }
            (Action::PrintValue(Type::String), &[value]) => self.print_string(value),
            (Action::PrintCode(charset::ENTER), _) => emit!(self, "call print_enter"),
            (Action::PrintCode(_), _) => emit!(self, "call print_comma"),
            (Action::PrintAt, &[row, column]) => {
                self.coordinates(row, column);
                emit!(self, "call print_at");
            }
            (Action::PrintTab, &[column]) => self.call_with(column, Form::Word, "print_tab"),
            (Action::Colour(keyword), &[value]) => {
                self.operand(value, Form::Index);
                let control = charset::INK + (keyword - token::INK);
                emit!(self, "ld a,{control}", "call set_colour");
            }
            (Action::BeginPermanentColour, _) => emit!(self, "call use_upper_colours"),
            (Action::EndPermanentColour, _) => emit!(self, "call keep_colours"),
            (Action::BeginGraphics, _) => emit!(self, "call begin_graphics"),
            (Action::Arc, _) => self.curve(operands, "arc"),
            (Action::Command(keyword), _) => self.command(keyword, operands),
            other => unreachable!("{other:?} is always interpreted"),
        }
    }

    fn call_with(&mut self, operand: NodeId, form: Form, routine: &str) {
        self.operand(operand, form);
        emit!(self, "call {routine}");
    }

    fn print_string(&mut self, text: NodeId) {
        match self.constant_key(text) {
            Some(NO_CHARACTER) => {}
            Some(code) => emit!(self, "ld a,{code}", "call print_code"),
            None if matches!(self.node(text), Node::Function(token::CHR, _)) => {
                self.key(text);
                emit!(self, "ld a,l", "call print_code");
            }
            None => {
                self.string(text);
                if self.is_one_character(text) {
                    emit!(self, "ld a,(de)", "call print_code");
                } else {
                    emit!(self, "call print_string");
                }
            }
        }
    }

    fn curve(&mut self, operands: &[NodeId], routine: &str) {
        for (place, operand) in ["curve_x", "curve_y", "curve_size"].into_iter().zip(operands) {
            self.store_at(place, *operand);
        }
        emit!(self, "call {routine}");
    }

    fn command(&mut self, keyword: u8, operands: &[NodeId]) {
        match (keyword, operands) {
            (token::CLS, _) => emit!(self, "call cls"),
            (token::SCROLL, _) => emit!(self, "call scroll"),
            (token::FAST, _) => emit!(self, "call FAST"),
            (token::SLOW, _) => emit!(self, "call SLOW"),
            (token::BORDER, &[colour]) => self.call_with(colour, Form::Index, "border"),
            (token::PAUSE, &[frames]) => self.call_with(frames, Form::Word, "pause"),
            (token::RANDOMIZE, &[seed]) => self.call_with(seed, Form::Word, "randomize"),
            (token::RESTORE, &[line]) => self.restore(line),
            (token::PLOT | token::UNPLOT, &[x, y]) => {
                self.coordinates(x, y);
                if !self.dialect.has_control_codes {
                    let bits = if keyword == token::PLOT { 0xFF } else { 0 };
                    emit!(self, "ld a,{bits}");
                }
                emit!(self, "call plot");
            }
            (token::DRAW, &[across, up]) => {
                self.pair((across, Form::Offset), (up, Form::Offset));
                emit!(self, "call draw");
            }
            (token::CIRCLE, _) => self.curve(operands, "circle"),
            (token::BEEP, &[duration, pitch]) => {
                self.number_pair(duration, pitch, false);
                emit!(self, "call beep");
            }
            (token::SOUND, &[register, value]) => {
                self.pair((register, Form::Size), (value, Form::Size));
                emit!(self, "call sound");
            }
            (token::POKE | token::OUT, &[address, value]) => {
                self.pair((address, Form::Word), (value, Form::Offset));
                if !self.fact(value).is_integer_within(-255, 255) {
                    emit!(self, "call check_offset");
                }
                match keyword {
                    token::OUT if self.dialect.keywords_of_128 => emit!(self, "call write_port"),
                    token::OUT => emit!(self, "ld b,d", "ld c,e", "out (c),l"),
                    _ if self.outcome().needs_poke_check => emit!(self, "call poke"),
                    _ => emit!(self, "ld a,l", "ld (de),a"),
                }
            }
            other => unreachable!("{other:?} is always interpreted"),
        }
    }

    fn restore(&mut self, line: NodeId) {
        let Some(number @ 0..0x4000) = self.quiet_constant(line) else {
            return self.call_with(line, Form::Word, "restore");
        };
        let mut statements = self.program.statements.iter();
        let found = statements.find(|it| i32::from(it.position.line) >= number);
        let before = found.map_or(self.memory.program.end, |it| it.line_address) - 1;
        emit!(self, "ld hl,{before}", "ld (DATADD),hl");
    }
}
