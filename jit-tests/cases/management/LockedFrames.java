// flags: -Xbatch
// recompiled: LockedFrames::outer
// Each held monitor is credited to the frame that locked it, in every tier and through inlined calls.
import java.lang.management.ManagementFactory;
import java.util.Arrays;

public class LockedFrames {
    static class First {}

    static class Second {}

    static final Object FIRST = new First();
    static Object second = new Second();
    static int hashes;

    synchronized void outer(int round) {
        synchronized (FIRST) {
            between(second, round);
        }
    }

    static void between(Object lock, int round) {
        inner(lock, round);
        hashes += lock.hashCode();
    }

    static void inner(Object lock, int round) {
        synchronized (lock) {
            if (round % 1000 == 0) {
                report(round);
            }
        }
    }

    static void report(int round) {
        long[] self = {Thread.currentThread().getId()};
        var monitors = ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0].getLockedMonitors();
        var lines = Arrays.stream(monitors).map(it -> it.getClassName() + " in " + it.getLockedStackFrame().getMethodName());
        var all = lines.toList();
        if (round % 20_000 == 0) {
            System.out.println(all);
        }
    }

    public static void main(String[] arguments) {
        LockedFrames frames = new LockedFrames();
        for (int round = 0; round <= 20_000; round++) {
            frames.outer(round);
        }
    }
}
