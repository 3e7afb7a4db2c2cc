// Element-wise loops of every lane width, at every length around a vector's, with offsets and with arrays that are the same.
// flags: -Xbatch -XX:Tier4InvocationThreshold=200 -XX:Tier4BackEdgeThreshold=2000
import java.util.Arrays;

public class VectorLoops {
    static void saxpy(double[] y, double[] x, double a, int from, int to) {
        for (int i = from; i < to; i++) y[i] -= a * x[i] / 3.0;
    }

    static void floats(float[] y, float[] x, float a, int last) {
        for (int i = 0; i <= last; i++) y[i] = x[i] * a + y[i];
    }

    static void ints(int[] y, int[] x, int a, int offset, int count) {
        for (int i = 0; i < count; i++) y[offset + i] = Math.max(x[offset + i] * a >> 3, y[offset + i] >>> 35) ^ 77;
    }

    static void longs(long[] y, long[] x, long a, int count) {
        for (int i = -1; i < count - 1; i++) y[i + 1] = (x[i + 1] << 7) + a;
    }

    static void bytes(byte[] y, byte[] x, int a, int count) {
        for (int i = 0; i < count; i++) y[i] = (byte) ((x[i] ^ a) + y[i]);
    }

    static void chars(char[] y, short[] x, int count) {
        for (int i = 0; i < count; i++) y[i] = (char) (x[i] - 300);
    }

    // None of these three may be done several at a time.
    static void shifted(int[] y, int[] x, int count) {
        for (int i = 1; i < count; i++) y[i] = x[i - 1] + 1;
    }

    static void halved(byte[] y, int count) {
        for (int i = 0; i < count; i++) y[i] = (byte) ((y[i] + 100) >> 1);
    }

    static void counter(int[] y, int count) {
        for (int i = 0; i < count; i++) y[i] += i + 1;
    }

    public static void main(String[] args) {
        final int size = 150;
        double[] d = new double[size], e = new double[size];
        float[] f = new float[size], g = new float[size];
        int[] n = new int[size], m = new int[size];
        long[] l = new long[size], k = new long[size];
        byte[] b = new byte[size], c = new byte[size];
        char[] u = new char[size];
        short[] s = new short[size];
        long sum = 0, outOfBounds = 0;
        for (int round = 0; round < 3000; round++) {
            int at = round % size, count = round * 7 % 141, offset = round % 9;
            k[at] = m[at] = round * 0x9E3779B9;
            e[at] = g[at] = s[at] = (short) m[at];
            c[at] = (byte) round;
            boolean same = round % 5 == 0;
            saxpy(d, same ? d : e, 0.25, offset, count);
            floats(f, same ? f : g, -0.5f, count);
            ints(n, same ? n : m, round, offset, count);
            longs(l, same ? l : k, round, count);
            bytes(b, same ? b : c, round, count);
            chars(u, s, count);
            shifted(n, same ? n : m, count / 2);
            halved(c, count);
            counter(m, count);
            try {
                ints(n, m, 3, offset, round < 2900 ? 100 : size);
            } catch (ArrayIndexOutOfBoundsException expected) {
                outOfBounds++;
            }
            sum = sum * 31 + Arrays.hashCode(d) + Arrays.hashCode(f) + Arrays.hashCode(n) + Arrays.hashCode(l)
                    + Arrays.hashCode(b) + Arrays.hashCode(u);
            if (round % 500 == 499) System.out.println(sum + " " + outOfBounds);
        }
    }
}
