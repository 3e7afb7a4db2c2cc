// Exercises first use of java.nio.file and the collections: writes, lists and totals a few CSV files.
import java.io.*;
import java.nio.file.*;
import java.util.*;

public class CsvTotals {
    private static final String[] FRUIT = {"apple", "cherry", "fig", "lemon", "pear", "plum", "quince"};

    public static void main(String[] args) throws IOException {
        Path folder = Files.createTempDirectory("sales");
        for (int month = 1; month <= 12; month++) {
            try (BufferedWriter out = Files.newBufferedWriter(folder.resolve("month" + month + ".csv"))) {
                for (int row = 0; row < 100; row++) {
                    out.write(FRUIT[(row * row + row / 3 + month) % FRUIT.length] + "," + (row * month % 53) + "\n");
                }
            }
        }

        Map<String, Integer> totals = new TreeMap<>();
        long bytes = 0;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                bytes += Files.size(file);
                for (String line : Files.readAllLines(file)) {
                    String[] fields = line.split(",");
                    totals.put(fields[0], totals.getOrDefault(fields[0], 0) + Integer.parseInt(fields[1]));
                }
                Files.delete(file);
            }
        }
        Files.delete(folder);
        System.out.println(bytes + " bytes, " + totals);
    }
}
