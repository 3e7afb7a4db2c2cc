//! The management interface. The JDK's management libraries ask for its table and version as they load. They call nothing
//! else in it, because the natives that would are the VM's own.

const VERSION: usize = 0x2004_0000;
const VERSION_SLOT: usize = 2;

static FUNCTIONS: [extern "C" fn() -> usize; 64] = {
    let mut functions = [unused as extern "C" fn() -> usize; 64];
    functions[VERSION_SLOT] = version;
    functions
};

extern "C" fn version() -> usize {
    VERSION
}

extern "C" fn unused() -> usize {
    super::fail("Bromo does not implement this function of JVM_GetManagement".into());
    0
}

#[unsafe(no_mangle)]
extern "C" fn JVM_GetManagement(_version: i32) -> *const extern "C" fn() -> usize {
    FUNCTIONS.as_ptr()
}
