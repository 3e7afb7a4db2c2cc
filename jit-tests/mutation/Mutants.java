import java.io.*;
import java.lang.management.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

/**
 * {@code Mutants FOLDER FROM TO} mutates one of the folder's classes for each seed, and prints this VM's verdict:
 *
 * <pre>
 * SEED CLASS rejected ERROR
 * SEED CLASS accepted OUTCOME...
 * </pre>
 *
 * An outcome is the result or the exception of one call of {@code static long run(int)}, in the top-level class. A run that
 * hangs has the outcome {@code hangs}, and ends the process.
 * {@code -Dsave=FILE} writes the mutant to that file, and says why it is rejected.
 */
public class Mutants {
    /** With low thresholds, enough to reach every tier, and then to meet what the optimiser has not seen. */
    static final int[] ARGUMENTS = {0, 1, 2, 1, 2, 0, 1, 2, 3, -7, 100};
    static final long MOST_CPU_NANOSECONDS = 300_000_000;
    static final String SAVED = System.getProperty("save");
    static final PrintStream OUT = new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));

    static final SortedMap<String, byte[]> originals = new TreeMap<>();
    static volatile long runs;

    static class Loader extends ClassLoader {
        final String mutated;
        final byte[] mutant;

        Loader(String mutated, byte[] mutant) {
            this.mutated = mutated;
            this.mutant = mutant;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = name.equals(mutated) ? mutant : originals.get(name);
            if (bytes == null) return Class.forName(name, false, getParent());
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws IOException {
        for (File file : new File(args[0]).listFiles()) {
            originals.put(file.getName().replace(".class", ""), Files.readAllBytes(file.toPath()));
        }
        List<String> names = new ArrayList<>();
        // A class is picked in proportion to its size.
        originals.forEach((name, bytes) -> names.addAll(Collections.nCopies(bytes.length / 256 + 1, name)));
        watch(Thread.currentThread());
        for (long seed = Long.parseLong(args[1]); seed < Long.parseLong(args[2]); seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            String name = names.get(random.nextInt(names.size()));
            byte[] mutant = new Mutator(originals.get(name), random).mutate();
            if (SAVED != null) Files.write(Path.of(SAVED), mutant);
            OUT.print(seed + " " + name);
            judge(new Loader(name, mutant));
            OUT.println();
            OUT.flush();
        }
    }

    static void judge(Loader loader) {
        try {
            // This links the class, and runs none of it.
            loader.loadClass(loader.mutated).getConstructors();
        } catch (LinkageError | ClassNotFoundException | SecurityException e) {
            OUT.print(" rejected " + (SAVED == null ? kind(e) : e));
            return;
        }
        OUT.print(" accepted");
        runs++;
        try {
            Method run = loader.loadClass(loader.mutated.split("\\$")[0]).getMethod("run", int.class);
            for (int argument : ARGUMENTS) OUT.print(" " + outcome(run, argument));
        } catch (Throwable e) {
            OUT.print(" " + kind(e));
        }
        runs++;
    }

    static Object outcome(Method run, int argument) throws IllegalAccessException {
        Fuel.left = 1000;
        try {
            return run.invoke(null, argument);
        } catch (InvocationTargetException e) {
            return kind(e.getCause());
        }
    }

    /** When a reference is wrong in two ways, a VM may report either. */
    static String kind(Throwable thrown) {
        return thrown instanceof LinkageError ? "LinkageError" : thrown.getClass().getSimpleName();
    }

    /** It goes by CPU time, so that a busy machine makes nothing hang. {@code runs} is odd during a run. */
    static void watch(Thread main) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Thread watchdog = new Thread(() -> {
            for (long seen = 0, since = 0; ; java.util.concurrent.locks.LockSupport.parkNanos(50_000_000)) {
                long now = threads.getThreadCpuTime(main.getId());
                if (runs != seen || seen % 2 == 0) {
                    seen = runs;
                    since = now;
                } else if (now - since > MOST_CPU_NANOSECONDS) {
                    synchronized (OUT) {
                        OUT.println(" hangs");
                        OUT.flush();
                        Runtime.getRuntime().halt(0);
                    }
                }
            }
        });
        watchdog.setDaemon(true);
        watchdog.start();
    }
}
