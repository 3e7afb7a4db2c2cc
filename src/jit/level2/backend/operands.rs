//! Where each node can take its inputs from.

use crate::bytecode::Op;
use crate::jit::level2::graph::{Check, Graph, Node, Operation, Place};
use crate::templates::{Linkage, Templates, Variant, takes_memory};

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Register,
    /// A register, or a constant that fits an instruction.
    Constant,
    Anything,
}

pub fn takes(graph: &Graph, node: &Node, position: usize) -> Takes {
    let only_if = |holds: bool, takes: Takes| if holds { takes } else { Takes::Register };
    match node.op {
        Operation::Effect(op) if Linkage::of(op, node.linked).variant == Variant::Runtime => Takes::Anything,
        Operation::Effect(Op::Call(kind, _)) => {
            only_if(position > 0 || !Templates::has_receiver(kind), Takes::Anything)
        }
        Operation::Effect(Op::CallLeaf(_) | Op::Throw)
        | Operation::DirectCall(_)
        | Operation::Return(_)
        | Operation::Phi => Takes::Anything,
        Operation::Effect(Op::NewArray(_)) => only_if(graph.short_length(node).is_some(), Takes::Constant),
        Operation::KeepAlive | Operation::Raise | Operation::Guard(Check::Initialized(_)) => Takes::Anything,
        Operation::Pure(op) | Operation::Effect(op) if takes_memory(op, position) => Takes::Anything,
        Operation::Pure(op) | Operation::Effect(op) => only_if(op.takes_constant(position), Takes::Constant),
        Operation::Select(_) | Operation::Branch(_) | Operation::Guard(Check::Holds(_)) => {
            only_if(position > 0, Takes::Anything)
        }
        Operation::Guard(Check::InBounds) if position == 0 => {
            only_if(!graph[node.inputs[1]].is_constant(), Takes::Constant)
        }
        Operation::Guard(Check::InBounds) => Takes::Anything,
        Operation::Load(Place::Element(_)) | Operation::Store(Place::Element(_)) if position == 1 => {
            only_if(graph.number_of(node.inputs[1]).is_some_and(|index| index < 1 << 24), Takes::Constant)
        }
        Operation::Store(_) | Operation::Interior => only_if(position > 0, Takes::Constant),
        _ => Takes::Register,
    }
}

/// Whether a value is a constant that an instruction can hold.
pub fn is_immediate(node: &Node) -> bool {
    match node.op {
        Operation::Number(bits) => i32::try_from(bits).is_ok() && !node.kind.is_some_and(|kind| kind.is_floating()),
        Operation::Pointer(_) => true,
        _ => false,
    }
}
