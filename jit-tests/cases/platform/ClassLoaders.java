import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Delegation, locking, duplicate definitions, loading constraints and hidden classes. */
public class ClassLoaders {
    public static class Token {}
    public static class Api {
        public static Token shared;
        public static void take(Token token) {}
        public Token make() { return null; }
    }
    public static class Caller implements Runnable { public void run() { Api.take(new Token()); } }
    public static class LateCaller implements Runnable { public void run() { Api.take(null); new Token(); } }
    public static class Reader implements Runnable { public void run() { Api.shared = new Token(); } }
    public static class Overrider extends Api implements Runnable {
        public Token make() { return new Token(); }
        public void run() { make(); }
    }
    public static class Absent {}
    public static class NeedsAbsent implements Runnable { public void run() { new Absent(); } }
    public static class Peeker implements Supplier<Object> {
        public Object get() { return getClass().isHidden() + " " + (Peeker.class == getClass()); }
    }

    static byte[] bytes(String name) {
        try (InputStream in = ClassLoaders.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    /** Defines the named nested classes itself, and delegates the rest. */
    static class Own extends ClassLoader {
        final List<String> own = new ArrayList<>(), asked = new ArrayList<>();
        boolean locked = true;

        Own(String... names) {
            super("own", ClassLoaders.class.getClassLoader());
            for (String name : names) own.add("ClassLoaders$" + name);
        }

        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }

        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            asked.add(name);
            locked &= Thread.holdsLock(this);
            if (name.endsWith("$Absent")) throw new ClassNotFoundException("no " + name);
            if (name.equals("Liar")) return String.class;
            return own.contains(name) ? define(name, bytes(name)) : super.loadClass(name, resolve);
        }

        Runnable make(String name) throws Exception {
            return (Runnable) Class.forName("ClassLoaders$" + name, true, this).getConstructor().newInstance();
        }
    }

    static class Parallel extends ClassLoader {
        static { registerAsParallelCapable(); }
        final CyclicBarrier bothInside = new CyclicBarrier(2);

        Parallel() { super(null); }

        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                bothInside.await();
            } catch (Exception e) {
                throw new ClassNotFoundException(name, e);
            }
            byte[] bytes = bytes(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    interface Step { void run() throws Throwable; }

    static void attempt(String what, boolean withMessage, Step step) {
        try {
            step.run();
            System.out.println(what + ": completed");
        } catch (Throwable e) {
            String text = withMessage ? e.toString().replaceAll("@[0-9a-f]+", "@") : e.getClass().getName();
            System.out.println(what + ": " + text + (e.getCause() == null ? "" : " from " + e.getCause()));
        }
    }

    public static void main(String[] args) throws Throwable {
        new Token();
        attempt("same token", true, () -> new Own("Caller").make("Caller").run());
        attempt("method constraint", true, () -> new Own("Caller", "Token").make("Caller").run());
        attempt("later load", true, () -> new Own("LateCaller", "Token").make("LateCaller").run());
        attempt("field constraint", false, () -> new Own("Reader", "Token").make("Reader").run());
        attempt("override constraint", false, () -> new Own("Overrider", "Token").make("Overrider").run());

        Own loader = new Own("NeedsAbsent", "Token");
        Runnable needy = loader.make("NeedsAbsent");
        attempt("absent", true, needy::run);
        attempt("absent again", true, needy::run);
        System.out.println("asked " + Collections.frequency(loader.asked, "ClassLoaders$Absent") + " locked " + loader.locked);
        attempt("wrong answer", true, () -> Class.forName("Liar", false, loader));
        Class<?> tokens = Class.forName("[[LClassLoaders$Token;", false, loader);
        System.out.println((tokens.getClassLoader() == loader) + " " + (tokens == Token[][].class));
        attempt("duplicate", true, () -> loader.define(null, bytes("ClassLoaders$Token")));
        attempt("cast", true, () -> { Token token = (Token) tokens.componentType().componentType().getConstructor().newInstance(); });

        Parallel parallel = new Parallel();
        FutureTask<Class<?>> other = new FutureTask<>(() -> Class.forName("ClassLoaders$Token", true, parallel));
        new Thread(other).start();
        System.out.println(Class.forName("ClassLoaders$Absent", true, parallel) + " " + other.get());

        var nestmate = MethodHandles.Lookup.ClassOption.NESTMATE;
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes("ClassLoaders$Peeker"), true, nestmate).lookupClass();
        System.out.println(((Supplier<?>) hidden.getConstructor().newInstance()).get() + " " + hidden.getNestHost());
        System.out.println(hidden.arrayType().getName().replaceAll("0x[0-9a-f]{16}", "ID") + " " + hidden.arrayType().isHidden());
        attempt("hidden by name", false, () -> Class.forName(hidden.getName()));
    }
}
