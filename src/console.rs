//! The standard streams, any of which may be closed, full, or a pipe whose reader has gone.
//!
//! These macros take the place of the standard library's in the whole crate, since those panic when a write fails.

macro_rules! print_to {
    ($stream:ident, $($format:tt)*) => {{
        let _ = std::io::Write::write_fmt(&mut std::io::$stream(), format_args!($($format)*));
    }};
}

macro_rules! println {
    ($($format:tt)*) => { print_to!(stdout, "{}\n", format_args!($($format)*)) };
}

macro_rules! eprint {
    ($($format:tt)*) => { print_to!(stderr, $($format)*) };
}

macro_rules! eprintln {
    ($($format:tt)*) => { eprint!("{}\n", format_args!($($format)*)) };
}

/// It runs before Rust's own start-up, which would make writes to a closed stream succeed.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = occupy_closed_streams;

/// Keeps the program's files from taking the numbers of closed streams. Reads find the end, and writes fail.
extern "C" fn occupy_closed_streams() {
    for stream in libc::STDIN_FILENO..=libc::STDERR_FILENO {
        // SAFETY: the first call only asks, and the second takes the lowest free number, which is this one.
        unsafe {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY);
            }
        }
    }
}
