// flags: -Xbatch
// compiled: MemoryModel$StoreBuffering::first MemoryModel$FinalFields::second
// Litmus tests: two threads race through an array of fresh states, and no state may end in an outcome that JLS 17.4 forbids.
// The argument is the number of rounds.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

public class MemoryModel {
    static final int STATES = 2000;

    abstract static class Litmus {
        int a, b;

        abstract void first();

        abstract void second();

        abstract boolean isForbidden();
    }

    /** The one reordering that x86 makes by itself: a store passes a later load. */
    static class StoreBuffering extends Litmus {
        volatile int x, y;

        void first() { x = 1; a = y; }

        void second() { y = 1; b = x; }

        boolean isForbidden() { return a == 0 && b == 0; }
    }

    static class StoreBufferingByHandle extends Litmus {
        static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
        final long[] cells = new long[2];

        void first() { LONGS.setVolatile(cells, 0, 1L); a = (int) (long) LONGS.getVolatile(cells, 1); }

        void second() { cells[1] = 1; VarHandle.fullFence(); b = (int) cells[0]; }

        boolean isForbidden() { return a == 0 && b == 0; }
    }

    static class StoreBufferingOfReferences extends Litmus {
        volatile Object x, y;

        void first() { x = this; a = y == null ? 0 : 1; }

        void second() { y = this; b = x == null ? 0 : 1; }

        boolean isForbidden() { return a == 0 && b == 0; }
    }

    /** The earlier read of the data must not serve for the one after the flag. */
    static class MessagePassing extends Litmus {
        int data, before;
        volatile boolean isReady;

        void first() { data = 1; isReady = true; }

        void second() { before = data; a = isReady ? 1 : 0; b = data; }

        boolean isForbidden() { return a == 1 && b == 0; }
    }

    static class MessageUnderLock extends Litmus {
        int data, flag, before;

        void first() { data = 1; synchronized (this) { flag = 1; } }

        void second() { before = data; synchronized (this) { a = flag; } b = data; }

        boolean isForbidden() { return a == 1 && b == 0; }
    }

    static class Coherence extends Litmus {
        volatile long x;

        void first() { x = -1; }

        void second() { a = (int) (x >> 32); b = (int) x; }

        boolean isForbidden() { return a != 0 && b == 0; }
    }

    static class FinalFields extends Litmus {
        record Frozen(int number, int[] array) {}

        Frozen published;

        void first() { published = new Frozen(1, new int[] {2, 3}); }

        void second() {
            Frozen seen = published;
            a = seen == null ? 6 : seen.number + seen.array[0] + seen.array[1];
        }

        boolean isForbidden() { return a != 6; }
    }

    static void meet(AtomicInteger arrivals) {
        int goal = (arrivals.getAndIncrement() | 1) + 1;
        for (int spins = 0; arrivals.get() < goal; spins++) {
            if (spins > 10_000) java.util.concurrent.locks.LockSupport.parkNanos(1);
        }
    }

    static void run(Supplier<Litmus> fresh, int rounds) throws InterruptedException {
        Litmus[] states = new Litmus[STATES];
        AtomicInteger arrivals = new AtomicInteger();
        Thread other = new Thread(() -> {
            for (int round = 0; round < rounds; round++) {
                meet(arrivals);
                for (Litmus state : states) state.second();
                meet(arrivals);
            }
        });
        other.start();
        int forbidden = 0;
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < STATES; i++) states[i] = fresh.get();
            meet(arrivals);
            for (Litmus state : states) state.first();
            meet(arrivals);
            for (Litmus state : states) forbidden += state.isForbidden() ? 1 : 0;
        }
        other.join();
        System.out.println(states[0].getClass().getSimpleName() + " " + forbidden);
    }

    static volatile boolean isStopped;
    static volatile int laps;

    /** A volatile read is not hoisted out of a loop. */
    static void spinUntilStopped() throws InterruptedException {
        Thread spinner = new Thread(() -> {
            for (int count = 0; !isStopped; count++) {
                if (count % 100_000 == 0) laps++;
            }
        });
        spinner.start();
        while (laps < 20) Thread.sleep(1);
        isStopped = true;
        spinner.join();
        System.out.println("stopped");
    }

    public static void main(String[] args) throws InterruptedException {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 40;
        run(StoreBuffering::new, rounds);
        run(StoreBufferingByHandle::new, rounds);
        run(StoreBufferingOfReferences::new, rounds);
        run(MessagePassing::new, rounds);
        run(MessageUnderLock::new, rounds);
        run(Coherence::new, rounds);
        run(FinalFields::new, rounds);
        spinUntilStopped();
    }
}
