// flags: -Xmx32m -Xmn2m
// args: 1 40000
// modes: mixed
// collectors: all
// Eight threads rewire object graphs at random, and check them against models made of plain integers. They also pass
// subgraphs to each other, and use weak references, interned strings, identity hashes, locks and classes that get unloaded.
// The arguments are a seed, and either the steps for each thread or a time such as `600s`.
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.util.*;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntSupplier;

public class RewiredGraph {
    static final int THREADS = 8, NODES = 6000, ROOTS = 500, EDGES = 3, NONE = -1, STEPS_PER_CHECK = 4000;
    static final AtomicReferenceArray<Parcel> MAILBOXES = new AtomicReferenceArray<>(64);

    static final class Node {
        final int id, stamp;
        Node first;
        final Node[] rest = new Node[EDGES - 1];
        Object payload;
        WeakReference<Node> weak;

        Node(int id, int stamp) {
            this.id = id;
            this.stamp = stamp;
        }

        Node edge(int index) {
            return index == 0 ? first : rest[index - 1];
        }
    }

    /** A list that counts down to zero. */
    record Parcel(int count, Parcel next) {}

    /** Each instance comes from a loader of its own. */
    public static final class Guest implements IntSupplier {
        static int[] stamp;

        public Guest(int value) {
            stamp = new int[] {value};
        }

        @Override
        public int getAsInt() {
            return stamp[0];
        }
    }

    static final class GuestLoader extends ClassLoader {
        static Object guest(int stamp) throws Exception {
            try (InputStream file = RewiredGraph.class.getResourceAsStream("RewiredGraph$Guest.class")) {
                byte[] bytes = file.readAllBytes();
                Constructor<?> make = new GuestLoader().defineClass(null, bytes, 0, bytes.length).getConstructor(int.class);
                return make.newInstance(stamp);
            }
        }
    }

    static final class Rewirer {
        final SplittableRandom random;
        final Node[] roots = new Node[ROOTS];
        // The model, by node id. An id is used again only when the node that had it is unreachable.
        final int[] rootIds = new int[ROOTS], edges = new int[NODES * EDGES], free = new int[NODES];
        final int[] stamps = new int[NODES], hashes = new int[NODES], weakStamps = new int[NODES];
        int freeCount, lastStamp;

        Rewirer(long seed) {
            random = new SplittableRandom(seed);
            Arrays.fill(rootIds, NONE);
        }

        static void require(boolean holds, String what) {
            if (!holds) throw new AssertionError(what);
        }

        static int id(Node node) {
            return node == null ? NONE : node.id;
        }

        Node pick() {
            Node node = roots[random.nextInt(ROOTS)];
            for (int hops = random.nextInt(12); node != null && hops > 0; hops--) {
                int index = random.nextInt(EDGES);
                Node next = node.edge(index);
                require(id(next) == edges[node.id * EDGES + index], "an edge");
                if (next != null) node = next;
            }
            return node;
        }

        void link(Node from, int index, Node to) {
            if (index == 0) from.first = to;
            else from.rest[index - 1] = to;
            edges[from.id * EDGES + index] = id(to);
        }

        void attach(Node node) {
            Node holder = random.nextInt(8) == 0 ? null : pick();
            if (holder != null) {
                link(holder, random.nextInt(EDGES), node);
            } else {
                int index = random.nextInt(ROOTS);
                roots[index] = node;
                rootIds[index] = id(node);
            }
        }

        Object payload(int stamp) throws Exception {
            int kind = random.nextInt(4000);
            if (kind == 0) return GuestLoader.guest(stamp);
            if (kind < 200) return ("node " + stamp).intern();
            if (kind < 210) {
                Integer[] boxes = new Integer[1 + random.nextInt(kind == 200 ? 100_000 : 1000)];
                for (int i = 0; i < boxes.length; i += 50) boxes[i] = stamp + i;
                return boxes.clone();
            }
            int[] numbers = new int[random.nextInt(kind < 400 ? 600 : 30)];
            Arrays.fill(numbers, stamp);
            return numbers;
        }

        static boolean isIntact(Object payload, int stamp) {
            if (payload instanceof IntSupplier guest) return guest.getAsInt() == stamp;
            if (payload instanceof String text) return text == ("node " + stamp).intern();
            boolean holds = true;
            if (payload instanceof Integer[] boxes) {
                for (int i = 0; i < boxes.length; i += 50) holds &= boxes[i] == stamp + i;
            } else {
                for (int number : (int[]) payload) holds &= number == stamp;
            }
            return holds;
        }

        void create() throws Exception {
            Node node = new Node(free[--freeCount], ++lastStamp);
            stamps[node.id] = node.stamp;
            hashes[node.id] = random.nextInt(8) == 0 ? node.hashCode() : 0;
            synchronized (node) {
                node.payload = payload(node.stamp);
            }
            for (int index = 0; index < EDGES; index++) link(node, index, random.nextBoolean() ? pick() : null);
            attach(node);
        }

        void step() throws Exception {
            Node node = pick();
            int choice = random.nextInt(16);
            if (node == null || choice < 8) {
                if (freeCount > 0) create();
            } else if (choice < 12) {
                // For a while only a local variable holds it, which is what a concurrent marker can miss.
                int index = random.nextInt(EDGES);
                Node moved = node.edge(index);
                link(node, index, null);
                node.payload = payload(node.stamp);
                attach(moved);
            } else if (choice == 12) {
                Node other = pick();
                if (other == null) return;
                System.arraycopy(other.rest, 0, node.rest, 0, EDGES - 1);
                System.arraycopy(edges, other.id * EDGES + 1, edges, node.id * EDGES + 1, EDGES - 1);
            } else if (choice == 13) {
                Node target = pick();
                node.weak = new WeakReference<>(target);
                weakStamps[node.id] = target == null ? 0 : target.stamp;
            } else if (choice == 14) {
                Node target = node.weak == null ? null : node.weak.get();
                require(target == null || isIntact(target.payload, target.stamp), "a weakly held payload");
            } else {
                Parcel sent = null;
                for (int count = 0, length = random.nextInt(40); count < length; count++) sent = new Parcel(count, sent);
                for (Parcel got = MAILBOXES.getAndSet(random.nextInt(64), sent); got != null; got = got.next()) {
                    require(got.count() == (got.next() == null ? 0 : got.next().count() + 1), "a parcel");
                }
            }
        }

        /** Compares all that is reachable with the model, and frees the other ids. */
        void check() {
            Node[] seen = new Node[NODES];
            ArrayDeque<Node> unchecked = new ArrayDeque<>();
            Set<Integer> liveStamps = new HashSet<>();
            for (int index = 0; index < ROOTS; index++) {
                require(id(roots[index]) == rootIds[index], "a root");
                if (roots[index] != null) unchecked.add(roots[index]);
            }
            for (Node node; (node = unchecked.poll()) != null; ) {
                require(seen[node.id] == null || seen[node.id] == node, "a node's identity");
                if (seen[node.id] != null) continue;
                seen[node.id] = node;
                liveStamps.add(node.stamp);
                require(node.stamp == stamps[node.id] && isIntact(node.payload, node.stamp), "a payload");
                require(hashes[node.id] == 0 || hashes[node.id] == node.hashCode(), "a hash");
                for (int index = 0; index < EDGES; index++) {
                    require(id(node.edge(index)) == edges[node.id * EDGES + index], "an edge");
                    if (node.edge(index) != null) unchecked.add(node.edge(index));
                }
            }
            freeCount = 0;
            for (int id = 0; id < NODES; id++) {
                if (seen[id] == null) {
                    free[freeCount++] = id;
                } else if (seen[id].weak != null) {
                    Node target = seen[id].weak.get();
                    int stamp = weakStamps[id];
                    require(target == null ? !liveStamps.contains(stamp) : target.stamp == stamp, "a weak reference");
                }
            }
        }

        void run(long steps, long nanoseconds) throws Exception {
            long start = System.nanoTime();
            for (long done = 0; done < steps && System.nanoTime() - start < nanoseconds; done += STEPS_PER_CHECK) {
                check();
                for (int i = 0; i < STEPS_PER_CHECK; i++) step();
            }
            check();
        }
    }

    public static void main(String[] args) throws Exception {
        boolean isTimed = args[1].endsWith("s");
        long seed = Long.parseLong(args[0]), amount = Long.parseLong(args[1].replace("s", ""));
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            Rewirer rewirer = new Rewirer(seed * THREADS + i);
            threads[i] = new Thread(() -> {
                try {
                    rewirer.run(isTimed ? Long.MAX_VALUE : amount, isTimed ? amount * 1_000_000_000 : Long.MAX_VALUE);
                } catch (Throwable fault) {
                    fault.printStackTrace();
                    System.exit(1);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println("every graph agrees with its model");
    }
}
