//! Working out how the CPU has come to PC, and why a RET took the word that it did.

use tsdev_emulator::Taken;
use tsdev_emulator::z80::{WriteKind, pair};
use tsdev_model::Location;

use super::{Crash, CrashKind, Imbalance, Route};
use crate::Session;
use crate::trace::code::operation::{Action, Condition, Operand, Operation};

/// A RET after this many bytes of POPs too many is not traced to them.
const DEEPEST_DROP: u16 = 8;
/// Instructions that may come between a PUSH and the RET or jump that it is for.
const LONGEST_LEAD: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// The program's instruction that ran last. None if that was the ROM's.
    pub from: Option<Location>,
    pub route: Route,
}

impl Session {
    pub(super) fn arrival(&self) -> Arrival {
        let (machine, witness) = (&self.machine, self.machine.witness());
        let cpu = &machine.cpu;
        if machine.interrupt_just_taken().is_some() {
            let usual = Route::Interrupt { mode_set_by: witness.last.interrupt_mode };
            return Arrival {
                from: None,
                route: self.vector_spoiler().map_or(usual, Route::SpoiltVector),
            };
        }
        let Some(from) = self.last_instruction() else {
            return Arrival { from: None, route: Route::Unseen };
        };
        let Operation { action, length } = self.operation_at(from);
        let route = match (action, witness.last.odd_return) {
            (_, Some(taken)) if (taken.by, taken.word) == (from, cpu.pc) => {
                Route::Return(self.imbalance(taken))
            }
            (Action::Call(_, target), _) if target == cpu.pc => Route::Call,
            (Action::Jump(_, target), _) if target == cpu.pc => Route::Jump,
            (Action::JumpThrough(_), _) => Route::JumpThroughRegister,
            _ if [0, length].map(|it| from.address.wrapping_add(it.into())).contains(&cpu.pc) => {
                Route::RunOn
            }
            _ => Route::Unseen,
        };
        Arrival { from: Some(from), route }
    }

    /// The instruction that has changed an IM 2 vector which the build had filled in.
    fn vector_spoiler(&self) -> Option<Location> {
        let (machine, layout) = (&self.machine, &self.guard.blueprint.as_ref()?.layout);
        let vector = pair(machine.cpu.i, 0xFF);
        let is_changed = |at: &u16| {
            layout
                .byte(machine.locate(*at).canonical())
                .is_some_and(|byte| byte != 0 && byte != machine.peek(*at))
        };
        [vector, vector.wrapping_add(1)]
            .into_iter()
            .filter(is_changed)
            .find_map(|at| machine.witness().write_at(at).by)
    }

    /// The POP that took a return address from just under the word that a RET has taken.
    pub(super) fn drop_before(&self, taken: Taken) -> Option<Taken> {
        let drops = self.machine.witness().dropped.into_iter().flatten();
        let under =
            drops.filter(|it| (1..=DEEPEST_DROP).contains(&taken.slot.wrapping_sub(it.slot)));
        under.min_by_key(|drop| taken.by - drop.by)
    }

    fn imbalance(&self, taken: Taken) -> Imbalance {
        let writes = taken.writes;
        let stored = writes.iter().find(|it| it.kind == WriteKind::Store).and_then(|it| it.by);
        let pushed = writes[0].by.filter(|_| writes[0].kind == WriteKind::Push);
        // A routine that reads its return address has dropped it too, so whichever of the PUSH and
        // the POP is nearer before the RET is taken to be in the same routine.
        let distance = |at: Location| taken.by - at;
        let popped = self.drop_before(taken).map(|drop| drop.by);
        let popped = popped.filter(|pop| pushed.is_none_or(|push| distance(*pop) < distance(push)));
        match (stored, popped, pushed) {
            _ if writes[0].kind == WriteKind::Exchange && writes[0].by.is_some() => {
                Imbalance::Unknown
            }
            (_, Some(pop), _) if stored.is_none() || distance(pop) < 256 => Imbalance::Popped(pop),
            (Some(store), ..) => Imbalance::Overwritten(store),
            (.., Some(push)) => Imbalance::Pushed(push),
            _ => Imbalance::Unknown,
        }
    }

    /// Whether a PUSH is plainly there to be returned to: a RET or a jump follows, with nothing
    /// between that could have needed the register saved.
    pub(super) fn is_push_to_return_to(&self, push: Location) -> bool {
        let mut address = push;
        for _ in 0..LONGEST_LEAD {
            address = address.wrapping_add(self.operation_at(address).length.into());
            match self.operation_at(address).action {
                Action::Return(Condition::Always)
                | Action::Jump(Condition::Always, _)
                | Action::JumpThrough(_) => return true,
                Action::Nothing | Action::Swap { .. } => {}
                _ => return false,
            }
        }
        false
    }

    /// Whether the word that a PUSH stacks is written out in the instruction before it.
    pub(super) fn is_push_of_constant(&self, push: Location) -> bool {
        let Action::Push(pair) = self.operation_at(push).action else { return false };
        [3, 4].into_iter().any(|back| {
            let Operation { action, length } = self.operation_at(push.wrapping_sub(back));
            let is_load = matches!(action, Action::Load { to, from: Operand::Immediate(_), size: 2 }
                if to == Operand::Register(pair));
            is_load && u16::from(length) == back
        })
    }

    /// Whether it has come by a RET that was most likely meant to go back to a caller.
    pub(super) fn is_stray_return(&self, route: Route) -> bool {
        let Route::Return(imbalance) = route else { return false };
        let is_systems_word = || {
            let write = self.machine.witness().last.odd_return.map(|taken| taken.writes[0]);
            write.is_some_and(|write| write.by.is_none() && write.kind.is_on_stack())
        };
        match imbalance {
            Imbalance::Pushed(push) => !self.is_push_to_return_to(push),
            Imbalance::Popped(_) => !is_systems_word(),
            Imbalance::Overwritten(_) => true,
            Imbalance::Unknown => false,
        }
    }

    /// The crash that it is, if PC is no place to be.
    pub(super) fn straying(&self, Arrival { from, route }: Arrival) -> Crash {
        let cpu = &self.machine.cpu;
        let sp = if route == Route::Call { cpu.sp.wrapping_add(2) } else { cpu.sp };
        let blamed = match route {
            Route::Interrupt { mode_set_by } => mode_set_by,
            Route::SpoiltVector(write) => Some(write),
            _ => from,
        };
        self.crash(
            CrashKind::Strayed { route, to: self.pc() },
            blamed,
            self.call_stack_from(from, sp),
        )
    }
}
