import java.io.*;
import java.lang.invoke.*;
import java.nio.*;
import java.nio.charset.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.regex.*;
import java.util.stream.*;

/**
 * What the builder of a boot image runs. Every class that this initialises stays initialised in the image, so it must use
 * no file, thread, native library, clock, time zone, locale data or random number: those belong in Training.
 *
 * <p>After a change to either: {@code javac --release 17 -g:none src/image/java/*.java}
 */
public record WarmUp(String text, int number, long big, double real, boolean flag, char letter, List<String> list) {
    /** Parts of the path of every launch that no public method leads to. A release may lack some. */
    private static final String[] INTERNALS = {
        "java.io.FileCleanable", "java.io.RandomAccessFile", "java.lang.Class$Atomic", "java.lang.Package",
        "java.lang.Package$VersionInfo", "java.security.Permissions",
        "java.util.jar.Attributes$Name", "java.util.zip.ZipCoder", "java.util.zip.ZipFile", "java.util.zip.ZipUtils",
        "jdk.internal.ref.CleanerFactory", "sun.launcher.LauncherHelper",
    };

    public static void run() throws Throwable {
        for (String name : INTERNALS) {
            try {
                Class.forName(name, true, null);
            } catch (ClassNotFoundException notInThisRelease) {
                continue;
            }
        }
        WarmUp sample = new WarmUp("text", 1, 2, 3.5, true, 'c', List.of("a", "b"));
        Objects.hash(sample, sample.toString(), sample.equals(new WarmUp("text", 1, 2, 3.5, true, 'c', List.of())));
        sample.lambdas(sample.text, sample.number, sample.big, sample.real);
        concatenation(sample.text, sample, sample.number, sample.big, sample.real, sample.letter, sample.flag);
        concatenationShapes(MethodType.methodType(String.class));
        collections();
        streams();
        strings();
        regularExpressions();
        time();
        concurrency();
        reflection(sample);
    }

    private static void use(Object... values) {}

    private void lambdas(String s, int i, long l, double d) throws Exception {
        Runnable[] captures = {
            () -> use(), () -> use(s), () -> use(i), () -> use(l), () -> use(d), () -> use(text), () -> use(s, text),
            () -> use(s, i), () -> use(i, s), () -> use(s, l), () -> use(text, s, i), this::hashCode,
        };
        String t = s.trim(), u = s.strip(), v = s.intern();
        int j = i + 1, k = i + 2;
        Runnable[] more = {
            () -> use(i, j), () -> use(i, j, k), () -> use(s, t, u), () -> use(s, t, u, v), () -> use(s, i, j),
            () -> use(text, s, t, u, v), () -> use(i, s, t), (Runnable & Serializable) () -> use(),
        };
        Stream.of(captures, more).flatMap(Arrays::stream).forEach(Runnable::run);
        Callable<Integer> callable = () -> i;
        Supplier<List<String>> constructor = ArrayList::new;
        Function<CharSequence, Integer> boxing = CharSequence::length;
        BinaryOperator<Long> unboxing = Long::sum;
        IntFunction<String[]> array = String[]::new;
        ToLongFunction<WarmUp> widening = WarmUp::number;
        IntBinaryOperator ints = Math::max;
        DoubleUnaryOperator doubles = Math::sqrt;
        BiFunction<String, Integer, String> pair = String::substring;
        Predicate<String> test = String::isEmpty;
        Consumer<String> consumer = new StringBuilder()::append;
        consumer.andThen(consumer).accept(s);
        use(callable.call(), constructor.get(), boxing.andThen(Function.identity()).apply(s), unboxing.apply(l, l));
        use(array.apply(1), widening.applyAsLong(this), ints.applyAsInt(i, j), doubles.applyAsDouble(d));
        use(pair.apply(s, 0), test.negate().and(test).or(test).test(s));
    }

    private static void concatenation(String s, Object o, int i, long l, double d, char c, boolean b) {
        Integer boxed = i;
        float f = i;
        use("a" + s, s + "a", "a" + s + "b", s + s, "a" + o, "a" + i, i + "a", "a" + i + "b", "a" + l, l + "a", "a" + d);
        use("a" + c, "a" + b, "a" + f, "a" + boxed, "a" + l + "b", "a" + d + "b", s + i, s + c, s + l, s + d, c + s, i + s);
        use(s + "a" + s, s + "a" + i, i + "a" + s, i + "a" + i, s + "a" + l, l + "a" + s, s + "a" + d, s + "a" + b);
        use(s + "a" + s + "b", s + "a" + i + "b", i + "a" + s + "b", i + "a" + i + "b", s + "a" + l + "b", l + "a" + l);
        use("a" + s + "b" + s, "a" + s + "b" + i, "a" + i + "b" + s, "a" + i + "b" + i, "a" + s + "b" + l, "a" + i + "b" + l);
        use("a" + s + "b" + s + "c", "a" + s + "b" + i + "c", "a" + i + "b" + s + "c", "a" + i + "b" + i + "c");
        use(s + s + s, s + "a" + s + "b" + s, s + "a" + s + "b" + i, s + "a" + i + "b" + i, i + "a" + i + "b" + i);
        use("a" + s + "b" + s + "c" + s + "d", "a" + s + "b" + i + "c" + s, "a" + i + "b" + i + "c" + i + "d");
        use(s + "a" + s + "b" + s + "c" + s, s + "a" + i + "b" + l + "c" + d + "d" + c + "e" + b);
    }

    /** Call sites share the code that is generated for the basic types of their operands. This makes it for the short ones. */
    private static void concatenationShapes(MethodType shape) throws StringConcatException {
        int count = shape.parameterCount();
        if (count > 0) {
            String recipe = "a\1".repeat(count);
            StringConcatFactory.makeConcatWithConstants(MethodHandles.lookup(), "concat", shape, recipe);
            StringConcatFactory.makeConcatWithConstants(MethodHandles.lookup(), "concat", shape, recipe + "a");
        }
        boolean hasLong = shape.parameterList().contains(long.class);
        for (Class<?> operand : List.of(String.class, int.class, long.class)) {
            if (count < 3 || count == 3 && !(hasLong && operand == long.class)) {
                concatenationShapes(shape.appendParameterTypes(operand));
            }
        }
    }

    private static void collections() {
        List<Integer> numbers = new ArrayList<>(Arrays.asList(3, 1, 2));
        Collections.sort(numbers);
        List<Collection<Integer>> collections = List.of(
                numbers, new LinkedList<>(), new ArrayDeque<>(), new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>(),
                new PriorityQueue<>(), new CopyOnWriteArrayList<>(), new ConcurrentLinkedQueue<>(), new Vector<>(),
                new LinkedBlockingQueue<>(), new ArrayBlockingQueue<>(8), ConcurrentHashMap.newKeySet());
        for (Collection<Integer> collection : collections) {
            collection.addAll(Set.of(4, 5, 6));
            collection.removeIf(number -> number == 5);
            use(collection.contains(4), collection.remove(4), collection.toString(), collection.toArray(Integer[]::new));
            use(collection.stream().count(), Collections.unmodifiableCollection(collection).iterator().next());
        }
        List<Map<String, Integer>> maps = List.of(
                new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new ConcurrentHashMap<>(), new Hashtable<>(),
                new IdentityHashMap<>(), new WeakHashMap<>());
        for (Map<String, Integer> map : maps) {
            map.putAll(Map.of("a", 1, "b", 2));
            use(map.merge("a", 1, Integer::sum), map.computeIfAbsent("c", String::length), map.getOrDefault("d", 0));
            use(map.remove("b"), map.toString(), List.copyOf(map.values()), Set.copyOf(map.keySet()), Map.copyOf(map));
            map.forEach(WarmUp::use);
            use(map.entrySet().stream().min(Map.Entry.comparingByKey()), Collections.max(map.entrySet(), Map.Entry.comparingByValue()));
        }
        use(new EnumMap<>(Map.of(TimeUnit.DAYS, 1)).toString(), EnumSet.allOf(TimeUnit.class).toString(), new BitSet(9));
        use(Optional.of(1).map(Object::toString).filter(Objects::nonNull).orElseThrow(), new StringJoiner(" ").add("a").toString());
        int[] ints = {3, 1, 2};
        Arrays.sort(ints);
        use(Arrays.toString(ints), Arrays.binarySearch(ints, 2), Arrays.equals(ints, ints.clone()), Arrays.hashCode(ints));
    }

    private static void streams() {
        List<String> words = IntStream.rangeClosed(1, 40).mapToObj(Integer::toString).toList();
        List<Collector<? super String, ?, ?>> collectors = List.of(
                Collectors.toList(), Collectors.toSet(), Collectors.toUnmodifiableList(), Collectors.joining(),
                Collectors.joining(", "), Collectors.counting(), Collectors.toCollection(TreeSet::new),
                Collectors.toMap(word -> word, String::length), Collectors.toMap(String::length, String::length, Integer::sum),
                Collectors.groupingBy(String::length), Collectors.partitioningBy(String::isEmpty),
                Collectors.groupingBy(String::length, TreeMap::new, Collectors.mapping(String::trim, Collectors.toList())),
                Collectors.summingInt(String::length), Collectors.summingLong(String::length),
                Collectors.summingDouble(String::length), Collectors.averagingInt(String::length),
                Collectors.averagingDouble(String::length), Collectors.maxBy(Comparator.<String>naturalOrder()));
        collectors.forEach(collector -> words.stream().collect(collector));
        use(words.stream().filter(word -> word.length() > 1).map(String::trim).distinct().skip(1).limit(9).findFirst());
        use(words.stream().anyMatch(String::isEmpty), words.stream().allMatch(String::isEmpty), words.stream().reduce("", String::concat));
        use(words.stream().mapToInt(String::length).sum(), words.stream().mapToLong(String::length).sum());
        use(words.stream().mapToDouble(String::length).sum(), words.stream().mapToDouble(String::length).average());
        use(IntStream.range(0, 9).map(n -> n * n).filter(n -> n > 1).boxed().toArray(), IntStream.of(1, 2).max());
        use(IntStream.of(2, 1).sorted().toArray(), IntStream.of(1).average(), IntStream.of(1).summaryStatistics());
        use(LongStream.range(0, 9).map(n -> n * n).sum(), Stream.iterate(1, n -> n + 1).limit(3).toList(), "ab".chars().count());
        List<Comparator<String>> orders = List.of(
                Comparator.comparing(String::length).thenComparing(String::trim), Comparator.comparingInt(String::length).reversed(),
                Comparator.<String>comparingLong(String::length).thenComparingInt(String::length), Comparator.reverseOrder(),
                Comparator.comparingDouble(String::length), Comparator.comparing(String::trim, String.CASE_INSENSITIVE_ORDER));
        orders.forEach(order -> use(words.stream().max(order), words.stream().min(order), words.stream().sorted(order).toList()));
    }

    private static void strings() throws IOException {
        String text = " Caf\u00e9 \u20ac,1 ";
        use(text.strip().toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT), text.split(","), text.replace("a", "bc"), text.repeat(2));
        use(String.join("-", text, text), text.lines().count(), new StringBuilder(text).reverse().insert(0, 1.5).toString());
        use(Integer.parseInt("1"), Long.parseLong("1"), Double.parseDouble("1.5"), Double.toString(0.1), Float.toString(0.1f));
        use(Long.valueOf(1), Short.valueOf((short) 1), Byte.valueOf((byte) 1), Character.valueOf('a'), Long.toHexString(1));
        use(String.format((Locale) null, "%s %5d %03d %-9s %8.2f %x %c %b%n", text, 1, 2L, text, 1.5, 3, 'c', true));
        for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, Charset.defaultCharset())) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (PrintStream out = new PrintStream(new BufferedOutputStream(bytes), true, charset)) {
                out.println(text);
                out.println(1);
                out.write(text.getBytes(charset));
            }
            Reader reader = new InputStreamReader(new ByteArrayInputStream(bytes.toByteArray()), charset);
            use(new BufferedReader(reader).readLine(), bytes.toString(charset), charset.decode(ByteBuffer.allocate(8).putInt(1)));
        }
        new IllegalStateException(new IOException(text)).printStackTrace(new PrintWriter(new StringWriter()));
    }

    private static void regularExpressions() {
        for (String expression : List.of(
                "\\s+", "^(\\w+)=(.*?)$", "(?<name>[^,;]+)[,;]\\S*", "(?i)ab|cd?", "[a-zA-Z0-9_]{1,3}\\b", "(?:\\d+\\.)*\\d+",
                "\\[(x|y)+] ", "[\\p{L}\\p{Alpha}]\\W\\D")) {
            Pattern pattern = Pattern.compile(expression);
            String text = "key=ab, 1.25 [xy] ";
            Matcher matcher = pattern.matcher(text);
            use(matcher.matches(), matcher.reset().find() ? matcher.group() : null, matcher.replaceAll("$0"), pattern.split(text));
        }
    }

    private static void time() {
        DateTimeFormatter format = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS", Locale.ROOT);
        LocalDateTime start = LocalDateTime.of(2000, 1, 1, 0, 0), end = start.plusDays(40).plusMinutes(90);
        use(format, end.toString(), Duration.between(start, end).toString(), ChronoUnit.DAYS.between(start, end));
        use(LocalDate.parse("2000-01-01").getDayOfWeek(), Instant.ofEpochMilli(1).toString(), end.toInstant(ZoneOffset.UTC));
    }

    private static void concurrency() throws Exception {
        FutureTask<Integer> task = new FutureTask<>(() -> 1);
        task.run();
        AtomicReference<String> reference = new AtomicReference<>();
        use(task.get(), reference.compareAndSet(null, "a"), new AtomicBoolean().compareAndSet(false, true));
        use(new AtomicInteger().incrementAndGet(), new AtomicLong().addAndGet(1), new CountDownLatch(0).await(0, TimeUnit.SECONDS));
        for (Lock lock : List.of(new ReentrantLock(), new ReentrantReadWriteLock().writeLock())) {
            lock.lock();
            lock.newCondition().signalAll();
            lock.unlock();
        }
    }

    private static void reflection(WarmUp sample) throws Throwable {
        use(WarmUp.class.getMethod("text").invoke(sample), Object.class.getConstructor().newInstance());
        use(WarmUp.class.getDeclaredField("number").get(sample), WarmUp.class.getSimpleName(), TimeUnit.valueOf("DAYS"));
        MethodHandle handle = MethodHandles.lookup().findVirtual(WarmUp.class, "text", MethodType.methodType(String.class));
        use((String) handle.invokeExact(sample), handle.bindTo(sample).invoke());
    }
}
