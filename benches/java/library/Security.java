// Ciphers, digests, signatures and checksums: what TLS and archives spend their time in.
import java.security.*;
import java.util.*;
import java.util.zip.*;
import javax.crypto.*;
import javax.crypto.spec.*;

public class Security {
    static final byte[] MESSAGE = String.join(" ", new Rng(4).nextWords(1000)).substring(0, 4096).getBytes();

    static long encipher(String transformation, int n) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(transformation);
        SecretKey key = new SecretKeySpec(MESSAGE, 0, 32, transformation.split("[/-]")[0]);
        byte[] nonce = new byte[transformation.startsWith("AES/C") ? 16 : 12];
        long sum = 0;
        for (int i = 0; i < n; i++) {
            nonce[0] = (byte) i;
            var parameters = transformation.contains("GCM") ? new GCMParameterSpec(128, nonce) : new IvParameterSpec(nonce);
            cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
            byte[] secret = cipher.doFinal(MESSAGE);
            sum += secret[secret.length - 1];
        }
        return sum;
    }

    static long aesGcm(int n) throws Exception {
        return encipher("AES/GCM/NoPadding", n);
    }

    static long aesCtr(int n) throws Exception {
        return encipher("AES/CTR/NoPadding", n);
    }

    static long aesCbc(int n) throws Exception {
        return encipher("AES/CBC/PKCS5Padding", n);
    }

    static long chacha(int n) throws Exception {
        return encipher("ChaCha20-Poly1305", n);
    }

    static long hmac(int n) throws Exception {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(MESSAGE, 0, 32, "HmacSHA256"));
        long sum = 0;
        for (int i = 0; i < n; i++) {
            mac.update(MESSAGE, i & 255, 200);
            sum += mac.doFinal()[0];
        }
        return sum;
    }

    static long sha3(int n) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA3-256");
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += digest.digest(MESSAGE)[i & 31];
        }
        return sum;
    }

    static long signature(int n) throws Exception {
        KeyPair pair = KeyPairGenerator.getInstance("EC").generateKeyPair();
        Signature signature = Signature.getInstance("SHA256withECDSA");
        long sum = 0;
        for (int i = 0; i < n; i++) {
            signature.initSign(pair.getPrivate());
            signature.update(MESSAGE);
            byte[] signed = signature.sign();
            signature.initVerify(pair.getPublic());
            signature.update(MESSAGE);
            sum += signature.verify(signed) ? 1 : 0;
        }
        return sum;
    }

    static long base64(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += Base64.getDecoder().decode(Base64.getEncoder().encodeToString(MESSAGE)).length;
        }
        return sum;
    }

    static long checksum(int n) {
        CRC32 checksum = new CRC32();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            checksum.update(MESSAGE);
            sum += checksum.getValue();
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Loops loops = new Loops(args);
        loops.run("aes-gcm", 1_000, Security::aesGcm);
        loops.run("aes-ctr", 1_000, Security::aesCtr);
        loops.run("aes-cbc", 1_000, Security::aesCbc);
        loops.run("chacha", 200, Security::chacha);
        loops.run("hmac", 5_000, Security::hmac);
        loops.run("sha3", 200, Security::sha3);
        loops.run("signature", 5, Security::signature);
        loops.run("base64", 3_000, Security::base64);
        loops.run("checksum", 10_000, Security::checksum);
    }
}
