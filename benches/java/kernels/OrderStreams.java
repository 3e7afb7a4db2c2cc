// Exercises lambdas, stream pipelines and collectors over a list of orders.
import java.util.*;
import java.util.stream.*;

public class OrderStreams {
    enum Status { OPEN, SHIPPED, RETURNED }

    record Line(String product, int quantity, int unitPrice) {
        long amount() { return (long) quantity * unitPrice; }
    }

    record Order(int id, int customer, Status status, List<Line> lines) {
        long total() { return lines.stream().mapToLong(Line::amount).sum(); }
    }

    static List<Order> generate(Rng rng) {
        String[] products = rng.nextWords(300);
        return IntStream.range(0, 4000)
                .mapToObj(id -> new Order(id, rng.nextInt(500), Status.values()[rng.nextInt(3)],
                        Stream.generate(() -> new Line(products[rng.nextSkewed(300)], 1 + rng.nextInt(9), 50 + rng.nextInt(5000)))
                                .limit(1 + rng.nextInt(5))
                                .toList()))
                .toList();
    }

    static long analyse(List<Order> orders, long threshold) {
        Map<String, Long> revenue = orders.stream()
                .filter(order -> order.status() != Status.RETURNED)
                .flatMap(order -> order.lines().stream())
                .collect(Collectors.groupingBy(Line::product, Collectors.summingLong(Line::amount)));
        String bestSellers = revenue.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(10)
                .map(Map.Entry::getKey)
                .collect(Collectors.joining(","));
        long bigSpenders = orders.stream()
                .filter(order -> order.total() > threshold)
                .map(Order::customer)
                .distinct()
                .count();
        long bulkOrders = orders.stream()
                .filter(order -> order.lines().stream().anyMatch(line -> line.quantity() > threshold % 9))
                .count();
        long weighted = IntStream.range(0, orders.size())
                .filter(i -> i % 3 != threshold % 3)
                .mapToLong(i -> (long) i * orders.get(i).customer())
                .reduce(0, (a, b) -> a * 3 + b);
        return bestSellers.hashCode() + bigSpenders * 7 + bulkOrders * 11 + weighted;
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 110;
        List<Order> orders = generate(new Rng(8));
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            checksum = checksum * 31 + analyse(orders, 20_000 + round * 37L);
        }
        System.out.println("checksum " + checksum);
    }
}
