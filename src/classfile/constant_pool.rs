//! The constant pool (JVMS 4.4), as a view of the class file's bytes and a table of where each entry starts.

use super::{FormatError, Reader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Tag {
    Utf8 = 1,
    Integer = 3,
    Float = 4,
    Long = 5,
    Double = 6,
    Class = 7,
    String = 8,
    Field = 9,
    Method = 10,
    InterfaceMethod = 11,
    NameAndType = 12,
    MethodHandle = 15,
    MethodType = 16,
    Dynamic = 17,
    InvokeDynamic = 18,
    Module = 19,
    Package = 20,
}

impl Tag {
    #[inline]
    fn from_byte(byte: u8) -> Option<Self> {
        Some(match byte {
            1 => Self::Utf8,
            3 => Self::Integer,
            4 => Self::Float,
            5 => Self::Long,
            6 => Self::Double,
            7 => Self::Class,
            8 => Self::String,
            9 => Self::Field,
            10 => Self::Method,
            11 => Self::InterfaceMethod,
            12 => Self::NameAndType,
            15 => Self::MethodHandle,
            16 => Self::MethodType,
            17 => Self::Dynamic,
            18 => Self::InvokeDynamic,
            19 => Self::Module,
            20 => Self::Package,
            _ => return None,
        })
    }
}

/// What a method handle does (JVMS 5.4.3.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ReferenceKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

impl ReferenceKind {
    pub fn from_byte(byte: u8) -> Option<Self> {
        use ReferenceKind::*;
        const ALL: [ReferenceKind; 9] = [
            GetField,
            GetStatic,
            PutField,
            PutStatic,
            InvokeVirtual,
            InvokeStatic,
            InvokeSpecial,
            NewInvokeSpecial,
            InvokeInterface,
        ];
        ALL.get(usize::from(byte).checked_sub(1)?).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameAndType<'a> {
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// A symbolic reference to a field or method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    /// `Field`, `Method` or `InterfaceMethod`.
    pub tag: Tag,
    pub class_index: u16,
    pub class: &'a [u8],
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// A dynamically computed constant or call site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DynamicRef<'a> {
    /// An index into the `BootstrapMethods` attribute.
    pub bootstrap: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// An entry, with the entries that it refers to looked up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    Utf8(&'a [u8]),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(&'a [u8]),
    String(&'a [u8]),
    Field(MemberRef<'a>),
    Method(MemberRef<'a>),
    InterfaceMethod(MemberRef<'a>),
    NameAndType(NameAndType<'a>),
    /// The kind, and the index of the member.
    MethodHandle(ReferenceKind, u16),
    MethodType(&'a [u8]),
    Dynamic(DynamicRef<'a>),
    InvokeDynamic(DynamicRef<'a>),
    Module(&'a [u8]),
    Package(&'a [u8]),
}

/// Every getter gives `None` for an index that is out of range, unusable or of another kind.
#[derive(Clone, Copy, Debug)]
pub struct ConstantPool<'a> {
    bytes: &'a [u8],
    offsets: &'a [u32],
}

impl<'a> ConstantPool<'a> {
    /// `bytes` is the whole class file, and `offsets` is [`ClassFile::offsets`](super::ClassFile::offsets).
    #[inline]
    pub fn new(bytes: &'a [u8], offsets: &'a [u32]) -> Self {
        Self { bytes, offsets }
    }

    /// Steps over the pool, and returns the offset of each entry's tag: 0 for an index that names no entry.
    pub(super) fn scan(reader: &mut Reader<'_>) -> Result<Vec<u32>, FormatError> {
        let count = reader.u16().ok_or_else(FormatError::truncated)?;
        if count == 0 {
            return Err(FormatError::in_file(format_args!("Illegal constant pool size 0")));
        }
        let mut offsets = vec![0; usize::from(count)];
        let mut index = 1;
        while let Some(offset) = offsets.get_mut(index) {
            *offset = reader.position() as u32;
            let byte = reader.u8().ok_or_else(FormatError::truncated)?;
            let body = match Tag::from_byte(byte) {
                Some(Tag::Utf8) => reader.table(1),
                Some(Tag::Class | Tag::String | Tag::MethodType | Tag::Module | Tag::Package) => reader.bytes(2),
                Some(Tag::MethodHandle) => reader.bytes(3),
                Some(Tag::Long | Tag::Double) => {
                    index += 1;
                    reader.bytes(8)
                }
                Some(_) => reader.bytes(4),
                None => return Err(FormatError::in_file(format_args!("Unknown constant tag {byte}"))),
            };
            body.ok_or_else(FormatError::truncated)?;
            index += 1;
        }
        if index > offsets.len() {
            return Err(FormatError::in_file(format_args!("Invalid constant pool entry {}", count - 1)));
        }
        Ok(offsets)
    }

    /// The whole class file.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The class file's major version.
    #[inline]
    pub fn major_version(&self) -> u16 {
        Reader::at(self.bytes, 6).u16().unwrap_or(0)
    }

    /// One more than the highest index.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() <= 1
    }

    /// An entry's tag, and a reader at its body.
    #[inline]
    pub(super) fn entry(&self, index: u16) -> Option<(Tag, Reader<'a>)> {
        // An unusable index leads to the first byte of the magic number, which is no tag.
        let mut reader = Reader::at(self.bytes, *self.offsets.get(usize::from(index))? as usize);
        Some((Tag::from_byte(reader.u8()?)?, reader))
    }

    #[inline]
    fn body(&self, index: u16, tag: Tag) -> Option<Reader<'a>> {
        let mut reader = Reader::at(self.bytes, *self.offsets.get(usize::from(index))? as usize);
        (reader.u8()? == tag as u8).then_some(reader)
    }

    #[inline]
    pub fn tag(&self, index: u16) -> Option<Tag> {
        self.entry(index).map(|(tag, _)| tag)
    }

    pub fn get(&self, index: u16) -> Option<Constant<'a>> {
        let (tag, mut body) = self.entry(index)?;
        Some(match tag {
            Tag::Utf8 => Constant::Utf8(body.table(1)?),
            Tag::Integer => Constant::Integer(i32::from_be_bytes(body.array()?)),
            Tag::Float => Constant::Float(f32::from_be_bytes(body.array()?)),
            Tag::Long => Constant::Long(i64::from_be_bytes(body.array()?)),
            Tag::Double => Constant::Double(f64::from_be_bytes(body.array()?)),
            Tag::Class => Constant::Class(self.utf8(body.u16()?)?),
            Tag::String => Constant::String(self.utf8(body.u16()?)?),
            Tag::Field => Constant::Field(self.member(index)?),
            Tag::Method => Constant::Method(self.member(index)?),
            Tag::InterfaceMethod => Constant::InterfaceMethod(self.member(index)?),
            Tag::NameAndType => Constant::NameAndType(self.name_and_type(index)?),
            Tag::MethodHandle => Constant::MethodHandle(ReferenceKind::from_byte(body.u8()?)?, body.u16()?),
            Tag::MethodType => Constant::MethodType(self.utf8(body.u16()?)?),
            Tag::Dynamic => Constant::Dynamic(self.dynamic(index)?),
            Tag::InvokeDynamic => Constant::InvokeDynamic(self.dynamic(index)?),
            Tag::Module => Constant::Module(self.utf8(body.u16()?)?),
            Tag::Package => Constant::Package(self.utf8(body.u16()?)?),
        })
    }

    #[inline]
    pub fn utf8(&self, index: u16) -> Option<&'a [u8]> {
        self.body(index, Tag::Utf8)?.table(1)
    }

    #[inline]
    pub fn class_name(&self, index: u16) -> Option<&'a [u8]> {
        self.utf8(self.body(index, Tag::Class)?.u16()?)
    }

    #[inline]
    pub fn name_and_type(&self, index: u16) -> Option<NameAndType<'a>> {
        let mut body = self.body(index, Tag::NameAndType)?;
        Some(NameAndType { name: self.utf8(body.u16()?)?, descriptor: self.utf8(body.u16()?)? })
    }

    /// A `Field`, `Method` or `InterfaceMethod` entry.
    #[inline]
    pub fn member(&self, index: u16) -> Option<MemberRef<'a>> {
        let (tag @ (Tag::Field | Tag::Method | Tag::InterfaceMethod), mut body) = self.entry(index)? else {
            return None;
        };
        let class_index = body.u16()?;
        let NameAndType { name, descriptor } = self.name_and_type(body.u16()?)?;
        Some(MemberRef { tag, class_index, class: self.class_name(class_index)?, name, descriptor })
    }

    /// A `Dynamic` or `InvokeDynamic` entry.
    pub fn dynamic(&self, index: u16) -> Option<DynamicRef<'a>> {
        let (Tag::Dynamic | Tag::InvokeDynamic, mut body) = self.entry(index)? else { return None };
        let bootstrap = body.u16()?;
        let NameAndType { name, descriptor } = self.name_and_type(body.u16()?)?;
        Some(DynamicRef { bootstrap, name, descriptor })
    }
}
