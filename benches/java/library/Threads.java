// Hands work between threads, contends for locks, and uses what threads keep for themselves.
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class Threads {
    interface Work {
        void run(int worker) throws Exception;
    }

    static final StringBuffer TEXT = new StringBuffer();
    static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[1]);

    static void inThreads(int count, Work work) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(count);
        Future<?>[] results = new Future<?>[count];
        for (int i = 0; i < count; i++) {
            int worker = i;
            results[i] = pool.submit(() -> {
                work.run(worker);
                return null;
            });
        }
        for (Future<?> result : results) {
            result.get();
        }
        pool.shutdown();
    }

    static long waitNotify(int n) throws Exception {
        long[] turn = {0};
        inThreads(2, worker -> {
            for (int i = 0; i < n; i++) {
                synchronized (turn) {
                    while (turn[0] % 2 != worker) {
                        turn.wait();
                    }
                    turn[0]++;
                    turn.notify();
                }
            }
        });
        return turn[0];
    }

    static long blockingQueue(int n) throws Exception {
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(64);
        long[] sum = {0};
        inThreads(2, worker -> {
            for (int i = 0; i < n; i++) {
                if (worker == 0) {
                    queue.put(i);
                } else {
                    sum[0] += queue.take();
                }
            }
        });
        return sum[0];
    }

    static long contendedMonitor(int n) throws Exception {
        long[] sum = {0};
        inThreads(4, worker -> {
            for (int i = 0; i < n; i++) {
                synchronized (sum) {
                    sum[0] += i;
                }
            }
        });
        return sum[0];
    }

    static long contendedLock(int n) throws Exception {
        long[] sum = {0};
        Lock lock = new ReentrantLock();
        inThreads(4, worker -> {
            for (int i = 0; i < n; i++) {
                lock.lock();
                sum[0] += i;
                lock.unlock();
            }
        });
        return sum[0];
    }

    static long stringBuffer(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            TEXT.setLength(0);
            sum += TEXT.append('a').append('b').length();
        }
        return sum;
    }

    static long notifyNobody(int n) {
        Object monitor = LOCAL.get();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            synchronized (monitor) {
                monitor.notifyAll();
                sum += Thread.holdsLock(monitor) ? 1 : 0;
            }
        }
        return sum;
    }

    static long startJoin(int n) throws Exception {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            long[] result = {i};
            Thread thread = new Thread(() -> result[0]++);
            thread.start();
            thread.join();
            sum += result[0];
        }
        return sum;
    }

    static long futures(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            var next = CompletableFuture.completedFuture(i).thenApply(x -> x + 1);
            sum += next.thenCompose(CompletableFuture::completedFuture).join();
        }
        return sum;
    }

    static long concurrentMap(int n) {
        ConcurrentMap<Integer, LongAdder> counts = new ConcurrentHashMap<>();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            counts.computeIfAbsent(i & 1023, key -> new LongAdder()).increment();
            sum += counts.size();
        }
        return sum;
    }

    static long atomics(int n) {
        AtomicReference<String> last = new AtomicReference<>("");
        AtomicInteger number = new AtomicInteger();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += last.getAndSet(i % 2 == 0 ? "even" : "odd").length() + number.getAndSet(i);
        }
        return sum;
    }

    static long threadLocal(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += LOCAL.get()[0]++ + (Thread.currentThread().isInterrupted() ? 1 : 0);
        }
        return sum;
    }

    static long clocks(int n) {
        long start = System.nanoTime();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += System.nanoTime() >= start && System.currentTimeMillis() > 0 ? 1 : 0;
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Loops loops = new Loops(args);
        loops.run("wait-notify", 500, Threads::waitNotify);
        loops.run("blocking-queue", 20_000, Threads::blockingQueue);
        loops.run("contended-monitor", 50_000, Threads::contendedMonitor);
        loops.run("contended-lock", 50_000, Threads::contendedLock);
        loops.run("string-buffer", 300_000, Threads::stringBuffer);
        loops.run("notify-nobody", 300_000, Threads::notifyNobody);
        loops.run("start-join", 100, Threads::startJoin);
        loops.run("futures", 50_000, Threads::futures);
        loops.run("concurrent-map", 300_000, Threads::concurrentMap);
        loops.run("atomics", 500_000, Threads::atomics);
        loops.run("thread-local", 2_000_000, Threads::threadLocal);
        loops.run("clocks", 100_000, Threads::clocks);
    }
}
