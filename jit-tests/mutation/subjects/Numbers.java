public class Numbers {
    static final long BIG = 0x1234_5678_9ABCL;
    static double scale = 1.5;
    static byte small;
    static boolean flag;

    static int ints(int a, int b) {
        return (a + b) * (a - 300) / (b | 1) % 1000 ^ a << b ^ -a >> 2 & b >>> 3;
    }

    static long longs(long a, int b) {
        return (a + BIG) * b / (a | 1) % 77777 ^ a << b ^ -a >> 5 & a >>> b;
    }

    static double reals(float a, double b) {
        float c = (a + 2) * a / 3f - -a % 1.25f;
        return c < b ? b * c % 7 : b > 0 ? b / c - scale : -b;
    }

    static short narrow(int a, char c) {
        flag = !flag;
        small += a;
        return (short) (a * 4099 + (byte) (c * 9) + (char) -a + small);
    }

    static long many(int a, long b, float c, double d, int e, long f, int g, double h) {
        return a + b + (long) c + (int) d + e * f + (long) (g * h) + Math.max(a, e) + Long.rotateLeft(b, g);
    }

    public static long run(int n) {
        long sum = ints(n, n + 5) + longs(n * 1000003L, n) + narrow(n, 'x') + (flag ? 1 : 0);
        for (int i = 0; i < 6; i += 2) {
            Fuel.burn();
            sum = sum * 31 + (long) (reals(n + i, sum % 9) * 1e3);
        }
        return sum + many(n, sum, n / 2f, sum, 4, 5, n, 0.5);
    }
}
