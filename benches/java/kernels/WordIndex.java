// Exercises StringBuilder, String methods, HashMap and boxed ArrayLists: builds a concordance of a text.
import java.util.*;

public class WordIndex {
    static String compose(Rng rng, String[] vocabulary) {
        StringBuilder text = new StringBuilder();
        for (int line = 0; line < 1500; line++) {
            String first = vocabulary[rng.nextSkewed(vocabulary.length)];
            text.append(Character.toUpperCase(first.charAt(0))).append(first, 1, first.length());
            for (int words = 5 + rng.nextInt(10); words > 0; words--) {
                text.append(rng.nextInt(8) == 0 ? ", " : " ").append(vocabulary[rng.nextSkewed(vocabulary.length)]);
            }
            text.append(".\n");
        }
        return text.toString();
    }

    static Map<String, List<Integer>> index(String text) {
        Map<String, List<Integer>> linesByWord = new HashMap<>();
        int lineNumber = 0;
        for (String line : text.split("\n")) {
            lineNumber++;
            int start = 0;
            for (int i = 0; i < line.length(); i++) {
                if (!Character.isLetter(line.charAt(i))) {
                    if (i > start) {
                        String word = line.substring(start, i).toLowerCase(Locale.ROOT);
                        linesByWord.computeIfAbsent(word, key -> new ArrayList<>()).add(lineNumber);
                    }
                    start = i + 1;
                }
            }
        }
        return linesByWord;
    }

    static long summarise(Map<String, List<Integer>> linesByWord) {
        Map<Integer, Integer> weightByLine = new HashMap<>();
        long checksum = 0;
        for (Map.Entry<String, List<Integer>> entry : linesByWord.entrySet()) {
            for (int line : entry.getValue()) {
                weightByLine.put(line, weightByLine.getOrDefault(line, 0) + entry.getValue().size());
            }
            String summary = entry.getKey() + ": " + entry.getValue().size() + " from line " + entry.getValue().get(0);
            checksum += summary.hashCode();
        }
        return checksum + weightByLine.hashCode();
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 45;
        Rng rng = new Rng(6);
        String[] vocabulary = rng.nextWords(8000);
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            checksum = checksum * 31 + summarise(index(compose(rng, vocabulary)));
        }
        System.out.println("checksum " + checksum);
    }
}
