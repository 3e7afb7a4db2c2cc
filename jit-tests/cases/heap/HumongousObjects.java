// Under G1, objects larger than half a region get regions of their own. Young collections free the short-lived ones, and
// the others close ranks before the heap is declared full.
// flags: -XX:+UseG1GC -Xms64m -Xmx64m -XX:+VerifyAfterGC
// modes: mixed
import java.lang.management.ManagementFactory;
import java.util.*;

public class HumongousObjects {
    static final int MB = 1 << 20;
    static volatile Object sink;

    static long fullCollections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().filter(it -> it.getName().equals("G1 Old Generation"))
                .mapToLong(it -> it.getCollectionCount()).sum();
    }

    public static void main(String[] args) {
        int zeroed = 0;
        for (int i = 0; i < 100; i++) {
            byte[] bytes = new byte[MB / 2 + i * 30_000];
            if (bytes[0] == 0 && bytes[bytes.length / 2] == 0 && bytes[bytes.length - 1] == 0) zeroed++;
            Arrays.fill(bytes, (byte) 1);
            sink = bytes;
        }
        System.out.println(zeroed + " zeroed, " + fullCollections() + " full collections");

        int intact = 0;
        for (int length : new int[] {200_000, 2_000_000}) {
            Integer[] boxes = new Integer[length];
            for (int i = 0; i < length; i += 100) boxes[i] = i;
            for (int i = 0; i < 20_000; i++) sink = new byte[4000];
            for (int i = 0; i < length; i += 100) if (boxes[i] == i) intact++;
        }
        System.out.println(intact + " intact");

        // Every other one is dropped, so that no gap is long enough.
        long[][] blocks = new long[26][];
        Arrays.setAll(blocks, i -> new long[2 * MB / 8 - 100]);
        for (int i = 0; i < blocks.length; i++) blocks[i][200_000] = i;
        System.gc();
        for (int i = 0; i < blocks.length; i += 2) blocks[i] = null;
        sink = new byte[28 * MB];
        System.out.println(Arrays.stream(blocks).filter(Objects::nonNull).map(block -> block[200_000]).toList());
    }
}
