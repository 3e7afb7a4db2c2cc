//! Where level 2 code keeps its values at a site: what the collector must update, and what deoptimisation must rebuild.

use bromo_arch::{Reg, RegSet};

use super::{Class, Field, Items};
use crate::bytecode::Slot;
use crate::classfile::BasicType;

#[derive(Clone, Copy)]
pub enum Location {
    Register(Reg),
    Slot(Slot),
    /// A constant, or null.
    Small(i32),
    /// The address of a literal or a root.
    Cell(u32),
    /// One of the snapshot's objects.
    Unallocated(u16),
}

/// A piece of an object's state.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Field(&'static Field),
    Element(u8),
    /// The number of times that it is locked.
    Locks,
}

impl Part {
    /// Its type, in an object of this class.
    pub fn basic_type(self, class: &Class) -> BasicType {
        match self {
            Part::Field(field) => field.basic_type,
            Part::Element(_) => class.element_type,
            Part::Locks => BasicType::Int,
        }
    }
}

/// How an object comes to be.
#[derive(Clone, Copy)]
pub enum Making {
    Instance,
    /// With its length.
    Array(u8),
    /// By `valueOf`, which shares the boxes of small numbers. Its only part is the number.
    Box,
}

impl Making {
    /// Level 2 does without no longer array, nor fills one without the write barrier.
    pub const LONGEST_ARRAY: u8 = 16;
}

/// An object that the code has done without.
pub struct UnallocatedObject {
    pub class: &'static Class,
    pub making: Making,
    /// The others are zero.
    pub parts: Items<(Part, Location)>,
}

/// What a site has to do with exceptions.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    None,
    /// It only throws its input, whatever the instruction.
    Throws,
    /// Its instruction is sure to fail, and its result is the exception.
    Raises,
    /// It is a call that goes on with the exception pending, if the frame has a handler for that.
    Catches,
}

#[derive(Default)]
pub struct Snapshot {
    pub reference_slots: Items<Slot>,
    pub reference_registers: RegSet,
    /// The inputs of the instruction, where the runtime may do it.
    pub inputs: Items<Location>,
    /// The class, where all that the runtime does is to make an instance of it. An array's length is the input.
    pub allocates: Option<&'static Class>,
    pub role: Role,
    /// The live slots of each activation, innermost first. It is empty where the frame can't be deoptimised.
    pub values: Items<Location>,
    /// Whether the innermost activation's slots include its instruction's inputs.
    pub has_inputs: bool,
    pub objects: Items<UnallocatedObject>,
}

macro_rules! reasons {
    ($($(#[doc = $doc:literal])* $reason:ident $name:literal)*) => {
        /// Why level 2 code gives a frame back to the interpreter.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Reason {
            $($(#[doc = $doc])* $reason),*
        }

        impl Reason {
            pub const ALL: &[(Reason, &str)] = &[$((Reason::$reason, $name)),*];
        }
    };
}

reasons! {
    Unreached "unreached branch"
    Unlinked "unlinked instruction"
    /// Stored code has come to a class that this run has not initialised yet.
    Uninitialized "uninitialised class"
    /// The receiver selects another method than those seen did.
    Target "other target"
    OneReceiver "second receiver class"
    TwoReceivers "third receiver class"
    Hoisted "hoisted check"
    Range "range predicate"
    /// A library method that the optimiser does itself has met a case that it left out.
    Intrinsic "intrinsic"
    /// The same, where it took an object to be of the very class that it was declared as.
    ExactClass "other class"
    /// A class has overridden a method. No frame leaves for this, but the code is not entered again.
    Overridden "new override"
    /// The instruction is about to throw.
    Throws "failed check"
    /// As `Throws`, for the checks that never become branches.
    Misuse "misused array or lock"
    /// An exception has a handler in the frame.
    Catches "exception handler"
    Stress "DeoptimizeALot"
}

impl Reason {
    /// Whether it shows a guess to be wrong, so that the code must go.
    pub fn is_wrong_guess(self) -> bool {
        !matches!(self, Reason::Uninitialized | Reason::Throws | Reason::Misuse | Reason::Catches | Reason::Stress)
    }
}
