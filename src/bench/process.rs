//! One measured run of a process.
//!
//! Its output goes to files. That keeps this process small, which matters: the kernel counts the memory that a parent
//! has when it starts a child toward the child's peak.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;

use super::input::Input;
use super::{BenchError, cannot};
use crate::image::CacheUse;

/// The times are in seconds.
#[derive(Clone, Debug)]
pub(super) struct Measurement {
    pub time: f64,
    pub user: f64,
    pub system: f64,
    /// The largest resident size, in bytes.
    pub peak_memory: u64,
    /// Only Bromo says.
    pub caches: Option<CacheUse>,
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
    /// `None` if the run was stopped at the limit.
    pub fn of(command: &mut Command, input: &Input, limit: Option<Duration>) -> Result<Option<Run>, BenchError> {
        let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdin(Stdio::piped()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let start = Instant::now();
        let mut child = command.spawn().map_err(cannot("run", command.get_program()))?;
        input.replay(child.stdin.take().expect("standard input is a pipe"));
        let was_stopped = limit.is_some_and(|limit| stop_after(limit, &mut child));
        let (status, usage) = wait(child)?;
        let time = start.elapsed().as_secs_f64();
        let [user, system] = [usage.ru_utime, usage.ru_stime].map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6);
        let measurement = Measurement { time, user, system, peak_memory: usage.ru_maxrss as u64 * 1024, caches: None };
        Ok((!was_stopped).then_some(Run { status, measurement, output, errors }))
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

    /// Lines that contain one of the `ignored` texts are left out.
    pub fn first_difference(&self, other: &Run, ignored: &[String]) -> io::Result<Option<Difference>> {
        let (mut ours, mut theirs) = (Lines::of(&self.output, ignored)?, Lines::of(&other.output, ignored)?);
        loop {
            let (our_line, their_line) = (ours.advance()?, theirs.advance()?);
            if our_line != their_line {
                let common = our_line.iter().zip(their_line).take_while(|(a, b)| a == b).count();
                let [our_text, their_text] = [our_line, their_line].map(|line| quote_around(line, common));
                return Ok(Some(Difference { line: ours.number, ours: our_text, theirs: their_text }));
            }
            if our_line.is_empty() {
                return Ok(None);
            }
        }
    }
}

/// The lines of a file. A very long one comes in pieces.
struct Lines<'a> {
    reader: BufReader<&'a File>,
    ignored: &'a [String],
    line: Vec<u8>,
    number: usize,
}

impl<'a> Lines<'a> {
    fn of(mut file: &'a File, ignored: &'a [String]) -> io::Result<Self> {
        file.rewind()?;
        Ok(Lines { reader: BufReader::new(file), ignored, line: Vec::new(), number: 1 })
    }

    /// The next line that counts, which is empty at the end.
    fn advance(&mut self) -> io::Result<&[u8]> {
        loop {
            self.number += usize::from(self.line.ends_with(b"\n"));
            self.line.clear();
            (&mut self.reader).take(1 << 16).read_until(b'\n', &mut self.line)?;
            if !self.ignored.iter().any(|text| memmem::find(&self.line, text.as_bytes()).is_some()) {
                return Ok(&self.line);
            }
        }
    }
}

fn quote_around(line: &[u8], position: usize) -> String {
    const CONTEXT: usize = 80;
    match &line[position.saturating_sub(CONTEXT)..line.len().min(position + CONTEXT)] {
        [] => "the end of the output".to_owned(),
        part => format!("{:?}", String::from_utf8_lossy(part)),
    }
}

/// Waits until `child` has ended, and returns whether it had to be killed. It is not reaped, so its id stays its own.
fn stop_after(limit: Duration, child: &mut Child) -> bool {
    let (id, (running, ended)) = (child.id(), mpsc::channel::<()>());
    thread::scope(|scope| {
        let watchdog =
            scope.spawn(move || ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) && child.kill().is_ok());
        // SAFETY: zeroes are a valid `siginfo_t`, and the pointer is to that temporary.
        unsafe { libc::waitid(libc::P_PID, id, &mut std::mem::zeroed(), libc::WEXITED | libc::WNOWAIT) };
        drop(running);
        watchdog.join().expect("the watchdog doesn't panic")
    })
}

/// Waits for `child`, and gives its status and what it used, which the standard library doesn't report.
fn wait(child: Child) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` is all integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals. We own the child and haven't reaped it, so the id is still its.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), usage))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peak_memory_covers_what_the_child_touched() {
        let mut command = Command::new("dd");
        command.args(["if=/dev/zero", "of=/dev/null", "bs=64M", "count=1"]);
        let run = Run::of(&mut command, &Input::new(io::empty()).unwrap(), None).unwrap().unwrap();
        assert!(run.status.success());
        assert!(run.measurement.peak_memory >= 64 << 20);
    }
}
