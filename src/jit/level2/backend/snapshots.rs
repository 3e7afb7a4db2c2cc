//! Recording where values are, at each node that can reach the runtime.

use bromo_arch::{Mem, Value};

use super::allocation::Allocator;
use crate::bytecode::Op;
use crate::classfile::Kind;
use crate::jit::level2::graph::{Id, Operation};
use crate::method_area::{Location, Reason, Role, Snapshot, UnallocatedObject};

impl Allocator<'_> {
    /// Returns the number of the snapshot before a node, or any number if it needs none.
    pub fn snapshot(&mut self, id: Id) -> u32 {
        let role = match self.graph[id].op {
            Operation::Effect(Op::Throw) => Role::Throws,
            Operation::Raise => Role::Raises,
            _ => Role::None,
        };
        self.record(id, matches!(self.graph[id].op, Operation::Effect(_) | Operation::Raise), role)
    }

    pub fn snapshot_in_call(&mut self, id: Id) -> u32 {
        self.record(id, false, if self.graph[id].reason == Reason::Catches { Role::Catches } else { Role::None })
    }

    fn record(&mut self, id: Id, with_inputs: bool, role: Role) -> u32 {
        let (graph, node) = (self.graph, &self.graph[id]);
        let Some(state) = node.state else { return 0 };
        let values = graph.frames(node.state).map_while(|state| state.values.as_ref()).flatten();
        let objects = node.virtuals.iter().map(|object| UnallocatedObject {
            class: graph[object.allocation].ty.expect("its class is known").class,
            making: object.making,
            parts: object.fields.iter().map(|&(field, value)| (field, self.location(id, value))).collect(),
        });
        let mut snapshot = Snapshot {
            objects: objects.collect(),
            values: values.map(|&value| self.location(id, value)).collect(),
            allocates: node.allocated_class(),
            role,
            has_inputs: graph.states[state].has_inputs,
            inputs: node.inputs.iter().filter(|_| with_inputs).map(|&value| self.location(id, value)).collect(),
            ..Snapshot::default()
        };
        // A guard's values are taken out of the frame before anything can move.
        if matches!(node.op, Operation::Effect(_) | Operation::Raise | Operation::DirectCall(_) | Operation::Poll) {
            let is_saved =
                |value: &&Id| self.registers.search(**value).is_none_or(|reg| !self.registers.dirty.contains(reg));
            let slot_of =
                |value: &Id| self.slots[value.index()].expect("a value that is in no register is in its slot");
            snapshot.reference_slots = self.references.iter().filter(is_saved).map(slot_of).collect();
            snapshot.reference_registers = self.registers.holding(|value| self.kind_of(value) == Kind::Reference);
        }
        self.out.snapshots.push(snapshot);
        self.out.snapshots.len() as u32 - 1
    }

    fn location(&mut self, at: Id, value: Id) -> Location {
        if let Some(number) = self.graph[at].virtuals.iter().position(|object| object.allocation == value) {
            return Location::Unallocated(number as u16);
        }
        let registers = self.registers;
        match self.locate(&registers, value) {
            Value::Reg(reg) => Location::Register(reg),
            Value::Imm(number) => Location::Small(number),
            Value::Pointer(address) => Location::Small(address as i32),
            Value::Mem(Mem::Absolute(cell)) => Location::Cell(cell),
            Value::Mem(_) => Location::Slot(self.slots[value.index()].expect("it has just been located")),
        }
    }
}
