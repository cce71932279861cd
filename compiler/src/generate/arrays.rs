//! DIM, and finding an element.
//!
//! Each dimension of each array has an accessor, which takes a subscript in HL and what the earlier
//! ones came to in DE. It can be entered before its checks or after them.

use super::Generator;
use super::operands::Form;
use crate::ir::{Node, NodeId, Pick, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dimension {
    array: VariableId,
    rank: usize,
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Checks {
    None,
    Bounds,
    /// A negative subscript gives another report than one that is out of bounds.
    SignAndBounds,
}

impl Generator<'_> {
    pub fn dim(&mut self, array: VariableId, sizes: &[NodeId]) {
        let record = self.record(array);
        emit!(self, "ld bc,{record}", "call dim_begin");
        for size in sizes {
            self.operand(*size, Form::Word);
            emit!(self, "call dim_size");
        }
        let rank = sizes.len();
        emit!(self, "ld a,{rank}", "call dim_end");
    }

    fn accessor_label(
        &mut self,
        Dimension { array, rank, index }: Dimension,
        checks: Checks,
    ) -> String {
        let entry = match checks {
            Checks::None => "",
            Checks::Bounds => "_checked",
            Checks::SignAndBounds => "_signed",
        };
        format!("{}_{}_of_{rank}{entry}", self.record(array), index + 1)
    }

    fn subscripts(&mut self, array: VariableId, rank: usize, subscripts: &[NodeId]) {
        for (index, subscript) in subscripts.iter().enumerate() {
            if index == 0 {
                self.operand(*subscript, Form::Index);
            } else {
                self.then_operand(*subscript, Form::Index);
            }
            let fact = self.fact(*subscript);
            let checks =
                if fact.is_integer_within(1, self.inference.sizes(array, rank)[index].low as i32) {
                    Checks::None
                } else if fact.is_word() && !fact.is_unsigned() {
                    Checks::SignAndBounds
                } else {
                    Checks::Bounds
                };
            let dimension = Dimension { array, rank, index };
            if self.is_hot && checks != Checks::SignAndBounds {
                if checks == Checks::Bounds {
                    self.check_bounds(dimension, "call");
                }
                self.scale(dimension);
                continue;
            }
            let most = self.accessors.entry(dimension).or_insert(checks);
            *most = checks.max(*most);
            let accessor = self.accessor_label(dimension, checks);
            emit!(self, "call {accessor}");
        }
    }

    /// HL gets the address of a number's fourth byte, which is the high one of an integer.
    pub fn element_address(&mut self, id: NodeId) {
        let Node::Element { array, subscripts } = self.node(id) else {
            unreachable!("only an element has such an address")
        };
        self.check_exists(id, *array);
        self.subscripts(*array, subscripts.len(), subscripts);
    }

    /// One string of an array that has more than one dimension.
    pub fn row(&mut self, array: VariableId, picks: &[Pick]) {
        let subscript = |pick: &Pick| match *pick {
            Pick::One { index, .. } => index,
            Pick::Range(..) => unreachable!("a range is no subscript"),
        };
        self.subscripts(array, picks.len() + 1, &picks.iter().map(subscript).collect::<Vec<_>>());
    }

    fn size_into_bc(&mut self, Dimension { array, rank, index }: Dimension) {
        if let Some(size) = self.inference.sizes(array, rank)[index].constant() {
            return emit!(self, "ld bc,{size}");
        }
        let (pointer, distance) = (self.pointer_of(array), 2 * (rank - 1 - index));
        emit!(self, "ld bc,({pointer})", "ld a,{distance}", "call fetch_size");
    }

    pub fn accessor_bodies(&mut self) {
        for (dimension, checks) in self.accessors.clone() {
            if checks == Checks::SignAndBounds {
                let label = self.accessor_label(dimension, checks);
                self.code.label(label);
                emit!(self, "bit 7,h", "jp nz,error_range");
            }
            if checks != Checks::None {
                let label = self.accessor_label(dimension, Checks::Bounds);
                self.code.label(label);
                self.check_bounds(dimension, "jp");
            }
            let label = self.accessor_label(dimension, Checks::None);
            self.code.label(label);
            self.scale(dimension);
            emit!(self, "ret");
        }
    }

    /// Takes in a subscript that is within its bounds.
    fn scale(&mut self, dimension: Dimension) {
        let Dimension { array, rank, index } = dimension;
        let sizes = self.inference.sizes(array, rank);
        if index > 0 {
            emit!(self, "add hl,de");
        }
        let next = Dimension { index: index + 1, ..dimension };
        match sizes.get(next.index).map(|size| size.constant()) {
            None => {
                self.multiply_by(5);
                self.add_pointer(array);
            }
            Some(Some(size)) => {
                emit!(self, "dec hl");
                self.multiply_by(size as u16);
            }
            Some(None) => {
                self.size_into_bc(next);
                emit!(self, "dec hl", "ld d,b", "ld e,c", "call multiply_words");
            }
        }
        let is_string = self.program.variable(array).name.text.ends_with('$');
        if is_string && next.index + 1 == rank {
            self.add_pointer(array);
            self.size_into_bc(next);
            emit!(self, "inc hl", "inc hl", "ex de,hl");
        }
    }

    /// A statement must `call` a report, and a routine `jp` to it.
    fn check_bounds(&mut self, dimension: Dimension, branch: &str) {
        let size =
            self.inference.sizes(dimension.array, dimension.rank)[dimension.index].constant();
        if let Some(size @ ..256) = size {
            emit!(self, "ld a,h", "or a", "{branch} nz,error_subscript");
            emit!(self, "ld a,l", "dec a", "cp {size}", "{branch} nc,error_subscript");
        } else {
            self.size_into_bc(dimension);
            emit!(self, "call check_subscript");
        }
    }

    fn add_pointer(&mut self, array: VariableId) {
        let pointer = self.pointer_of(array);
        emit!(self, "ld de,({pointer})", "add hl,de");
        if !self.dialect.has_short_numbers {
            emit!(self, "ld de,(VARS)", "add hl,de");
        }
    }
}
