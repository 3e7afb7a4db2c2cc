// Integer and floating-point operations, and conversions.
public class Arithmetic {
    static int ints(int a, int b) {
        return (a + b) * 10 - (a & ~b ^ 7);
    }

    static long longs(long a, int b) {
        return -a * b + 0x123456789L;
    }

    static int shifts(int a, long b, int count) {
        return a << count | (int) (b >>> count) | a >> 3;
    }

    static int divide(int a, int b) {
        return a / b;
    }

    static long divideByConstants(int a, long b) {
        return a / 7 + a % 8 + b / 10;
    }

    static double floats(double a, float b) {
        return a * a - b / 2.5f;
    }

    static int truncate(double a) {
        return (int) a;
    }

    static float narrow(int a) {
        return (byte) a + (char) a + (short) a;
    }

    static double library(int a, int b, double c) {
        return Math.max(a, Integer.rotateLeft(b, 5)) + Math.sqrt(c);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 300; i++) {
            ints(i, 3);
            longs(i, 3);
            shifts(i, i, 3);
            divide(i, 3);
            divideByConstants(i, i);
            floats(i, i);
            truncate(i);
            narrow(i);
            library(i, 3, i);
        }
    }
}
