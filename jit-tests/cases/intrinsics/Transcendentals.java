// Math's functions: the special cases, the results that must be exact, nearness to StrictMath, and
// the same bits however they are called. Also the remainder of whole and other floats.
import java.lang.reflect.Method;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

public class Transcendentals {
    static final double[] SPECIAL = {0.0, -0.0, 1, -1, 2, -2, 0.5, -3, Double.MIN_VALUE, Double.MAX_VALUE, 0x1p63, -0x1p53,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    /** Whether the specification leaves no choice of result. */
    static boolean isExact(double result) {
        return !Double.isFinite(result) || result == 0 || Math.abs(result) == 1;
    }

    static boolean agrees(double result, double strict) {
        return isExact(strict) ? Double.compare(result, strict) == 0 : Math.abs(result - strict) <= 2 * Math.ulp(strict);
    }

    static void check(String name, DoubleUnaryOperator function, DoubleUnaryOperator strict) throws Exception {
        Method reflected = Math.class.getMethod(name, double.class);
        Random random = new Random(5);
        int faults = 0;
        for (int i = 0; i < 20_000; i++) {
            double x = i < SPECIAL.length ? SPECIAL[i] : Math.scalb(random.nextDouble() - 0.3, random.nextInt(40) - 10);
            double result = function.applyAsDouble(x), expected = strict.applyAsDouble(x);
            if (!agrees(result, expected) && (i < SPECIAL.length || !(Math.abs(result - expected) <= Math.ulp(expected)))) faults++;
            if (i % 16 == 0 && !reflected.invoke(null, x).equals(result)) faults++;
        }
        System.out.println(name + " " + faults + " " + function.applyAsDouble(1) + " " + function.applyAsDouble(Math.PI) + " " + function.applyAsDouble(100));
    }

    public static void main(String[] args) throws Exception {
        check("sin", x -> Math.sin(x), StrictMath::sin);
        check("cos", x -> Math.cos(x), StrictMath::cos);
        check("tan", x -> Math.tan(x), StrictMath::tan);
        check("exp", x -> Math.exp(x), StrictMath::exp);
        check("log", x -> Math.log(x), StrictMath::log);
        check("log10", x -> Math.log10(x), StrictMath::log10);
        int faults = 0;
        long remainders = 0;
        for (double x : SPECIAL) {
            for (double y : SPECIAL) {
                if (!agrees(Math.pow(x, y), StrictMath.pow(x, y))) System.out.println("pow " + x + " " + y + " " + Math.pow(x, y));
                for (double scale : new double[] {1, 7, 1e15 + 1, 0.3}) {
                    remainders = remainders * 31 + Double.hashCode(x * scale % y) + Float.hashCode((float) x % (float) (y * scale));
                }
            }
        }
        for (int base = -40; base <= 40; base++) {
            long power = 1;
            for (int exponent = 0; exponent < 53 && Math.abs(power) < 1L << 53; exponent++, power *= base) {
                if (Math.pow(base, exponent) != power) faults++;
            }
        }
        for (int exponent = 0; exponent <= 22; exponent++) {
            if (Math.log10(Double.parseDouble("1e" + exponent)) != exponent) faults++;
        }
        System.out.println("inexact " + faults + "\nremainders " + remainders);
    }
}
