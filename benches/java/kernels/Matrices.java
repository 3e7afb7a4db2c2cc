// Exercises nested loops over double[][]: matrix products and Gaussian elimination.
public class Matrices {
    private static final int SIZE = 120;

    static double[][] random(Rng rng) {
        double[][] matrix = new double[SIZE][SIZE];
        for (double[] row : matrix) {
            for (int j = 0; j < row.length; j++) {
                row[j] = rng.nextDouble() - 0.5;
            }
        }
        return matrix;
    }

    static double[][] multiply(double[][] a, double[][] b) {
        double[][] product = new double[a.length][b[0].length];
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < b[0].length; j++) {
                double sum = 0;
                for (int k = 0; k < b.length; k++) {
                    sum += a[i][k] * b[k][j];
                }
                product[i][j] = sum;
            }
        }
        return product;
    }

    /** Solves a x = b with partial pivoting, overwriting both arguments. */
    static double[] solve(double[][] a, double[] b) {
        int n = b.length;
        for (int column = 0; column < n; column++) {
            int pivot = column;
            for (int row = column + 1; row < n; row++) {
                if (Math.abs(a[row][column]) > Math.abs(a[pivot][column])) {
                    pivot = row;
                }
            }
            double[] pivotRow = a[pivot];
            a[pivot] = a[column];
            a[column] = pivotRow;
            double pivotValue = b[pivot];
            b[pivot] = b[column];
            b[column] = pivotValue;
            for (int row = column + 1; row < n; row++) {
                double factor = a[row][column] / pivotRow[column];
                for (int k = column; k < n; k++) {
                    a[row][k] -= factor * pivotRow[k];
                }
                b[row] -= factor * pivotValue;
            }
        }
        double[] x = new double[n];
        for (int row = n - 1; row >= 0; row--) {
            double rest = b[row];
            for (int k = row + 1; k < n; k++) {
                rest -= a[row][k] * x[k];
            }
            x[row] = rest / a[row][row];
        }
        return x;
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 140;
        Rng rng = new Rng(2);
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            double[][] a = random(rng), b = random(rng);
            for (double value : solve(multiply(a, b), a[round % SIZE])) {
                checksum = checksum * 31 + Double.doubleToLongBits(value);
            }
        }
        System.out.println("checksum " + checksum);
    }
}
