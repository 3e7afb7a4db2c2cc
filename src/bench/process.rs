//! One measured run of a process.
//!
//! Its output goes to files. That keeps this process small, which matters: the kernel counts the memory that a parent
//! has when it starts a child toward the child's peak.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::input::Input;

#[derive(Clone, Copy, Debug)]
pub(super) struct Measurement {
    pub time: Duration,
    /// The largest resident size, in bytes.
    pub peak_memory: u64,
}

pub(super) struct Run {
    pub status: ExitStatus,
    pub measurement: Measurement,
    output: File,
    errors: File,
}

/// The first line in which the output of two runs differs, quoted from each.
#[derive(Debug)]
pub(super) struct Difference {
    pub line: usize,
    pub ours: String,
    pub theirs: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &Input) -> io::Result<Run> {
        let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdin(Stdio::piped()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let start = Instant::now();
        let mut child = command.spawn()?;
        input.replay(child.stdin.take().expect("standard input is a pipe"));
        let (status, peak_memory) = wait(child)?;
        Ok(Run { status, measurement: Measurement { time: start.elapsed(), peak_memory }, output, errors })
    }

    /// The end of standard error, or of standard output if the run said nothing there.
    pub fn last_words(&self) -> io::Result<String> {
        const LIMIT: u64 = 4096;
        let mut file = if self.errors.metadata()?.len() > 0 { &self.errors } else { &self.output };
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LIMIT)))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn first_difference(&self, other: &Run) -> io::Result<Option<Difference>> {
        let (mut ours, mut theirs) = (BufReader::new(&self.output), BufReader::new(&other.output));
        ours.rewind()?;
        theirs.rewind()?;
        let mut line = 1;
        loop {
            let (our_piece, their_piece) = (next_piece(&mut ours)?, next_piece(&mut theirs)?);
            if our_piece != their_piece {
                return Ok(Some(Difference { line, ours: quote(&our_piece), theirs: quote(&their_piece) }));
            }
            match our_piece.last() {
                None => return Ok(None),
                Some(b'\n') => line += 1,
                Some(_) => {}
            }
        }
    }
}

/// The rest of the line, or as much of it as is readable in a message.
fn next_piece(output: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut piece = Vec::new();
    output.take(200).read_until(b'\n', &mut piece)?;
    Ok(piece)
}

fn quote(piece: &[u8]) -> String {
    if piece.is_empty() { "the end of the output".to_owned() } else { format!("{:?}", String::from_utf8_lossy(piece)) }
}

/// Waits for `child`, and gives its status and its peak memory, which the standard library doesn't report.
fn wait(child: Child) -> io::Result<(ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` is all integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals. We own the child and haven't waited for it, so the id is still its.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64 * 1024))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peak_memory_covers_what_the_child_touched() {
        let mut command = Command::new("dd");
        command.args(["if=/dev/zero", "of=/dev/null", "bs=64M", "count=1"]);
        let run = Run::of(&mut command, &Input::new(io::empty())).unwrap();
        assert!(run.status.success());
        assert!(run.measurement.peak_memory >= 64 << 20);
    }
}
