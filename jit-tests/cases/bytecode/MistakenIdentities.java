// Classes that are not what their class files take them for: a hidden copy of a class, a member whose nest host disowns it,
// a receiver that lacks its interface, and a method handle whose member and type are both gone. Each is a changed copy of a
// class below.
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

public class MistakenIdentities {
    public static class PassesItself {
        static void take(PassesItself other) { }

        void pass() {
            take(this);
        }
    }

    public static class Member { }

    public static class Guest implements Runnable {
        public void run() {
            secret();
        }
    }

    private static void secret() { }

    public interface Private {
        private void own() { }

        static void call(Private receiver) {
            receiver.own();
        }
    }

    public static class Caller implements Private, Consumer<Object> {
        public void accept(Object receiver) {
            Private.call((Private) receiver);
        }
    }

    public static class Gone {
        public static void method(Gone gone) { }
    }

    public static class Handles implements Runnable {
        public void run() {
            Consumer<Gone> unused = Gone::method;
        }
    }

    interface Attempt {
        Object run() throws Throwable;
    }

    /** A class file, with a character for each byte. */
    static String file(String name) throws IOException {
        try (InputStream in = MistakenIdentities.class.getResourceAsStream("MistakenIdentities$" + name + ".class")) {
            return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(String name, UnaryOperator<String> change) throws IOException {
            byte[] bytes = change.apply(file(name)).getBytes(StandardCharsets.ISO_8859_1);
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static Class<?> hidden(String name) throws Exception {
        byte[] bytes = file(name).getBytes(StandardCharsets.ISO_8859_1);
        return MethodHandles.lookup().defineHiddenClass(bytes, false).lookupClass();
    }

    @SuppressWarnings("unchecked")
    static <T> T make(Class<?> type) throws Exception {
        return (T) type.getConstructor().newInstance();
    }

    static void report(String what, String expected, Attempt attempt) {
        try {
            System.out.println(what + ": " + attempt.run());
        } catch (Throwable thrown) {
            System.out.println(what + ": " + thrown.getClass().getName() + " " + thrown.getMessage().contains(expected));
        }
    }

    static Object run(Class<?> type) throws Exception {
        MistakenIdentities.<Runnable>make(type).run();
        return "ran";
    }

    public static void main(String[] args) {
        report("hidden for named", "is not assignable", () -> hidden("PassesItself"));
        report("hidden member", "disagree on InnerClasses", () -> hidden("Member").getDeclaringClass());
        report("other nest", "types are in different packages", () -> run(new Loader().define("Guest", it -> it)));
        report("no member and no type", "method", () -> {
            String from = "(LMistakenIdentities$Gone;)V", to = "(LMistakenIdentities$Lost;)V";
            return run(new Loader().define("Handles", it -> it.replace(from, to)));
        });
        report("special call of a stranger", "must be the current class or a subtype", () -> {
            Loader loader = new Loader();
            // invokeinterface becomes invokespecial, and the cast goes.
            loader.define("Private", it -> it.replaceAll("(?s)\\*\u00b9(..)\u0001\u0000", "*\u00b7$1\u0000\u0000"));
            Consumer<Object> caller = make(loader.define("Caller", it -> it.replaceAll("(?s)\\+\u00c0..", "+\0\0\0")));
            for (int i = 0; i < 50_000; i++) caller.accept(caller);
            caller.accept("stranger");
            return "ran";
        });
    }
}
