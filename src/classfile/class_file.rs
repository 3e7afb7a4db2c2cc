//! The outline of a class file (JVMS 4.1): one pass finds where each constant, member and attribute table starts.

use super::{AccessFlags, Attributes, ConstantPool, FormatError, Indices, Reader};

const MAGIC: u32 = 0xCAFE_BABE;

/// The size of the largest class file that is accepted. No reader needs to read or inflate more than one byte past it.
pub const MAX_CLASS_SIZE: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    // The major versions in which the format changed.
    pub const JAVA_1: u16 = 45;
    pub const JAVA_1_4: u16 = 48;
    pub const JAVA_5: u16 = 49;
    pub const JAVA_6: u16 = 50;
    pub const JAVA_7: u16 = 51;
    pub const JAVA_8: u16 = 52;
    pub const JAVA_9: u16 = 53;
    pub const JAVA_11: u16 = 55;
    pub const JAVA_12: u16 = 56;
    pub const JAVA_16: u16 = 60;
    pub const JAVA_17: u16 = 61;

    /// Reads the magic number and the version that follows it.
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let (Some(magic), Some(minor), Some(major)) = (reader.u32(), reader.u16(), reader.u16()) else {
            return Err(FormatError::truncated());
        };
        if magic != MAGIC {
            return Err(FormatError::new(format!("Incompatible magic value {magic} in class file {{class}}")));
        }
        Ok(Self { major, minor })
    }
}

/// A field or a method.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub access: AccessFlags,
    pub name_index: u16,
    pub descriptor_index: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub attributes: Attributes<'a>,
}

/// A member without the pool, which a `ClassFile` owns and so can't also borrow.
#[derive(Clone, Copy, Debug)]
struct MemberOutline {
    access: u16,
    name: u16,
    descriptor: u16,
    attributes: u32,
}

#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    pub bytes: &'a [u8],
    pub version: Version,
    /// For each pool index, the offset of the entry in `bytes`, or 0 if the index is unusable.
    pub offsets: Vec<u32>,
    pub access: AccessFlags,
    /// The pool index of this class.
    pub this_class: u16,
    /// The pool index of the superclass, or 0.
    pub super_class: u16,
    /// The pool indices of the direct superinterfaces.
    pub interfaces: Indices<'a>,
    fields: Vec<MemberOutline>,
    methods: Vec<MemberOutline>,
    attributes: u32,
}

impl<'a> ClassFile<'a> {
    /// Checks the structure only: the magic number, constant tags, and that every table ends where it should.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        if bytes.len() > MAX_CLASS_SIZE {
            return Err(FormatError::new(format!("Class file {{class}} is larger than {} MB", MAX_CLASS_SIZE >> 20)));
        }
        let mut reader = Reader::new(bytes);
        let version = Version::read(&mut reader)?;
        let offsets = ConstantPool::scan(&mut reader)?;
        let class = Self::scan_body(bytes, version, offsets, &mut reader).ok_or_else(FormatError::truncated)?;
        if !reader.is_at_end() {
            return Err(FormatError::new("Extra bytes at the end of class file {class}"));
        }
        Ok(class)
    }

    fn scan_body(bytes: &'a [u8], version: Version, offsets: Vec<u32>, reader: &mut Reader<'a>) -> Option<Self> {
        Some(Self {
            bytes,
            version,
            offsets,
            access: AccessFlags::of_class(reader.u16()?, version.major),
            this_class: reader.u16()?,
            super_class: reader.u16()?,
            interfaces: Indices::read(reader)?,
            fields: Self::scan_members(reader)?,
            methods: Self::scan_members(reader)?,
            attributes: Attributes::skip(reader)?,
        })
    }

    fn scan_members(reader: &mut Reader<'_>) -> Option<Vec<MemberOutline>> {
        let count = reader.u16()?;
        let mut members = Vec::with_capacity(count.into());
        for _ in 0..count {
            let (access, name, descriptor) = (reader.u16()?, reader.u16()?, reader.u16()?);
            members.push(MemberOutline { access, name, descriptor, attributes: Attributes::skip(reader)? });
        }
        Some(members)
    }

    #[inline]
    pub fn pool(&self) -> ConstantPool<'_> {
        ConstantPool::new(self.bytes, &self.offsets)
    }

    /// The class's internal name; empty if the file is malformed.
    pub fn name(&self) -> &[u8] {
        self.pool().class_name(self.this_class).unwrap_or_default()
    }

    pub fn super_name(&self) -> Option<&[u8]> {
        self.pool().class_name(self.super_class)
    }

    pub fn interface_names(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.interfaces.map(|index| self.pool().class_name(index).unwrap_or_default())
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Member<'_>> + Clone {
        self.fields.iter().map(|outline| self.member(outline))
    }

    pub fn methods(&self) -> impl ExactSizeIterator<Item = Member<'_>> + Clone {
        self.methods.iter().map(|outline| {
            let method = self.member(outline);
            match method.name {
                b"<clinit>" => Member { access: method.access.of_class_initializer(self.version.major), ..method },
                _ => method,
            }
        })
    }

    pub fn attributes(&self) -> Attributes<'_> {
        Attributes::at(self.pool(), self.attributes)
    }

    #[inline]
    fn member(&self, outline: &MemberOutline) -> Member<'_> {
        let pool = self.pool();
        Member {
            access: AccessFlags::from_bits_retain(outline.access),
            name_index: outline.name,
            descriptor_index: outline.descriptor,
            name: pool.utf8(outline.name).unwrap_or_default(),
            descriptor: pool.utf8(outline.descriptor).unwrap_or_default(),
            attributes: Attributes::at(pool, outline.attributes),
        }
    }
}
