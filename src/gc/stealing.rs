//! Work stealing, for the tracers.
//!
//! A worker's [`Stack`] is private, so pushing and popping cost no more than on one thread. While some member of the team
//! is idle, a busy one moves the older half of its stack, which leads to the most work, to its deque, where it can be stolen.
//!
//! Only a busy member has anything in its deque, and a member becomes busy only while another is. So once none is busy,
//! the work is done, and stays so.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crossbeam_deque::{Stealer, Worker};

use super::scan::Run;
use super::workers::Patience;

/// A shorter stack is most likely the end of a list, which a second worker would only slow down.
const LEAST_SHARED: usize = 6;

/// What a tracer has still to do.
pub struct Stack<T> {
    pub items: Vec<T>,
    /// The rest of each long array.
    pub long_runs: Vec<Run>,
}

impl<T> Default for Stack<T> {
    fn default() -> Stack<T> {
        Stack { items: Vec::new(), long_runs: Vec::new() }
    }
}

impl<T> Stack<T> {
    pub fn absorb(&mut self, mut other: Stack<T>) {
        self.items.append(&mut other.items);
        self.long_runs.append(&mut other.long_runs);
    }

    fn split(&mut self) -> Stack<T> {
        let items = self.items.drain(..self.items.len() / 2).collect();
        let long_runs = match &mut self.long_runs[..] {
            [only] => vec![only.split_off_half()],
            all => {
                let half = all.len() / 2;
                self.long_runs.drain(..half).collect()
            }
        };
        Stack { items, long_runs }
    }
}

struct Team<T> {
    stealers: Vec<Stealer<Stack<T>>>,
    busy: AtomicUsize,
    idle: AtomicUsize,
}

pub struct Member<T> {
    team: Arc<Team<T>>,
    deque: Worker<Stack<T>>,
    index: usize,
}

/// The members of a new team, of which the first is busy.
pub fn team<T>(size: usize) -> impl Iterator<Item = Member<T>> {
    let deques: Vec<_> = (0..size).map(|_| Worker::new_fifo()).collect();
    let stealers = deques.iter().map(Worker::stealer).collect();
    let team = Arc::new(Team { stealers, busy: AtomicUsize::new(1), idle: AtomicUsize::new(0) });
    deques.into_iter().enumerate().map(move |(index, deque)| Member { team: team.clone(), deque, index })
}

impl<T> Member<T> {
    pub fn is_first(&self) -> bool {
        self.index == 0
    }

    /// Becomes busy, unless the work is done.
    pub fn join(&self) -> bool {
        self.is_first() || self.become_busy()
    }

    fn become_busy(&self) -> bool {
        self.team.busy.fetch_update(SeqCst, SeqCst, |busy| (busy > 0).then_some(busy + 1)).is_ok()
    }

    /// Offers a part of the stack, if someone lacks work.
    #[inline(always)]
    pub fn share(&self, stack: &mut Stack<T>) {
        if self.team.idle.load(Relaxed) > 0 && (stack.items.len() >= LEAST_SHARED || !stack.long_runs.is_empty()) {
            self.offer(stack);
        }
    }

    #[inline(never)]
    fn offer(&self, stack: &mut Stack<T>) {
        if self.deque.is_empty() {
            self.deque.push(stack.split());
        }
    }

    /// Waits for more work for an empty stack. False means that there will be none, and that this member has left.
    pub fn refill(&self, stack: &mut Stack<T>) -> bool {
        self.deque.pop().or_else(|| self.steal()).map(|work| stack.absorb(work)).is_some()
    }

    /// Leaves before the work is done, and takes back what nobody stole.
    pub fn leave(&self, stack: &mut Stack<T>) {
        self.deque.pop().into_iter().for_each(|work| stack.absorb(work));
        self.team.busy.fetch_sub(1, SeqCst);
    }

    fn steal(&self) -> Option<Stack<T>> {
        let Team { stealers, busy, idle } = &*self.team;
        idle.fetch_add(1, Relaxed);
        busy.fetch_sub(1, SeqCst);
        let (mut patience, mut stolen) = (Patience::default(), None);
        while stolen.is_none() && busy.load(SeqCst) > 0 {
            let mut victims = stealers[self.index..].iter().chain(&stealers[..self.index]);
            match victims.find(|victim| !victim.is_empty()) {
                Some(victim) if self.become_busy() => {
                    stolen = victim.steal().success();
                    busy.fetch_sub(usize::from(stolen.is_none()), SeqCst);
                }
                _ => patience.wait(),
            }
        }
        idle.fetch_sub(1, Relaxed);
        stolen
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gc::workers;

    #[test]
    fn a_team_visits_each_node_of_a_tree_once() {
        const NODES: usize = 200_000;
        for size in [1, 2, 7] {
            let mut members: Vec<_> = team::<usize>(size).map(|member| (member, 0)).collect();
            workers::run(&mut members, |(member, sum)| {
                let mut stack = Stack { items: Vec::from_iter(member.is_first().then_some(1)), long_runs: Vec::new() };
                let mut is_busy = member.join();
                while is_busy {
                    while let Some(node) = stack.items.pop() {
                        *sum += node;
                        stack.items.extend([2 * node, 2 * node + 1].into_iter().filter(|&child| child <= NODES));
                        member.share(&mut stack);
                    }
                    is_busy = member.refill(&mut stack);
                }
            });
            assert_eq!(members.iter().map(|(_, sum)| sum).sum::<usize>(), NODES * (NODES + 1) / 2);
        }
    }
}
