public class Shapes {
    sealed interface Shape permits Base, Point {
        int SIDES = 4;

        long area();

        default long twice() {
            return 2 * area() + secret();
        }

        private int secret() {
            return SIDES;
        }
    }

    abstract static non-sealed class Base implements Shape, Cloneable {
        protected final int width;
        volatile long uses;

        Base(int width) {
            this.width = width;
        }

        public long area() {
            return width + uses++;
        }

        Object copy() throws CloneNotSupportedException {
            return super.clone();
        }
    }

    static final class Box extends Base {
        private double height;
        Box next;

        Box(int width, Box next) {
            super(width > 0 ? width : 1);
            this.next = next;
            height = next == null ? 2 : next.height + 1;
        }

        @Override
        public long area() {
            return (long) (super.area() * height);
        }
    }

    record Point(int x, @Deprecated(since = "1") long y) implements Shape {
        public long area() {
            return x * y;
        }
    }

    enum Size { SMALL, LARGE }

    int offset = 3;

    class Inner {
        int value(Box box) {
            return offset + box.width + (int) box.height;
        }
    }

    public static long run(int n) throws Exception {
        Box box = new Box(n, n > 1 ? new Box(2, null) : null);
        Shape shape = n % 2 == 0 ? box : n > 0 ? new Point(n, 5) : (Shape) box.copy();
        Comparable<Shape> local = new Comparable<>() {
            public int compareTo(Shape other) {
                return other == shape ? n : -1;
            }
        };
        return shape.twice() * 31 + new Shapes().new Inner().value(box) + local.compareTo(box) + Size.values()[n & 1].ordinal();
    }
}
