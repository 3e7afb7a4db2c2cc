// Exercises allocation from four threads at once, each keeping a sliding window of recent lists alive.
public class ThreadedAllocation {
    record Cell(int[] payload, Cell next) {}

    static final class Worker extends Thread {
        private final Rng rng;
        private final int lists;
        private final Cell[] window = new Cell[1024];
        long checksum;

        Worker(int seed, int lists) {
            this.rng = new Rng(seed);
            this.lists = lists;
        }

        @Override
        public void run() {
            for (int i = 0; i < lists; i++) {
                int slot = i % window.length;
                for (Cell cell = window[slot]; cell != null; cell = cell.next()) {
                    checksum = checksum * 31 + cell.payload()[0] + cell.payload().length;
                }
                Cell head = null;
                for (int cells = 1 + rng.nextInt(40); cells > 0; cells--) {
                    int[] payload = new int[1 + (i + cells) % 16];
                    payload[0] = i ^ cells;
                    head = new Cell(payload, head);
                }
                window[slot] = head;
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int listsPerThread = args.length > 0 ? Integer.parseInt(args[0]) : 250_000;
        Worker[] workers = new Worker[4];
        for (int i = 0; i < workers.length; i++) {
            workers[i] = new Worker(11 + i, listsPerThread);
            workers[i].start();
        }
        for (Worker worker : workers) {
            worker.join();
            System.out.println("checksum " + worker.checksum);
        }
    }
}
