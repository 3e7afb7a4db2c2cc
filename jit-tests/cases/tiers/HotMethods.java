// Methods that are called often get compiled, whatever kind of call reaches them.
// compiled: HotMethods::fibonacci
// compiled: HotMethods$Counter::add
// compiled: HotMethods$Digits::applyAsInt
import java.util.function.IntUnaryOperator;

public class HotMethods {
    static final class Counter {
        private long total;

        synchronized void add(int amount) {
            try {
                total += 1000 / amount;
            } catch (ArithmeticException e) {
                total--;
            }
        }
    }

    static final class Digits implements IntUnaryOperator {
        @Override
        public int applyAsInt(int number) {
            return number < 10 ? number : number % 10 + applyAsInt(number / 10);
        }
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    public static void main(String[] args) {
        Counter counter = new Counter();
        IntUnaryOperator digits = new Digits();
        for (int i = 0; i < 500_000; i++) {
            counter.add(digits.applyAsInt(i));
        }
        System.out.println(fibonacci(30));
        System.out.println(counter.total);
    }
}
