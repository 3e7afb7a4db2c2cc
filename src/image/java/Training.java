import java.io.*;
import java.math.*;
import java.nio.file.*;
import java.text.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;
import java.util.jar.*;
import java.util.stream.*;

/**
 * What the trainer of a boot image runs, in a scratch folder. The image gets the library's methods that this calls, loaded
 * and translated, but none of their state. It must print nothing.
 */
public class Training {
    public static void main(String[] arguments) throws Throwable {
        classPath();
        otherModules();
        WarmUp.run();
        files();
        formats();
        threads();
        use(System.getenv("HOME"), new Random().nextInt(9), ThreadLocalRandom.current().nextDouble(), Math.random());
        use(new Random(1).ints(99).boxed().sorted().sorted(Comparator.reverseOrder()).toList());
        System.out.print("");
        System.out.flush();
    }

    private static void use(Object... values) {}

    /** The class path names this jar, and the loader has not looked at it yet. */
    private static void classPath() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, "WarmUp");
        try (JarOutputStream jar = new JarOutputStream(new FileOutputStream("warm-up.jar"))) {
            jar.putNextEntry(entry(JarFile.MANIFEST_NAME));
            manifest.write(jar);
            jar.putNextEntry(entry("WarmUp.class"));
            Files.copy(Path.of("WarmUp.bytes"), jar);
        }
        try (JarFile jar = new JarFile("warm-up.jar")) {
            use(jar.getManifest().getMainAttributes().getValue("Main-Class"));
        }
        try (InputStream resource = Training.class.getResourceAsStream("WarmUp.class")) {
            use(resource.readAllBytes());
        }
    }

    /** The built-in loaders read the classes of the JDK's other modules in Java. A JRE may lack these. */
    private static void otherModules() throws IOException {
        for (String name : List.of("java.sql.Date", "com.sun.tools.javac.Main")) {
            try {
                use(Class.forName(name).getMethods(), Path.of(name).toUri().toURL());
            } catch (ClassNotFoundException notInThisJdk) {
                continue;
            }
        }
    }

    /** An entry without a time would ask for the time zone, whose providers are searched for on the class path. */
    private static JarEntry entry(String name) {
        JarEntry entry = new JarEntry(name);
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        return entry;
    }

    private static void files() throws IOException {
        Path folder = Files.createDirectories(Path.of("a", "b").toAbsolutePath()), file = folder.resolve("c.txt");
        try (BufferedWriter out = Files.newBufferedWriter(file)) {
            out.write("key=1\n");
        }
        Files.writeString(file, Files.readString(file), StandardOpenOption.APPEND);
        use(Files.readAllLines(file), Files.size(file), Files.exists(file), Files.isDirectory(file), file.getFileName().toString());
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder); Stream<Path> tree = Files.walk(folder);
                Stream<String> lines = Files.lines(file)) {
            entries.forEach(Training::use);
            use(tree.sorted().toList(), lines.count());
        }
        try (PrintWriter out = new PrintWriter(new FileWriter(file.toFile(), true))) {
            out.println(2);
        }
        try (Reader in = new FileReader(file.toFile()); Scanner scanner = new Scanner(file)) {
            new Properties().load(in);
            use(scanner.nextLine(), scanner.next(), scanner.nextInt(), folder.toFile().listFiles());
        }
        Files.delete(file);
    }

    private static void formats() {
        for (Locale locale : List.of(Locale.getDefault(), Locale.ROOT, Locale.US)) {
            use(String.format(locale, "%s %d %,d %.2f %e%n", "a", 1, 1000L, 1.5, 1.5));
            DateTimeFormatter format = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", locale);
            use(LocalDateTime.parse(format.format(LocalDateTime.now()), format));
        }
        new PrintStream(OutputStream.nullOutputStream()).printf("%d%n", 1);
        use(Instant.now().toString(), ZonedDateTime.now().toString(), new SimpleDateFormat("yyyy-MM-dd").format(new Date()));
        use(new BigDecimal("1.25").multiply(BigDecimal.TEN).setScale(1, RoundingMode.HALF_UP).toString(), BigInteger.TEN.pow(30).toString());
        use(new DecimalFormat("#,##0.00").format(1.5), MessageFormat.format("{0}", "a"));
    }

    private static void threads() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        LongAdder sum = new LongAdder();
        List<Future<Long>> results = new ArrayList<>();
        for (int task = 0; task < 8; task++) {
            results.add(pool.submit(() -> {
                Thread.sleep(1);
                sum.increment();
                return sum.sum();
            }));
        }
        for (Future<Long> result : results) {
            use(result.get());
        }
        use(CompletableFuture.supplyAsync(() -> 1, pool).thenApply(number -> number + 1).join());
        pool.shutdown();
        use(pool.awaitTermination(1, TimeUnit.MINUTES), IntStream.range(0, 99).parallel().sum());
        Thread thread = new Thread(Thread::yield);
        thread.start();
        thread.join();
    }
}
