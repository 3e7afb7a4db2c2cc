// flags: -Xmx12m -Xss256k
// The stack or the heap runs out at every stage of work for which the VM calls Java code or allocates: loading, initialising,
// linking, reflection and making exceptions. Each attempt ends in an error or the right result, and the work succeeds later.
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntSupplier;

public class ExhaustionInUpcalls {
    /** Each attempt gets new copies of these classes, with nothing linked. */
    public static class Work implements IntSupplier {
        public int getAsInt() {
            IntSupplier lambda = () -> Initialized.TABLE[3].length();
            int sum = lambda.getAsInt();
            try {
                sum += ((String) (Object) this).length();
            } catch (ClassCastException expected) {
                sum += expected.getStackTrace().length > 0 ? 10 : 0;
            }
            try {
                sum += (Integer) Work.class.getMethod("hundred").invoke(null);
                sum += (int) MethodHandles.lookup().findStatic(Work.class, "hundred", MethodType.methodType(int.class))
                        .invokeExact();
            } catch (Error error) {
                throw error;
            } catch (Throwable wrapped) {
                throw new InternalError(wrapped);
            }
            return sum + StackWalker.getInstance().walk(frames -> frames.findFirst().isPresent() ? 1000 : 0);
        }

        public static synchronized int hundred() {
            return new int[2][50][1].length * 50;
        }
    }

    public static class Initialized {
        public static final String[] TABLE = new String[20];

        static {
            for (int i = 0; i < TABLE.length; i++) TABLE[i] = ("entry " + i).intern();
        }
    }

    static final int RIGHT = 1217;
    static final String WORK = "ExhaustionInUpcalls$Work", INITIALIZED = "ExhaustionInUpcalls$Initialized";
    static byte[] work, initialized;

    static class Loader extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = name.equals(WORK) ? work : name.equals(INITIALIZED) ? initialized : null;
            if (bytes == null) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
        }
    }

    static int failures, wrong;
    static Throwable unexpected;

    static boolean attempt() {
        try {
            int result = ((IntSupplier) Class.forName(WORK, true, new Loader()).getConstructor().newInstance()).getAsInt();
            if (result != RIGHT) wrong++;
            return true;
        } catch (Throwable thrown) {
            failures++;
            Throwable cause = thrown;
            while (!(cause instanceof StackOverflowError || cause instanceof OutOfMemoryError)) {
                if (cause.getCause() == null) {
                    unexpected = thrown;
                    break;
                }
                cause = cause.getCause();
            }
            return false;
        }
    }

    /** Overflows, and then tries on the way back, with more room each time. */
    static boolean descend(int depth) {
        try {
            if (descend(depth + 1)) return true;
        } catch (StackOverflowError expected) {
            // This is the deepest frame, or nearly.
        }
        return depth % 4 == 0 && attempt();
    }

    record Link(Link next, byte[] load) {}

    static Link filling;

    static void starve() {
        for (int size = 1 << 16; size >= 256; size /= 16) {
            try {
                while (true) filling = new Link(filling, new byte[size]);
            } catch (OutOfMemoryError expected) {
                // Smaller pieces may still fit.
            }
        }
        for (int freed = 256; !attempt(); freed = freed * 5 / 4) {
            for (int left = freed; left > 0; filling = filling.next) left -= filling.load.length;
        }
        filling = null;
    }

    static void report(String what) {
        System.out.println(what + ": some failed " + (failures > 0) + ", wrong " + wrong + ", other error " + unexpected
                + ", works again " + attempt() + ", lock held " + Thread.holdsLock(Work.class));
        if (unexpected != null) unexpected.printStackTrace();
        failures = 0;
    }

    static byte[] read(String name) throws IOException {
        try (InputStream in = ExhaustionInUpcalls.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        }
    }

    public static void main(String[] args) throws IOException {
        work = read(WORK);
        initialized = read(INITIALIZED);
        // The library's own classes are initialised first, since one that fails stays unusable.
        for (int i = 0; i < 3; i++) attempt();
        new java.lang.reflect.InvocationTargetException(new InternalError(new BootstrapMethodError())).getCause();
        descend(0);
        report("stack");
        starve();
        report("heap");
    }
}
