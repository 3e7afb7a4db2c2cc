//! The JVM's types, and the descriptors that spell them (JVMS 4.3). Reading a descriptor allocates nothing.

/// A type as the operand stack sees it (JVMS 2.11.1). The order is that of the typed opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    /// How many local variables or operand stack entries a value takes.
    #[inline]
    pub const fn slots(self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }

    #[inline]
    pub const fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    #[inline]
    pub const fn basic_type(self) -> BasicType {
        match self {
            Self::Int => BasicType::Int,
            Self::Long => BasicType::Long,
            Self::Float => BasicType::Float,
            Self::Double => BasicType::Double,
            Self::Reference => BasicType::Reference,
        }
    }
}

/// A type as fields and array elements store it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BasicType {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
    Void,
}

impl BasicType {
    /// Every type, in the order of their values.
    pub const ALL: [Self; 10] = {
        use BasicType::*;
        [Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference, Void]
    };

    /// The type of a descriptor that starts with this letter.
    #[inline]
    pub const fn from_letter(letter: u8) -> Option<Self> {
        Some(match letter {
            b'Z' => Self::Boolean,
            b'B' => Self::Byte,
            b'C' => Self::Char,
            b'S' => Self::Short,
            b'I' => Self::Int,
            b'J' => Self::Long,
            b'F' => Self::Float,
            b'D' => Self::Double,
            b'L' | b'[' => Self::Reference,
            b'V' => Self::Void,
            _ => return None,
        })
    }

    /// The type of a field descriptor.
    #[inline]
    pub fn of(descriptor: &[u8]) -> Option<Self> {
        Self::from_letter(*descriptor.first()?)
    }

    #[inline]
    pub const fn letter(self) -> u8 {
        b"ZBCSIJFDLV"[self as usize]
    }

    /// The keyword of a primitive type, or `object`.
    pub const fn name(self) -> &'static str {
        ["boolean", "byte", "char", "short", "int", "long", "float", "double", "object", "void"][self as usize]
    }

    /// The size in the heap, in bytes. References are compressed.
    #[inline]
    pub const fn size(self) -> usize {
        static SIZES: [u8; 10] = [1, 1, 2, 2, 4, 8, 4, 8, 4, 0];
        SIZES[self as usize] as usize
    }

    /// What a value becomes on the operand stack; `None` for `Void`.
    #[inline]
    pub const fn kind(self) -> Option<Kind> {
        Some(match self {
            Self::Boolean | Self::Byte | Self::Char | Self::Short | Self::Int => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Reference => Kind::Reference,
            Self::Void => return None,
        })
    }

    /// How many local variables or operand stack entries a value takes.
    #[inline]
    pub const fn slots(self) -> usize {
        [1, 1, 1, 1, 1, 2, 1, 2, 1, 0][self as usize]
    }
}

/// The type of a field, parameter or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldType<'a> {
    pub basic: BasicType,
    pub descriptor: &'a [u8],
}

impl<'a> FieldType<'a> {
    /// The type that `text` starts with.
    #[inline]
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let element = text.iter().position(|&letter| letter != b'[')?;
        let last = match text[element] {
            b'L' => element + text[element..].iter().position(|&letter| letter == b';')?,
            _ => element,
        };
        Some(Self { basic: BasicType::of(text)?, descriptor: &text[..=last] })
    }

    /// The name that a `Class` constant gives this type: `java/lang/String` or `[I`. `None` for a primitive type.
    #[inline]
    pub fn class_name(self) -> Option<&'a [u8]> {
        match self.descriptor {
            [b'L', name @ .., b';'] => Some(name),
            [b'[', ..] => Some(self.descriptor),
            _ => None,
        }
    }

    /// The number of array dimensions, and the descriptor that follows them.
    #[inline]
    pub fn element(self) -> (usize, &'a [u8]) {
        let dimensions = self.descriptor.iter().take_while(|&&letter| letter == b'[').count();
        (dimensions, &self.descriptor[dimensions..])
    }

    /// The type as Java source spells it: `java.lang.String[]`.
    pub fn external_name(self) -> String {
        let (dimensions, element) = self.element();
        let element = match element {
            [b'L', name @ .., b';'] => external_class_name(name),
            primitive => BasicType::of(primitive).map_or("?", BasicType::name).to_owned(),
        };
        element + &"[]".repeat(dimensions)
    }
}

/// Whether this is the internal name of a class or interface (JVMS 4.2.1).
pub fn is_binary_name(name: &[u8]) -> bool {
    let mut previous = b'/';
    let is_legal = |&byte: &u8| {
        let is_empty_part = std::mem::replace(&mut previous, byte) == b'/' && byte == b'/';
        !is_empty_part && !matches!(byte, b'.' | b';' | b'[')
    };
    name.iter().all(is_legal) && previous != b'/'
}

/// Whether this is the internal name of a class, interface or array class.
pub fn is_class_name(name: &[u8]) -> bool {
    match (FieldType { basic: BasicType::Reference, descriptor: name }).element() {
        (0, _) => is_binary_name(name),
        (1..=255, [b'L', element @ .., b';']) => is_binary_name(element),
        (1..=255, [letter]) => b"ZBCSIJFD".contains(letter),
        _ => false,
    }
}

/// A class's name as `Class.getName` gives it: `java.lang.String` or `[Ljava.lang.String;`.
pub fn external_class_name(name: &[u8]) -> String {
    super::modified_utf8::to_string(name).replace('/', ".")
}

/// A view of a method descriptor such as `(I[J)V`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodDescriptor<'a>(pub &'a [u8]);

impl<'a> MethodDescriptor<'a> {
    #[inline]
    pub fn parameters(self) -> Parameters<'a> {
        Parameters(self.0.get(1..).unwrap_or_default())
    }

    /// How many local variables the parameters take, without the receiver.
    #[inline]
    pub fn parameter_slots(self) -> usize {
        self.parameters().map(|parameter| parameter.basic.slots()).sum()
    }

    #[inline]
    pub fn result(self) -> FieldType<'a> {
        self.parameters().result()
    }
}

#[derive(Clone, Debug)]
pub struct Parameters<'a>(&'a [u8]);

impl<'a> Parameters<'a> {
    /// The result type, which follows the remaining parameters; `void` if the descriptor is malformed.
    #[inline]
    pub fn result(mut self) -> FieldType<'a> {
        // A class name may contain ')', so only walking the parameters finds their end.
        self.by_ref().for_each(drop);
        let result = self.0.strip_prefix(b")").and_then(FieldType::parse);
        result.unwrap_or(FieldType { basic: BasicType::Void, descriptor: b"V" })
    }
}

impl<'a> Iterator for Parameters<'a> {
    type Item = FieldType<'a>;

    #[inline]
    fn next(&mut self) -> Option<FieldType<'a>> {
        let parameter = FieldType::parse(self.0)?;
        self.0 = &self.0[parameter.descriptor.len()..];
        Some(parameter)
    }
}
