// Exceptions that optimised code has come to expect keep their classes, messages and stack traces.
// flags: -Xbatch -XX:Tier4InvocationThreshold=200 -XX:Tier4BackEdgeThreshold=2000
// stress: 500
public class HotExceptions {
    static final Object[] THINGS = {"one", null, "three", 4};
    static final int[] NUMBERS = {5, 0, 7};
    static int cleanups;

    static int risky(int kind, int i) {
        return switch (kind) {
            case 0 -> THINGS[i & 3].toString().length();
            case 1 -> NUMBERS[i % 5 - 1];
            case 2 -> (String) THINGS[i & 3] == null ? 2 : 3;
            case 3 -> i / NUMBERS[i % 3] + (int) (7L % NUMBERS[(i + 1) % 3]);
            default -> (((Object[]) new String[1])[0] = THINGS[i & 3]) == null ? 0 : 1;
        };
    }

    static int ignoring(int kind, int i) {
        int state = i;
        try {
            state += 3;
            state += risky(kind, i);
        } catch (NullPointerException | ArithmeticException e) {
            state *= 2;
        } catch (IndexOutOfBoundsException e) {
            state *= 3;
        } catch (RuntimeException e) {
            state *= 5;
        }
        return state;
    }

    static String describing(int kind, int i) {
        try {
            return String.valueOf(risky(kind, i));
        } catch (RuntimeException e) {
            StackTraceElement[] trace = e.getStackTrace();
            return e + " at " + trace[0] + " from " + trace[1];
        }
    }

    static long descend(int depth, Object kept, double factor) {
        if (depth == 0) {
            if (factor > 1) {
                throw factor > 2 ? new IllegalStateException() : new IllegalArgumentException();
            }
            return 1;
        }
        int[] local = {depth};
        try {
            synchronized (kept) {
                return descend(depth - 1, kept, factor) + 1;
            }
        } catch (IllegalArgumentException e) {
            if (depth % 4 != 0) {
                throw e;
            }
            return local[0] + kept.toString().length() + (long) (factor * 10);
        } finally {
            cleanups += local[0];
        }
    }

    static int invariantIndex(int[] numbers, int index) {
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            try {
                sum += numbers[index];
            } catch (RuntimeException e) {
                sum--;
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int kind = 0; kind < 5; kind++) {
            long sum = 0;
            for (int i = 0; i < 3000; i++) {
                sum = sum * 31 + ignoring(kind, i) + describing(kind, i).hashCode();
            }
            System.out.println(sum + " " + describing(kind, kind == 0 || kind == 3 ? 1 : 19));
        }
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            try {
                sum = sum * 31 + descend(i % 7, "lock" + i, i % 4);
            } catch (RuntimeException e) {
                sum += e.getClass().getName().length();
            }
            sum += invariantIndex(i % 11 == 0 ? null : NUMBERS, i % 3 == 0 ? 1 << 30 : i & 3);
        }
        System.out.println(sum + " " + cleanups);
    }
}
