//! Runs the fuzz targets' checks on seeded mutations of valid inputs.

use std::path::Path;
use std::{env, fs, panic};

use libtest_mimic::Failed;

use crate::builder::Builder;
use crate::{checks, files_under, seeds};

const MUTATIONS: u64 = 5000;

#[derive(Clone, Copy)]
pub struct Check {
    pub name: &'static str,
    run: fn(&[u8]) -> bool,
    seeds: fn(&Builder) -> Result<Vec<Vec<u8>>, Failed>,
}

pub const CHECKS: [Check; 5] = [
    Check { name: "class_file", run: checks::class_file, seeds: class_files },
    Check { name: "verifier", run: checks::verifier, seeds: class_files },
    Check { name: "translator", run: checks::translator, seeds: class_files },
    Check { name: "jimage", run: checks::jimage, seeds: |_| Ok(vec![seeds::jimage()]) },
    Check {
        name: "command_line",
        run: checks::command_line,
        seeds: |_| Ok(seeds::COMMAND_LINES.map(Vec::from).into()),
    },
];

fn class_files(builder: &Builder) -> Result<Vec<Vec<u8>>, Failed> {
    files_under(&builder.mutation_classes()?.join("subjects"))?.iter().map(|file| Ok(fs::read(file)?)).collect()
}

fn mutate(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..=3) {
        let [at, from] = [(); 2].map(|()| random.usize(..bytes.len().min(original.len())));
        match random.u8(..8) {
            0 => _ = bytes.splice(at..at, original[from..].iter().copied().take(random.usize(1..20))),
            1 => _ = bytes.drain(at.max(1)..bytes.len().min(at + random.usize(1..20))),
            2 | 3 => bytes[at] = random.u8(..),
            4 | 5 => bytes[at] = original[from],
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

impl Check {
    pub fn check(self, builder: &Builder) -> Result<(), Failed> {
        let originals = (self.seeds)(builder)?;
        if let Some(corpus) = env::var_os("BROMO_TEST_CORPUS") {
            let folder = Path::new(&corpus).join(self.name);
            fs::create_dir_all(&folder)?;
            (0..).zip(&originals).try_for_each(|(number, seed)| fs::write(folder.join(format!("{number}")), seed))?;
        }
        let mut accepted = 0;
        for (seed, original) in (0..MUTATIONS).zip(originals.iter().cycle()) {
            let input = mutate(original, &mut fastrand::Rng::with_seed(seed));
            let outcome = panic::catch_unwind(|| (self.run)(&input));
            accepted += u64::from(outcome.map_err(|_| format!("seed {seed}: {}", input.escape_ascii()))?);
        }
        // Otherwise the mutations would test only the first refusal, or none.
        let is_balanced = (MUTATIONS / 20..MUTATIONS * 19 / 20).contains(&accepted);
        if is_balanced { Ok(()) } else { Err(format!("{accepted} of {MUTATIONS} inputs were accepted").into()) }
    }
}
