// flags: -XX:+UseParallelGC -Xmx600m -XX:+VerifyBeforeGC
// modes: mixed
// While all that four threads allocate survives, Parallel has them allocate in the old generation. Once the objects die
// young again, it goes back to Eden, and the old objects keep the young ones that are stored in them.
import java.lang.management.*;
import java.util.stream.IntStream;

public class EverythingSurvives {
    static final int THREADS = 4, LENGTH = 12_000;
    static final MemoryPoolMXBean EDEN =
            ManagementFactory.getMemoryPoolMXBeans().stream().filter(it -> it.getName().contains("Eden")).findAny().get();
    static final Link[] HEADS = new Link[THREADS];
    static volatile boolean hasBypassed;
    static Object garbage;

    static final class Link {
        final Link next;
        int[] numbers;

        Link(Link next, int number, int length) {
            this.next = next;
            numbers = new int[length];
            numbers[length - 1] = number;
        }
    }

    static void build(int thread) {
        for (int i = 0; i < LENGTH; i++) {
            HEADS[thread] = new Link(HEADS[thread], i, 1 + i % 1500);
            if (i % 100 == 99 && EDEN.getUsage().getUsed() == 0) hasBypassed = true;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        var threads = IntStream.range(0, THREADS).mapToObj(i -> new Thread(() -> build(i))).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        System.out.println("bypassed Eden: " + hasBypassed);

        long sum = 0;
        for (int round = 0; round < 2; round++) {
            for (Link head : HEADS) {
                for (Link link = head; link != null; link = link.next) {
                    int number = link.numbers[link.numbers.length - 1];
                    sum += number;
                    garbage = new byte[2000];
                    link.numbers = new Link(null, number, 1 + round).numbers;
                }
            }
        }
        System.out.println("sum " + sum + ", back in Eden: " + (EDEN.getUsage().getUsed() > 0));
    }
}
