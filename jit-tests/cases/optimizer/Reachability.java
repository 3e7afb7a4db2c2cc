// What the collector and other threads may do to an optimised loop: clear its referent, but not take what it has fenced.
// flags: -Xbatch -XX:Tier4InvocationThreshold=200 -XX:Tier4BackEdgeThreshold=2000 -Xmn4m
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

public class Reachability {
    static Object strong;
    static byte[] garbage;
    static WeakReference<Object> watched;
    static boolean released;

    static int rounds, total;

    static Object watch() {
        Object object = new Object();
        watched = new WeakReference<>(object);
        return object;
    }

    static boolean survivesWhileFenced(int megabytes) {
        Object object = watch();
        for (int i = 0; i <= megabytes * 16; i++) garbage = new byte[megabytes == 0 ? 1 : 65536];
        boolean survived = watched.get() != null;
        Reference.reachabilityFence(object);
        return survived;
    }

    /** The field is read before it is written in each iteration, so the read must stay in the loop. */
    static void accumulate(int count) {
        for (int i = 0; i < count; i++) total = total * 31 + i;
    }

    public static void main(String[] args) throws InterruptedException {
        int survived = 0;
        for (int i = 0; i < 3000; i++) survived += survivesWhileFenced(i % 100 == 0 ? 5 : 0) ? 1 : 0;
        System.out.println("survived while fenced: " + survived);

        strong = watch();
        WeakReference<Object> weak = watched;
        Thread releaser = new Thread(() -> {
            try {
                Thread.sleep(100);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            strong = null;
            while (!weak.refersTo(null)) System.gc();
            released = true;
        });
        releaser.start();
        while (weak.get() != null) rounds++;
        while (!released) Thread.onSpinWait();
        System.out.println("saw the referent go");

        for (int i = 0; i < 1000; i++) accumulate(50);
        System.out.println(total);
    }
}
