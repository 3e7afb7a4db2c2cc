// Branches, loops, switches and exceptions.
public class Control {
    static int branch(int a, long b) {
        return a > 10 && b != 0 ? a : -1;
    }

    static boolean unordered(double a, double b) {
        return !(a < b);
    }

    static int loop(int n) {
        int product = 1;
        for (int i = 1; i <= n; i++) {
            product *= i;
        }
        return product;
    }

    static int dense(int key) {
        return switch (key) {
            case 1 -> 10;
            case 2 -> 20;
            case 3 -> 30;
            case 4 -> 40;
            case 5 -> 50;
            case 6 -> 60;
            default -> 0;
        };
    }

    static int sparse(int key) {
        return switch (key) {
            case -100 -> 1;
            case 0 -> 2;
            case 1000 -> 3;
            default -> 0;
        };
    }

    static int throwAndCatch(RuntimeException exception, int value) {
        try {
            throw exception;
        } catch (RuntimeException caught) {
            return value;
        }
    }

    public static void main(String[] args) {
        RuntimeException exception = new RuntimeException();
        for (int i = 0; i < 300; i++) {
            branch(i, i);
            unordered(i, 100);
            loop(3);
            dense(i & 7);
            sparse(i);
            throwAndCatch(exception, i);
        }
    }
}
