//! Dates as logs write them.

use std::ffi::CStr;
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy)]
pub enum Zone {
    Local,
    Utc,
}

pub fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Formats a time, given since the epoch, by a `strftime` pattern.
pub fn format(time: Duration, zone: Zone, pattern: &CStr) -> String {
    let seconds = time.as_secs() as libc::time_t;
    let mut text = [0u8; 64];
    // SAFETY: zeros are a valid `tm`, and `strftime` stays within the buffer.
    let length = unsafe {
        let mut fields = std::mem::zeroed();
        match zone {
            Zone::Local => libc::localtime_r(&seconds, &mut fields),
            Zone::Utc => libc::gmtime_r(&seconds, &mut fields),
        };
        libc::strftime(text.as_mut_ptr().cast(), text.len(), pattern.as_ptr(), &fields)
    };
    String::from_utf8_lossy(&text[..length]).into_owned()
}

/// ISO 8601, to the millisecond.
pub fn timestamp(time: Duration, zone: Zone) -> String {
    format!("{}.{:03}{}", format(time, zone, c"%FT%T"), time.subsec_millis(), format(time, zone, c"%z"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_have_milliseconds_and_a_zone() {
        assert_eq!(timestamp(Duration::from_millis(1_000_000_000_007), Zone::Utc), "2001-09-09T01:46:40.007+0000");
    }
}
