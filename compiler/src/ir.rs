//! The intermediate form: statements over trees of expressions.
//!
//! Every statement and expression that BASIC has can be said here, whether or not code can be made
//! for it, because inference must follow the statements that stay interpreted too.

use tsdev_basic::Number;
use tsdev_basic::analysis::VariableName;
use tsdev_basic::grammar::{Action, Operator, Type};
use tsdev_basic::variables::Position;
use tsdev_model::token;

/// An index into [`Program::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub u32);

/// An index into [`Program::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: VariableName,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// It may be a loop's variable, whose limit and step are then these.
    Counter {
        limit: VariableId,
        step: VariableId,
    },
    LimitOrStep,
    /// Of a DEF FN. It lives in no VARS.
    Parameter,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// On the ZX81 too, a whole number has the short form here.
    Number(Number),
    /// `address` is where these bytes are in the program, if they are.
    Text {
        bytes: Vec<u8>,
        address: Option<u16>,
    },
    Variable(VariableId),
    Element {
        array: VariableId,
        subscripts: Vec<NodeId>,
    },
    /// Only the variable's rank tells which picks are subscripts and which are slices.
    String {
        variable: VariableId,
        picks: Vec<Pick>,
    },
    Slice {
        of: NodeId,
        picks: Vec<Pick>,
    },
    Negate(NodeId),
    Binary(Operator, NodeId, NodeId),
    /// One of BASIC's own, by its token.
    Function(u8, Vec<NodeId>),
    /// USR of a string.
    UdgAddress(NodeId),
    /// INKEY$ of a stream.
    KeyFrom(NodeId),
    /// FN, by its index in [`Program::functions`].
    Call(usize, Vec<NodeId>),
    /// It gives a report, once these have been worked out.
    Failure(Type, Vec<NodeId>),
}

/// What one part of a string's brackets asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    /// `is_last` if the bracket closes after it.
    One {
        index: NodeId,
        is_last: bool,
    },
    Range(Option<NodeId>, Option<NodeId>),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<VariableId>,
    pub body: NodeId,
}

/// Where a jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// One past the last statement ends the program.
    Statement(usize),
    Line(NodeId),
}

/// A step of a statement that neither jumps nor needs more than its operands.
#[derive(Clone, Debug)]
pub struct Operation {
    pub action: Action,
    pub operands: Vec<NodeId>,
}

#[derive(Clone, Debug)]
pub enum Instruction {
    /// REM, DATA, DEF FN, or nothing at all.
    Nothing,
    Let {
        target: NodeId,
        value: NodeId,
    },
    /// If the condition is zero, goes on at `otherwise`.
    If {
        condition: NodeId,
        otherwise: usize,
    },
    For(Loop),
    Next(VariableId),
    GoTo(Destination),
    GoSub(Destination),
    Return,
    Run(Destination),
    Clear(Option<NodeId>),
    Stop,
    OnErrorGoTo(NodeId),
    OnErrorContinue,
    Dim {
        array: VariableId,
        sizes: Vec<NodeId>,
    },
    Read(Vec<NodeId>),
    /// LOAD DATA, with the file's name.
    LoadArray(VariableId, NodeId),
    Operations(Vec<Operation>),
    /// After it, nothing that is known of the program need hold. The text says why.
    Unknowable(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// A [`Node::Variable`].
    pub target: NodeId,
    pub variable: VariableId,
    pub first: NodeId,
    pub limit: NodeId,
    pub step: NodeId,
    /// Where a loop that makes no turn goes on, unless that is an error.
    pub exit: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub instruction: Instruction,
    pub position: Position,
    /// Where its line is in memory.
    pub line_address: u16,
    /// Whether a jump to its position would find it, and not an earlier line.
    pub can_be_found: bool,
}

/// Its statements have the indices that they have in the analysis.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub statements: Vec<Statement>,
    pub nodes: Vec<Node>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// Every item of DATA.
    pub data: Vec<NodeId>,
    /// The address of each DATA, unless the ROM's search would not find just those.
    pub data_addresses: Option<Vec<u16>>,
}

impl Program {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn type_of(&self, id: NodeId) -> Type {
        use token::{CHR, INKEY, SCREEN, STR, VAL_STRING};
        match self.node(id) {
            Node::Text { .. } | Node::String { .. } | Node::Slice { .. } | Node::KeyFrom(_) => {
                Type::String
            }
            Node::Binary(Operator::Join | Operator::StringAnd, ..) => Type::String,
            Node::Function(CHR | INKEY | SCREEN | STR | VAL_STRING, _) => Type::String,
            Node::Call(function, _) => self.type_of(self.functions[*function].body),
            Node::Failure(of_type, _) => *of_type,
            _ => Type::Number,
        }
    }

    /// A node's operands, in the order in which they are worked out.
    pub fn operands(&self, id: NodeId) -> Vec<NodeId> {
        let indices = |picks: &[Pick]| -> Vec<NodeId> {
            let bounds = picks.iter().flat_map(|pick| match *pick {
                Pick::One { index, .. } => [Some(index), None],
                Pick::Range(first, last) => [first, last],
            });
            bounds.flatten().collect()
        };
        match self.node(id) {
            Node::Number(_) | Node::Text { .. } | Node::Variable(_) => Vec::new(),
            Node::String { picks, .. } => indices(picks),
            Node::Slice { of, picks } => [vec![*of], indices(picks)].concat(),
            Node::Negate(operand) | Node::UdgAddress(operand) | Node::KeyFrom(operand) => {
                vec![*operand]
            }
            Node::Binary(_, left, right) => vec![*left, *right],
            Node::Element { subscripts: all, .. }
            | Node::Function(_, all)
            | Node::Call(_, all)
            | Node::Failure(_, all) => all.clone(),
        }
    }

    /// Whether any node of an expression is wanted, in the functions that it calls too.
    pub fn contains(&self, id: NodeId, is_wanted: &impl Fn(&Node) -> bool) -> bool {
        let mut is_seen = vec![false; self.functions.len()];
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            match *self.node(id) {
                ref node if is_wanted(node) => return true,
                Node::Call(function, _) if !is_seen[function] => {
                    is_seen[function] = true;
                    waiting.push(self.functions[function].body);
                }
                _ => {}
            }
            waiting.extend(self.operands(id));
        }
        false
    }

    /// Whether two expressions are sure to give the same number within one statement.
    pub fn are_alike(&self, one: NodeId, other: NodeId) -> bool {
        match (self.node(one), self.node(other)) {
            (Node::Number(one), Node::Number(other)) => one == other,
            (Node::Variable(one), Node::Variable(other)) => one == other,
            (Node::Binary(how, a, b), Node::Binary(other_how, c, d)) => {
                how == other_how && self.are_alike(*a, *c) && self.are_alike(*b, *d)
            }
            (
                Node::Element { array, subscripts },
                Node::Element { array: other_array, subscripts: others },
            ) => {
                array == other_array
                    && subscripts.len() == others.len()
                    && subscripts.iter().zip(others).all(|(a, b)| self.are_alike(*a, *b))
            }
            _ => false,
        }
    }

    /// The `a` and `b` of `INT (a/b)`.
    pub fn as_quotient(&self, id: NodeId) -> Option<(NodeId, NodeId)> {
        let Node::Function(token::INT, operands) = self.node(id) else { return None };
        match *self.node(operands[0]) {
            Node::Binary(Operator::Divide, dividend, divisor) => Some((dividend, divisor)),
            _ => None,
        }
    }

    /// The `a` and `b` of `a-b*INT (a/b)` or `a-INT (a/b)*b`.
    pub fn as_remainder(&self, id: NodeId) -> Option<(NodeId, NodeId)> {
        let Node::Binary(Operator::Subtract, whole, product) = *self.node(id) else { return None };
        let Node::Binary(Operator::Multiply, left, right) = *self.node(product) else {
            return None;
        };
        [(left, right), (right, left)].into_iter().find_map(|(quotient, factor)| {
            let (dividend, divisor) = self.as_quotient(quotient)?;
            let is_it = self.are_alike(whole, dividend) && self.are_alike(factor, divisor);
            // These are the two that are worked out first, and so have the checks.
            is_it.then_some((whole, if factor == left { factor } else { divisor }))
        })
    }
}
