// Loops that gather elements into one value, at every length around a vector's, and counted loops of unusual shapes.
// flags: -Xbatch -XX:Tier4InvocationThreshold=200 -XX:Tier4BackEdgeThreshold=2000
import java.util.*;

public class Reductions {
    static long ints(int[] x, int[] y, int from, int to) {
        int dot = 7, least = 5000, most = Integer.MIN_VALUE;
        for (int i = from; i < to; i++) dot += x[i] * y[i + 1];
        for (int i = from; i < to; i++) {
            least = Math.min(least, x[i]);
            most = Math.max(x[i], most);
        }
        int all = -1, any = 1 << 20, odd = 3;
        for (int i = from; i <= to; i++) {
            all &= x[i] | 0x0F0F0F;
            any |= x[i] & 0x1010;
            odd ^= x[i];
        }
        return ((((dot * 31L + least) * 31 + most) * 31 + all) * 31 + any) * 31 + odd;
    }

    static long widened(byte[] b, short[] s, char[] c, int[] n, long[] l, int offset, int count) {
        int narrow = 0, unsigned = 0;
        for (int i = 0; i < count; i++) narrow += b[i + offset] + s[i] + c[i];
        for (int i = 0; i < count; i++) unsigned += b[i] & 0xFF;
        long wide = Long.MAX_VALUE, chars = 0;
        for (int i = 0; i < count; i++) wide += n[i + offset] + l[i];
        for (int i = 0; i < count; i++) chars += (long) c[i] + b[i] + s[i];
        for (int i = 0; i < count; i++) l[i] = n[i];
        for (int i = 0; i < count; i++) n[i] += b[i];
        return ((narrow * 31L + unsigned) * 31 + wide) * 31 + chars;
    }

    // None of these may be done several at a time.
    static long inOrder(int[] n, int[] prefix, float[] f, int count) {
        int running = 0, last = 0, difference = 0, twice = 1;
        float total = 0;
        long products = 0;
        for (int i = 0; i < count; i++) prefix[i] = running += n[i];
        for (int i = 0; i < count; i++) last = n[i] + 1;
        for (int i = 0; i < count; i++) difference = n[i] - difference;
        for (int i = 0; i < count; i++) twice += twice + n[i];
        for (int i = 0; i < count; i++) total += f[i];
        for (int i = 0; i < count; i++) products += n[i] * n[i];
        return Arrays.hashCode(prefix) + 3L * last + 5L * difference + 7L * twice + Float.floatToIntBits(total) + products;
    }

    static long until(int[] n, int from, int to, int most) {
        long sum = 0;
        try {
            for (int i = from; i != to; i++) {
                if (i > most) throw new IllegalStateException();
                sum = sum * 3 + n[i];
            }
            for (int i = to; i != from; i--) sum = sum * 5 + n[i - 1];
            for (int i = from; i < to; i += 4) sum = sum * 7 + (n[i] & 0xFF) + n[i + 3];
        } catch (RuntimeException e) {
            sum += e.getClass().getName().length();
        }
        return sum;
    }

    public static void main(String[] args) {
        final int size = 150;
        Random random = new Random(5);
        int[] n = random.ints(size).toArray(), m = random.ints(size).toArray(), prefix = new int[size];
        long[] l = random.longs(size).toArray();
        byte[] b = new byte[size];
        short[] s = new short[size];
        char[] c = new char[size];
        float[] f = new float[size];
        long sum = 0;
        for (int round = 0; round < 3000; round++) {
            int at = round % size, count = round * 7 % 141, offset = round % 9;
            f[at] = 0.1f * (b[at] = (byte) (s[at] = (short) (c[at] = (char) random.nextInt())));
            sum = sum * 31 + ints(n, m, offset, count) + widened(b, s, c, n, l, offset, count) + inOrder(n, prefix, f, count);
            sum += until(n, 2, 2 + count, size);
            if (round % 500 == 499) System.out.println(sum);
        }
        System.out.println(until(n, 2, 150, 200) + " " + until(n, 1, 150, 200) + " " + until(n, 0, 99, 50) + " " + until(n, 9, 8, 200));
    }
}
