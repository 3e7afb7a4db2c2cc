import java.util.function.*;

public class Linked {
    static long twice(long value) {
        return 2 * value;
    }

    static int locked(Object lock, int n) {
        synchronized (lock) {
            return 60 / (n - 3);
        }
    }

    public static long run(int n) {
        LongUnaryOperator first = Linked::twice;
        IntSupplier second = () -> n + 1;
        String text = "n=" + n;
        return first.applyAsLong(second.getAsInt()) + text.length() + Linked.class.getName().length() + locked(text, n);
    }
}
