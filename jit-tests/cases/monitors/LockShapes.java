// A lock stays held exactly as long as it should through deep, interleaved and wide nesting,
// and through collections that move it, whether or not another thread has contended for it.
// flags: -Xmx32m
public class LockShapes {
    static void contend(Object lock, Runnable whileBlocked) throws InterruptedException {
        boolean[] entered = new boolean[1];
        Thread contender = new Thread(() -> {
            synchronized (lock) {
                entered[0] = true;
            }
        });
        synchronized (lock) {
            synchronized (lock) {
                contender.start();
                while (contender.getState() != Thread.State.BLOCKED) Thread.sleep(1);
                whileBlocked.run();
            }
            Thread.sleep(5);
            System.out.print("entered early " + entered[0]);
        }
        contender.join();
        System.out.println(", in the end " + entered[0]);
    }

    /** Locks the objects in rotation, and counts the levels that still hold theirs on the way out. */
    static int nest(Object[] locks, int depth) {
        if (depth == 0) {
            System.gc();
            return 0;
        }
        Object lock = locks[depth % locks.length];
        synchronized (lock) {
            return nest(locks, depth - 1) + (Thread.holdsLock(lock) ? 1 : 0);
        }
    }

    static synchronized void fail(int depth) {
        if (depth == 0) throw new IllegalStateException();
        fail(depth - 1);
    }

    public static void main(String[] args) throws Exception {
        for (int width : new int[] {1, 2, 3, 16, 17, 100}) {
            Object[] locks = new Object[width];
            java.util.Arrays.setAll(locks, i -> new Object());
            int held = nest(locks, 300);
            System.out.println(width + " locks: " + held + " held, then " + java.util.Arrays.stream(locks).anyMatch(Thread::holdsLock));
        }
        try {
            fail(40);
        } catch (IllegalStateException e) {
            System.out.println("held after unwinding " + Thread.holdsLock(LockShapes.class));
        }

        Object lock = new Object();
        int hash = lock.hashCode();
        contend(lock, () -> {});
        contend(lock, System::gc);
        System.gc();
        contend(lock, lock::notifyAll);
        contend(lock, () -> nest(new Object[] {lock, new Object()}, 50));
        System.out.println("same hash " + (hash == lock.hashCode()));
    }
}
