// Churns a large live heap: a server that keeps the given megabytes of sessions, and replaces them at random until it
// has turned them over the given number of times. Every request also makes garbage that dies young.
// bench: skip
import java.util.ArrayList;
import java.util.List;

public class LiveChurn {
    record Item(int product, int[] history, Item next) {}

    static final class Session {
        static final int ITEMS = 6;
        /** With its name, items and token, where a header takes 12 bytes. */
        static final int SIZE = 1024;

        final String name;
        final byte[] token = new byte[336];
        Item cart;
        Session referrer;

        Session(long id, Rng rng) {
            name = "session-" + id;
            for (int i = 0; i < ITEMS; i++) cart = new Item(rng.nextInt(1000), new int[14], cart);
        }

        long answer() {
            List<String> lines = new ArrayList<>();
            for (Item item = cart; item != null; item = item.next()) lines.add(name + ": " + item.product());
            return String.join("\n", lines).length();
        }
    }

    public static void main(String[] args) {
        int megabytes = args.length > 0 ? Integer.parseInt(args[0]) : 1024;
        int turnovers = args.length > 1 ? Integer.parseInt(args[1]) : 4;
        Rng rng = new Rng(8);
        Session[] sessions = new Session[megabytes * ((1 << 20) / Session.SIZE)];
        for (int i = 0; i < sessions.length; i++) sessions[i] = new Session(i, rng);

        long checksum = 0;
        for (long request = 0; request < (long) turnovers * sessions.length; request++) {
            int index = rng.nextInt(sessions.length);
            checksum += sessions[index].answer();
            sessions[index].referrer = null;
            sessions[index] = new Session(request, rng);
            // Some sessions link to others, so that old objects refer to each other across the heap.
            if (request % 8 == 0) sessions[rng.nextInt(sessions.length)].referrer = sessions[index];
            checksum += sessions[index].answer();
        }
        System.out.println("checksum " + checksum);
    }
}
