//! Standard input, recorded so that every run reads the same bytes.
//!
//! The source is read only as fast as some run takes it, so one that is endless or stays silent does no harm.

#![forbid(unsafe_code)]

use std::io::{Read, Write};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

#[derive(Clone)]
pub(super) struct Input {
    /// An empty chunk marks the end.
    chunks: Arc<Mutex<Vec<Arc<[u8]>>>>,
    /// Locked apart from `chunks`, because a thread may wait on it for ever.
    source: Arc<Mutex<dyn Read + Send>>,
}

impl Input {
    pub fn new(source: impl Read + Send + 'static) -> Self {
        Self { chunks: Arc::default(), source: Arc::new(Mutex::new(source)) }
    }

    /// Writes the input to `pipe` in the background, from its start, until either ends.
    pub fn replay(&self, mut pipe: impl Write + Send + 'static) {
        let input = self.clone();
        thread::spawn(move || {
            let mut chunks = (0..).map(|index| input.chunk(index)).take_while(|chunk| !chunk.is_empty());
            chunks.try_for_each(|chunk| pipe.write_all(&chunk))
        });
    }

    fn chunk(&self, index: usize) -> Arc<[u8]> {
        let recorded = || self.chunks.lock().get(index).cloned();
        recorded().unwrap_or_else(|| {
            let mut source = self.source.lock();
            // An earlier run's thread may have read this chunk while we waited.
            recorded().unwrap_or_else(|| {
                let mut buffer = [0; 1 << 16];
                let length = source.read(&mut buffer).unwrap_or(0);
                let chunk = Arc::from(&buffer[..length]);
                self.chunks.lock().push(Arc::clone(&chunk));
                chunk
            })
        })
    }
}
