// Threads rewire a graph of objects at random, and check it against a model made of numbers. Bursts of
// long-lived data in a nearly full heap make promotions fail, and make full collections overflow into Eden.
// flags: -Xms16m -Xmx16m -Xmn8m -XX:+VerifyAfterGC
import java.lang.ref.WeakReference;
import java.util.Random;

public class GraphAgainstModel extends Thread {
    static final int NODES = 3000, EDGES = 3;

    static final class Node {
        final int id;
        final int hash = hashCode();
        final Node[] edges = new Node[EDGES];
        WeakReference<Node> weak;
        long[] payload = {0};

        Node(int id) {
            this.id = id;
        }
    }

    final Random random;
    final Node[] nodes = new Node[NODES];
    final int[][] targets = new int[NODES][EDGES + 1];
    final long[] stamps = new long[NODES];
    int faults;

    GraphAgainstModel(int seed) {
        random = new Random(seed);
    }

    void rewire(int id, int edge) {
        Node node = nodes[id], target = nodes[targets[id][edge] = random.nextInt(NODES)];
        if (edge == EDGES) node.weak = new WeakReference<>(target);
        else node.edges[edge] = target;
    }

    void check(Node node) {
        boolean isSound = node.hash == node.hashCode() && node.payload[node.payload.length - 1] == stamps[node.id];
        for (int edge = 0; edge < EDGES; edge++) isSound &= node.edges[edge] == nodes[targets[node.id][edge]];
        if (!isSound || node.weak.get() != nodes[targets[node.id][EDGES]]) faults++;
    }

    @Override
    public void run() {
        for (int id = 0; id < NODES; id++) nodes[id] = new Node(id);
        for (int i = 0; i < NODES * (EDGES + 1); i++) rewire(i % NODES, i / NODES);
        for (int step = 0; step < 60_000; step++) {
            Node node = nodes[random.nextInt(NODES)];
            synchronized (node) {
                node.payload = new long[1 + random.nextInt(step / 10_000 % 2 == 0 ? 8 : 200)];
                node.payload[node.payload.length - 1] = stamps[node.id] = random.nextLong();
            }
            rewire(node.id, random.nextInt(EDGES + 1));
            check(nodes[random.nextInt(NODES)]);
        }
        for (Node node : nodes) check(node);
    }

    public static void main(String[] args) throws InterruptedException {
        GraphAgainstModel[] workers = new GraphAgainstModel[3];
        for (int i = 0; i < workers.length; i++) (workers[i] = new GraphAgainstModel(i)).start();
        for (GraphAgainstModel worker : workers) {
            worker.join();
            System.out.println("faults: " + worker.faults);
        }
    }
}
