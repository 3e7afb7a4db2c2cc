//! The library methods that the optimiser does itself, beyond those that [every tier](crate::bytecode::Leaf) does. Its
//! knowledge of types and constants settles most of their checks. A guard covers the cases that are left out, and once one has
//! failed, that call is an ordinary one.

use std::mem::offset_of;

use super::{Activation, Builder};
use crate::bytecode::{Leaf, Op, Test};
use crate::classfile::instruction::{BinaryOp, Condition};
use crate::classfile::{AccessFlags, BasicType, Kind};
use crate::heap::layout::ELEMENTS_OFFSET;
use crate::jit::level2::graph::{Check, Id, Node, Operation, Place, Property, Type};
use crate::method_area::{Class, ClassFlags, Linked, Method, MethodFlags, Reason, Shape, short_address};

/// How often a leaf finds room in the thread's buffer.
const FITTING_SHARE: f32 = 0.99;
const MOST_COPIED_SINGLY: i64 = 4;
const MOST_CLONED_FIELDS: usize = 12;

/// Whether an instance is nothing but its memory.
fn is_plain(class: &Class) -> bool {
    class.is_initialized()
        && class.shape == Shape::Instance
        && !class.access.contains(AccessFlags::ABSTRACT)
        && !class.flags.contains(ClassFlags::HAS_FINALIZER)
}

impl Builder<'_> {
    /// The result of a call, or any node if it has none, where nothing need be called.
    pub(super) fn intrinsic(&mut self, at: &mut Activation, target: &'static Method, arguments: &[Id]) -> Option<Id> {
        let class = Some(target.class()).filter(|class| class.flags.contains(ClassFlags::BOOT))?;
        match (class.name, target.name(), arguments) {
            (b"java/lang/ref/Reference", b"reachabilityFence", _) => {
                Some(self.add(Node::new(Operation::KeepAlive, None, arguments)))
            }
            // Its counts are for HotSpot's compiler alone.
            (b"java/lang/invoke/MethodHandleImpl", b"profileBoolean", &[truth, _]) => Some(truth),
            (b"java/lang/invoke/MethodHandleImpl", b"isCompileConstant", &[object]) => {
                Some(self.graph.number(Kind::Int, self.graph[object].is_constant().into()))
            }
            _ if !target.access.contains(AccessFlags::NATIVE) => None,
            (b"jdk/internal/reflect/Reflection", b"getCallerClass", _) => {
                let caller = self.caller_class(at)?;
                Some(self.object_in(&caller.mirror))
            }
            (b"java/lang/ref/Reference" | b"java/lang/ref/PhantomReference", b"refersTo0", &[reference, object]) => {
                let field = class.ancestry().find_map(|class| class.field_named("referent"))?;
                let referent = self.value(Operation::Load(Place::Field(field)), Kind::Reference, &[reference]);
                Some(self.truth_of(Test::new(Condition::Eq, Kind::Reference), referent, object))
            }
            (b"java/lang/Class", name, &[mirror]) => self.describe_class(name, mirror),
            _ if !self.may_guess(at, Reason::Intrinsic) => None,
            (b"java/lang/System", b"arraycopy", &[source, from, target, to, count]) => {
                self.copy_array(at, [(source, from), (target, to)], count)
            }
            (b"java/lang/Object", b"clone", &[original]) => self.clone_object(at, original),
            (b"java/lang/Class", b"isInstance", &[mirror, object]) if self.constant_class(mirror).is_none() => {
                self.require_object(at, object);
                let classes = [self.inspect(Property::Class, object), self.mirrored(mirror)];
                Some(self.value(Operation::Inspect(Property::IsSubtype), Kind::Int, &classes))
            }
            (b"java/lang/Class", b"isAssignableFrom", &[mirror, other]) => {
                if let Some((class, other)) = self.constant_class(mirror).zip(self.constant_class(other)) {
                    return Some(self.graph.number(Kind::Int, other.is_subtype_of(class).into()));
                }
                self.require_object(at, other);
                let classes = [other, mirror].map(|mirror| self.mirrored(mirror));
                Some(self.value(Operation::Inspect(Property::IsSubtype), Kind::Int, &classes))
            }
            _ => None,
        }
    }

    /// What `Reflection.getCallerClass` would say, if the asker's caller is inlined and ordinary.
    fn caller_class(&self, at: &Activation) -> Option<&'static Class> {
        let caller = self.graph.frames(at.caller).next()?;
        let caller = self.graph.scopes[usize::from(caller.scope)].code.method;
        let is_reflection = [&b"jdk/internal/reflect/"[..], b"java/lang/reflect/"]
            .iter()
            .any(|package| caller.class().name.starts_with(package));
        (!is_reflection && !caller.flags.intersects(MethodFlags::HIDDEN | MethodFlags::LAMBDA_FORM))
            .then(|| caller.class())
    }

    fn truth_of(&mut self, test: Test, left: Id, right: Id) -> Id {
        let [no, yes] = [0, 1].map(|truth| self.graph.number(Kind::Int, truth));
        self.value(Operation::Select(test), Kind::Int, &[left, right, yes, no])
    }

    fn require(&mut self, at: &mut Activation, left: Id, condition: Condition, right: Id) {
        let test = Test::new(condition, self.graph[left].kind.expect("a value has a kind"));
        self.guard(at, Check::Holds(test), &[left, right], Reason::Intrinsic);
    }

    fn require_object(&mut self, at: &mut Activation, reference: Id) {
        let null = self.graph.number(Kind::Reference, 0);
        self.require(at, reference, Condition::Ne, null);
    }

    fn constant_class(&self, mirror: Id) -> Option<&'static Class> {
        Some(self.object_of(mirror).filter(|mirror| mirror.class().shape == Shape::Mirror)?.mirrored_class())
    }

    fn mirrored(&mut self, mirror: Id) -> Id {
        match self.constant_class(mirror) {
            Some(class) => {
                self.keep(class);
                self.graph.constant(Operation::Pointer(short_address(class)), Kind::Int)
            }
            None if self.graph[mirror].op == Operation::Inspect(Property::Mirror) => {
                self.inspect(Property::Class, self.graph[mirror].inputs[0])
            }
            None => self.inspect(Property::Mirrored, mirror),
        }
    }

    /// Answers one of `Class`'s questions that take no argument.
    fn describe_class(&mut self, question: &[u8], mirror: Id) -> Option<Id> {
        let known = self.constant_class(mirror);
        let (answer, offset, ty, mask): (_, _, _, i64) = match question {
            b"isArray" => (known.map(Class::is_array), offset_of!(Class, component), BasicType::Int, -1),
            b"isInterface" => {
                let mask = AccessFlags::INTERFACE.bits().into();
                (known.map(Class::is_interface), offset_of!(Class, access), BasicType::Char, mask)
            }
            b"isPrimitive" => {
                let answer = known.map(|class| class.flags.contains(ClassFlags::PRIMITIVE));
                (answer, offset_of!(Class, flags), BasicType::Char, ClassFlags::PRIMITIVE.bits().into())
            }
            b"getModifiers" => return Some(self.graph.number(Kind::Int, known?.known_modifiers()?.into())),
            _ => return None,
        };
        if let Some(answer) = answer {
            return Some(self.graph.number(Kind::Int, answer.into()));
        }
        let class = self.mirrored(mirror);
        let word = self.inspect(Property::Word(offset as u16, ty), class);
        let [mask, zero] = [mask, 0].map(|number| self.graph.number(Kind::Int, number));
        let bits = self.binary(BinaryOp::And, word, mask);
        Some(self.truth_of(Test::new(Condition::Ne, Kind::Int), bits, zero))
    }

    /// `System.arraycopy`, where either array's type tells the size of an element. Each comes with its first index.
    fn copy_array(&mut self, at: &mut Activation, ends: [(Id, Id); 2], count: Id) -> Option<Id> {
        let [source, target] = ends.map(|(array, _)| self.type_of(array).filter(|ty| ty.class.is_array()));
        let (element, zero) = (target.or(source)?.class.element_type, self.graph.number(Kind::Int, 0));
        let fits = source
            .zip(target)
            .is_some_and(|(source, target)| target.is_exact && source.class.is_subtype_of(target.class));
        (fits || self.may_guess(at, Reason::ExactClass)).then_some(())?;
        ends.iter().for_each(|&(array, _)| self.require_object(at, array));
        if !fits {
            let classes = ends.map(|(array, _)| self.inspect(Property::Class, array));
            // A subtype of an array's class is an array with elements of the same size.
            let (condition, tested) = if target.is_some() && element == BasicType::Reference {
                (Condition::Ne, [self.value(Operation::Inspect(Property::IsSubtype), Kind::Int, &classes), zero])
            } else {
                (Condition::Eq, classes)
            };
            self.guard(at, Check::Holds(Test::new(condition, Kind::Int)), &tested, Reason::ExactClass);
        }
        self.require(at, count, Condition::Ge, zero);
        for (array, first) in ends {
            self.require(at, first, Condition::Ge, zero);
            let length = self.length(array);
            let last_first = self.binary(BinaryOp::Sub, length, count);
            self.require(at, first, Condition::Le, last_first);
        }
        if let Some(count @ 0..=MOST_COPIED_SINGLY) = self.graph.number_of(count) {
            return Some(self.copy_singly(at, Place::Element(element).alias(), ends, count));
        }
        let [size, start] = [element.size(), ELEMENTS_OFFSET].map(|bytes| self.graph.number(Kind::Long, bytes as i64));
        let mut bytes_of = |elements: Id| {
            let elements = self.widened(elements);
            self.binary(BinaryOp::Mul, elements, size)
        };
        let (bytes, offsets) = (bytes_of(count), ends.map(|(array, first)| (array, bytes_of(first))));
        let [from, to] = offsets.map(|(array, offset)| {
            let offset = self.binary(BinaryOp::Add, offset, start);
            self.value(Operation::Interior, Kind::Long, &[array, offset])
        });
        let leaf = if element == BasicType::Reference { Leaf::MoveReferences } else { Leaf::MoveBytes };
        Some(self.call_leaf(leaf, &[to, from, bytes]))
    }

    /// `Object.clone`, as an allocation and a copy.
    fn clone_object(&mut self, at: &mut Activation, original: Id) -> Option<Id> {
        let Type { class, is_exact } =
            self.type_of(original).filter(|ty| ty.is_exact || self.may_guess(at, Reason::ExactClass))?;
        let fields = class.ancestry().flat_map(|class| class.fields.get()).filter(|field| !field.is_static());
        // The VM keeps fields of its own in some of the language's classes.
        let has_only_fields = class.ancestry().all(|class| class.depth == 0 || !class.name.starts_with(b"java/lang/"));
        let is_simple = is_plain(class) && has_only_fields && fields.clone().count() <= MOST_CLONED_FIELDS;
        (class.is_array() || is_simple && class.is_subtype_of(self.library_class("java/lang/Cloneable")?))
            .then_some(())?;
        self.keep(class);
        if !is_exact {
            let expected = self.graph.constant(Operation::Pointer(short_address(class)), Kind::Int);
            let tested = [self.inspect(Property::Class, original), expected];
            self.guard(at, Check::Holds(Test::new(Condition::Eq, Kind::Int)), &tested, Reason::ExactClass);
            self.show_type(original, Type::exact(class));
        }
        if class.is_array() {
            let (length, zero) = (self.length(original), self.graph.number(Kind::Int, 0));
            let copy = self.allocate(at, Op::NewArray(class.element_type), class, &[length]);
            return self.copy_array(at, [(original, zero), (copy, zero)], length).map(|_| copy);
        }
        let copy = self.allocate(at, Op::New, class, &[]);
        for place in fields.map(Place::Field) {
            let value = self.add(Node::new(Operation::Load(place), place.basic_type().kind(), &[original]));
            self.add(Node::new(Operation::Store(place), None, &[copy, value]));
        }
        Some(copy)
    }

    /// The two may be one array, so every load comes first.
    fn copy_singly(
        &mut self,
        at: &mut Activation,
        place: Place,
        [(source, from), (target, to)]: [(Id, Id); 2],
        count: i64,
    ) -> Id {
        let mut moves = Vec::new();
        for offset in 0..count {
            let offset = self.graph.number(Kind::Int, offset);
            let [from, to] = [from, to].map(|first| self.binary(BinaryOp::Add, first, offset));
            // This cannot fail, but it is what keeps the load from being hoisted.
            let length = self.length(source);
            self.guard(at, Check::InBounds, &[from, length], Reason::Intrinsic);
            moves.push([
                target,
                to,
                self.add(Node::new(Operation::Load(place), place.basic_type().kind(), &[source, from])),
            ]);
        }
        moves.iter().for_each(|inputs| _ = self.add(Node::new(Operation::Store(place), None, inputs)));
        target
    }

    pub(super) fn call_leaf(&mut self, leaf: Leaf, inputs: &[Id]) -> Id {
        if leaf == Leaf::Pow && self.graph.number_of(inputs[1]) == Some(2f64.to_bits() as i64) {
            return self.binary(BinaryOp::Mul, inputs[0], inputs[0]);
        }
        let call = Node::new(Operation::Effect(Op::CallLeaf(leaf)), Some(leaf.result()), inputs);
        self.add(Node { linked: Some(Linked::Nothing), ..call })
    }

    /// The plain instruction that a reflective one amounts to, where its class is a constant.
    pub(super) fn with_known_class<'a>(&mut self, op: Op, inputs: &'a [Id]) -> Option<(Op, Linked, &'a [Id])> {
        let Op::CallLeaf(leaf @ (Leaf::AllocateInstance | Leaf::IsInstance | Leaf::NewArray)) = op else { return None };
        let class = self.constant_class(inputs[0])?;
        let (op, class) = match leaf {
            Leaf::IsInstance => (Op::InstanceOf, class),
            Leaf::NewArray => class.array_class.get().map(|array| (Op::NewArray(array.element_type), array))?,
            _ => (is_plain(class).then_some(Op::New)?, class),
        };
        self.keep(class);
        Some((op, Linked::Class(class), &inputs[1..]))
    }

    /// A leaf makes a matrix, unless that takes a collection.
    pub(super) fn new_multi_array(&mut self, at: &Activation, lengths: &[Id]) -> Id {
        let by_runtime = |this: &mut Self| this.effect(at, Op::NewMultiArray, Some(Linked::Nothing), lengths);
        let class =
            (self.lookups.resolved_class)(at.method.method.class(), at.code.instructions[at.index].detail as u16);
        let (Some(class), &[rows, columns]) = (class, lengths) else { return by_runtime(self) };
        let mirror = self.object_in(&class.mirror);
        let tested = [self.call_leaf(Leaf::NewMatrix, &[mirror, rows, columns]), self.graph.number(Kind::Reference, 0)];
        let [made, declined] = self.fork(Test::new(Condition::Ne, Kind::Reference), &tested, FITTING_SHARE);
        self.block = declined;
        let exits = vec![(made, vec![tested[0]]), (declined, vec![by_runtime(self)])];
        let matrix = self.merge(exits, 0..1)[0];
        self.graph[matrix].ty = Some(Type::exact(class));
        matrix
    }

    /// Marks what an inlined method returns, if it is one that boxes a number.
    pub(super) fn noting_box(&mut self, method: &'static Method, arguments: &[Id], result: Id) -> Id {
        match (method.class().name, method.name(), method.descriptor()) {
            _ if self.graph[result].is_constant() => result,
            (b"java/lang/Integer", b"valueOf", [b'(', b'I', b')', ..])
            | (b"java/lang/Long", b"valueOf", [b'(', b'J', b')', ..]) => {
                let boxed = Node::new(Operation::Boxed, Some(Kind::Reference), &[result, arguments[0]]);
                self.add(Node { ty: Some(Type::exact(method.class())), ..boxed })
            }
            _ => result,
        }
    }
}
