// Collections, boxes, big numbers, streams, and plain loops over arrays.
import java.math.*;
import java.util.*;
import java.util.stream.*;

public class Data {
    record Pair(int number, String word) {}

    static final String[] WORDS = new Rng(3).nextWords(256);
    static final int[] NUMBERS = new Random(3).ints(1000, 0, 1000).toArray();
    static final byte[] BYTES = String.join(" ", WORDS).getBytes();
    static final List<Integer> BOXES = Arrays.stream(NUMBERS).boxed().collect(Collectors.toList());

    static long bigDecimal(int n) {
        BigDecimal rate = new BigDecimal("1.0725"), parts = BigDecimal.valueOf(7);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += BigDecimal.valueOf(i, 2).multiply(rate).divide(parts, 4, RoundingMode.HALF_EVEN).add(rate).longValue();
        }
        return sum;
    }

    static long bigInteger(int n) {
        BigInteger big = BigInteger.valueOf(7).pow(200);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += big.add(BigInteger.valueOf(i)).multiply(big).divide(big.shiftRight(100)).toString().length();
        }
        return sum;
    }

    static long hashMap(int n) {
        Map<Integer, Integer> map = new HashMap<>();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += map.merge(i * 31 & 4095, 1, Integer::sum);
        }
        return sum;
    }

    static long recordKeys(int n) {
        Set<Pair> set = new HashSet<>();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += set.add(new Pair(i & 15, WORDS[i >> 4 & 255])) ? 1 : 2;
        }
        return sum;
    }

    static long treeMap(int n) {
        TreeMap<String, Integer> map = new TreeMap<>();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            map.put(WORDS[i & 255], i);
            sum += map.floorEntry(WORDS[i & 127]).getValue();
        }
        return sum;
    }

    static long smallLists(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            List<String> list = new ArrayList<>(List.of(WORDS[i & 255], WORDS[i & 15]));
            list.add("last");
            for (String word : list.toArray(new String[0])) {
                sum += word.length();
            }
        }
        return sum;
    }

    static long iteration(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            for (int number : BOXES) {
                sum += number;
            }
        }
        return sum;
    }

    static long priorityQueue(int n) {
        PriorityQueue<Integer> queue = new PriorityQueue<>(BOXES);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int least = queue.poll();
            queue.add(least + NUMBERS[i % 1000]);
            sum += least;
        }
        return sum;
    }

    static long shortStreams(int n) {
        List<String> words = List.of(WORDS).subList(0, 8);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += words.stream().filter(word -> word.length() > 4).map(String::length).collect(Collectors.toList()).size();
        }
        return sum;
    }

    static long sort(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int[] copy = NUMBERS.clone();
            Arrays.sort(copy);
            sum += copy[i];
        }
        return sum;
    }

    static long boxing(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Long total = sum;
            Integer next = i;
            sum = total + Optional.of(next).map(x -> x & 1023).orElse(0);
        }
        return sum;
    }

    static long smallCopies(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += Arrays.copyOf(NUMBERS, 4 + (i & 7))[3] + Arrays.copyOfRange(WORDS, i & 63, (i & 63) + 4)[1].length();
        }
        return sum;
    }

    static long matrices(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int[][] grid = new int[3][4];
            grid[i % 3][i & 3] = i;
            sum += grid[1][1];
        }
        return sum;
    }

    static long sums(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int total = 0, largest = 0;
            for (int number : NUMBERS) {
                total += number * i;
                largest = Math.max(largest, number);
            }
            sum += total + largest;
        }
        return sum;
    }

    static long countBytes(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            for (byte next : BYTES) {
                sum += next == ' ' ? 1 : 0;
            }
        }
        return sum;
    }

    static long math(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            double x = i * 0.001;
            sum += Math.round(Math.max(Math.sin(x), Math.exp(-x)) * 100) + Math.floorMod(i, 7) + Math.multiplyExact(i, 3);
        }
        return sum;
    }

    static long random(int n) {
        Random random = new Random(n);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += random.nextInt(100) + (long) (random.nextDouble() * 10);
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Loops loops = new Loops(args);
        loops.run("big-decimal", 50_000, Data::bigDecimal);
        loops.run("big-integer", 3_000, Data::bigInteger);
        loops.run("hash-map", 300_000, Data::hashMap);
        loops.run("record-keys", 200_000, Data::recordKeys);
        loops.run("tree-map", 100_000, Data::treeMap);
        loops.run("small-lists", 200_000, Data::smallLists);
        loops.run("iteration", 5_000, Data::iteration);
        loops.run("priority-queue", 200_000, Data::priorityQueue);
        loops.run("short-streams", 30_000, Data::shortStreams);
        loops.run("sort", 300, Data::sort);
        loops.run("boxing", 1_000_000, Data::boxing);
        loops.run("small-copies", 500_000, Data::smallCopies);
        loops.run("matrices", 30_000, Data::matrices);
        loops.run("sums", 10_000, Data::sums);
        loops.run("count-bytes", 5_000, Data::countBytes);
        loops.run("math", 200_000, Data::math);
        loops.run("random", 500_000, Data::random);
    }
}
