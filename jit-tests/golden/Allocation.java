// Objects and arrays from the thread's allocation buffer.
public class Allocation {
    static class Point {
        int x, y;
    }

    static Point object(int x) {
        Point point = new Point();
        point.x = x;
        return point;
    }

    static int[] array(int length) {
        return new int[length];
    }

    static Point[] smallArray() {
        return new Point[2];
    }

    static int[][] matrix(int rows) {
        return new int[rows][3];
    }

    public static void main(String[] args) {
        for (int i = 0; i < 300; i++) {
            object(i);
            array(i);
            smallArray();
            matrix(2);
        }
    }
}
