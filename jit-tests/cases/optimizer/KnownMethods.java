// The library methods that the optimiser does itself, in their usual cases and then in all the others.
// flags: -Xbatch -XX:Tier4InvocationThreshold=200 -XX:Tier4BackEdgeThreshold=2000
// stress: 500
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Arrays;

public class KnownMethods {
    static final Class<?>[] CLASSES = {int.class, long.class, void.class, Object.class, String.class, Comparable.class,
        int[].class, Object[].class, Comparable[].class, String[].class, Thread.State.class};
    static final Object[] THINGS = {"text", 1, new int[0], new String[0], new Object()};

    interface Copier {
        Object copy(int from, int to, int count);
    }

    static final Copier[] COPIERS = {
        (from, to, count) -> {
            long[] both = {1, 2, 3, 4, 5, 6, 7, 8};
            System.arraycopy(both, from, both, to, count);
            return both;
        },
        (from, to, count) -> {
            char[] target = new char[8];
            System.arraycopy(count == 7 ? THINGS[from & 3] : "abcdefgh".toCharArray(), from, target, to, count);
            return target;
        },
        (from, to, count) -> {
            Object[] source = count == 7 ? new Object[] {"a", "b", 3, "d", "e", "f", "g", "h"} : "a b c d e f g h".split(" ");
            Object[] target = from == 9 ? null : new String[8];
            System.arraycopy(source, from, target, to, count);
            return target;
        },
    };

    static String attempt(Copier copier, int from, int to, int count) {
        try {
            return Arrays.deepToString(new Object[] {copier.copy(from, to, count)});
        } catch (RuntimeException e) {
            return e.getClass().getSimpleName();
        }
    }

    static int describe(Class<?> type, Class<?> other, Object thing) {
        return (type.isArray() ? 1 : 0) | (type.isInterface() ? 2 : 0) | (type.isPrimitive() ? 4 : 0)
                | (type.isAssignableFrom(other) ? 8 : 0) | (type.isInstance(thing) ? 16 : 0)
                | (Comparable.class.isAssignableFrom(type) ? 32 : 0) | (type.getModifiers() ^ String.class.getModifiers()) << 6;
    }

    static String matrix(int rows, int columns) {
        try {
            String[][][] grid = new String[rows][columns][];
            return grid.length + " " + (rows > 0 ? grid[rows - 1].length + grid[0].getClass().getName() : "");
        } catch (NegativeArraySizeException e) {
            return e.getMessage();
        }
    }

    static int aliased(ByteBuffer buffer, byte[] bytes, int value) {
        int before = bytes[3];
        buffer.putInt(0, value);
        return before * 1000 + bytes[3] + buffer.getInt(0);
    }

    static boolean appendTwice(StringBuffer shared, int index) {
        try {
            shared.setLength(0);
            shared.append('a').append('b').charAt(index);
        } catch (IndexOutOfBoundsException e) {
            shared.append('c');
        }
        return Thread.holdsLock(shared);
    }

    public static void main(String[] args) {
        long sum = 0;
        byte[] bytes = new byte[8];
        for (int i = 0; i < 4000; i++) {
            sum = sum * 31 + attempt(COPIERS[i % 3], i & 3, i % 5 & 3, i % 5).hashCode();
            sum += describe(CLASSES[i % 11], CLASSES[i / 11 % 11], THINGS[i % 5]) + matrix(i & 3, i % 3).hashCode();
            sum += aliased(ByteBuffer.wrap(bytes), bytes, i) + (new WeakReference<>(THINGS[i & 1]).refersTo("text") ? 1 : 0);
        }
        System.out.println(sum + " " + describe(String.class, int.class, null) + " " + matrix(0, -2) + " " + matrix(-3, 1));
        int[][] ranges = {{0, 0, 7}, {-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {8, 8, 0}, {9, 0, 0}, {1, 2, Integer.MAX_VALUE}, {0, 5, 4}};
        for (Copier copier : COPIERS) {
            System.out.println(Arrays.stream(ranges).map(it -> attempt(copier, it[0], it[1], it[2])).toList());
        }
        ByteBuffer direct = ByteBuffer.allocateDirect(400);
        byte[] source = new byte[400];
        new java.util.Random(1).nextBytes(source);
        for (int count = 0; count < 300; count++) {
            sum = sum * 31 + direct.clear().put(7, source, count % 9, count).hashCode();
        }
        StringBuffer shared = new StringBuffer();
        for (int i = 0; i < 3000; i++) {
            sum += appendTwice(shared, i < 2000 ? i & 1 : i & 3) ? 1000 : shared.length();
        }
        System.out.println(sum);
    }
}
