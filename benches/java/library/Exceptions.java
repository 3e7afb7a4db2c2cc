// Throws and catches: the VM's own exceptions, a program's, through deep stacks, and with their stack traces.

public class Exceptions {
    static final class Signal extends RuntimeException {
        Signal() {
            super(null, null, false, false);
        }
    }

    static final Signal SIGNAL = new Signal();
    static final Object[] THINGS = {"one", null, "three", 4};
    static final int[] NUMBERS = {5, 0, 7};
    static final String[] TEXTS = {"12", "345", "x6", "7890"};
    static int cleanups;

    static int descend(int depth, boolean isFresh) {
        if (depth == 0) {
            throw isFresh ? new IllegalStateException("at the bottom") : SIGNAL;
        }
        return descend(depth - 1, isFresh) + 1;
    }

    static int descendAndClean(int depth) {
        try {
            if (depth == 0) {
                throw SIGNAL;
            }
            return descendAndClean(depth - 1) + 1;
        } finally {
            cleanups++;
        }
    }

    static long nullPointer(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += THINGS[i & 3].getClass() == String.class ? 2 : 3;
            } catch (NullPointerException e) {
                sum++;
            }
        }
        return sum;
    }

    static long badIndex(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += NUMBERS[i & 3];
            } catch (ArrayIndexOutOfBoundsException e) {
                sum++;
            }
        }
        return sum;
    }

    static long badCast(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += (String) THINGS[i & 3] == null ? 2 : 3;
            } catch (ClassCastException e) {
                sum++;
            }
        }
        return sum;
    }

    static long zeroDivisor(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += i / NUMBERS[i % 3];
            } catch (ArithmeticException e) {
                sum++;
            }
        }
        return sum;
    }

    static long badNumber(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += Integer.parseInt(TEXTS[i & 3]);
            } catch (NumberFormatException e) {
                sum++;
            }
        }
        return sum;
    }

    static long deepThrow(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += descend(30, true);
            } catch (IllegalStateException e) {
                sum++;
            }
        }
        return sum;
    }

    static long deepSignal(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += descend(30, false);
            } catch (Signal e) {
                sum++;
            }
        }
        return sum;
    }

    static long deepFinally(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += descendAndClean(10);
            } catch (Signal e) {
                sum += cleanups;
            }
        }
        return sum;
    }

    static long stackTrace(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += descend(20, true);
            } catch (IllegalStateException e) {
                sum += e.getStackTrace()[3].getLineNumber();
            }
        }
        return sum;
    }

    static long stackWalker(int n) {
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += walker.walk(frames -> frames.findFirst()).get().getMethodName().length();
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Loops loops = new Loops(args);
        loops.run("null-pointer", 100_000, Exceptions::nullPointer);
        loops.run("bad-index", 100_000, Exceptions::badIndex);
        loops.run("bad-cast", 100_000, Exceptions::badCast);
        loops.run("zero-divisor", 100_000, Exceptions::zeroDivisor);
        loops.run("bad-number", 20_000, Exceptions::badNumber);
        loops.run("deep-throw", 2_000, Exceptions::deepThrow);
        loops.run("deep-signal", 3_000, Exceptions::deepSignal);
        loops.run("deep-finally", 2_000, Exceptions::deepFinally);
        loops.run("stack-trace", 500, Exceptions::stackTrace);
        loops.run("stack-walker", 2_000, Exceptions::stackWalker);
    }
}
