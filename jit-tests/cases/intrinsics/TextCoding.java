// Conversions between chars, strings, bytes and Base64, with the first character that doesn't fit
// at every place. Nothing outside the asked range may be written.
// stress: 5003
import static java.nio.charset.StandardCharsets.*;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.Function;

public class TextCoding {
    static void check(String label, String odd, Function<char[], Object> conversion) {
        long sum = 0;
        for (int length = 0; length < 110; length += length < 36 ? 1 : 9) {
            for (int at = 0; at <= length; at++) {
                char[] chars = new char[length];
                for (int i = 0; i < length; i++) chars[i] = i == at ? odd.charAt(at % odd.length()) : (char) ('a' + i % 26);
                Object result;
                try {
                    result = conversion.apply(chars);
                } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                    result = e.getClass().getName();
                }
                sum = sum * 31 + Arrays.deepHashCode(new Object[] {result});
            }
        }
        System.out.println(label + " " + sum);
    }

    static Object encode(Charset charset, char[] chars) {
        ByteBuffer bytes = ByteBuffer.allocate(100).position(3);
        charset.newEncoder().encode(CharBuffer.wrap(chars), bytes, true);
        return new Object[] {bytes.position(), bytes.array()};
    }

    static Object decode(Base64.Decoder decoder, char[] chars) {
        byte[] bytes = new byte[120];
        Arrays.fill(bytes, (byte) 7);
        return new Object[] {decoder.decode(new String(chars).getBytes(ISO_8859_1), bytes), bytes};
    }

    public static void main(String[] args) {
        String wide = "\u007f\u0080\u00ff\u0100\uff41";
        check("string", wide, String::new);
        check("part", wide, chars -> new String(chars, 2, chars.length - 3));
        check("chars", wide, chars -> new String(chars).toCharArray());
        check("getChars", wide, chars -> {
            char[] target = new char[64];
            new String(chars).getChars(1, chars.length, target, 5);
            return target;
        });
        check("inflate", wide, chars -> new StringBuilder("\u0100").append(new String(chars)).toString());
        check("compress", wide, chars -> ("\u0100" + new String(chars)).substring(1));
        for (Charset charset : new Charset[] {US_ASCII, ISO_8859_1, UTF_8}) {
            check("to " + charset, wide, chars -> new String(chars).getBytes(charset));
            check("from " + charset, wide, chars -> new String(new String(chars).getBytes(UTF_8), charset));
            check("encoder " + charset, wide, chars -> encode(charset, chars));
        }
        String signs = "\u00fb\u00ff\u00fe>?";
        check("Base64", signs, chars -> Base64.getEncoder().encode(new String(chars).getBytes(ISO_8859_1)));
        check("URL Base64", signs, chars -> Base64.getUrlEncoder().encode(new String(chars).getBytes(ISO_8859_1)));
        check("MIME Base64", signs, chars -> Base64.getMimeEncoder().encode(new String(chars).getBytes(ISO_8859_1)));
        String digits = "+/-_=\n@[`{:09AZ\u00e1\u0010";
        check("from Base64", digits, chars -> decode(Base64.getDecoder(), chars));
        check("from URL Base64", digits, chars -> decode(Base64.getUrlDecoder(), chars));
        check("from MIME Base64", digits, chars -> decode(Base64.getMimeDecoder(), chars));
    }
}
