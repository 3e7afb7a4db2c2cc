// Foreign calls in both directions with structures in registers and in memory, small types, arguments on
// the stack, variadic arguments, errno, arrays passed in place, and upcalls on a thread that C made.
// release: 25
// flags: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.function.Function;

public class ForeignShapes {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.ofAuto();

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).findOrThrow(name), descriptor, options);
    }

    static MemorySegment callback(FunctionDescriptor descriptor, Function<Object[], Object> body) throws Exception {
        MethodHandle apply = MethodHandles.lookup().bind(new Callback(body), "call", MethodType.methodType(Object.class, Object[].class));
        MethodHandle typed = apply.asCollector(Object[].class, descriptor.argumentLayouts().size()).asType(descriptor.toMethodType());
        return LINKER.upcallStub(typed, descriptor, ARENA);
    }

    record Callback(Function<Object[], Object> body) {
        Object call(Object[] arguments) {
            return body.apply(arguments);
        }
    }

    /** C adds its position to each member, passes the structure to Java, and returns what Java gives back. */
    static void roundTrip(String name, ValueLayout... members) throws Throwable {
        StructLayout layout = MemoryLayout.structLayout(members);
        MemorySegment echo = callback(FunctionDescriptor.of(layout, layout), arguments -> arguments[0]);
        MemorySegment result = (MemorySegment) function(name, FunctionDescriptor.of(layout, layout, ADDRESS))
                .invoke(ARENA, ARENA.allocate(layout), echo);
        StringBuilder line = new StringBuilder(name);
        for (int i = 0; i < members.length; i++) line.append(" ").append(layout.varHandle(PathElement.groupElement(i)).get(result, 0L));
        System.out.println(line);
    }

    static Thread visitor;

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("ForeignShapes");
        roundTrip("two_longs", JAVA_LONG, JAVA_LONG);
        roundTrip("two_doubles", JAVA_DOUBLE, JAVA_DOUBLE);
        roundTrip("double_and_long", JAVA_DOUBLE, JAVA_LONG);
        roundTrip("three_floats", JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT);
        roundTrip("three_longs", JAVA_LONG, JAVA_LONG, JAVA_LONG);

        MemoryLayout[] many = {JAVA_BOOLEAN, JAVA_BYTE, JAVA_CHAR, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_BYTE, JAVA_FLOAT, JAVA_DOUBLE,
            JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_SHORT};
        FunctionDescriptor wide = FunctionDescriptor.of(JAVA_BYTE, many);
        MemorySegment printer = callback(wide, arguments -> {
            System.gc();
            System.out.println(Arrays.toString(arguments));
            return (byte) -128;
        });
        System.out.println(LINKER.downcallHandle(printer, wide).invoke(true, (byte) -1, 'c', (short) -3, -4, -5L, (byte) -6, 1f, 2.0, 3.0,
                4.0, 5.0, 6.0, 7.0, 8.0, 9f, (short) -10));

        MemorySegment text = ARENA.allocate(64);
        function("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_DOUBLE, JAVA_INT), Linker.Option.firstVariadicArg(3))
                .invoke(text, 64L, ARENA.allocateFrom("%.2f and %d"), 1.25, -7);
        System.out.println(text.getString(0));

        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        Object closed = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno")).invoke(state, -1);
        System.out.println("close " + closed + ", errno " + state.get(JAVA_INT, 0));

        byte[] bytes = new byte[5];
        function("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG), Linker.Option.critical(true))
                .invoke(MemorySegment.ofArray(bytes).asSlice(1), 7, 3L);
        System.out.println(Arrays.toString(bytes));

        MemorySegment visit = callback(FunctionDescriptor.of(ADDRESS, ADDRESS), arguments -> {
            visitor = Thread.currentThread();
            return MemorySegment.NULL;
        });
        function("on_new_thread", FunctionDescriptor.ofVoid(ADDRESS)).invoke(visit);
        System.out.println("visitor: daemon " + visitor.isDaemon() + ", alive " + visitor.isAlive());
    }
}
