// flags: -Xmx64m
// modes: mixed int
// Two thousand threads are alive at once. They fight for a monitor and a lock, allocate, and wait through collections.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

public class ManyThreads {
    static final int THREADS = 2000, ROUNDS = 200;
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final CountDownLatch ARRIVED = new CountDownLatch(THREADS);
    static final LongAdder INTACT = new LongAdder();
    static boolean isOpen;
    static int underMonitor, underLock;

    static void work(int number) throws InterruptedException {
        int[] own = {number};
        synchronized (MONITOR) {
            ARRIVED.countDown();
            while (!isOpen) MONITOR.wait();
        }
        for (int round = 0; round < ROUNDS; round++) {
            own = java.util.Arrays.copyOf(own, 1 + round);
            synchronized (MONITOR) {
                underMonitor++;
            }
            LOCK.lock();
            try {
                underLock++;
            } finally {
                LOCK.unlock();
            }
        }
        if (own[0] == number) INTACT.increment();
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int number = i;
            threads[i] = new Thread(() -> {
                try {
                    work(number);
                } catch (InterruptedException unexpected) {
                    throw new AssertionError(unexpected);
                }
            });
            threads[i].start();
        }
        ARRIVED.await();
        System.gc();
        System.out.println("all listed " + (Thread.getAllStackTraces().size() > THREADS));
        synchronized (MONITOR) {
            isOpen = true;
            MONITOR.notifyAll();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(underMonitor + " " + underLock + " " + INTACT);
    }
}
