public class Control {
    static int trail;

    static int choose(int n) {
        switch (n) {
            case 0: n += 10;
            case 1: return n + 1;
            case 2, 3: break;
            default: n = -n;
        }
        return switch (n * 100) {
            case -10000 -> 1;
            case 200 -> 2;
            case 700 -> n > 0 && trail != 0 || n == 4 ? 3 : 4;
            default -> 5;
        };
    }

    static int guarded(int n) {
        try {
            if (n == 2) throw new IllegalStateException();
            return 10 / n;
        } catch (ArithmeticException | IllegalStateException e) {
            return e instanceof ArithmeticException ? -1 : -2;
        } finally {
            trail = trail * 3 + n;
        }
    }

    static synchronized long descend(int depth, long sum) {
        Fuel.burn();
        return depth <= 0 ? sum : descend(depth - 1, sum * 2 + depth);
    }

    static int words(String word) {
        return switch (word) {
            case "one" -> 1;
            case "two" -> 2;
            default -> word.length();
        };
    }

    public static long run(int n) {
        long sum = choose(n) + words(n == 1 ? "one" : "three");
        int i = 0;
        do {
            Fuel.burn();
            if (i == n) continue;
            sum = sum * 7 + guarded(i);
        } while (++i < 4);
        return sum + descend(n & 3, trail);
    }
}
