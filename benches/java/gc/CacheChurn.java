// Exercises a large live heap with old-to-young stores: an LRU cache whose entries are replaced and updated.
import java.util.*;

public class CacheChurn {
    record Visit(int page, long time) {}

    static final class Profile {
        final String name;
        final byte[] avatar;
        final Visit[] recent = new Visit[4];
        int visits;

        Profile(long key, int avatarSize) {
            name = "user-" + key;
            avatar = new byte[avatarSize];
            avatar[avatarSize - 1] = (byte) key;
        }

        void record(Visit visit) {
            recent[visits++ % recent.length] = visit;
        }

        long digest() {
            long digest = name.length() + avatar[avatar.length - 1];
            for (Visit visit : recent) {
                digest += visit == null ? 0 : visit.page() + visit.time();
            }
            return digest;
        }
    }

    public static void main(String[] args) {
        int capacity = args.length > 0 ? Integer.parseInt(args[0]) : 25_000;
        Map<Long, Profile> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Long, Profile> eldest) {
                return size() > capacity;
            }
        };
        Rng rng = new Rng(10);
        long misses = 0;
        for (long time = 0; time < capacity * 5L; time++) {
            long key = rng.nextInt(capacity * 2);
            Profile profile = cache.get(key);
            if (profile == null) {
                profile = new Profile(key, 500 + rng.nextInt(4000));
                cache.put(key, profile);
                misses++;
            }
            profile.record(new Visit(rng.nextInt(1000), time));
        }
        long checksum = 0;
        for (Profile profile : cache.values()) {
            checksum = checksum * 31 + profile.digest();
        }
        System.out.println(misses + " misses, checksum " + checksum);
    }
}
