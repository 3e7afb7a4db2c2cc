// flags: -ea -esa
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.*;

/** Direct method handles of every kind dispatch as the matching instruction does, with the library's assertions on. */
public class HandleKinds {
    interface Greeter {
        default String greet() { return "default"; }
        String name();
        private String secret() { return "private"; }
        static String make() { return "static"; }
    }
    static abstract class Base implements Greeter {
        static { System.out.println("Base initialised"); }
        static long counter = 7;
        byte small;
        String kind() { return "base"; }
        final String fixed() { return "final"; }
    }
    static class Plain extends Base { public String name() { return "plain"; } }
    static class Fancy extends Plain {
        public String greet() { return "fancy"; }
        String kind() { return "derived"; }
        public String toString() { return "a Fancy"; }
        static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
    }

    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static final MethodType TEXT = methodType(String.class);

    static void show(MethodHandle handle, Object... receivers) throws Throwable {
        List<Object> results = new ArrayList<>();
        for (Object receiver : receivers) {
            Object result = null;
            for (int i = 0; i < 300; i++) result = handle.invoke(receiver);
            results.add(result);
        }
        System.out.println(handle + " " + results);
    }

    interface Step { void run() throws Throwable; }

    static void attempt(Step step) {
        try {
            step.run();
        } catch (Throwable e) {
            System.out.println(e.getClass().getName() + (e.getCause() == null ? "" : " from " + e.getCause().getClass().getName()));
        }
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle counter = LOOKUP.findStaticGetter(Base.class, "counter", long.class);
        System.out.println("found");
        System.out.println((long) counter.invokeExact());
        Object[] both = {new Plain(), new Fancy()};
        for (Class<?> type : List.of(Greeter.class, Base.class, Plain.class)) {
            show(LOOKUP.findVirtual(type, "greet", TEXT), both);
            show(LOOKUP.findVirtual(type, "name", TEXT), both);
        }
        show(LOOKUP.findVirtual(Base.class, "kind", TEXT), both);
        show(LOOKUP.findVirtual(Base.class, "fixed", TEXT), both);
        show(LOOKUP.findVirtual(Greeter.class, "secret", TEXT), both);
        show(LOOKUP.findVirtual(Greeter.class, "toString", TEXT), new Fancy());
        show(LOOKUP.unreflect(Greeter.class.getMethod("greet")), both);
        show(Fancy.lookup().findSpecial(Base.class, "kind", TEXT, Fancy.class), new Fancy());
        show(Fancy.lookup().findSpecial(Plain.class, "greet", TEXT, Fancy.class), new Fancy());
        System.out.println(LOOKUP.findStatic(Greeter.class, "make", TEXT).invoke());
        System.out.println(LOOKUP.findConstructor(Fancy.class, methodType(void.class)).invoke());
        System.out.println(LOOKUP.revealDirect(LOOKUP.findVirtual(Plain.class, "kind", TEXT)));

        LOOKUP.unreflectSetter(Base.class.getDeclaredField("small")).invoke(both[0], (byte) -3);
        VarHandle small = LOOKUP.findVarHandle(Plain.class, "small", byte.class);
        System.out.println(small.getAndAdd(both[0], (byte) 1) + " " + small.get(both[0]));
        MethodHandle invoke = LOOKUP.findVirtual(MethodHandle.class, "invoke", methodType(Object.class));
        System.out.println(invoke.invoke(counter));
        System.out.println(MethodHandles.publicLookup().findConstructor(HandleKinds.class, methodType(void.class)));

        attempt(() -> LOOKUP.findVirtual(Base.class, "missing", TEXT));
        attempt(() -> LOOKUP.findStatic(Base.class, "kind", TEXT));
        attempt(() -> LOOKUP.findGetter(Base.class, "counter", long.class));
        attempt(() -> LOOKUP.findGetter(Base.class, "small", int.class));
        attempt(() -> LOOKUP.findGetter(String.class, "value", byte[].class));
        attempt(() -> LOOKUP.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        attempt(() -> LOOKUP.findVirtual(Base.class, "kind", TEXT).invoke((Base) null));
        attempt(() -> LOOKUP.findVirtual(Base.class, "fixed", TEXT).invoke((Base) null));
        attempt(() -> MethodHandle.class.getMethod("invokeExact", Object[].class).invoke(counter, (Object) new Object[0]));
    }
}
