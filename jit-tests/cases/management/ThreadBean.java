// The thread bean finds deadlocks, and tells what each thread holds, waits for and has used.
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.ReentrantLock;

public class ThreadBean {
    static final com.sun.management.ThreadMXBean BEAN =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object sink;

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void takeMonitors(Object first, Phaser both, Object second) {
        synchronized (first) {
            both.arriveAndAwaitAdvance();
            synchronized (second) {
                throw new AssertionError();
            }
        }
    }

    static void takeLocks(ReentrantLock first, Phaser both, ReentrantLock second) {
        first.lock();
        both.arriveAndAwaitAdvance();
        second.lock();
    }

    static void awaitDeadlocked(int count) throws InterruptedException {
        while (BEAN.findDeadlockedThreads() == null || BEAN.findDeadlockedThreads().length < count) Thread.sleep(5);
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println("deadlocked at first: " + Arrays.toString(BEAN.findDeadlockedThreads()));
        BEAN.setThreadContentionMonitoringEnabled(true);
        int live = BEAN.getThreadCount(), daemons = BEAN.getDaemonThreadCount();
        Object left = new StringBuilder(), right = new int[0];
        ReentrantLock up = new ReentrantLock(), down = new ReentrantLock();
        Phaser monitors = new Phaser(2), locks = new Phaser(2);
        Thread first = start("a", () -> takeMonitors(left, monitors, right));
        start("b", () -> takeMonitors(right, monitors, left));
        start("c", () -> takeLocks(up, locks, down));
        start("d", () -> takeLocks(down, locks, up));
        awaitDeadlocked(4);
        System.out.println("more threads: " + (BEAN.getThreadCount() - live) + " " + (BEAN.getDaemonThreadCount() - daemons));
        System.out.println("on monitors: " + BEAN.findMonitorDeadlockedThreads().length);
        long[] ids = BEAN.findDeadlockedThreads();
        Arrays.sort(ids);
        for (ThreadInfo info : BEAN.getThreadInfo(ids, true, true)) {
            System.out.println(info.getThreadName() + " " + info.getThreadState() + " on " + info.getLockInfo().getClassName()
                    + " of " + info.getLockOwnerName() + ", holding " + info.getLockedMonitors().length + " and "
                    + info.getLockedSynchronizers().length + ", in " + info.getStackTrace()[0].getMethodName());
        }
        Thread.sleep(30);
        ThreadInfo blocked = BEAN.getThreadInfo(first.getId());
        System.out.println("blocked: " + (blocked.getBlockedCount() > 0) + " " + (blocked.getBlockedTime() >= 20));
        System.out.println("frames unasked: " + blocked.getStackTrace().length);

        long before = BEAN.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 10_000; i++) sink = new byte[1008];
        System.gc();
        System.out.println("allocated, in 100,000 bytes: " + (BEAN.getCurrentThreadAllocatedBytes() - before) / 100_000);
        System.out.println("time: " + (BEAN.getCurrentThreadCpuTime() > 0) + " " + (BEAN.getThreadCpuTime(first.getId()) > 0));
        System.out.println("no such thread: " + BEAN.getThreadInfo(999_999) + " " + BEAN.getThreadAllocatedBytes(999_999));
        System.out.println("all are dumped: " + (BEAN.dumpAllThreads(false, false).length == BEAN.getAllThreadIds().length));
    }
}
