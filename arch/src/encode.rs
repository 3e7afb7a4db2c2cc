//! Macros that spread one instruction over the operand forms. `dynasm` fixes a form at compile time, and would otherwise
//! always pick the long one.

macro_rules! x64 {
    ($asm:ident; $($code:tt)*) => { dynasm::dynasm!($asm; .arch x64; $($code)*) };
}

/// An instruction with a memory operand between two runs of tokens. An absolute address must come last in the encoding,
/// but for `$trailing` bytes of immediate.
macro_rules! with_memory {
    ($asm:ident, $mem:expr, [$($before:tt)*] [$($after:tt)*] $(, $trailing:expr)?) => {
        match $mem {
            Mem::Based(base, displacement) => match i8::try_from(displacement) {
                Ok(short) => x64!($asm; $($before)* [BYTE Rq(base.code()) + short] $($after)*),
                Err(_) => x64!($asm; $($before)* [Rq(base.code()) + displacement] $($after)*),
            },
            Mem::Indexed(base, index, scale, displacement) => {
                x64!($asm; $($before)* [BYTE Rq(base.code()) + Rq(index.code()) * 1 + displacement] $($after)*);
                $asm.set_scale(scale, 0 $(+ $trailing)?);
            }
            Mem::Absolute(address) => {
                x64!($asm; $($before)* [DWORD address as i32] $($after)*);
                $asm.relocate_pointer(0 $(+ $trailing)?);
            }
        }
    };
}

/// `mnemonic destination, source` for a source in a register of class `$class`, or in memory.
macro_rules! from_register_or_memory {
    ($asm:ident, $source:expr, $class:ident $size:ident, $($head:tt)*) => {
        match $source {
            Value::Reg(source) => x64!($asm; $($head)*, $class(source.code())),
            Value::Mem(mem) => with_memory!($asm, mem, [$($head)*, $size] []),
            constant => unreachable!("{constant:?} where a register or memory is needed"),
        }
    };
}

/// `mnemonic destination, source` on general registers of 32 or 64 bits.
macro_rules! integer {
    ($asm:ident, $mnemonic:ident, $size:expr, $destination:expr, $source:expr) => {
        match $size {
            Size::Qword => from_register_or_memory!($asm, $source, Rq QWORD, $mnemonic Rq($destination.code())),
            _ => from_register_or_memory!($asm, $source, Rd DWORD, $mnemonic Rd($destination.code())),
        }
    };
}

/// `mnemonic register` on a general register of 32 or 64 bits, with any further operands.
macro_rules! on_register {
    ($asm:ident, $mnemonic:ident, $size:expr, $reg:expr $(, $($rest:tt)*)?) => {
        match $size {
            Size::Qword => x64!($asm; $mnemonic Rq($reg.code()) $(, $($rest)*)?),
            _ => x64!($asm; $mnemonic Rd($reg.code()) $(, $($rest)*)?),
        }
    };
}

/// A scalar SSE instruction, by its single and its double precision mnemonic.
macro_rules! scalar {
    ($asm:ident, $single:ident $double:ident, $size:expr, $destination:expr, $source:expr) => {
        match $size {
            Size::Qword => from_register_or_memory!($asm, $source, Rx QWORD, $double Rx($destination.code())),
            _ => from_register_or_memory!($asm, $source, Rx DWORD, $single Rx($destination.code())),
        }
    };
}
