//! Machine code as text.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, SymbolResolver, SymbolResult};

struct Names<F>(F);

impl<F: Fn(u64) -> Option<String>> SymbolResolver for Names<F> {
    fn symbol(
        &mut self,
        _: &iced_x86::Instruction,
        _: u32,
        _: Option<u32>,
        address: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        self.0(address).map(|name| SymbolResult::with_string(address, name))
    }
}

/// Each instruction's address and text, in Intel syntax. `name` may name the addresses that instructions mention.
pub fn disassemble(code: &[u8], address: u64, name: impl Fn(u64) -> Option<String> + 'static) -> Vec<(u64, String)> {
    let mut formatter = IntelFormatter::with_options(Some(Box::new(Names(name))), None);
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_show_branch_size(false);
    options.set_branch_leading_zeros(false);
    let instructions = Decoder::with_ip(64, code, address, DecoderOptions::NONE).into_iter();
    instructions
        .map(|instruction| {
            let mut text = String::new();
            formatter.format(&instruction, &mut text);
            (instruction.ip(), text)
        })
        .collect()
}
