//! Strings, as an address in DE and a length in BC.

use tsdev_basic::grammar::Operator;
use tsdev_model::token;

use super::Generator;
use super::number::signedness;
use super::operands::Form;
use crate::infer::Fact;
use crate::ir::{Node, NodeId, Pick, Role};

/// A string of at most one character can be worked out as its key, in HL: its code, or this.
pub const NO_CHARACTER: u16 = 0x100;

/// A string that can be had again, without changing HL.
enum Held {
    Leaf(NodeId),
    Temporary(String),
}

impl Generator<'_> {
    /// Whether it is quicker to get its key than the string.
    pub fn has_key(&self, id: NodeId) -> bool {
        matches!(self.node(id), Node::Function(token::INKEY | token::SCREEN | token::CHR, _))
    }

    pub fn constant_key(&self, id: NodeId) -> Option<u16> {
        match self.node(id) {
            Node::Text { bytes, .. } if bytes.len() <= 1 => {
                Some(bytes.first().map_or(NO_CHARACTER, |code| (*code).into()))
            }
            _ => None,
        }
    }

    pub fn key(&mut self, id: NodeId) {
        match self.node(id) {
            Node::Function(token::INKEY, _) => emit!(self, "call inkey_key"),
            Node::Function(token::SCREEN, operands) => {
                self.coordinates(operands[0], operands[1]);
                emit!(self, "call screen_key");
            }
            Node::Function(token::CHR, operands) => {
                self.operand(operands[0], Form::Index);
                if !self.fact(operands[0]).is_byte() {
                    emit!(self, "ld a,h", "or a", "call nz,error_range");
                }
            }
            other => unreachable!("{other:?} has no key"),
        }
    }

    /// Whether getting it takes no register but DE, BC and A, and cannot fail.
    fn is_leaf(&self, id: NodeId) -> bool {
        match self.node(id) {
            Node::Text { .. } => true,
            Node::String { picks, .. } => picks.is_empty() && !self.is_active(id),
            _ => false,
        }
    }

    /// The text or the variable that a node starts from.
    fn base(&mut self, id: NodeId) {
        match self.node(id) {
            Node::Text { bytes, address } => {
                let length = bytes.len();
                let address =
                    address.map_or_else(|| self.constant_text(bytes), |it| it.to_string());
                emit!(self, "ld de,{address}", "ld bc,{length}");
            }
            Node::String { variable, .. }
                if self.program.variable(*variable).role == Role::Parameter =>
            {
                let place = self.record(*variable);
                emit!(self, "ld de,({place})", "ld bc,({place}+2)");
            }
            Node::String { variable, .. } => {
                let pointer = self.pointer_of(*variable);
                emit!(self, "ld de,({pointer})", "call string_at");
            }
            other => unreachable!("{other:?} has no base"),
        }
    }

    fn constant_text(&mut self, bytes: &[u8]) -> String {
        let index = self.texts.iter().position(|known| known == bytes).unwrap_or_else(|| {
            self.texts.push(bytes.to_vec());
            self.texts.len() - 1
        });
        format!("text{index}")
    }

    /// Keeps the string that has just been worked out.
    pub fn keep_string(&mut self) -> String {
        let kept = self.temporary(4);
        emit!(self, "ld hl,{kept}", "call keep_string");
        kept
    }

    fn recall(&mut self, held: &Held) {
        match held {
            Held::Leaf(id) => self.base(*id),
            Held::Temporary(kept) => emit!(self, "ld de,({kept})", "ld bc,({kept}+2)"),
        }
    }

    pub fn string(&mut self, id: NodeId) {
        match *self.node(id) {
            Node::Text { .. } => self.base(id),
            Node::String { variable, ref picks } => {
                self.check_exists(id, variable);
                let rank =
                    self.inference.note(id).shape.rank().expect("a compiled string has a rank");
                let (subscripts, slices) = picks.split_at(rank - 1);
                if subscripts.is_empty() {
                    self.slices(Some(Held::Leaf(id)), slices);
                } else {
                    self.row(variable, subscripts);
                    self.slices(None, slices);
                }
            }
            Node::Slice { of, ref picks } if self.is_leaf(of) => {
                self.slices(Some(Held::Leaf(of)), picks)
            }
            Node::Slice { of, ref picks } => {
                self.string(of);
                self.slices(None, picks);
            }
            Node::Binary(Operator::Join, left, right) => {
                self.string_pair(id, left, right);
                emit!(self, "call join_strings");
            }
            Node::Binary(_, left, right) => self.string_and(left, right),
            Node::Function(token::STR, ref operands) => self.digits_string(operands[0], false),
            Node::Function(token::VAL_STRING, ref operands) => {
                self.string(operands[0]);
                emit!(self, "call val_string");
            }
            Node::Call(function, ref arguments) => self.call(function, arguments),
            _ => {
                self.key(id);
                emit!(self, "call key_string");
            }
        }
    }

    /// The digits of a number, in the runtime's one buffer.
    pub fn digits(&mut self, id: NodeId) {
        let fact = self.fact(id);
        if fact.is_word() {
            self.integer(id);
            let signedness = signedness(fact);
            emit!(self, "call {signedness}_text");
        } else {
            self.number(id);
            emit!(self, "call number_text");
        }
    }

    /// STR$.
    fn digits_string(&mut self, id: NodeId, notes_fraction: bool) {
        if notes_fraction {
            self.number(id);
            emit!(self, "call note_fraction", "call number_text");
        } else {
            self.digits(id);
        }
        emit!(self, "call after_str");
    }

    fn string_and(&mut self, left: NodeId, right: NodeId) {
        let held = if self.is_leaf(left) {
            Held::Leaf(left)
        } else {
            self.string(left);
            Held::Temporary(self.keep_string())
        };
        let done = self.new_label();
        let flag = self.condition(right);
        emit!(self, "ld bc,0");
        self.code.jump(Some(flag.opposite()), &done);
        self.recall(&held);
        self.code.label(done);
    }

    /// Takes slices of the string that is held, or else of the one that has just been worked out.
    fn slices(&mut self, mut held: Option<Held>, picks: &[Pick]) {
        for pick in picks {
            let bounds = match *pick {
                Pick::One { index, .. } => vec![index],
                Pick::Range(first, last) => first.into_iter().chain(last).collect(),
            };
            let direct: Option<Vec<String>> =
                bounds.iter().map(|it| self.direct(*it, Form::Word)).collect();
            if direct.is_none() && held.is_none() {
                held = Some(Held::Temporary(self.keep_string()));
            }
            match (direct.as_deref(), &bounds[..]) {
                (Some([first, last]), _) => {
                    emit!(self, "ld hl,{first}", "ld (slice_first),hl", "ld hl,{last}")
                }
                (_, &[first, last]) => {
                    self.operand(first, Form::Word);
                    self.then_operand(last, Form::Word);
                    emit!(self, "ld (slice_first),de");
                }
                (_, &[only]) => self.operand(only, Form::Word),
                _ => {}
            }
            if let Some(held) = held.take() {
                self.recall(&held);
            }
            match pick {
                Pick::One { .. } => emit!(self, "call slice_one"),
                Pick::Range(Some(_), Some(_)) => emit!(self, "call slice"),
                Pick::Range(Some(_), None) => emit!(self, "call slice_from"),
                Pick::Range(None, Some(_)) => emit!(self, "call slice_to"),
                Pick::Range(None, None) => {}
            }
        }
        if let Some(held) = held {
            self.recall(&held);
        }
    }

    /// The operands of `id`, the left in the other set of registers.
    pub fn string_pair(&mut self, id: NodeId, left: NodeId, right: NodeId) {
        let stray = match self.node(right) {
            Node::Function(keyword, operands) if self.inference.note(id).may_lose_left => {
                Some((*keyword, operands[0]))
            }
            _ => None,
        };
        self.two_strings(left, right, |generator| match stray {
            Some((token::STR, number)) => generator.digits_string(number, true),
            _ => generator.string(right),
        });
        match stray {
            Some((token::STR, _)) => emit!(self, "call lose_left_to_fraction"),
            Some(_) => emit!(self, "call lose_left_to_copy"),
            None => {}
        }
    }

    /// `work_out` is for the right string.
    pub fn two_strings(&mut self, left: NodeId, right: NodeId, work_out: impl FnOnce(&mut Self)) {
        if self.is_leaf(right) {
            self.string(left);
            emit!(self, "exx");
            work_out(self);
        } else if self.is_leaf(left) {
            work_out(self);
            emit!(self, "exx");
            self.base(left);
            emit!(self, "exx");
        } else {
            self.string(left);
            let kept = self.keep_string();
            work_out(self);
            emit!(self, "ld hl,{kept}", "call left_string");
        }
    }

    /// Whether a string is sure to be one character, which its address is enough to get.
    pub fn is_one_character(&self, id: NodeId) -> bool {
        self.fact(id) == Fact::integers(1, 1)
    }
}
