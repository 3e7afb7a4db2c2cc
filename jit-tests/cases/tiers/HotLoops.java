// A method that is called only once moves to compiled code in the middle of its loop.
// osr: HotLoops::longestCollatzChain
// osr: HotLoops::countPrimes
public class HotLoops {
    static int longestCollatzChain(int limit) {
        int best = 1, bestLength = 0;
        for (int start = 1; start < limit; start++) {
            int length = 0;
            for (long n = start; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
                length++;
            }
            if (length > bestLength) {
                best = start;
                bestLength = length;
            }
        }
        return best;
    }

    static int countPrimes(int limit) {
        boolean[] composite = new boolean[limit];
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (!composite[n]) {
                count++;
                for (int multiple = 2 * n; multiple < limit; multiple += n) {
                    composite[multiple] = true;
                }
            }
        }
        return count;
    }

    public static void main(String[] args) {
        System.out.println(longestCollatzChain(100_000));
        System.out.println(countPrimes(1_000_000));
    }
}
