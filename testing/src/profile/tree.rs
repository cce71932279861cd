//! Time by the chain of GO SUBs and calls that led to it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::probe::LineKey;

/// What is called from deeper than this counts as called from here.
const DEPTH_LIMIT: usize = 200;

/// One link of a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Line(LineKey),
    /// By the address that it starts at.
    Routine(tsdev_model::Location),
    Interrupts,
    Start,
}

/// An index into a tree's nodes.
pub type NodeId = usize;

struct Node {
    callee: Callee,
    parent: Option<NodeId>,
    depth: usize,
    /// Signed, as a [`Cost`](super::tally::Cost) is.
    t_states: i64,
}

#[derive(Default)]
pub struct Tree {
    /// Each comes after its parent.
    nodes: Vec<Node>,
    children: FxHashMap<(Option<NodeId>, Callee), NodeId>,
}

/// A node with the time of all that it has called.
pub struct Total {
    pub callee: Callee,
    pub depth: usize,
    pub own: u64,
    pub all: u64,
}

impl Tree {
    pub fn child(&mut self, parent: Option<NodeId>, callee: Callee) -> NodeId {
        let parent = match parent {
            Some(id) if self.nodes[id].depth == DEPTH_LIMIT => self.nodes[id].parent,
            other => other,
        };
        *self.children.entry((parent, callee)).or_insert_with(|| {
            let depth = parent.map_or(0, |id| self.nodes[id].depth + 1);
            self.nodes.push(Node { callee, parent, depth, t_states: 0 });
            self.nodes.len() - 1
        })
    }

    /// Follows `chain` down from `parent`.
    pub fn descend(
        &mut self,
        parent: Option<NodeId>,
        chain: impl Iterator<Item = Callee>,
    ) -> Option<NodeId> {
        chain.fold(parent, |parent, callee| Some(self.child(parent, callee)))
    }

    pub fn add(&mut self, id: NodeId, t_states: i64) {
        self.nodes[id].t_states += t_states;
    }

    /// Each node that took any time, followed by those under it, hottest first.
    pub fn totals(&self) -> Vec<Total> {
        let own = |id: NodeId| self.nodes[id].t_states.max(0) as u64;
        let mut all: Vec<u64> = (0..self.nodes.len()).map(own).collect();
        let mut under = FxHashMap::<Option<NodeId>, Vec<NodeId>>::default();
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                all[parent] += all[id];
            }
            if all[id] > 0 {
                under.entry(node.parent).or_default().push(id);
            }
        }
        under.values_mut().for_each(|ids| ids.sort_by_key(|id| (all[*id], Reverse(*id))));
        let mut waiting = under.remove(&None).unwrap_or_default();
        let mut totals = Vec::new();
        while let Some(id) = waiting.pop() {
            let Node { callee, depth, .. } = self.nodes[id];
            totals.push(Total { callee, depth, own: own(id), all: all[id] });
            waiting.extend(under.remove(&Some(id)).unwrap_or_default());
        }
        totals
    }
}
