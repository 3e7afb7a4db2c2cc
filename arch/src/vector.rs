//! 256-bit vectors, in the XMM registers' wider halves. All of it needs [`Features::vectors`](crate::Features::vectors).

use dynasmrt::DynasmApi;

use crate::{Assembler, Mem, Reg, Size};

pub const VECTOR_BYTES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// The comparisons set all of a lane's bits, or none.
    Equal,
    Greater,
    /// The shifts take a distance for each lane.
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
}

impl VectorOp {
    /// Whether AVX2 has it for lanes of this size.
    pub fn exists_for(self, lane: Size) -> bool {
        use VectorOp::*;
        match self {
            Add | Sub | And | Or | Xor => true,
            Mul | Min | Max | ShiftRight => lane == Size::Dword,
            _ => matches!(lane, Size::Dword | Size::Qword),
        }
    }
}

impl Assembler {
    pub fn load_vector(&mut self, destination: Reg, mem: Mem) {
        let asm = self;
        with_memory!(asm, mem, [vmovdqu Ry(destination.code()),] []);
    }

    /// Loads a narrower integer for each lane of 32 or 64 bits. Only words come with or without a sign; the others have one.
    pub fn load_widened(&mut self, lane: Size, destination: Reg, from: Size, is_signed: bool, mem: Mem) {
        let (asm, to) = (self, destination.code());
        match VECTOR_BYTES / lane.bytes() * from.bytes() {
            4 => with_memory!(asm, mem, [vmovss Rx(to), DWORD] []),
            8 => with_memory!(asm, mem, [vmovsd Rx(to), QWORD] []),
            _ => with_memory!(asm, mem, [vmovdqu Rx(to),] []),
        }
        match (from, lane, is_signed) {
            (Size::Byte, Size::Dword, _) => x64!(asm; vpmovsxbd Ry(to), Rx(to)),
            (Size::Byte, ..) => x64!(asm; vpmovsxbq Ry(to), Rx(to)),
            (Size::Word, Size::Dword, true) => x64!(asm; vpmovsxwd Ry(to), Rx(to)),
            (Size::Word, Size::Dword, false) => x64!(asm; vpmovzxwd Ry(to), Rx(to)),
            (Size::Word, _, true) => x64!(asm; vpmovsxwq Ry(to), Rx(to)),
            (Size::Word, _, false) => x64!(asm; vpmovzxwq Ry(to), Rx(to)),
            _ => x64!(asm; vpmovsxdq Ry(to), Rx(to)),
        }
    }

    /// Combines all the lanes, of 32 or 64 bits, into the first.
    pub fn reduce(&mut self, op: VectorOp, lane: Size, vector: Reg, scratch: Reg) {
        let (asm, from, to) = (self, vector.code(), scratch.code());
        x64!(asm; vextracti128 Rx(to), Ry(from), 1);
        asm.vector(op, lane, vector, vector, scratch);
        // The upper half of what is left, moved down.
        for order in [0b1110, 0b01].into_iter().take(if lane == Size::Dword { 2 } else { 1 }) {
            x64!(asm; vpshufd Rx(to), Rx(from), order);
            asm.vector(op, lane, vector, vector, scratch);
        }
    }

    pub fn store_vector(&mut self, mem: Mem, source: Reg) {
        let asm = self;
        with_memory!(asm, mem, [vmovdqu] [, Ry(source.code())]);
    }

    /// Fills every lane from a general register.
    pub fn broadcast(&mut self, lane: Size, destination: Reg, source: Reg) {
        let (asm, to) = (self, destination.code());
        x64!(asm; vmovq Rx(to), Rq(source.code()));
        match lane {
            Size::Byte => x64!(asm; vpbroadcastb Ry(to), Rx(to)),
            Size::Word => x64!(asm; vpbroadcastw Ry(to), Rx(to)),
            Size::Dword => x64!(asm; vpbroadcastd Ry(to), Rx(to)),
            Size::Qword => x64!(asm; vpbroadcastq Ry(to), Rx(to)),
        }
    }

    /// `destination = left op right`, lane by lane.
    pub fn vector(&mut self, op: VectorOp, lane: Size, destination: Reg, left: Reg, right: Reg) {
        let (asm, to, left, right) = (self, destination.code(), left.code(), right.code());
        macro_rules! by_operation {
            ($($op:ident $lane:pat => $mnemonic:ident,)*) => {
                match (op, lane) {
                    $((VectorOp::$op, $lane) => x64!(asm; $mnemonic Ry(to), Ry(left), Ry(right)),)*
                }
            };
        }
        by_operation! {
            Add Size::Byte => vpaddb, Add Size::Word => vpaddw, Add Size::Dword => vpaddd, Add _ => vpaddq,
            Sub Size::Byte => vpsubb, Sub Size::Word => vpsubw, Sub Size::Dword => vpsubd, Sub _ => vpsubq,
            Mul _ => vpmulld, And _ => vpand, Or _ => vpor, Xor _ => vpxor, Min _ => vpminsd, Max _ => vpmaxsd,
            Equal Size::Dword => vpcmpeqd, Equal _ => vpcmpeqq, Greater Size::Dword => vpcmpgtd, Greater _ => vpcmpgtq,
            ShiftLeft Size::Dword => vpsllvd, ShiftLeft _ => vpsllvq, ShiftRight _ => vpsravd,
            ShiftRightUnsigned Size::Dword => vpsrlvd, ShiftRightUnsigned _ => vpsrlvq,
            FloatAdd Size::Dword => vaddps, FloatAdd _ => vaddpd, FloatSub Size::Dword => vsubps, FloatSub _ => vsubpd,
            FloatMul Size::Dword => vmulps, FloatMul _ => vmulpd, FloatDiv Size::Dword => vdivps, FloatDiv _ => vdivpd,
        }
    }

    /// Takes the lanes of `set` where a comparison has set `mask`, and those of `clear` elsewhere.
    pub fn blend(&mut self, destination: Reg, mask: Reg, set: Reg, clear: Reg) {
        let asm = self;
        x64!(asm; vpblendvb Ry(destination.code()), Ry(clear.code()), Ry(set.code()), Ry(mask.code()));
    }

    /// Ends a stretch of vector code, or the scalar SSE instructions after it would be slow.
    pub fn end_vectors(&mut self) {
        let asm = self;
        x64!(asm; vzeroupper);
    }
}
