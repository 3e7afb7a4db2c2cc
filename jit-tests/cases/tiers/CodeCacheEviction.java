// Far more hot code than the code cache holds, on several threads. Code is freed while other code calls it directly, and
// while threads sleep or loop in the frames below, and hot methods come back.
// flags: -XX:ReservedCodeCacheSize=48k
// recompiled: CodeCacheEviction::mix
import java.math.BigInteger;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.*;

public class CodeCacheEviction {
    static final List<IntToLongFunction> JOBS = List.of(
            n -> String.format("%08d|%s|%x", n, n % 3 == 0, n * 77).hashCode(),
            n -> BigInteger.valueOf(n + 2).pow(30).mod(BigInteger.valueOf(1_000_003)).toString(7).hashCode(),
            n -> Pattern.compile("(\\d)+[a-c]?").matcher("x" + n + "b" + n).replaceAll("<$1>").hashCode(),
            n -> IntStream.range(0, 9).boxed().collect(Collectors.groupingBy(i -> i * n % 4)).hashCode(),
            n -> new TreeSet<>(List.of(n % 11, n % 7, n % 5, n % 13, n)).descendingSet().toString().hashCode());

    // Too large to be inlined, and with nothing to link: only eviction has it compiled twice.
    static long mix(long sum, long value) {
        for (int round = 0; round < 3; round++) {
            sum = (sum ^ value >>> round) * 31 + (sum >>> 17 ^ sum << 5) + (value << 9 ^ round);
        }
        return sum;
    }

    static long work(int first) {
        long sum = 0;
        for (int phase = first; phase < first + 2 * JOBS.size(); phase++) {
            IntToLongFunction job = JOBS.get(phase % JOBS.size());
            for (int n = 0; n < 600; n++) {
                sum = mix(sum, job.applyAsLong(n));
            }
        }
        return sum;
    }

    // The last call waits at the bottom of compiled frames, until the workers have turned the cache over.
    static long descend(int depth, CountDownLatch latch) throws InterruptedException {
        if (depth == 0) {
            latch.await();
            return 1;
        }
        return descend(depth - 1, latch) * 3 + depth;
    }

    public static void main(String[] args) throws Exception {
        // One thread alone makes it hot, since two that race may both compile it.
        System.out.println(LongStream.range(0, 1000).reduce(0, CodeCacheEviction::mix));
        ExecutorService pool = Executors.newCachedThreadPool();
        CountDownLatch open = new CountDownLatch(0), finished = new CountDownLatch(3);
        Future<Long> sleeper = pool.submit(() -> {
            long sum = 0;
            for (int i = 0; i <= 500; i++) {
                sum += descend(20, i < 500 ? open : finished);
            }
            return sum;
        });
        List<Future<Long>> workers = IntStream.range(0, 3).mapToObj(first -> pool.submit(() -> {
            try {
                return work(first);
            } finally {
                finished.countDown();
            }
        })).toList();
        for (Future<Long> worker : workers) {
            System.out.println("worker " + worker.get());
        }
        System.out.println("sleeper " + sleeper.get());
        pool.shutdown();
    }
}
