// Boxes and short arrays that optimised code does without are made, as they would have been, when it gives up a frame.
// flags: -Xbatch -XX:Tier4InvocationThreshold=200 -XX:Tier4BackEdgeThreshold=2000
// stress: 500
import java.util.Arrays;

public class RemovedObjects {
    static String boxes(int number, boolean tells) {
        Integer small = number & 63, any = number, fresh = Integer.valueOf(number + 1000);
        Long wide = (long) number << 24, negative = -(long) (number & 127);
        if (tells) {
            return (small == Integer.valueOf(number & 63)) + " " + (any == Integer.valueOf(number)) + " " + fresh + " " + wide
                    + " " + (negative == Long.valueOf(-(number & 127)));
        }
        return small + any + fresh + wide + negative > 0 ? "" : "-";
    }

    static String arrays(int number, boolean tells) {
        Object[] arguments = {number, new long[] {number, 2}, null};
        byte[] bytes = {(byte) number, (byte) (number >> 1)};
        boolean[] flags = {number > 5, true};
        double[] total = new double[1];
        for (int i = 0; i < (number & 3); i++) {
            total[0] += bytes[0] + ((long[]) arguments[1])[0];
            bytes[1] += 100;
        }
        if (tells) {
            return Arrays.deepToString(arguments) + Arrays.toString(bytes) + Arrays.toString(flags) + total[0];
        }
        return total[0] + (Integer) arguments[0] + bytes[1] > 0 && flags[0] ? "" : "-";
    }

    static int beyond(int number) {
        int[] pair = {number, 2};
        try {
            return number % 50 == 0 ? pair[2] : pair[0];
        } catch (ArrayIndexOutOfBoundsException e) {
            return pair[1];
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 5000; i++) {
            sum += boxes(i % 300, false).length() + arrays(i, false).length() + beyond(i);
        }
        System.out.println(sum);
        System.out.println(boxes(100, true));
        System.out.println(arrays(4003, true));
    }
}
