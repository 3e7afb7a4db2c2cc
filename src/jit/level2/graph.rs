//! The optimiser's graph: blocks of nodes in SSA form. A block's phis come first and its jump last. Constants are in no
//! block. No edge leaves a block with several successors for one with several predecessors.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::bytecode::{Effect, Op, Test};
use crate::classfile::{AccessFlags, BasicType, Kind};
use crate::method_area::{Class, Field, Linked, Making, Method, Part, Reason, Scope};
use crate::templates::VectorLoop;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

pub type BlockId = usize;
pub type Inputs = SmallVec<[Id; 4]>;

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A number's bits, with an `int`'s sign extended; or null.
    Number(i64),
    /// An object that was known while building, by its number there.
    Object(u32),
    /// The address of a class or a method, as an `int`.
    Pointer(u32),
    /// An argument, or for on-stack replacement a slot of the frame.
    Parameter(u16),
    Phi,
    /// Depends on its inputs alone, and cannot fail.
    Pure(Op),
    /// The two inputs of the test, the value if it holds, and the value if not.
    Select(Test),
    /// Reads something of an object that never changes.
    Inspect(Property),
    /// The object, and for an element its index.
    Load(Place),
    /// As `Load`, and then the value.
    Store(Place),
    /// Deoptimises unless the check passes.
    Guard(Check),
    /// Anything else that register code does, by its template.
    Effect(Op),
    DirectCall(&'static Method),
    /// The exception of an instruction that is sure to fail. It takes that instruction's first inputs.
    Raise,
    /// What `valueOf` returned, then the number. It is the first, until scalar replacement has had its chance.
    Boxed,
    Poll,
    /// `Reference.reachabilityFence` or a blackhole: a use of its inputs that needs no code.
    KeepAlive,
    /// The number of one of [`Graph::vector_loops`].
    VectorLoop(usize),
    /// What the vector loop just before has gathered in one of its steps.
    VectorResult(usize),
    /// An array's address plus some bytes. No safepoint comes before its last use.
    Interior,

    Jump,
    /// Goes to the first successor if the test holds.
    Branch(Test),
    /// Goes to the first successor if its input is an instance of the class.
    BranchOnInstance(&'static Class),
    /// The number of its table in [`Graph::switches`]. The first successor is the default.
    Switch(usize),
    Return(BasicType),
    Deoptimize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Length,
    Class,
    /// The method at this offset of the class's vtable.
    VirtualMethod(i32),
    Mirror,
    /// The only one that takes null.
    IsInstance(&'static Class),
    /// The class that a `java.lang.Class` stands for.
    Mirrored,
    /// Of a class: what it holds at this offset.
    Word(u16, BasicType),
    /// Of two classes: whether the first is a subtype of the second.
    IsSubtype,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Field(&'static Field),
    Element(BasicType),
}

impl Place {
    pub fn basic_type(self) -> BasicType {
        match self {
            Place::Field(field) => field.basic_type,
            Place::Element(ty) => ty,
        }
    }

    pub fn is_volatile(self) -> bool {
        matches!(self, Place::Field(field) if field.access.contains(AccessFlags::VOLATILE))
    }

    /// Whether it may change unseen, as a reference's referent does at any safepoint.
    pub fn is_fickle(self) -> bool {
        let is_referent =
            |field: &Field| field.class().name == b"java/lang/ref/Reference" && field.name() == b"referent";
        self.is_volatile() || matches!(self, Place::Field(field) if is_referent(field))
    }

    /// Places that may be the same memory have the same alias.
    pub fn alias(self) -> Place {
        if self == Place::Element(BasicType::Boolean) { Place::Element(BasicType::Byte) } else { self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Check {
    Holds(Test),
    /// The index, then the length.
    InBounds,
    Cast(&'static Class),
    /// The input is an instance of the class, or with `false` is not.
    Instance(&'static Class, bool),
    /// The array, then the value.
    Storable,
    /// That the class, whose mirror is the input, is initialised, or that this thread is initialising it.
    Initialized(&'static Class),
    /// Fails now and then, for `-XX:+DeoptimizeALot`.
    Stress,
}

/// What a node may do to memory that others read.
#[derive(Clone, Copy, PartialEq)]
pub enum Clobber {
    Nothing,
    Place(Place),
    Elements,
    Everything,
}

impl Clobber {
    pub fn affects(self, place: Place) -> bool {
        match self {
            Clobber::Nothing => false,
            Clobber::Place(written) => written.alias() == place.alias(),
            Clobber::Elements => matches!(place, Place::Element(_)),
            Clobber::Everything => true,
        }
    }
}

/// What is known of the class of a reference that is not null.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub class: &'static Class,
    pub is_exact: bool,
}

/// An object that is not allocated, as it is at one node.
#[derive(Clone)]
pub struct VirtualObject {
    pub allocation: Id,
    pub making: Making,
    pub fields: Vec<(Part, Id)>,
}

#[derive(Clone)]
pub struct Node {
    pub op: Operation,
    pub kind: Option<Kind>,
    pub inputs: Inputs,
    pub block: BlockId,
    /// For whatever can reach the runtime, and for the jump into a loop, which lends it to what is hoisted.
    pub state: Option<usize>,
    /// The objects that the state needs made.
    pub virtuals: Vec<VirtualObject>,
    /// Why a guard deoptimises. `Catches` marks a call that is followed by a test for a pending exception.
    pub reason: Reason,
    /// What fusion has moved from an element's index to its address, in bytes.
    pub displacement: u8,
    /// What a raw store may change.
    pub reach: Clobber,
    pub linked: Option<Linked>,
    pub ty: Option<Type>,
    /// The scope and instruction that it came from, for listings.
    pub origin: Option<(u16, u32)>,
}

/// An activation, as the interpreter would have it.
pub struct State {
    pub scope: u16,
    pub index: u32,
    /// Whether it is before the instruction, rather than within it.
    pub has_inputs: bool,
    /// The values of the live slots, in order. `None` where only a stack trace can be wanted.
    pub values: Option<Vec<Id>>,
    pub caller: Option<usize>,
}

#[derive(Default)]
pub struct Block {
    pub nodes: Vec<Id>,
    /// A loop header's first one is the only way into the loop.
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// Executions for each of the compiled method's.
    pub frequency: f32,
    /// It was made as a loop header, so its phis may still lack inputs.
    pub may_gain_predecessors: bool,
    pub dominator: BlockId,
    pub dominator_depth: u32,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<State>,
    pub scopes: Vec<Scope>,
    /// Each key with the position of its successor.
    pub switches: Vec<Vec<(i32, usize)>>,
    pub vector_loops: Vec<VectorLoop>,
    /// The methods that calls take to have no overrides.
    pub assumed_final: Vec<&'static Method>,
    /// Whether guards may rest on guesses.
    pub speculates: bool,
    pub is_provisional: bool,
    /// Whether the first parameter is `this`.
    pub has_receiver: bool,
    /// While the graph is built, the origin of new nodes.
    pub reading: Option<(u16, u32)>,
    constants: FxHashMap<(Operation, Kind), Id>,
    /// For each node, the one that has replaced it, or itself.
    replacements: Vec<Id>,
}

impl Index<Id> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<Id> for Graph {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Node {
    pub fn new(op: Operation, kind: Option<Kind>, inputs: &[Id]) -> Node {
        Node {
            op,
            kind,
            inputs: inputs.into(),
            block: 0,
            state: None,
            virtuals: Vec::new(),
            reason: Reason::Misuse,
            displacement: 0,
            reach: Clobber::Everything,
            linked: None,
            ty: None,
            origin: None,
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.op, Operation::Number(_) | Operation::Object(_) | Operation::Pointer(_))
    }

    /// The class, if this allocates it without calling the runtime every time.
    pub fn allocated_class(&self) -> Option<&'static Class> {
        match (self.op, self.linked) {
            (Operation::Effect(Op::New | Op::NewArray(_)), Some(Linked::Class(class))) => Some(class),
            _ => None,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self.op, Operation::DirectCall(_) | Operation::Effect(Op::Call(..) | Op::CallLeaf(_)))
    }

    /// Whether it gives the same for the same inputs, although it is a call.
    pub fn is_pure_call(&self) -> bool {
        matches!(self.op, Operation::Effect(Op::CallLeaf(leaf)) if leaf.effect() == Effect::Pure)
    }

    /// Whether it may be dropped when nothing uses its value.
    pub fn is_removable(&self) -> bool {
        match self.op {
            Operation::Parameter(_)
            | Operation::Phi
            | Operation::Pure(_)
            | Operation::Select(_)
            | Operation::Inspect(_)
            | Operation::Raise
            | Operation::Boxed => true,
            Operation::Effect(Op::CallLeaf(leaf)) => leaf.effect() != Effect::Writes,
            Operation::Load(place) => !place.is_volatile(),
            _ => false,
        }
    }

    pub fn clobber(&self) -> Clobber {
        match self.op {
            Operation::Load(place) | Operation::Store(place) if place.is_volatile() => Clobber::Everything,
            Operation::Store(place) => Clobber::Place(place),
            Operation::VectorLoop(_) => Clobber::Elements,
            Operation::Effect(Op::CallLeaf(leaf)) if leaf.effect() == Effect::Writes => Clobber::Elements,
            Operation::Effect(Op::CallLeaf(_) | Op::KnownHash | Op::Binary(..) | Op::Load(_, false)) => {
                Clobber::Nothing
            }
            // What follows a release may as well come before it.
            Operation::Effect(Op::MonitorExit) => Clobber::Nothing,
            Operation::Effect(Op::Store(_, false)) => self.reach,
            Operation::Effect(_) if self.allocated_class().is_some() => Clobber::Nothing,
            Operation::Effect(_) | Operation::DirectCall(_) => Clobber::Everything,
            _ => Clobber::Nothing,
        }
    }
}

impl Graph {
    pub fn new_block(&mut self, frequency: f32) -> BlockId {
        self.blocks.push(Block { frequency, ..Block::default() });
        self.blocks.len() - 1
    }

    pub fn connect(&mut self, from: BlockId, to: BlockId) {
        self.blocks[from].successors.push(to);
        self.blocks[to].predecessors.push(from);
    }

    /// Adds a node that is in no block's list yet.
    pub fn create(&mut self, block: BlockId, node: Node) -> Id {
        let id = Id(self.nodes.len() as u32);
        self.nodes.push(Node { block, origin: self.reading.or(node.origin), ..node });
        self.replacements.push(id);
        id
    }

    pub fn append(&mut self, block: BlockId, node: Node) -> Id {
        let id = self.create(block, node);
        self.blocks[block].nodes.push(id);
        id
    }

    /// Moves a node to just before the jump that ends a block.
    pub fn place_before_jump(&mut self, block: BlockId, id: Id) {
        self[id].block = block;
        let nodes = &mut self.blocks[block].nodes;
        nodes.insert(nodes.len() - 1, id);
    }

    pub fn constant(&mut self, op: Operation, kind: Kind) -> Id {
        if let Some(&known) = self.constants.get(&(op, kind)) {
            return known;
        }
        let id = self.create(0, Node::new(op, Some(kind), &[]));
        *self.constants.entry((op, kind)).or_insert(id)
    }

    pub fn number(&mut self, kind: Kind, bits: i64) -> Id {
        let bits = match kind {
            Kind::Int => i64::from(bits as i32),
            Kind::Float => i64::from(bits as u32),
            _ => bits,
        };
        self.constant(Operation::Number(bits), kind)
    }

    pub fn number_of(&self, id: Id) -> Option<i64> {
        if let Operation::Number(bits) = self[id].op { Some(bits) } else { None }
    }

    /// The length of the array that a node allocates, if that is a small constant.
    pub fn short_length(&self, node: &Node) -> Option<u8> {
        node.allocated_class().filter(|class| class.is_array())?;
        u8::try_from(self.number_of(node.inputs[0])?).ok().filter(|&length| length <= Making::LONGEST_ARRAY)
    }

    /// The nodes that are in blocks.
    pub fn placed(&self) -> impl Iterator<Item = Id> {
        self.blocks.iter().flat_map(|block| &block.nodes).copied()
    }

    pub fn last(&self, block: BlockId) -> Id {
        *self.blocks[block].nodes.last().expect("a block ends in a jump")
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = Id> {
        self.blocks[block].nodes.iter().copied().take_while(|&id| self[id].op == Operation::Phi)
    }

    /// The nearest block that dominates both.
    pub fn common_dominator(&self, mut first: BlockId, mut second: BlockId) -> BlockId {
        while first != second {
            let deeper = if self.blocks[first].dominator_depth > self.blocks[second].dominator_depth {
                &mut first
            } else {
                &mut second
            };
            *deeper = self.blocks[*deeper].dominator;
        }
        first
    }

    pub fn dominates(&self, dominator: BlockId, mut block: BlockId) -> bool {
        while self.blocks[block].dominator_depth > self.blocks[dominator].dominator_depth {
            block = self.blocks[block].dominator;
        }
        block == dominator
    }

    pub fn set_dominator(&mut self, block: BlockId, dominator: BlockId) {
        self.blocks[block].dominator_depth = self.blocks[dominator].dominator_depth + 1;
        self.blocks[block].dominator = dominator;
    }

    /// A state, and then its callers'.
    pub fn frames(&self, state: Option<usize>) -> impl Iterator<Item = &State> {
        std::iter::successors(state.map(|state| &self.states[state]), |state| {
            state.caller.map(|caller| &self.states[caller])
        })
    }

    /// Visits the values that deoptimising at a node would need. Those of objects that are not allocated are among them.
    #[inline]
    pub fn for_each_state_value(&self, id: Id, mut visit: impl FnMut(Id)) {
        let node = &self[id];
        self.frames(node.state).map_while(|state| state.values.as_ref()).flatten().for_each(|&value| visit(value));
        node.virtuals.iter().flat_map(|object| &object.fields).for_each(|&(_, value)| visit(value));
    }

    /// Uses of `old` become uses of `new` as [`Graph::resolve`] meets them, and everywhere at [`Graph::settle`].
    pub fn replace(&mut self, old: Id, new: Id) {
        self.replacements[old.index()] = new;
    }

    #[inline]
    pub fn resolve(&self, id: Id) -> Id {
        follow(&self.replacements, id)
    }

    pub fn resolve_inputs(&mut self, id: Id) {
        self.nodes[id.index()].inputs.iter_mut().for_each(|input| *input = follow(&self.replacements, *input));
    }

    /// Applies the replacements everywhere, and drops the nodes that were replaced.
    pub fn settle(&mut self) {
        let Graph { nodes, blocks, states, replacements, .. } = self;
        let resolve = |value: &mut Id| *value = follow(replacements, *value);
        for block in blocks {
            block.nodes.retain(|&id| replacements[id.index()] == id);
            for &id in &block.nodes {
                let node = &mut nodes[id.index()];
                node.inputs.iter_mut().for_each(resolve);
                node.virtuals.iter_mut().flat_map(|object| &mut object.fields).for_each(|(_, value)| resolve(value));
            }
        }
        states.iter_mut().filter_map(|state| state.values.as_mut()).flatten().for_each(resolve);
    }
}

#[inline]
fn follow(replacements: &[Id], mut id: Id) -> Id {
    while replacements[id.index()] != id {
        id = replacements[id.index()];
    }
    id
}
