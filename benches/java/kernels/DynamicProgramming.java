// Exercises int array loops: edit distance, 0/1 knapsack and a prime sieve with running counts.
public class DynamicProgramming {
    static int editDistance(int[] a, int[] b) {
        int[] previous = new int[b.length + 1], current = new int[b.length + 1];
        for (int j = 0; j <= b.length; j++) {
            previous[j] = j;
        }
        for (int i = 1; i <= a.length; i++) {
            current[0] = i;
            for (int j = 1; j <= b.length; j++) {
                int replace = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
                current[j] = Math.min(replace, Math.min(previous[j], current[j - 1]) + 1);
            }
            int[] spare = previous;
            previous = current;
            current = spare;
        }
        return previous[b.length];
    }

    static int knapsack(int[] weights, int[] values, int capacity) {
        int[] best = new int[capacity + 1];
        for (int item = 0; item < weights.length; item++) {
            for (int room = capacity; room >= weights[item]; room--) {
                int with = best[room - weights[item]] + values[item];
                if (with > best[room]) {
                    best[room] = with;
                }
            }
        }
        return best[capacity];
    }

    static int[] primeCounts(int limit) {
        boolean[] composite = new boolean[limit];
        for (int p = 2; p * p < limit; p++) {
            if (!composite[p]) {
                for (int multiple = p * p; multiple < limit; multiple += p) {
                    composite[multiple] = true;
                }
            }
        }
        int[] counts = new int[limit];
        for (int n = 2; n < limit; n++) {
            counts[n] = counts[n - 1] + (composite[n] ? 0 : 1);
        }
        return counts;
    }

    static int[] random(Rng rng, int length, int largest) {
        int[] numbers = new int[length];
        for (int i = 0; i < length; i++) {
            numbers[i] = 1 + rng.nextInt(largest);
        }
        return numbers;
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 120;
        Rng rng = new Rng(3);
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            checksum = checksum * 31 + editDistance(random(rng, 600, 4), random(rng, 700, 4));
            checksum = checksum * 31 + knapsack(random(rng, 100, 200), random(rng, 100, 900), 5000);
            checksum = checksum * 31 + primeCounts(100_000 + round)[rng.nextInt(100_000)];
        }
        System.out.println("checksum " + checksum);
    }
}
