// flags: -Xmx16m -Xbatch
// modes: mixed int
// compiled: NoRoomForReplacedObjects::locked NoRoomForReplacedObjects::guarded
// Optimised code does without some objects, and meets a rare path when the heap has no room for them. The
// OutOfMemoryError still releases every lock, and runs every finally block and handler.
import java.util.concurrent.locks.ReentrantLock;

public class NoRoomForReplacedObjects {
    static final class Pair {
        int left, right;

        Pair(int left, int right) {
            this.left = left;
            this.right = right;
        }

        synchronized int sum(boolean rare) {
            if (rare) escaped = this;
            return left + right;
        }
    }

    record Link(Link next) {}

    static final Object OUTER = new Object(), INNER = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static Object escaped;
    static Link filling;
    static int cleanups;

    static int locked(int number, boolean rare) {
        synchronized (OUTER) {
            synchronized (INNER) {
                return new Pair(number, 1).sum(rare);
            }
        }
    }

    static int guarded(int number, boolean rare) {
        try {
            LOCK.lock();
            try {
                return locked(number, rare);
            } finally {
                cleanups++;
                LOCK.unlock();
            }
        } catch (OutOfMemoryError error) {
            return -1;
        }
    }

    static void fill() {
        try {
            while (true) filling = new Link(filling);
        } catch (OutOfMemoryError expected) {
            // Not even the smallest object fits now.
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100_000; i++) locked(i, false);
        for (int i = 0; i < 100_000; i++) guarded(i, false);
        boolean holdsMonitor = Thread.holdsLock(OUTER), thrown = false;
        cleanups = 0;
        fill();
        fill();
        int result = guarded(1, true);
        try {
            locked(1, true);
        } catch (OutOfMemoryError expected) {
            thrown = true;
        }
        filling = null;
        holdsMonitor |= Thread.holdsLock(OUTER) || Thread.holdsLock(INNER);
        System.out.println("result " + result + ", cleanups " + cleanups + ", thrown " + thrown);
        System.out.println("monitor held " + holdsMonitor + ", lock held " + LOCK.isLocked());
    }
}
