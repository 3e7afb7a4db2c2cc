// Comparing, hashing and searching Latin-1 and UTF-16 strings of every length around the sizes of
// words and vectors, with the difference or the match at every place.
import java.util.function.ToIntBiFunction;

public class StringSearches {
    static final String[] ALPHABETS = {"abc", "a\u00ff\u0080", "a\u0161\uffff", "\u6100\u0061\u6161"};

    static String text(String alphabet, int length) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < length; i++) text.append(alphabet.charAt(i * i / 7 % 3));
        return text.toString();
    }

    /** Gives each text, and a copy with one character changed, to the operation. */
    static void check(String label, ToIntBiFunction<String, String> operation) {
        long sum = 0;
        for (String alphabet : ALPHABETS) {
            for (int length = 0; length < 600; length += length < 100 ? 1 : 103) {
                String text = text(alphabet, length);
                sum = sum * 31 + operation.applyAsInt(text, text(alphabet, length));
                for (int at = 0; at < length; at += length < 100 ? 1 : 13) {
                    StringBuilder changed = new StringBuilder(text);
                    changed.setCharAt(at, at % 5 == 4 ? '\u0121' : '!');
                    sum = sum * 31 + operation.applyAsInt(text, changed.toString());
                }
            }
        }
        System.out.println(label + " " + sum);
    }

    static String around(String changed, int reach) {
        int at = Math.max(changed.indexOf('!'), changed.indexOf('\u0121'));
        return changed.substring(Math.max(0, at - reach), Math.min(changed.length(), at + reach));
    }

    public static void main(String[] args) {
        check("equals", (a, b) -> a.equals(b) ? 1 : 0);
        check("equals a prefix", (a, b) -> a.equals(b.substring(0, b.length() * 7 / 8)) ? 1 : 0);
        check("compareTo", (a, b) -> a.compareTo(b) * 3 + b.compareTo(a));
        check("compareTo a prefix", (a, b) -> a.compareTo(b.substring(0, b.length() / 2)));
        check("compareTo with zeros", (a, b) -> a.compareTo(b + "\0\0") * 3 + (a + "\0").compareTo(b));
        check("hashCode", (a, b) -> b.hashCode());
        check("indexOf char", (a, b) -> b.indexOf('!') * 1000 + b.indexOf('\u0121'));
        check("indexOf char from", (a, b) -> b.indexOf('!', b.length() / 3) + b.indexOf('!', -4) + b.indexOf('!', 99));
        check("indexOf no char", (a, b) -> b.indexOf(-1) + b.indexOf(0x10021) + b.indexOf(0) + b.indexOf(-223));
        check("indexOf string", (a, b) -> b.indexOf(around(b, 1)) * 1000 + b.indexOf(around(b, 9)));
        check("indexOf absent", (a, b) -> a.indexOf(around(b, 3)) + a.indexOf(b + "a") + a.indexOf(b));
        check("indexOf from", (a, b) -> b.indexOf("aa", b.length() / 2) * 1000 + b.indexOf("!a", -1) + b.indexOf("", 50));
        check("indexOf in a builder", (a, b) -> {
            StringBuilder builder = new StringBuilder(b);
            builder.setLength(b.length() * 3 / 4);
            return builder.indexOf("!") * 1000 + builder.indexOf(around(b, 2), 2);
        });
    }
}
