// Strings: concatenating, building, formatting, parsing, searching, encoding, and regular expressions.
import java.nio.charset.StandardCharsets;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.regex.*;

public class Text {
    static final String[] WORDS = new Rng(1).nextWords(256);
    static final String LINE = "2024-03-09 12:30:45 GET /shop/cart?item=4711&count=2 200 ada@example.org Mozilla/5.0";
    static final Pattern REQUEST = Pattern.compile("(GET|POST) (\\S+) (\\d{3}) ([a-z]+)@([\\w.]+)");

    static long concatenation(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += (WORDS[i & 255] + "-" + i + ":" + WORDS[i >> 8 & 255]).length();
        }
        return sum;
    }

    static long stringBuilder(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += new StringBuilder().append(WORDS[i & 255]).append('=').append(i).append(", ").toString().length();
        }
        return sum;
    }

    static long appendChars(int n) {
        StringBuilder text = new StringBuilder();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            text.append((char) ('a' + (i & 15)));
            if (text.length() == 200) {
                sum += text.charAt(i & 127);
                text.setLength(0);
            }
        }
        return sum;
    }

    static long substring(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += LINE.substring(i & 15, 20 + (i & 31)).indexOf(':');
        }
        return sum;
    }

    static long stringSwitch(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            String word = WORDS[i & 255];
            sum += switch (word) {
                case "bada", "keki" -> 1;
                default -> word.startsWith("b") || word.endsWith("ka") || word.equals(WORDS[7]) ? 2 : 3;
            };
        }
        return sum;
    }

    static long changeCase(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += WORDS[i & 255].toUpperCase(Locale.ROOT).equalsIgnoreCase(WORDS[i & 127]) ? 1 : 2;
        }
        return sum;
    }

    static long splitJoin(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += String.join(",", LINE.split(" ")).replace("cart", "basket").length();
        }
        return sum;
    }

    static long format(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += String.format(Locale.ROOT, "%s has %5d at %.2f", WORDS[i & 255], i, i / 7.0).length();
        }
        return sum;
    }

    static long numbers(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += Long.parseLong(Long.toString(i * 7919L)) + (long) Double.parseDouble(Double.toString(i / 8.0));
        }
        return sum;
    }

    static long utf8(int n) {
        String accented = LINE + "\u00e9\u20ac";
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += new String((i % 4 == 0 ? accented : LINE).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
        }
        return sum;
    }

    static long intern(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += new String(WORDS[i & 255]).intern().length();
        }
        return sum;
    }

    static long regex(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Matcher matcher = REQUEST.matcher(LINE);
            sum += matcher.find() ? matcher.group(4).length() : 0;
        }
        return sum;
    }

    static long dates(int n) {
        LocalDateTime start = LocalDateTime.of(2024, 1, 1, 0, 0);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += LocalDateTime.parse(start.plusMinutes(i).format(DateTimeFormatter.ISO_DATE_TIME)).getHour();
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Loops loops = new Loops(args);
        loops.run("concatenation", 300_000, Text::concatenation);
        loops.run("string-builder", 300_000, Text::stringBuilder);
        loops.run("append-chars", 2_000_000, Text::appendChars);
        loops.run("substring", 500_000, Text::substring);
        loops.run("string-switch", 500_000, Text::stringSwitch);
        loops.run("change-case", 100_000, Text::changeCase);
        loops.run("split-join", 20_000, Text::splitJoin);
        loops.run("format", 10_000, Text::format);
        loops.run("numbers", 30_000, Text::numbers);
        loops.run("utf8", 50_000, Text::utf8);
        loops.run("intern", 50_000, Text::intern);
        loops.run("regex", 10_000, Text::regex);
        loops.run("dates", 10_000, Text::dates);
    }
}
