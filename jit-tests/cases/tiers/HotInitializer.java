// Loops get hot in a static initialiser and in the methods that it calls. That code sees the statics change, and another
// thread that enters it still waits for the initialiser to finish, or fails with it.
// osr: HotInitializer$Table::<clinit>
// osr: HotInitializer$Table::fill
// compiled: HotInitializer::peek
// stress: 5000
// cached: yes
public class HotInitializer {
    static long peek(int index) {
        return Table.VALUES[index] + Table.offset + Table.scale() + new Table().born;
    }

    static class Table {
        static final long[] VALUES = new long[1000];
        static final int SCALE;
        static int offset;
        static long seenInside;
        static final Thread OTHER = new Thread(new Outsider());
        final int born = offset;

        static int scale() {
            return SCALE;
        }

        static void fill() {
            for (int i = 0; i < 50_000; i++) VALUES[i % 1000] += i + offset++ % 7 + scale();
        }

        static {
            for (int i = 0; i < 50_000; i++) seenInside = seenInside * 31 + peek(i % 1000) + offset++;
            fill();
            OTHER.start();
            while (!Outsider.hasStarted) Thread.yield();
            SCALE = Integer.parseInt("3");
            fill();
            for (int i = 0; i < 50_000; i++) seenInside = seenInside * 31 + peek(i % 1000);
            linger();
            offset = -1;
        }
    }

    static class Outsider implements Runnable {
        static volatile boolean hasStarted;
        static long seen;

        public void run() {
            hasStarted = true;
            seen = peek(5);
        }
    }

    static int readDoomed() {
        return Doomed.count++;
    }

    static class Doomed {
        static int count;

        static {
            while (readDoomed() < 50_000) {}
            if (count > 0) throw new IllegalStateException("after " + count);
        }
    }

    // Gives the other thread time to overtake, if it wrongly can.
    static void linger() {
        try {
            Thread.sleep(50);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println("inside " + Table.seenInside);
        Table.OTHER.join();
        System.out.println("outside " + Outsider.seen + ", afterwards " + peek(5));
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                System.out.println(readDoomed());
            } catch (ExceptionInInitializerError e) {
                System.out.println(e.getCause().getMessage());
            } catch (NoClassDefFoundError e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
