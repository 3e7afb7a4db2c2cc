// Wait sets: order, timeouts, interrupts, thread states, and no notification lost to a timeout or an interrupt.
// flags: -Xmx32m
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

public class WaitAndNotify {
    static final Object LOCK = new Object();
    static int tickets;

    interface Action {
        void run() throws InterruptedException;
    }

    static Thread start(Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (InterruptedException e) {
                System.out.println("interrupted: " + e.getMessage() + ", flag " + Thread.interrupted());
            }
        });
        thread.start();
        return thread;
    }

    static Thread startUntil(Thread.State state, Action action) throws InterruptedException {
        Thread thread = start(action);
        while (thread.getState() != state) Thread.sleep(1);
        return thread;
    }

    static void waitOnce(long millis) throws InterruptedException {
        synchronized (LOCK) {
            LOCK.wait(millis);
        }
    }

    static void attempt(Action action) {
        try {
            action.run();
        } catch (Exception e) {
            System.out.println(e + ", held " + Thread.holdsLock(LOCK));
        }
    }

    public static void main(String[] args) throws Exception {
        attempt(LOCK::wait);
        attempt(LOCK::notifyAll);
        attempt(() -> waitOnce(-1));
        synchronized (LOCK) {
            Thread.currentThread().interrupt();
            attempt(LOCK::wait);
            start(() -> attempt(LOCK::notify)).join();
        }
        long before = System.nanoTime();
        waitOnce(30);
        System.out.println("waited long enough " + (System.nanoTime() - before >= 29_000_000));

        List<Thread> waiters = new ArrayList<>();
        for (int i = 0; i < 3; i++) waiters.add(startUntil(Thread.State.WAITING, () -> waitOnce(0)));
        waiters.add(startUntil(Thread.State.TIMED_WAITING, () -> waitOnce(Long.MAX_VALUE)));
        System.gc();
        synchronized (LOCK) {
            LOCK.notify();
            System.out.println(waiters.stream().map(Thread::getState).toList());
        }
        waiters.get(0).join();
        waiters.get(2).interrupt();
        waiters.get(2).join();
        synchronized (LOCK) {
            LOCK.notifyAll();
            System.out.println(waiters.stream().map(Thread::getState).toList());
        }
        for (Thread waiter : waiters) waiter.join();

        Thread sleeper = startUntil(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        sleeper.interrupt();
        sleeper.join();

        // Each ticket comes with one notification, while timeouts and interrupts race with it.
        int perTaker = 3000;
        AtomicInteger taken = new AtomicInteger();
        List<Thread> takers = new ArrayList<>();
        for (long timeout : new long[] {0, 0, 0, 1}) {
            takers.add(start(() -> {
                for (int i = 0; i < perTaker; i++) {
                    synchronized (LOCK) {
                        while (tickets == 0) {
                            try {
                                LOCK.wait(timeout);
                            } catch (InterruptedException e) {
                                continue;
                            }
                        }
                        tickets--;
                    }
                    taken.incrementAndGet();
                }
            }));
        }
        for (int i = 0; i < 4 * perTaker; i++) {
            if (i % 7 == 0) takers.get(i % 4).interrupt();
            synchronized (LOCK) {
                tickets++;
                LOCK.notify();
            }
            while (taken.get() <= i) Thread.yield();
        }
        for (Thread taker : takers) taker.join();
        System.out.println("taken " + taken + ", left " + tickets);
    }
}
