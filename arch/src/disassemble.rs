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

/// Each instruction's address and text, in Intel syntax. `data` lists the offsets, ascending, where four bytes are an
/// address rather than code. `name` may name the addresses that instructions mention.
pub fn disassemble(
    code: &[u8],
    address: u64,
    data: &[u32],
    name: impl Fn(u64) -> Option<String> + Clone + 'static,
) -> Vec<(u64, String)> {
    let mut formatter = IntelFormatter::with_options(Some(Box::new(Names(name.clone()))), None);
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_show_branch_size(false);
    options.set_branch_leading_zeros(false);
    let mut decoder = Decoder::with_ip(64, code, address, DecoderOptions::NONE);
    let mut lines = Vec::new();
    while decoder.can_decode() {
        let (position, mut text) = (decoder.position(), String::new());
        let instruction =
            match code[position..].first_chunk().filter(|_| data.binary_search(&(position as u32)).is_ok()) {
                Some(word) if decoder.set_position(position + word.len()).is_ok() => {
                    decoder.set_ip(address + decoder.position() as u64);
                    let target = u32::from_le_bytes(*word).into();
                    lines.push((
                        address + position as u64,
                        format!("dd {}", name(target).unwrap_or(format!("{target:#x}"))),
                    ));
                    continue;
                }
                _ => decoder.decode(),
            };
        formatter.format(&instruction, &mut text);
        lines.push((address + position as u64, text));
    }
    lines
}
