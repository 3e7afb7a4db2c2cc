//! Attribute tables (JVMS 4.7), and readers for the attributes that the VM uses. Nothing is decoded until asked for.

use std::iter;

use smallvec::{SmallVec, smallvec};

use super::reader::records;
use super::{AccessFlags, Code, Constant, ConstantPool, NameAndType, Reader, Version};

/// A table of constant pool indices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Indices<'a>(&'a [[u8; 2]]);

impl<'a> Indices<'a> {
    pub(super) fn read(reader: &mut Reader<'a>) -> Option<Self> {
        Some(Self(reader.table(2)?.as_chunks().0))
    }
}

impl Iterator for Indices<'_> {
    type Item = u16;

    fn next(&mut self) -> Option<u16> {
        self.0.split_off_first().copied().map(u16::from_be_bytes)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for Indices<'_> {}

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name_index: u16,
    pub name: &'a [u8],
    pub data: &'a [u8],
    /// Where `data` starts in the class file.
    pub offset: u32,
}

/// An entry of `InnerClasses`. The indices name classes; `outer` is 0 for a local or anonymous class.
#[derive(Clone, Copy, Debug)]
pub struct InnerClass<'a> {
    pub inner: u16,
    pub outer: u16,
    pub simple_name: Option<&'a [u8]>,
    pub access: AccessFlags,
}

#[derive(Clone, Copy, Debug)]
pub struct EnclosingMethod<'a> {
    pub class: u16,
    pub method: Option<NameAndType<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct RecordComponent<'a> {
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub attributes: Attributes<'a>,
}

/// An entry of `MethodParameters`. Its `name_index` is 0 for no name, and is left for reflection to check.
#[derive(Clone, Copy, Debug)]
pub struct MethodParameter {
    pub name_index: u16,
    pub access: AccessFlags,
}

#[derive(Clone, Copy, Debug)]
pub struct BootstrapMethod<'a> {
    /// The pool index of a method handle.
    pub method: u16,
    pub arguments: Indices<'a>,
}

/// The attributes of a class, field, method, record component or `Code` attribute.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    pool: ConstantPool<'a>,
    offset: u32,
}

impl<'a> Attributes<'a> {
    /// The table whose count is at `offset` in the class file.
    #[inline]
    pub fn at(pool: ConstantPool<'a>, offset: u32) -> Self {
        Self { pool, offset }
    }

    /// Steps over a table, and returns its offset.
    #[inline]
    pub(super) fn skip(reader: &mut Reader<'_>) -> Option<u32> {
        let offset = reader.position() as u32;
        for _ in 0..reader.u16()? {
            read_attribute(reader)?;
        }
        Some(offset)
    }

    #[inline]
    pub fn offset(self) -> u32 {
        self.offset
    }

    #[inline]
    pub fn pool(self) -> ConstantPool<'a> {
        self.pool
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Attribute<'a>> + Clone {
        let mut reader = Reader::at(self.pool.bytes(), self.offset as usize);
        (0..reader.u16().unwrap_or(0)).map_while(move |_| {
            let (name_index, data) = read_attribute(&mut reader)?;
            let offset = (reader.position() - data.len()) as u32;
            Some(Attribute { name_index, name: self.pool.utf8(name_index).unwrap_or_default(), data, offset })
        })
    }

    /// The contents of the first attribute of this name, unless the file is older than the attribute.
    #[inline]
    pub fn find(self, name: impl AsRef<[u8]>) -> Option<&'a [u8]> {
        self.named(name.as_ref()).map(|attribute| attribute.data)
    }

    #[inline]
    fn named(self, name: &[u8]) -> Option<Attribute<'a>> {
        self.iter().find(|attribute| attribute.name == name).filter(|_| is_defined_in(name, self.pool.major_version()))
    }

    /// A reader that ends with the attribute, and whose positions are offsets in the class file.
    pub(super) fn reader_of(self, attribute: Attribute<'a>) -> Reader<'a> {
        let start = attribute.offset as usize;
        Reader::at(&self.pool.bytes()[..start + attribute.data.len()], start)
    }

    #[inline]
    fn reader(self, name: &str) -> Option<Reader<'a>> {
        self.named(name.as_bytes()).map(|attribute| self.reader_of(attribute))
    }

    fn index(self, name: &str) -> Option<u16> {
        self.reader(name)?.u16()
    }

    fn indices(self, name: &str) -> Option<Indices<'a>> {
        Indices::read(&mut self.reader(name)?)
    }

    pub fn code(self) -> Option<Code<'a>> {
        Code::read(self.pool, &mut self.reader("Code")?)
    }

    pub fn constant_value(self) -> Option<Constant<'a>> {
        self.pool.get(self.index("ConstantValue")?)
    }

    /// The classes in a method's `throws` clause.
    pub fn exceptions(self) -> Indices<'a> {
        self.indices("Exceptions").unwrap_or_default()
    }

    pub fn signature(self) -> Option<&'a [u8]> {
        self.pool.utf8(self.index("Signature")?)
    }

    pub fn source_file(self) -> Option<&'a [u8]> {
        self.pool.utf8(self.index("SourceFile")?)
    }

    pub fn inner_classes(self) -> impl ExactSizeIterator<Item = InnerClass<'a>> + Clone {
        let table = self.reader("InnerClasses").and_then(|mut reader| reader.table(8));
        records(table.unwrap_or_default()).map(move |[inner, outer, name, access]| InnerClass {
            inner,
            outer,
            simple_name: self.pool.utf8(name),
            access: AccessFlags::of_class(access, self.pool.major_version()),
        })
    }

    pub fn enclosing_method(self) -> Option<EnclosingMethod<'a>> {
        let mut reader = self.reader("EnclosingMethod")?;
        Some(EnclosingMethod { class: reader.u16()?, method: self.pool.name_and_type(reader.u16()?) })
    }

    pub fn nest_host(self) -> Option<u16> {
        self.index("NestHost")
    }

    pub fn nest_members(self) -> Indices<'a> {
        self.indices("NestMembers").unwrap_or_default()
    }

    /// `None` unless the class is sealed.
    pub fn permitted_subclasses(self) -> Option<Indices<'a>> {
        self.indices("PermittedSubclasses")
    }

    /// `None` unless the class is a record.
    pub fn record_components(self) -> Option<impl Iterator<Item = RecordComponent<'a>> + Clone> {
        let mut reader = self.reader("Record")?;
        Some((0..reader.u16()?).map_while(move |_| {
            Some(RecordComponent {
                name: self.pool.utf8(reader.u16()?)?,
                descriptor: self.pool.utf8(reader.u16()?)?,
                attributes: Self::at(self.pool, Self::skip(&mut reader)?),
            })
        }))
    }

    pub fn method_parameters(self) -> Option<impl ExactSizeIterator<Item = MethodParameter> + Clone> {
        let mut reader = self.reader("MethodParameters")?;
        let count = reader.u8()?;
        let table = records(reader.bytes(usize::from(count) * 4)?);
        Some(
            table.map(|[name_index, access]| MethodParameter {
                name_index,
                access: AccessFlags::from_bits_retain(access),
            }),
        )
    }

    pub fn bootstrap_methods(self) -> impl Iterator<Item = BootstrapMethod<'a>> + Clone {
        let mut reader = self.reader("BootstrapMethods").unwrap_or(Reader::new(&[]));
        (0..reader.u16().unwrap_or(0))
            .map_while(move |_| Some(BootstrapMethod { method: reader.u16()?, arguments: Indices::read(&mut reader)? }))
    }

    /// The descriptors of the run-time visible annotations, such as `Ljdk/internal/vm/annotation/Hidden;`.
    pub fn annotation_types(self) -> impl Iterator<Item = &'a [u8]> {
        self.annotations().map(|(descriptor, _)| descriptor)
    }

    /// The run-time visible annotations: each one's descriptor, and its first element if that is a string.
    pub fn annotations(self) -> impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> {
        let mut reader = self.reader("RuntimeVisibleAnnotations").unwrap_or(Reader::new(&[]));
        let mut remaining = reader.u16().unwrap_or(0);
        iter::from_fn(move || {
            remaining = remaining.checked_sub(1)?;
            let descriptor = self.pool.utf8(reader.u16()?)?;
            let start = reader.position();
            skip_annotation_elements(&mut reader)?;
            let text = match self.pool.bytes()[start..reader.position()] {
                [_, _, _, _, b's', high, low, ..] => self.pool.utf8(u16::from_be_bytes([high, low])),
                _ => None,
            };
            Some((descriptor, text))
        })
    }
}

/// Whether a file of this major version can hold the attribute. In an older one, the name means nothing.
#[inline]
pub(super) fn is_defined_in(name: &[u8], major: u16) -> bool {
    major
        >= match name {
            b"Signature" | b"EnclosingMethod" | b"LocalVariableTypeTable" | b"AnnotationDefault" => Version::JAVA_5,
            _ if name.starts_with(b"Runtime") => Version::JAVA_5,
            b"StackMapTable" => Version::JAVA_6,
            b"BootstrapMethods" => Version::JAVA_7,
            b"NestHost" | b"NestMembers" => Version::JAVA_11,
            b"Record" => Version::JAVA_16,
            b"PermittedSubclasses" => Version::JAVA_17,
            _ => Version::JAVA_1,
        }
}

#[inline]
fn read_attribute<'a>(reader: &mut Reader<'a>) -> Option<(u16, &'a [u8])> {
    let (name, length) = (reader.u16()?, reader.u32()?);
    Some((name, reader.bytes(length as usize)?))
}

/// Steps over an annotation's element-value pairs (JVMS 4.7.16), however deeply they nest.
fn skip_annotation_elements(reader: &mut Reader<'_>) -> Option<()> {
    // For each open annotation or array: how many values remain, and whether a name precedes each.
    let mut open: SmallVec<[(u16, bool); 8]> = smallvec![(reader.u16()?, true)];
    while let Some((remaining, named)) = open.pop() {
        if remaining == 0 {
            continue;
        }
        open.push((remaining - 1, named));
        if named {
            reader.u16()?;
        }
        match (reader.u8()?, reader.u16()?) {
            (b'[', count) => open.push((count, false)),
            (b'@', _) => open.push((reader.u16()?, true)),
            (b'e', _) => _ = reader.u16()?,
            (b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c', _) => {}
            _ => return None,
        }
    }
    Some(())
}
