// Exercises shifts, rotates and byte arrays: a table CRC, a mixing hash and a Bloom filter.
public class Hashing {
    private static final int[] CRC_TABLE = new int[256];

    static {
        for (int n = 0; n < 256; n++) {
            int value = n;
            for (int bit = 0; bit < 8; bit++) {
                value = (value >>> 1) ^ (-(value & 1) & 0xEDB88320);
            }
            CRC_TABLE[n] = value;
        }
    }

    static final class BloomFilter {
        private final long[] words = new long[1 << 12];

        /** Adds a hash and tells whether it seemed to be present already. */
        boolean add(long hash) {
            boolean present = true;
            for (int probe = 0; probe < 4; probe++) {
                int bit = ((int) hash + probe * (int) (hash >>> 32)) & (words.length * 64 - 1);
                present &= (words[bit >>> 6] & 1L << bit) != 0;
                words[bit >>> 6] |= 1L << bit;
            }
            return present;
        }

        int population() {
            int bits = 0;
            for (long word : words) {
                bits += Long.bitCount(word);
            }
            return bits;
        }
    }

    static int crc(byte[] data) {
        int crc = -1;
        for (byte b : data) {
            crc = CRC_TABLE[(crc ^ b) & 0xFF] ^ (crc >>> 8);
        }
        return ~crc;
    }

    static int readInt(byte[] data, int at) {
        return data[at] & 0xFF | (data[at + 1] & 0xFF) << 8 | (data[at + 2] & 0xFF) << 16 | data[at + 3] << 24;
    }

    static long mix(byte[] data, int from, int length) {
        long hash = length;
        for (int at = from; at < from + length; at += 4) {
            hash = Long.rotateLeft(hash ^ readInt(data, at) * 0x9E3779B97F4A7C15L, 27) * 5 + 0x3C6EF372;
        }
        hash = (hash ^ hash >>> 31) * 0xD1342543DE82EF95L;
        return hash ^ hash >>> 29;
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 250;
        Rng rng = new Rng(4);
        byte[] block = new byte[1 << 16];
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < block.length; i++) {
                block[i] = (byte) (rng.nextLong() >>> 40);
            }
            BloomFilter filter = new BloomFilter();
            int repeats = 0;
            for (int at = 0; at + 32 <= block.length; at += 3) {
                if (filter.add(mix(block, at, 32))) {
                    repeats++;
                }
            }
            checksum = checksum * 31 + crc(block) + repeats + filter.population();
        }
        System.out.println("checksum " + checksum);
    }
}
