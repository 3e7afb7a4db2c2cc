// When G1 runs out of regions to copy to, the objects that are left stay in place and lose nothing.
// flags: -XX:+UseG1GC -Xms32m -Xmx32m -Xmn28m -XX:G1ReservePercent=0 -XX:ParallelGCThreads=3 -XX:+VerifyAfterGC
// modes: mixed
import java.lang.ref.WeakReference;

public class EvacuationFailure {
    record Link(Link next, WeakReference<Link> weakNext, String name, int[] payload) {}

    static volatile Object sink;

    static void makeGarbage(int megabytes) {
        for (int i = 0; i < megabytes * 128; i++) sink = new byte[8192];
    }

    public static void main(String[] args) {
        // Nothing survives for a while, so the collector leaves little room for survivors.
        makeGarbage(200);
        Link head = null;
        int length = 16_000, intact = 0;
        for (int i = 0; i < length; i++) {
            head = new Link(head, new WeakReference<>(head), ("link " + i).intern(), new int[200]);
            head.payload()[199] = System.identityHashCode(head);
        }
        makeGarbage(100);
        for (Link link = head; link != null; link = link.next()) {
            boolean isNamed = link.name() == ("link " + --length).intern();
            if (isNamed && link.weakNext().get() == link.next() && link.payload()[199] == System.identityHashCode(link)) intact++;
        }
        System.out.println(intact + " intact");
    }
}
