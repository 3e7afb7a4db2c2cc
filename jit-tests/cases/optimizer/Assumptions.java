// Optimised code that must notice when what it assumed stops holding.
// flags: -Xbatch -XX:Tier4InvocationThreshold=200 -XX:Tier4BackEdgeThreshold=2000
public class Assumptions {
    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        int sides() { return 4; }
    }

    static Shape current = new Shape();

    static Shape square() throws Exception {
        return (Shape) Class.forName("Assumptions$Square").getDeclaredConstructor().newInstance();
    }

    static int sidesOf(Shape shape) {
        return shape.sides();
    }

    /** The override is loaded while this frame runs, and replaces only the field's receiver. */
    static long whileRunning(Shape argument) throws Exception {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) {
            if (i == 50_000) current = square();
            sum += argument.sides() * 1000 + current.sides() + sidesOf(current);
        }
        return sum;
    }

    static final class Box {
        byte small;
        Box inner;
        long count;
    }

    static Box escaped;

    /** The rare branch needs both boxes made, with the outer one locked twice. */
    static long lockedAndUnallocated(int i) {
        Box outer = new Box();
        outer.inner = new Box();
        synchronized (outer) {
            outer.small = (byte) i;
            synchronized (outer) {
                outer.inner.count = i * 3L;
                if (i == 30_000) {
                    escaped = outer;
                    System.out.println(Thread.holdsLock(outer) + " " + outer.small + " " + outer.inner.count);
                }
            }
        }
        return outer.small + outer.inner.count;
    }

    static int finished;

    static int check(int i) {
        try {
            if (i % 3 == 0) throw i % 2 == 0 ? new IllegalStateException() : new IllegalArgumentException();
            if (i == 39_998) throw new Error("passes every handler");
            return i;
        } finally {
            finished++;
        }
    }

    static long caughtInTheSameCode() {
        long sum = 0;
        for (int i = 0; i < 40_000; i++) {
            try {
                sum += check(i);
            } catch (IllegalStateException e) {
                sum -= 7;
            } catch (RuntimeException e) {
                sum ^= i;
            }
            if (i == 39_997) System.out.println(sum);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Shape triangle = current;
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += sidesOf(triangle);
        System.out.println(sum + " " + whileRunning(triangle) + " " + sidesOf(square()) + " " + whileRunning(square()));
        for (int i = 0; i < 40_000; i++) sum += lockedAndUnallocated(i);
        System.out.println(sum + " " + Thread.holdsLock(escaped));
        try {
            caughtInTheSameCode();
        } catch (Error e) {
            System.out.println(e + " " + finished + " at " + e.getStackTrace()[0] + " from " + e.getStackTrace()[1]);
        }
    }
}
