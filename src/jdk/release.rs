//! What differs between the class libraries of JDK 17, 21 and 25. No other module compares release numbers.
//!
//! A native that one release merely renames needs no entry here: the natives table takes both names.

use std::sync::OnceLock;

/// What the VM must know about one release.
#[derive(Debug)]
pub struct Release {
    pub number: u32,
}

const JDK_17: Release = Release { number: 17 };

const JDK_21: Release = Release { number: 21, ..JDK_17 };

const JDK_25: Release = Release { number: 25, ..JDK_21 };

static CURRENT: OnceLock<&Release> = OnceLock::new();

impl Release {
    /// `None` for a release that Bromo doesn't support.
    pub fn of(number: u32) -> Option<&'static Release> {
        [&JDK_17, &JDK_21, &JDK_25].into_iter().find(|release| release.number == number)
    }

    /// Makes this the release of the process.
    pub fn select(&'static self) {
        CURRENT.get_or_init(|| self);
    }

    /// The highest major version of a class file.
    pub fn class_file_version(&self) -> u16 {
        44 + self.number as u16
    }
}

/// The release of the class library in use.
#[inline]
pub fn release() -> &'static Release {
    CURRENT.get().expect("boot selects the release")
}
