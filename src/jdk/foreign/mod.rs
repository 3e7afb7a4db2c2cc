//! The VM's half of the foreign function API. The class library classifies arguments and breaks up structures; what
//! reaches the VM is a list of scalars, each with the `VMStorage` that it travels in.

mod downcall;
mod storage;
mod upcall;

pub(super) use downcall::link_to_native;

use super::natives::{nothing, yes};

natives! {
    "jdk/internal/vm/ForeignLinkerSupport" {
        "isSupported0" => yes,
    }
    "jdk/internal/foreign/abi/NativeEntryPoint" {
        "registerNatives" => nothing,
        "makeDowncallStub" => downcall::make,
        "freeDowncallStub0" => downcall::free,
    }
    "jdk/internal/foreign/abi/UpcallLinker" {
        "registerNatives" => nothing,
        "makeUpcallStub" => upcall::make,
    }
    "jdk/internal/foreign/abi/UpcallStubs" {
        "registerNatives" => nothing,
        "freeUpcallStub0" => upcall::free,
    }
}
