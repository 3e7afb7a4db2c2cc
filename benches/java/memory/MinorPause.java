// Measures the pause of a minor collection with 512 KB of survivors, beside the given megabytes of old data.
// bench: skip
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

public class MinorPause {
    record Node(Node next, Object payload) {}

    static final int NODES_PER_MEGABYTE = (1 << 20) / (16 + 48);
    static final int COLLECTIONS = 1000;
    static Node[] old;

    public static void main(String[] args) {
        old = new Node[Integer.parseInt(args[0])];
        for (int megabyte = 0; megabyte < old.length; megabyte++) {
            for (int i = 0; i < NODES_PER_MEGABYTE; i++) old[megabyte] = new Node(old[megabyte], new long[4]);
        }
        // The window is old too, so its survivors are found through dirty cards.
        byte[][] window = new byte[4096][];
        System.gc();

        GarbageCollectorMXBean minor = ManagementFactory.getGarbageCollectorMXBeans().get(0);
        long count = minor.getCollectionCount(), time = minor.getCollectionTime();
        while (minor.getCollectionCount() < count + COLLECTIONS) {
            for (int i = 0; i < window.length; i++) window[i] = new byte[112];
        }
        double pause = (double) (minor.getCollectionTime() - time) / COLLECTIONS;
        System.out.printf("%d MB old: %.3f ms per minor collection%n", old.length, pause);
    }
}
