// Checksums and message digests of every short length, fed in uneven pieces at odd offsets.
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.*;

public class Digests {
    public static void main(String[] args) throws Exception {
        byte[] data = new byte[20_000];
        new Random(3).nextBytes(data);
        for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            long sum = 0;
            for (int length = 0; length < 19_000; length += length < 300 ? 1 : 2777) {
                if (length % 4 == 0) checksum.reset();
                checksum.update(data, length % 9, length);
                checksum.update(length - 150);
                sum = sum * 31 + checksum.getValue();
            }
            try {
                checksum.update(data, 19_990, 11);
            } catch (ArrayIndexOutOfBoundsException e) {
                System.out.println(checksum.getClass().getSimpleName() + " " + sum + " " + checksum.getValue());
            }
        }
        for (String name : new String[] {"MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA-512/256"}) {
            MessageDigest digest = MessageDigest.getInstance(name), all = MessageDigest.getInstance(name);
            for (int length = 0; length < 300; length++) {
                digest.update(data, length % 9, length);
                all.update(((MessageDigest) digest.clone()).digest());
                digest.update(data, 1000, length * 3);
                all.update(digest.digest());
            }
            System.out.println(name + " " + HexFormat.of().formatHex(all.digest()));
        }
    }
}
