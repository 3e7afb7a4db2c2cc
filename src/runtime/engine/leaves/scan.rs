//! Loops in shapes that the compiler turns into vector code: whole blocks without a branch, and then the rest one by one.

pub(super) const BLOCK: usize = 16;
const FEW_WORDS: usize = 8;

#[inline(never)]
fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Runs work that is inlined here with AVX2 and BMI2, if the processor has them.
#[inline(always)]
pub(super) fn widely<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2,bmi2")]
    fn with_features<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
        // SAFETY: the processor has them.
        unsafe { with_features(work) }
    } else {
        out_of_line(work)
    }
}

/// How many items come before the first that `stops`.
#[inline(always)]
pub(super) fn count_until<T: Copy>(items: &[T], stops: impl Fn(T) -> bool) -> usize {
    let is_clear = |block: &&[T; BLOCK]| !block.iter().fold(false, |any, &item| any | stops(item));
    let skipped = items.as_chunks().0.iter().take_while(is_clear).count() * BLOCK;
    skipped + items[skipped..].iter().take_while(|&&item| !stops(item)).count()
}

/// A few words are searched before a vector search would have begun.
#[inline(always)]
pub(super) fn find_byte(bytes: &[u8], wanted: u8) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xFF;
    let in_word = |start: usize, word: &Word| {
        let difference = u64::from_le_bytes(*word) ^ (ONES * u64::from(wanted));
        // The lowest byte that is zero is the first to borrow.
        let zeros = difference.wrapping_sub(ONES) & !difference & ONES << 7;
        (zeros != 0).then(|| start + zeros.trailing_zeros() as usize / 8)
    };
    match bytes.last_chunk() {
        Some(last) if bytes.len() <= FEW_WORDS * size_of::<Word>() => {
            let mut words = (0..).step_by(size_of::<Word>()).zip(bytes.as_chunks().0);
            words.find_map(|(start, word)| in_word(start, word)).or_else(|| in_word(bytes.len() - last.len(), last))
        }
        _ => memchr::memchr(wanted, bytes),
    }
}

/// How many bytes at the start are the same.
#[inline(always)]
pub(super) fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let ((left_words, _), (right_words, _)) = (left.as_chunks(), right.as_chunks());
    let same = common_prefix_of_words(left_words, right_words);
    same + left[same..].iter().zip(&right[same..]).take_while(|(a, b)| a == b).count()
}

pub(super) type Word = [u8; size_of::<u64>()];

/// The same, in bytes too.
#[inline(always)]
pub(super) fn common_prefix_of_words(left: &[Word], right: &[Word]) -> usize {
    let count = left.len().min(right.len());
    let mut index = if count > FEW_WORDS { equal_blocks(left, right) } else { 0 };
    while index < count {
        let difference = u64::from_le_bytes(left[index]) ^ u64::from_le_bytes(right[index]);
        if difference != 0 {
            return index * size_of::<Word>() + difference.trailing_zeros() as usize / 8;
        }
        index += 1;
    }
    count * size_of::<Word>()
}

/// Runs work on so many words. Work on few is a copy that makes no call, and so saves no registers.
#[inline(always)]
pub(super) fn split_by_size<R>(words: usize, work: impl FnOnce() -> R) -> R {
    if words <= FEW_WORDS { work() } else { out_of_line(work) }
}

/// How many words at the start are in whole blocks that are the same.
#[inline(never)]
fn equal_blocks(left: &[Word], right: &[Word]) -> usize {
    const SIZE: usize = 64;
    let (left, right) = (left.as_flattened().as_chunks::<SIZE>().0, right.as_flattened().as_chunks::<SIZE>().0);
    let is_same =
        |(left, right): &(&[u8; SIZE], &[u8; SIZE])| left.iter().zip(*right).fold(0, |bits, (a, b)| bits | a ^ b) == 0;
    let blocks = widely(
        #[inline(always)]
        || left.iter().zip(right).take_while(is_same).count(),
    );
    blocks * SIZE / size_of::<Word>()
}
