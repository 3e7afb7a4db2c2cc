// BigInteger's products, squares and modular powers, for odd and even numbers of digits, and for
// digits of all ones, which carry the furthest.
// stress: 1009
import java.math.BigInteger;
import java.util.Random;

public class BigProducts {
    static final Random RANDOM = new Random(7);

    static BigInteger number(int digits, int kind) {
        BigInteger limit = BigInteger.ONE.shiftLeft(32 * digits);
        return switch (kind) {
            case 0 -> limit.subtract(BigInteger.ONE);
            case 1 -> limit.shiftRight(32).add(BigInteger.TWO).setBit(0);
            default -> new BigInteger(32 * digits, RANDOM).setBit(0);
        };
    }

    public static void main(String[] args) {
        long products = 0, squares = 0, powers = 0;
        for (int digits = 1; digits < 300; digits += digits < 40 ? 1 : 29) {
            for (int kind = 0; kind < 3; kind++) {
                BigInteger value = number(digits, kind);
                for (int other = 1; other < 100; other += other < 14 ? 1 : 21) {
                    products = products * 31 + value.multiply(number(other, (kind + other) % 3)).hashCode();
                }
                squares = squares * 31 + value.multiply(value).hashCode() + value.pow(3).hashCode();
                for (BigInteger base : new BigInteger[] {value.subtract(BigInteger.ONE), number(digits + 1, 2), BigInteger.TWO}) {
                    powers = powers * 31 + base.modPow(number(1, 2), value).hashCode();
                }
            }
        }
        System.out.println("products " + products + "\nsquares " + squares + "\npowers " + powers);
        for (int exponent : new int[] {521, 523, 607}) {
            System.out.println(exponent + " " + BigInteger.TWO.pow(exponent).subtract(BigInteger.ONE).isProbablePrime(20));
        }
    }
}
