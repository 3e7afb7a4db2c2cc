// Exercises recursion and small calls: N queens, integer partitions and the towers of Hanoi.
public class Recursion {
    static final class Queens {
        private final int size;
        private final boolean[] columns, rising, falling;

        Queens(int size) {
            this.size = size;
            columns = new boolean[size];
            rising = new boolean[2 * size];
            falling = new boolean[2 * size];
        }

        boolean isFree(int row, int column) {
            return !columns[column] && !rising[row + column] && !falling[row - column + size];
        }

        void mark(int row, int column, boolean taken) {
            columns[column] = rising[row + column] = falling[row - column + size] = taken;
        }

        int solutionsFrom(int row) {
            if (row == size) {
                return 1;
            }
            int solutions = 0;
            for (int column = 0; column < size; column++) {
                if (isFree(row, column)) {
                    mark(row, column, true);
                    solutions += solutionsFrom(row + 1);
                    mark(row, column, false);
                }
            }
            return solutions;
        }
    }

    static int partitions(int total, int largestPart) {
        if (total == 0) {
            return 1;
        }
        if (total < 0 || largestPart == 0) {
            return 0;
        }
        return partitions(total - largestPart, largestPart) + partitions(total, largestPart - 1);
    }

    static long hanoi(int discs, int from, int to, int spare, long trace) {
        if (discs == 0) {
            return trace;
        }
        trace = hanoi(discs - 1, from, spare, to, trace);
        return hanoi(discs - 1, spare, to, from, trace * 31 + from * 3 + to);
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 300;
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            checksum += new Queens(8 + round % 2).solutionsFrom(0);
            checksum += partitions(30 + round % 5, 20 + round % 7);
            checksum = hanoi(16 + round % 3, 0, 1, 2, checksum);
        }
        System.out.println("checksum " + checksum);
    }
}
