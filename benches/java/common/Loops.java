// Runs the named loops of a library benchmark, and prints a checksum for each.
//
// The arguments, if any, choose loops by name. -Drounds=N repeats each loop N times, and -Dtimes=true adds, on standard error,
// the nanoseconds that an iteration took in the best round and on average.
import java.util.List;

final class Loops {
    interface Loop {
        long run(int iterations) throws Throwable;
    }

    private final List<String> chosen;
    private final int rounds = Integer.getInteger("rounds", 2);

    Loops(String[] names) {
        chosen = List.of(names);
    }

    void run(String name, int iterations, Loop loop) throws Throwable {
        if (!chosen.isEmpty() && !chosen.contains(name)) {
            return;
        }
        long checksum = 0, best = Long.MAX_VALUE, total = 0;
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            checksum = checksum * 31 + loop.run(iterations);
            long elapsed = System.nanoTime() - start;
            best = Math.min(best, elapsed);
            total += elapsed;
        }
        System.out.println(name + " " + checksum);
        if (Boolean.getBoolean("times")) {
            System.err.println(name + " " + (float) best / iterations + " " + (float) total / rounds / iterations);
        }
    }
}
