import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;

/** Dynamic constants, call sites and hierarchies that javac does not emit, in class files that are written here. */
public class GeneratedClasses {
    static final String PREFIX = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
    static int calls;

    public static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        calls++;
        return switch (name) {
            case "nothing" -> null;
            case "wide" -> 1L << 40;
            case "small" -> (byte) -2;
            case "array" -> new int[] {1, 2};
            case "throws" -> throw new IllegalStateException("from the bootstrap method");
            default -> Arrays.deepToString(arguments);
        };
    }

    public static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type) {
        if (name.equals("throws") && calls++ >= 0) throw new IllegalStateException("from the bootstrap method");
        return new ConstantCallSite(MethodHandles.constant(int.class, ++calls));
    }

    static class Writer {
        final ByteArrayOutputStream pool = new ByteArrayOutputStream(), methods = new ByteArrayOutputStream(),
            bootstraps = new ByteArrayOutputStream();
        int next = 1, methodCount, bootstrapCount;

        static void shorts(ByteArrayOutputStream out, int... values) {
            for (int value : values) {
                out.write(value >> 8);
                out.write(value);
            }
        }

        int entry(int tag, int... values) {
            pool.write(tag);
            shorts(pool, values);
            return next++;
        }

        int text(String text) {
            int index = entry(1, text.length());
            pool.writeBytes(text.getBytes());
            return index;
        }

        int type(String name) { return entry(7, text(name)); }

        int handle(String name, String descriptor) {
            int member = entry(10, type("GeneratedClasses"), entry(12, text(name), text(descriptor)));
            pool.write(15);
            return entry(6, member);
        }

        int dynamic(int tag, int method, String name, String descriptor, int... arguments) {
            shorts(bootstraps, method, arguments.length);
            shorts(bootstraps, arguments);
            return entry(tag, bootstrapCount++, entry(12, text(name), text(descriptor)));
        }

        void method(String name, String descriptor, int... code) {
            methodCount++;
            shorts(methods, 9, text(name), text(descriptor), 1, text("Code"), 0, 12 + code.length, 4, 0, 0, code.length);
            for (int unit : code) methods.write(unit);
            shorts(methods, 0, 0);
        }

        void loader(String name, String result, int load, int index, int exit) {
            method(name, "()" + result, load, index >> 8, index, exit);
        }

        byte[] finish(String name, String superclass) {
            int self = type(name), parent = type(superclass), attribute = text("BootstrapMethods");
            var out = new ByteArrayOutputStream();
            shorts(out, 0xCAFE, 0xBABE, 0, 55, next);
            out.writeBytes(pool.toByteArray());
            shorts(out, 0x21, self, parent, 0, 0, methodCount);
            out.writeBytes(methods.toByteArray());
            shorts(out, 1, attribute, 0, 2 + bootstraps.size(), bootstrapCount);
            out.writeBytes(bootstraps.toByteArray());
            return out.toByteArray();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    public static void main(String[] args) throws Exception {
        final int LDC = 0x13, LDC2 = 0x14, INDY = 0xBA, IRETURN = 0xAC, LRETURN = 0xAD, ARETURN = 0xB0;
        final String OBJECT = "Ljava/lang/Object;";
        Writer w = new Writer();
        int constant = w.handle("constant", PREFIX + "Ljava/lang/Class;[Ljava/lang/Object;)" + OBJECT);
        int nothing = w.dynamic(17, constant, "nothing", OBJECT), array = w.dynamic(17, constant, "array", "[I");
        w.loader("nothing", OBJECT, LDC, nothing, ARETURN);
        w.loader("wide", "J", LDC2, w.dynamic(17, constant, "wide", "J"), LRETURN);
        w.loader("small", "I", LDC, w.dynamic(17, constant, "small", "B"), IRETURN);
        w.loader("onlyNull", OBJECT, LDC, w.dynamic(17, constant, "show", OBJECT, nothing), ARETURN);
        w.loader("onlyArray", OBJECT, LDC, w.dynamic(17, constant, "show", OBJECT, array), ARETURN);
        int[] mixed = {w.entry(3, 0xFFFF, 0xFFFF), w.entry(4, 0x3FC0, 0), w.entry(16, w.text("(I)V")), w.type("[[J"), constant};
        w.loader("mixed", OBJECT, LDC, w.dynamic(17, constant, "show", OBJECT, mixed), ARETURN);
        w.loader("throws", OBJECT, LDC, w.dynamic(17, constant, "throws", OBJECT), ARETURN);
        w.loader("wrongType", "I", LDC, w.dynamic(17, constant, "show", "I"), IRETURN);
        w.loader("circular", OBJECT, LDC, w.dynamic(17, constant, "show", OBJECT, w.next + 3), ARETURN);
        w.loader("missingType", OBJECT, LDC, w.entry(16, w.text("(LMissing;)V")), ARETURN);
        w.loader("missingMethod", OBJECT, LDC, w.handle("missing", "()V"), ARETURN);
        int site = w.handle("site", PREFIX + "Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;");
        int shared = w.dynamic(18, site, "count", "()I"), failing = w.dynamic(18, site, "throws", "()I");
        w.method("twoSites", "()I", INDY, shared >> 8, shared, 0, 0, INDY, shared >> 8, shared, 0, 0, 0x60, IRETURN);
        w.method("failingSite", "()I", INDY, failing >> 8, failing, 0, 0, IRETURN);

        Loader loader = new Loader();
        Class<?> generated = loader.define(w.finish("Generated", "java/lang/Object"));
        for (String name : ("nothing wide small onlyNull onlyArray mixed throws wrongType circular missingType missingMethod"
                + " twoSites failingSite").split(" ")) {
            calls = 0;
            StringBuilder line = new StringBuilder(name);
            for (int i = 0; i < 2; i++) {
                try {
                    line.append(" | ").append(generated.getMethod(name).invoke(null));
                } catch (InvocationTargetException e) {
                    line.append(e.getCause().getClass().getName());
                }
            }
            System.out.println(line + " | calls " + calls);
        }

        Class<?> deepest = generated;
        for (int depth = 0; depth < 200; depth++) deepest = loader.define(new Writer().finish("D" + depth, deepest.getName()));
        Class<?> middle = Class.forName("D100", true, loader);
        System.out.println(middle.arrayType().isAssignableFrom(deepest.arrayType()) + " " + deepest.isAssignableFrom(middle));
    }
}
