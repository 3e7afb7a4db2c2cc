//! The types that a flag can have, with the syntax of each.

/// A type whose values can follow `-XX:Name=`. The parser turns `+` and `-` into `true` and `false`.
pub(super) trait FlagValue: Sized {
    /// What help shows in place of a value.
    const KIND: &str;

    fn parse(text: &str) -> Option<Self>;

    /// The value as a user would write it, or nothing where the VM chooses it.
    fn show(&self) -> Option<String>;
}

/// Parses a decimal or hexadecimal number with an optional `k`, `m`, `g` or `t`, as HotSpot does for all integers.
pub fn parse_size(text: &str) -> Option<usize> {
    let unit = text.chars().next_back().and_then(|last| "kmgt".find(last.to_ascii_lowercase()));
    let (number, scale) = match unit {
        Some(index) => (&text[..text.len() - 1], 1 << (10 * (index + 1))),
        None => (text, 1),
    };
    let (digits, radix) = match number.strip_prefix("0x").or_else(|| number.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (number, 10),
    };
    usize::from_str_radix(digits, radix).ok()?.checked_mul(scale)
}

macro_rules! flag_values {
    ($($type:ty: $kind:literal, $parse:expr;)*) => {$(
        impl FlagValue for $type {
            const KIND: &str = $kind;

            fn parse(text: &str) -> Option<Self> {
                $parse(text)
            }

            fn show(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )*};
}

flag_values! {
    bool: "bool", |text: &str| text.parse().ok();
    u32: "count", |text| parse_size(text).and_then(|count| count.try_into().ok());
    usize: "size", parse_size;
    f64: "number", |text: &str| text.parse().ok();
    String: "text", |text: &str| Some(text.to_owned());
}

impl<T: FlagValue> FlagValue for Option<T> {
    const KIND: &str = T::KIND;

    fn parse(text: &str) -> Option<Self> {
        T::parse(text).map(Some)
    }

    fn show(&self) -> Option<String> {
        self.as_ref()?.show()
    }
}
