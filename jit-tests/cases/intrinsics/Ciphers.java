// AES in each mode that has a shortcut, with every key size, in pieces of every length, in place and apart.
import java.util.*;
import javax.crypto.*;
import javax.crypto.spec.*;

public class Ciphers {
    static final Random RANDOM = new Random(8);

    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static byte[] run(String name, int direction, byte[] key, byte[] nonce, byte[] input) throws Exception {
        Cipher cipher = Cipher.getInstance(name);
        var parameters = name.contains("ECB") ? null : name.contains("GCM") ? new GCMParameterSpec(128, nonce) : new IvParameterSpec(nonce);
        cipher.init(direction, new SecretKeySpec(key, name.substring(0, name.indexOf('/'))), parameters);
        int split = RANDOM.nextInt(input.length + 1) & (RANDOM.nextBoolean() ? -16 : -1);
        byte[] output = Arrays.copyOf(input, input.length + 40), source = RANDOM.nextBoolean() ? output : input;
        int size = cipher.update(source, 0, split, output, 0);
        return Arrays.copyOf(output, size + cipher.doFinal(input, split, input.length - split, output, size));
    }

    public static void main(String[] args) throws Exception {
        for (String name : List.of("AES/ECB/PKCS5Padding", "AES/CBC/PKCS5Padding", "AES/CTR/NoPadding", "AES/GCM/NoPadding", "DESede/CTR/NoPadding")) {
            long sum = 0;
            for (int round = 0; round < 60; round++) {
                boolean isAes = name.startsWith("AES");
                byte[] key = bytes(isAes ? 16 + round % 3 * 8 : 24), nonce = bytes(isAes ? 16 : 8), plain = bytes(round * round / 4);
                if (round % 4 == 0) {
                    // The counter carries through every byte.
                    Arrays.fill(nonce, (byte) -1);
                }
                byte[] secret = run(name, Cipher.ENCRYPT_MODE, key, nonce, plain);
                sum = sum * 31 + Arrays.hashCode(secret);
                if (!Arrays.equals(plain, run(name, Cipher.DECRYPT_MODE, key, nonce, secret))) {
                    throw new AssertionError(name + " " + round);
                }
            }
            System.out.println(name + " " + sum);
        }
    }
}
