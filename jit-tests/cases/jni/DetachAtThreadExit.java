// Libraries often detach a thread from a pthread key's destructor, after its other locals are gone.
// Java code still runs there, loads classes and gets compiled.
public class DetachAtThreadExit {
    static class Base {}

    static class Late extends Base {
        static long sum(int count) {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += i;
            return sum;
        }
    }

    static Thread visitor;

    static void early() {
        visitor = Thread.currentThread();
        System.out.println("early " + new java.util.TreeMap<String, String>());
        for (int i = 0; i < 100_000; i++) visitor.isDaemon();
    }

    static void late() {
        System.out.println("late " + Late.sum(1_000_000) + ", same thread " + (visitor == Thread.currentThread()));
    }

    static native void runThread();

    public static void main(String[] args) {
        System.loadLibrary("DetachAtThreadExit");
        runThread();
        System.out.println("alive " + visitor.isAlive());
    }
}
