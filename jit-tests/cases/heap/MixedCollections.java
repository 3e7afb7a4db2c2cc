// Without a full collection, G1 finds the garbage that is scattered through old regions and reclaims it, clears old weak
// references, and unloads classes. What is left is intact, although it has moved.
// flags: -XX:+UseG1GC -Xms96m -Xmx96m -Xmn4m -XX:InitiatingHeapOccupancyPercent=10 -XX:-G1UseAdaptiveIHOP -XX:MaxGCPauseMillis=5 -XX:ParallelGCThreads=5 -XX:ConcGCThreads=3 -XX:+VerifyAfterGC
// modes: mixed
import java.lang.management.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.*;

public class MixedCollections {
    static final int NODES = 40_000, KEPT_ONE_IN = 4, MB = 1 << 20;

    static final class Node {
        final String name;
        final int hash = hashCode();
        final int[] payload = new int[230];
        Node partner;

        Node(int number) {
            name = ("node " + number).intern();
            payload[229] = number;
        }
    }

    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        GarbageCollectorMXBean full = collectors.stream().filter(it -> it.getName().equals("G1 Old Generation")).findAny().get();
        List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans().stream().filter(it -> it.getType() == MemoryType.HEAP)
                .sorted(Comparator.comparing(MemoryPoolMXBean::getName)).toList();
        pools.forEach(pool -> System.out.println(pool.getName() + ", at most " + pool.getUsage().getMax()));
        System.out.println("heap, at most " + ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getMax());

        Node[] nodes = new Node[NODES];
        Arrays.setAll(nodes, Node::new);
        Object guest = Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {Runnable.class}, (it, method, rest) -> null);
        WeakReference<Object> guestClass = new WeakReference<>(guest.getClass());
        WeakReference<Node> dying = new WeakReference<>(nodes[1]), living = new WeakReference<>(nodes[0]);
        System.gc();
        long fullCollections = full.getCollectionCount();
        guest = null;
        for (int i = 0; i < NODES; i++) if (i % KEPT_ONE_IN != 0) nodes[i] = null;

        // Old objects keep being pointed at each other, while the sets that remember that are built and used.
        Random random = new Random(1);
        int[] partners = new int[NODES];
        while (pools.get(1).getUsage().getUsed() > 24 * MB || !guestClass.refersTo(null) || !dying.refersTo(null)) {
            for (int i = 0; i < 500; i++) {
                int one = random.nextInt(NODES / KEPT_ONE_IN) * KEPT_ONE_IN;
                partners[one] = random.nextInt(NODES / KEPT_ONE_IN) * KEPT_ONE_IN;
                nodes[one].partner = nodes[partners[one]];
                sink = new byte[2000];
            }
            Thread.sleep(1);
        }

        int intact = 0;
        for (int i = 0; i < NODES; i += KEPT_ONE_IN) {
            Node node = nodes[i];
            boolean hasItsPartner = node.partner == null || node.partner == nodes[partners[i]];
            if (hasItsPartner && node.name == ("node " + i).intern() && node.hash == node.hashCode() && node.payload[229] == i) intact++;
        }
        System.out.println(intact + " intact, weak reference kept: " + living.refersTo(nodes[0]));
        System.out.println(full.getCollectionCount() - fullCollections + " full collections");
    }
}
