// Threads that cannot start, tiny stacks, signals that come before a thread runs, and handlers that throw.
// flags: -Xlog:disable
// stderr: Exception: java.lang.IllegalStateException thrown from the UncaughtExceptionHandler in thread "failing"
import java.util.concurrent.locks.LockSupport;

public class ThreadLife {
    static void run(Thread thread) throws InterruptedException {
        thread.start();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        System.out.println(main.getName() + " " + main.getPriority() + " " + main.getThreadGroup().getParent().getName());
        Thread huge = new Thread(null, () -> { }, "huge", 1L << 60);
        try {
            huge.start();
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage().split(":")[0] + ", alive " + huge.isAlive());
        }
        run(new Thread(null, () -> System.out.println(String.format("a stack of %d byte", 1)), "tiny", 1));

        for (int i = 0; i < 200; i++) {
            Thread parker = new Thread(LockSupport::park);
            parker.start();
            if (i % 2 == 0) LockSupport.unpark(parker); else parker.interrupt();
            parker.join();
        }
        System.out.println("no early signal is lost");

        Thread failing = new Thread(() -> { throw new ArithmeticException(); }, "failing");
        failing.setUncaughtExceptionHandler((thread, e) -> { throw new IllegalStateException(); });
        run(failing);
        try {
            failing.start();
        } catch (IllegalThreadStateException e) {
            System.out.println("a thread starts once: " + failing.getState() + " " + failing.getThreadGroup());
        }
        main.interrupt();
        try {
            Thread.sleep(60_000);
        } catch (InterruptedException e) {
            System.out.println(e.getMessage() + " " + main.isInterrupted());
        }
    }
}
