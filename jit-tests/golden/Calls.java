// Direct, inlined, virtual and interface calls.
public class Calls {
    interface Shape {
        int corners();
    }

    static class Square implements Shape {
        public int corners() {
            return 4;
        }
    }

    static class Kite extends Square {}

    static class Triangle extends Square {
        public int corners() {
            return 3;
        }
    }

    static int twice(int a) {
        return a + a;
    }

    static int inlined(int a) {
        return twice(a) + 1;
    }

    static int recursive(int n) {
        return n == 0 ? 0 : n + recursive(n - 1);
    }

    static long manyArguments(int n, int a, int b, int c, int d, int e, long f, double g) {
        return n == 0 ? f : manyArguments(0, b, a, 1, d, e, f, g);
    }

    static int oneClass(Square square) {
        return square.corners();
    }

    static int manyClasses(Square square) {
        return square.corners();
    }

    static int throughInterface(Shape shape) {
        return shape.corners();
    }

    public static void main(String[] args) {
        Square[] squares = {new Square(), new Kite(), new Triangle()};
        for (int i = 0; i < 300; i++) {
            inlined(i);
            recursive(1);
            manyArguments(1, i, i, i, i, i, i, i);
            oneClass(squares[0]);
            manyClasses(squares[i % 3]);
            throughInterface(squares[i % 3]);
        }
    }
}
