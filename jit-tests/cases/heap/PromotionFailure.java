// A minor collection that fills the old generation midway loses nothing: not a field, a hash or a lock.
// flags: -XX:+UseSerialGC -Xms24m -Xmx24m -Xmn16m -XX:+VerifyAfterGC
import java.lang.ref.WeakReference;

public class PromotionFailure {
    static final class Link {
        final Link next;
        final int hash = hashCode();
        final int[] payload = new int[100];
        final WeakReference<Link> back;

        Link(Link next, int number) {
            this.next = next;
            back = new WeakReference<>(next);
            payload[99] = number;
        }
    }

    static volatile Object sink;

    public static void main(String[] args) {
        // Nothing is promoted for a while, so the collector expects little.
        for (int i = 0; i < 20_000; i++) sink = new byte[8192];
        System.gc();
        Link head = new Link(null, 0);
        int length = 24_000, intact = 0;
        synchronized (head) {
            Link tail = head;
            for (int i = 1; i < length; i++) head = new Link(head, i);
            for (int i = 0; i < 1000; i++) sink = new byte[8192];
            System.out.println("still locked: " + Thread.holdsLock(tail));
        }
        for (Link link = head; link != null; link = link.next) {
            if (link.payload[99] == --length && link.hash == link.hashCode() && link.back.get() == link.next) intact++;
        }
        System.out.println("intact: " + intact);
    }
}
