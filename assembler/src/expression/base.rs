//! The label that an expression is an offset from, which gives it a page.
//!
//! Unlike a derivation, this is known in every pass, since `$$` can make bytes depend on it.

use tsdev_model::Page;

use super::ParsedExpression;
use super::operator::{Binary, Step, Unary};

#[derive(Clone, Copy)]
pub struct Base {
    /// Its index in the formula.
    pub step: u32,
    pub page: Page,
}

impl ParsedExpression {
    /// Notes that the next step is an address in `page`.
    #[inline]
    pub fn add_base(&mut self, page: Page) {
        self.bases.push(Base { step: self.steps.len() as u32, page });
    }

    /// None for a distance, or for anything but a sum.
    #[inline]
    pub fn base(&self) -> Option<Base> {
        if self.bases.is_empty() || self.steps.len() == 1 {
            self.bases.first().copied()
        } else {
            self.base_of_formula()
        }
    }

    fn base_of_formula(&self) -> Option<Base> {
        let mut bases = self.bases.iter().copied().peekable();
        // Each term's base, and the addresses added in it less those taken away.
        let mut terms: Vec<(Option<Base>, i32)> = Vec::new();
        for (index, step) in (0..).zip(&self.steps) {
            let term = match *step {
                Step::Number(_) | Step::Guess(..) | Step::Missing(..) => {
                    let base = bases.next_if(|base| base.step == index);
                    (base, base.is_some().into())
                }
                Step::Unary(Unary::Plus) => terms.pop()?,
                Step::Unary(_) => terms.pop().and(Some((None, 0)))?,
                Step::Binary(operator) => {
                    let (right, left) = (terms.pop()?, terms.pop()?);
                    match operator {
                        Binary::Add => {
                            (if left.1 > 0 { left.0 } else { right.0 }, left.1 + right.1)
                        }
                        Binary::Subtract => (left.0, left.1 - right.1),
                        _ => (None, 0),
                    }
                }
                Step::Choose => return None,
            };
            terms.push(term);
        }
        terms.pop().filter(|(_, addresses)| *addresses == 1)?.0
    }
}
