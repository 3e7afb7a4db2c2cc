// A program that polls its queue straight after its first System.gc() finds the reference there, and so in later rounds.
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

public class QueuedAfterCollection {
    public static void main(String[] args) {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        int found = 0;
        for (int round = 0; round < 5; round++) {
            WeakReference<Object> reference = new WeakReference<>(new Object(), queue);
            System.gc();
            if (queue.poll() == reference) found++;
        }
        System.out.println(found + " of 5");
    }
}
