//! Field layout. An object grows by 8 bytes at a time, and those are halved until a field fits, as in a buddy allocator.
//! So there is at most one gap of each size, which a later field or a subclass fills. References come first, which keeps
//! them in few runs.
//!
//! `@Contended` puts padding around a class's instance fields, around one field, or around the fields that name one group.

use smallvec::SmallVec;

use super::injected;
use crate::classfile::{AccessFlags, Attributes, BasicType, ClassFile, Member};
use crate::flags::flags;
use crate::heap::layout::{HEADER_SIZE, OBJECT_ALIGNMENT};
use crate::method_area::{Class, LoaderKind, ReferenceKind, ReferenceRun, Shape};

const REFERENCE_SIZE: u32 = BasicType::Reference.size() as u32;
/// Two cache lines, which processors fetch as a pair.
const CONTENDED_PADDING: u32 = 128;

#[derive(Clone, Copy)]
pub struct Packer {
    pub size: u32,
    pub gaps: [u32; 3],
}

impl Packer {
    fn starting_at(size: u32) -> Packer {
        Packer { size, gaps: [0; 3] }
    }

    fn pad(&mut self) {
        *self = Packer::starting_at(self.size + CONTENDED_PADDING);
    }

    fn place(&mut self, size: u32) -> u32 {
        let wanted = size.ilog2() as usize;
        let (offset, found) = match (wanted..self.gaps.len()).find(|&order| self.gaps[order] != 0) {
            Some(order) => (std::mem::take(&mut self.gaps[order]), order),
            None => {
                self.size += OBJECT_ALIGNMENT as u32;
                (self.size - OBJECT_ALIGNMENT as u32, self.gaps.len())
            }
        };
        for order in wanted..found {
            self.gaps[order] = offset + (1 << order);
        }
        offset
    }
}

pub struct Layout {
    pub shape: Shape,
    pub instance: Packer,
    pub references: SmallVec<[ReferenceRun; 4]>,
    pub mirror_size: u32,
    pub static_references: ReferenceRun,
    /// For each field of the class file.
    pub offsets: SmallVec<[u32; 16]>,
}

pub fn type_of(field: &Member) -> BasicType {
    BasicType::of(field.descriptor).unwrap_or(BasicType::Reference)
}

/// The name that `@Contended` gives, which is empty for a group of one.
fn contention_group<'a>(attributes: Attributes<'a>) -> Option<&'a [u8]> {
    let mut annotations = attributes.annotations();
    let (_, name) = annotations.find(|&(ty, _)| ty == b"Ljdk/internal/vm/annotation/Contended;")?;
    Some(name.unwrap_or_default())
}

impl Layout {
    /// `statics_start` is the size of a mirror that has no static fields.
    pub fn of(file: &ClassFile, superclass: Option<&Class>, loader: LoaderKind, statics_start: u32) -> Layout {
        let boot_name = if loader == LoaderKind::Boot { file.name() } else { &[] };
        let mut layout = Layout {
            shape: shape_of(boot_name, superclass),
            instance: superclass.map_or(Packer::starting_at(HEADER_SIZE as u32), |superclass| Packer {
                size: superclass.instance_size,
                gaps: superclass.gaps,
            }),
            references: superclass.map(|superclass| SmallVec::from_slice(&superclass.references)).unwrap_or_default(),
            mirror_size: 0,
            static_references: ReferenceRun { offset: statics_start, count: 0 },
            offsets: SmallVec::from_elem(0, file.fields().len()),
        };
        if let Some(references) = injected::references_of(boot_name) {
            for offset in (HEADER_SIZE..references.end).step_by(REFERENCE_SIZE as usize) {
                layout.instance.place(REFERENCE_SIZE);
                if references.contains(&offset) {
                    layout.add_reference(offset as u32);
                }
            }
        }
        if let (Shape::Reference(_), Some(base)) = (layout.shape, superclass)
            && base.shape == Shape::Instance
        {
            layout.leave_out(base.field_named("referent").map_or(0, |referent| referent.offset));
        }

        let mut statics = Packer::starting_at(statics_start);
        let may_pad = matches!(loader, LoaderKind::Boot | LoaderKind::Platform) || !flags().restrict_contended;
        let group_of = |attributes| may_pad.then(|| contention_group(attributes)).flatten();
        let described = file.fields().enumerate().map(|(index, field)| {
            let is_static = field.access.contains(AccessFlags::STATIC);
            (if is_static { None } else { group_of(field.attributes) }, index, type_of(&field), is_static)
        });
        let mut fields: SmallVec<[_; 16]> = described.collect();
        fields.sort_by_key(|&(group, _, ty, _)| (group, ty != BasicType::Reference, std::cmp::Reverse(ty.size())));
        let (is_contended, mut last_group) = (group_of(file.attributes()).is_some(), None);
        if is_contended {
            layout.instance.pad();
        }
        for (group, index, ty, is_static) in fields {
            if std::mem::replace(&mut last_group, group) != group || group.is_some_and(<[u8]>::is_empty) {
                layout.instance.pad();
            }
            let offset = if is_static { &mut statics } else { &mut layout.instance }.place(ty.size() as u32);
            layout.offsets[index] = offset;
            match (ty, is_static) {
                (BasicType::Reference, true) => layout.static_references.count += 1,
                (BasicType::Reference, false) => layout.add_reference(offset),
                _ => {}
            }
        }
        if is_contended || last_group.is_some() {
            layout.instance.pad();
        }
        layout.mirror_size = statics.size;
        layout
    }

    fn add_reference(&mut self, offset: u32) {
        match self.references.last_mut() {
            Some(run) if run.offset + run.count * REFERENCE_SIZE == offset => run.count += 1,
            _ => self.references.push(ReferenceRun { offset, count: 1 }),
        }
    }

    fn leave_out(&mut self, referent: u32) {
        for run in std::mem::take(&mut self.references) {
            let offsets = (0..run.count).map(|index| run.offset + index * REFERENCE_SIZE);
            offsets.filter(|&offset| offset != referent).for_each(|offset| self.add_reference(offset));
        }
    }
}

fn shape_of(boot_name: &[u8], superclass: Option<&Class>) -> Shape {
    match boot_name {
        b"java/lang/Class" => Shape::Mirror,
        b"java/lang/ref/SoftReference" => Shape::Reference(ReferenceKind::Soft),
        b"java/lang/ref/WeakReference" => Shape::Reference(ReferenceKind::Weak),
        b"java/lang/ref/FinalReference" => Shape::Reference(ReferenceKind::Final),
        b"java/lang/ref/PhantomReference" => Shape::Reference(ReferenceKind::Phantom),
        _ => superclass.map_or(Shape::Instance, |superclass| superclass.shape),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_order_of_fields_is_aligned_disjoint_and_tight() {
        for seed in 0..4u32.pow(6) {
            let sizes: Vec<u32> = (0..6).map(|digit| 1 << (seed >> (2 * digit) & 3)).collect();
            let mut packer = Packer::starting_at(8);
            let mut used = 0u64;
            for &size in &sizes {
                let offset = packer.place(size);
                let bytes = ((1u64 << size) - 1) << offset;
                assert!(offset >= 8 && offset.is_multiple_of(size) && used & bytes == 0, "{sizes:?}");
                used |= bytes;
            }
            assert_eq!(packer.size, (8 + sizes.iter().sum::<u32>()).next_multiple_of(8), "{sizes:?}");
        }
    }
}
