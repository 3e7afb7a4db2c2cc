//! Faults in generated code. An access through null is a `SIGSEGV` near address zero, and `Unsafe`'s access to a file that
//! has shrunk is a `SIGBUS`. Both lead to the instruction's slow path, which throws. Any other fault goes to the handler that
//! was there before.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use libc::{REG_RIP, REG_RSP, SIGBUS, SIGSEGV, sigaction, siginfo_t, ucontext_t};

use crate::bytecode::Op;
use crate::memory::{Address, MB};
use crate::method_area::code_cache::{self, HANDLERS};
use crate::method_area::{Method, MethodCode, SiteKind};
use crate::system;
use crate::templates::stubs;
use crate::thread::frame::METHOD_OFFSET;

const SIGNALS: [c_int; 2] = [SIGSEGV, SIGBUS];
/// No field lies this far into an object.
const NULL_REGION: usize = MB;

static EARLIER: OnceLock<[sigaction; 2]> = OnceLock::new();

pub(super) fn install_handler() {
    EARLIER.get_or_init(|| SIGNALS.map(|signal| system::handle_signal(signal, on_fault)));
}

/// The instruction whose code holds `at`, if that is generated code.
fn faulting_op(at: usize, registers: &[i64]) -> Option<Op> {
    let (code, index): (&MethodCode, usize) = if let Some(compiled) = code_cache::find(Address(at)) {
        let site = compiled.site_at(at as u32)?;
        (compiled.scopes[usize::from(site.scope)].code, site.instruction as usize)
    } else {
        u32::try_from(at).ok().filter(|at| HANDLERS.contains(at))?;
        let header = Address((registers[libc::REG_RBP as usize] + i64::from(METHOD_OFFSET)) as usize);
        // SAFETY: a handler runs in an interpreted frame, which holds its method.
        let code = unsafe { Address(header.read::<u32>() as usize).as_ref::<Method>() }.code()?;
        (code, code.instruction_at(registers[libc::REG_RBX as usize] as u32))
    };
    Some(code.view().instructions.get(index)?.op)
}

extern "C" fn on_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes these.
    let (address, registers) =
        unsafe { ((*info).si_addr() as usize, &mut (*context.cast::<ucontext_t>()).uc_mcontext.gregs) };
    let at = registers[REG_RIP as usize] as usize;
    if let Some(next) = bromo_arch::guarded::resumption(at).filter(|_| signal == SIGBUS) {
        registers[REG_RIP as usize] = next as i64;
        return;
    }
    let site = code_cache::find(Address(at)).and_then(|compiled| compiled.site_at(at as u32));
    let is_null_guard =
        signal == SIGSEGV && address < NULL_REGION && site.is_some_and(|site| matches!(site.kind, SiteKind::Guard(_)));
    let is_expected = is_null_guard
        || faulting_op(at, registers).is_some_and(|op| match op {
            Op::Load(..) | Op::Store(..) | Op::GetAndAdd(_) => signal == SIGBUS,
            _ => {
                signal == SIGSEGV
                    && address < NULL_REGION
                    && (crate::templates::faults_on_null(op) || matches!(op, Op::Call(..)))
            }
        });
    if !is_expected {
        return pass_on(signal, info, context);
    }
    if HANDLERS.contains(&(at as u32)) {
        registers[REG_RIP as usize] = stubs::get().interpreter_execute.into();
    } else {
        // As if a call that ends with the faulting byte had been made. The trap throws, and so never returns there.
        registers[REG_RSP as usize] -= size_of::<Address>() as i64;
        // SAFETY: generated code keeps nothing below the stack pointer.
        unsafe { Address(registers[REG_RSP as usize] as usize).write(at + 1) };
        registers[REG_RIP as usize] = stubs::get().execute.into();
    }
}

fn pass_on(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let Some(earlier) = EARLIER.get().map(|earlier| &earlier[usize::from(signal == SIGBUS)]) else { return };
    // SAFETY: an action with SA_SIGINFO holds such a function. Any other is put back, and meets the fault when it recurs.
    unsafe {
        if earlier.sa_flags & libc::SA_SIGINFO != 0 {
            std::mem::transmute::<usize, extern "C" fn(c_int, *mut siginfo_t, *mut c_void)>(earlier.sa_sigaction)(
                signal, info, context,
            );
        } else {
            libc::sigaction(signal, earlier, std::ptr::null_mut());
        }
    }
}
