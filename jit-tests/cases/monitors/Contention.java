// Locks exclude each other's holders while they inflate, move and deflate, and thousands of threads
// can wait, park and end at once.
// flags: -Xmx64m -Xmn2m -Xss256k
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

public class Contention {
    static final class Account {
        long balance;
        Object garbage;
    }

    static Thread[] start(int count, IntConsumer body) {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int index = i;
            threads[i] = new Thread(() -> body.accept(index));
            threads[i].start();
        }
        return threads;
    }

    static void join(Thread[] threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
    }

    static boolean open;
    static int passed;

    public static void main(String[] args) throws Exception {
        Account[] accounts = new Account[5];
        java.util.Arrays.setAll(accounts, i -> new Account());
        join(start(8, index -> {
            for (int i = 0; i < 60_000; i++) {
                int first = (i + index) % 4;
                Account from = accounts[first], to = accounts[first + 1];
                synchronized (from) {
                    synchronized (to) {
                        synchronized (from) {
                            from.balance -= index;
                        }
                        to.balance += index + 1;
                        to.garbage = new byte[64];
                    }
                }
            }
        }));
        for (Account account : accounts) System.out.println(account.balance);

        int count = 2000;
        Object gate = new Object();
        CountDownLatch arrived = new CountDownLatch(count);
        Thread[] crowd = start(count, index -> {
            synchronized (gate) {
                arrived.countDown();
                try {
                    while (!open) gate.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                passed++;
            }
        });
        arrived.await();
        System.gc();
        synchronized (gate) {
            open = true;
            gate.notifyAll();
        }
        join(crowd);
        System.out.println(passed + " passed the gate");

        // A permit given just after the start is kept, and signals to a thread that is ending do no harm.
        for (int round = 0; round < 300; round++) {
            Thread thread = start(1, index -> LockSupport.park())[0];
            LockSupport.unpark(thread);
            while (round % 2 == 0 && thread.isAlive()) thread.interrupt();
            thread.join();
        }
        System.out.println("all unparked");
    }
}
