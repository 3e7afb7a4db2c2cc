// Element access, with its null, range and store checks.
public class Arrays {
    static int length(int[] array) {
        return array.length;
    }

    static int load(int[] array, int index) {
        return array[index];
    }

    static int loadNarrow(byte[] bytes, char[] chars) {
        return bytes[1] + chars[2];
    }

    static void store(double[] array, int index, double value) {
        array[index] = value;
    }

    static void storeFlag(boolean[] array, boolean value) {
        array[0] = value;
    }

    static void storeReference(Object[] array, int index, Object value) {
        array[index] = value;
    }

    static long sum(int[] array) {
        long sum = 0;
        for (int element : array) {
            sum += element;
        }
        return sum;
    }

    public static void main(String[] args) {
        int[] ints = new int[3];
        for (int i = 0; i < 300; i++) {
            length(ints);
            load(ints, 1);
            loadNarrow(new byte[4], new char[4]);
            store(new double[4], 1, i);
            storeFlag(new boolean[1], true);
            storeReference(new Arrays[4], 1, new Arrays());
            sum(ints);
        }
    }
}
