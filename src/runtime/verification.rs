use crate::method_area::Class;
use crate::thread::{Result, Thread};
pub fn verify(_: &mut Thread, _: &Class) -> Result<()> {
    Ok(())
}
