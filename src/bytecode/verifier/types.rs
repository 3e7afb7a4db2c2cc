//! Verification types (JVMS 4.10.1.2), and the tables that make them from a class's constants.
//!
//! Class names are interned, so a type is eight bytes and equal types are equal values. Each name and descriptor in
//! the pool is parsed once for the whole class.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Hierarchy;
use super::error::{Fault, Step};
use crate::classfile::modified_utf8::to_string as text;
use crate::classfile::{BasicType, ClassFile, ConstantPool, FieldType, Kind, MethodDescriptor};

/// What a local variable or an operand stack slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// Nothing usable.
    Top,
    Int,
    Float,
    Long,
    Double,
    /// The second slot of a `Long`.
    LongHigh,
    DoubleHigh,
    Null,
    UninitializedThis,
    /// What the `new` at this index made, before its constructor has run.
    Uninitialized(u16),
    /// What a `jsr` to this index pushed.
    ReturnAddress(u16),
    /// An array of this many dimensions; with none, an instance of the class.
    Reference(u8, Name),
}

impl Type {
    /// The widest type of a kind.
    #[inline]
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int,
            Kind::Long => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Reference => Name::OBJECT.instance(),
        }
    }

    /// What follows this type in the next slot, if it takes two.
    #[inline]
    pub fn high_half(self) -> Option<Self> {
        match self {
            Self::Long => Some(Self::LongHigh),
            Self::Double => Some(Self::DoubleHigh),
            _ => None,
        }
    }

    #[inline]
    pub fn is_high_half(self) -> bool {
        matches!(self, Self::LongHigh | Self::DoubleHigh)
    }

    /// Whether this is a reference, initialised or not.
    #[inline]
    pub fn is_reference(self) -> bool {
        matches!(self, Self::Null | Self::Reference(..) | Self::Uninitialized(_) | Self::UninitializedThis)
    }

    #[inline]
    pub fn is_array(self) -> bool {
        matches!(self, Self::Reference(1.., _))
    }
}

/// An interned class name, or the primitive element type of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Name(u32);

/// The names after the primitive types, in the order of `Name`'s constants.
const WELL_KNOWN: [&str; 8] = [
    "java/lang/Object",
    "java/lang/String",
    "java/lang/Class",
    "java/lang/Throwable",
    "java/lang/Cloneable",
    "java/io/Serializable",
    "java/lang/invoke/MethodHandle",
    "java/lang/invoke/MethodType",
];

impl Name {
    pub const OBJECT: Self = Self::well_known(0);
    pub const STRING: Self = Self::well_known(1);
    pub const CLASS: Self = Self::well_known(2);
    pub const THROWABLE: Self = Self::well_known(3);
    pub const CLONEABLE: Self = Self::well_known(4);
    pub const SERIALIZABLE: Self = Self::well_known(5);
    pub const METHOD_HANDLE: Self = Self::well_known(6);
    pub const METHOD_TYPE: Self = Self::well_known(7);

    const fn well_known(index: usize) -> Self {
        Self((BasicType::ALL.len() + index) as u32)
    }

    pub const fn primitive(element: BasicType) -> Self {
        Self(element as u32)
    }

    pub fn is_primitive(self) -> bool {
        self.0 < Self::OBJECT.0
    }

    pub const fn instance(self) -> Type {
        Type::Reference(0, self)
    }
}

/// A parsed descriptor. A field's has no parameters, and its type as the result.
#[derive(Clone)]
pub(super) struct Signature {
    /// A range of `Types::parameters`.
    pub parameters: Range<usize>,
    pub result: Option<Type>,
}

/// What is known about types while one class is verified.
pub(super) struct Types<'a, H: Hierarchy> {
    pub hierarchy: &'a mut H,
    pub pool: ConstantPool<'a>,
    pub class: &'a ClassFile<'a>,
    /// The class being verified.
    pub current: Type,
    /// The cause of the last fault, if that was a failure to load.
    pub load_error: Option<H::Error>,
    pub parameters: Vec<Type>,
    /// For each `Name`, its spelling, and its class once loaded.
    names: Vec<(&'a [u8], Option<H::Class>)>,
    by_spelling: FxHashMap<&'a [u8], Name>,
    /// The type of each `Class` constant by pool index; `Top` until asked for.
    class_constants: Vec<Type>,
    /// By the address of the descriptor in the class file.
    signatures: FxHashMap<*const u8, Signature>,
}

impl<'a, H: Hierarchy> Types<'a, H> {
    pub fn new(class: &'a ClassFile<'a>, hierarchy: &'a mut H) -> Self {
        let pool = class.pool();
        // The proportions of a typical pool, so that the tables seldom grow.
        let (names, descriptors) = (WELL_KNOWN.len() + pool.len() / 8, pool.len() / 4);
        let mut types = Self {
            hierarchy,
            pool,
            class,
            current: Type::Top,
            load_error: None,
            parameters: Vec::with_capacity(descriptors),
            names: Vec::with_capacity(BasicType::ALL.len() + names),
            by_spelling: FxHashMap::with_capacity_and_hasher(names, FxBuildHasher),
            class_constants: vec![Type::Top; pool.len()],
            signatures: FxHashMap::with_capacity_and_hasher(descriptors, FxBuildHasher),
        };
        types.names.extend(BasicType::ALL.map(|primitive| (primitive.name().as_bytes(), None)));
        for name in WELL_KNOWN {
            types.intern(name.as_bytes());
        }
        // A hidden class has another name than its file gives, which there means the class only in `this_class`.
        let own = types.hierarchy.current();
        let current =
            if types.hierarchy.name(own) == class.name() { types.intern(class.name()) } else { types.name_of(own) };
        types.names[current.0 as usize].1 = Some(own);
        types.current = current.instance();
        types.class_constants[usize::from(class.this_class)] = types.current;
        types
    }

    fn intern(&mut self, spelling: &'a [u8]) -> Name {
        *self.by_spelling.entry(spelling).or_insert_with(|| {
            self.names.push((spelling, None));
            Name(self.names.len() as u32 - 1)
        })
    }

    /// A name for a class that was reached through the hierarchy. It gets no spelling, because the current loader
    /// may know its name as another class, or not at all.
    pub fn name_of(&mut self, class: H::Class) -> Name {
        if self.hierarchy.superclass(class).is_none() {
            return Name::OBJECT;
        }
        let index = self.names.iter().position(|&(_, known)| known == Some(class)).unwrap_or_else(|| {
            self.names.push((b"", Some(class)));
            self.names.len() - 1
        });
        Name(index as u32)
    }

    pub fn load(&mut self, name: Name) -> Step<H::Class> {
        let (spelling, known) = &mut self.names[name.0 as usize];
        match known.map_or_else(|| self.hierarchy.load(spelling), Ok) {
            Ok(class) => Ok(*known.insert(class)),
            Err(error) => {
                self.load_error = Some(error);
                Err(Fault::new("A class could not be loaded"))
            }
        }
    }

    /// The type that a `Class` constant names.
    #[inline]
    pub fn class_constant(&mut self, index: u16) -> Step<Type> {
        match self.class_constants.get(usize::from(index)) {
            Some(&known @ Type::Reference(..)) => Ok(known),
            _ => self.parse_class_constant(index),
        }
    }

    fn parse_class_constant(&mut self, index: u16) -> Step<Type> {
        let parsed = match self.pool.class_name(index).ok_or_else(|| self.bad_constant(index))? {
            descriptor @ [b'[', ..] => self.reference(FieldType { basic: BasicType::Reference, descriptor }),
            name => self.intern(name).instance(),
        };
        self.class_constants[usize::from(index)] = parsed;
        Ok(parsed)
    }

    #[cold]
    pub fn bad_constant(&self, index: u16) -> Fault {
        Fault::new(format_args!("Illegal type at constant pool entry {index} in class {}", text(self.class.name())))
    }

    /// Parses a field or method descriptor that lies in the class file.
    #[inline]
    pub fn signature(&mut self, descriptor: &'a [u8]) -> Signature {
        self.signatures.get(&descriptor.as_ptr()).cloned().unwrap_or_else(|| self.parse_signature(descriptor))
    }

    fn parse_signature(&mut self, descriptor: &'a [u8]) -> Signature {
        let start = self.parameters.len();
        let result = FieldType::parse(descriptor).unwrap_or_else(|| {
            let mut parameters = MethodDescriptor(descriptor).parameters();
            for parameter in &mut parameters {
                let parameter = self.value(parameter);
                self.parameters.extend(parameter);
            }
            parameters.result()
        });
        let signature = Signature { parameters: start..self.parameters.len(), result: self.value(result) };
        self.signatures.insert(descriptor.as_ptr(), signature.clone());
        signature
    }

    /// What a value of a declared type is on the stack; `None` for `void`.
    fn value(&mut self, declared: FieldType<'a>) -> Option<Type> {
        declared
            .basic
            .kind()
            .map(|kind| if kind == Kind::Reference { self.reference(declared) } else { Type::of(kind) })
    }

    fn reference(&mut self, declared: FieldType<'a>) -> Type {
        match declared.element() {
            (dimensions, [b'L', name @ .., b';']) => Type::Reference(dimensions as u8, self.intern(name)),
            (dimensions, letter) => BasicType::of(letter)
                .map_or(Type::Top, |element| Type::Reference(dimensions as u8, Name::primitive(element))),
        }
    }

    pub fn describe(&self, described: Type) -> String {
        match described {
            Type::Top => "top".into(),
            Type::Int => "integer".into(),
            Type::Float => "float".into(),
            Type::Long => "long".into(),
            Type::Double => "double".into(),
            Type::LongHigh => "long_2nd".into(),
            Type::DoubleHigh => "double_2nd".into(),
            Type::Null => "null".into(),
            Type::UninitializedThis => "uninitializedThis".into(),
            Type::Uninitialized(bci) => format!("uninitialized {bci}"),
            Type::ReturnAddress(_) => "returnAddress".into(),
            Type::Reference(dimensions, name) => {
                let (spelling, class) = self.names[name.0 as usize];
                let element = text(class.map_or(spelling, |class| self.hierarchy.name(class)));
                format!("'{element}{}'", "[]".repeat(dimensions.into()))
            }
        }
    }

    /// The fault of finding one type where another was needed.
    #[cold]
    pub fn mismatch(&self, phrase: &str, found: Type, needed: Type) -> Fault {
        Fault::new(phrase).because(format!(
            "Type {} is not assignable to {}",
            self.describe(found),
            self.describe(needed)
        ))
    }
}
