// Loops that are unrolled, or lose their branches, at every length, with other ways out, and at the ends of int's range.
// flags: -Xbatch -XX:Tier4InvocationThreshold=200 -XX:Tier4BackEdgeThreshold=2000
import java.util.*;

public class UnrolledLoops {
    static class Point implements Cloneable {
        byte tag;
        double x;
        Object name;

        Point copy() throws CloneNotSupportedException {
            return (Point) clone();
        }
    }

    static class Point3 extends Point {
        long z = 5;
    }

    static long search(int[] n, int wanted, int count) {
        long hash = 1;
        int i = 0;
        for (; i < count && n[i] != wanted; i++) hash = hash * 3 + n[i];
        return hash * 1000 + i;
    }

    static long storeThenLeave(int[] n, int count, int stop) {
        int i = 0;
        while (i < count && (n[i] += 3) % 64 != stop) i++;
        return i;
    }

    static long swapping(int[] n, int count) {
        int a = 1, b = 2;
        for (int i = count - 1; i >= 0; i -= 3) {
            int kept = a;
            a = b + n[i];
            b = kept;
        }
        return a * 31L + b;
    }

    static long nearTheEnds(int from, int to) {
        long hash = 0;
        for (int i = from; i < to; i++) hash = hash * 5 + i;
        for (int i = to; i > from; i--) hash = hash * 7 + i;
        return hash;
    }

    static String indirect(int[] n, int[] indices, int count) {
        int[] total = {0};
        int i = 0;
        try {
            for (; i < count; i++) total[0] = total[0] * 3 + n[indices[i]];
        } catch (ArrayIndexOutOfBoundsException e) {
            return i + " " + total[0] + " " + e.getMessage();
        }
        return "" + total[0];
    }

    static long choices(byte[] b, int[] n, int[] clamped, int limit, int count) {
        int spaces = 0, large = 0, most = -5, least = 7;
        long negative = 0, unequal = 0;
        for (int i = 0; i < count; i++) if (b[i] == ' ') spaces++;
        for (int i = 0; i < count; i++) if (n[i] >= limit) large += 3;
        for (int i = 0; i < count; i++) if (b[i] <= -3) negative--;
        for (int i = 0; i < count; i++) if (n[i] != limit) unequal++;
        for (int i = 0; i < count; i++) if (n[i] > most) most = n[i];
        for (int i = 0; i < count; i++) least = least <= n[i] ? least : n[i];
        for (int i = 0; i < count; i++) clamped[i] = n[i] < limit ? 0 : b.length;
        return Objects.hash(spaces, large, most, least, negative, unequal, Arrays.hashCode(clamped));
    }

    static int clones(Point point, Object[] few, int[] n) throws CloneNotSupportedException {
        Point copy = point.copy();
        Object[] others = few.clone();
        point.tag++;
        return Objects.hash(copy.getClass().getName(), copy.tag, copy.x, copy.name, copy instanceof Point3 it ? it.z : 0,
                others.getClass().getName(), Arrays.hashCode(others), Arrays.hashCode(n.clone()));
    }

    public static void main(String[] args) throws Exception {
        final int size = 150;
        Random random = new Random(6);
        int[] n = random.ints(size, -500, 500).toArray(), indices = random.ints(size, 0, size).toArray(), clamped = new int[size];
        byte[] b = new byte[size];
        Point point = new Point();
        long sum = 0;
        for (int round = 0; round < 3000; round++) {
            int count = round * 7 % 141;
            b[round % size] = (byte) random.nextInt();
            point.name = point.x = round;
            sum = sum * 31 + search(n, n[round % size], count) + storeThenLeave(n, count, round % 90) + swapping(n, count);
            sum += nearTheEnds(round, round + count) + indirect(n, indices, count).hashCode();
            sum += choices(b, n, clamped, n[7], count) + clones(point, new Object[] {"a", round}, n);
            if (round % 500 == 499) System.out.println(sum);
        }
        for (int span = 0; span < 10; span++) {
            sum = sum * 31 + nearTheEnds(Integer.MIN_VALUE, Integer.MIN_VALUE + span) + nearTheEnds(Integer.MAX_VALUE - span, Integer.MAX_VALUE);
        }
        indices[42] = -1;
        System.out.println(sum + " " + indirect(n, indices, size) + " " + clones(new Point3(), new String[] {"s"}, n));
    }
}
