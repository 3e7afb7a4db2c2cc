public class Tables {
    static final int[] PRIMES = {2, 3, 5, 7, 11};

    static long kinds(int n) {
        byte[] bytes = {1, (byte) n};
        boolean[] flags = {n > 1, true};
        char[] chars = {'a', (char) n};
        short[] shorts = {(short) (n * 999)};
        long[] longs = {n, 1L << 40};
        float[] floats = {n / 4f};
        double[] doubles = {n * 0.3, 2};
        longs[n & 1] += bytes[1]++;
        doubles[0] *= ++shorts[0];
        return longs[0] + longs[1] + (flags[0] ? chars[1] : bytes[1]) + (long) (floats[0] + doubles[0]);
    }

    static int grid(int n) {
        int[][] rows = new int[3][4];
        int sum = 0;
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < rows[i].length; j++) {
                Fuel.burn();
                sum += rows[i][j] = PRIMES[(i + j) % 5] * n + rows[0][j];
            }
        }
        return sum;
    }

    static int objects(int n) {
        Object[] things = n > 2 ? new String[2] : new Object[2];
        things[0] = "text";
        things[1] = n == 1 ? new int[n] : PRIMES.clone();
        return things[1] instanceof int[] array ? array.length + ((String) things[0]).length() : -1;
    }

    public static long run(int n) {
        return kinds(n) * 31 + grid(n) + (n < 50 ? objects(n) : PRIMES[n]);
    }
}
