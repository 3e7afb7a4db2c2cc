// Language features linked through invokedynamic, and the method and variable handles beneath them.
// stress: 1000
// cached: yes
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;

public class DynamicLinkage {
    sealed interface Shape permits Point, Colour { }
    record Point(int x, double y, String name) implements Shape { }
    enum Colour implements Shape { RED, GREEN { @Override public String toString() { return "green"; } } }

    volatile long counter;

    public static void main(String[] args) throws Throwable {
        long wide = 1L << 40;
        float real = 1.5f;
        char letter = '\u03bb';
        Function<Byte, Supplier<String>> curried = b -> () -> b + "|" + wide + '|' + real + letter + null + true + "\1\2".length();
        IntFunction<int[][]> maker = int[][]::new;
        System.out.println(curried.apply((byte) -3).get() + " " + maker.apply(3).length);

        Point point = new Point(1, Double.NaN, null);
        System.out.println(point + " " + point.equals(new Point(1, Double.NaN, null)) + " " + point.equals(new Point(1, 0, null)));
        System.out.println(Arrays.toString(Shape.class.getPermittedSubclasses()) + Arrays.toString(Point.class.getRecordComponents()));
        System.out.println(switch (Colour.valueOf("GREEN")) { case RED -> "red"; case GREEN -> Arrays.toString(Colour.values()); });

        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle create = lookup.findConstructor(Point.class, methodType(void.class, int.class, double.class, String.class));
        MethodHandle size = lookup.findVirtual(List.class, "size", methodType(int.class));
        MethodHandle parse = lookup.findStatic(Integer.class, "parseInt", methodType(int.class, String.class));
        MethodHandle lenient = MethodHandles.catchException(parse, NumberFormatException.class,
            MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, NumberFormatException.class));
        System.out.println(MethodHandles.filterArguments(create, 0, lenient).invoke("oops", 2, "widened"));
        System.out.println(create.invokeWithArguments(List.of('a', 2f, "spread")) + " " + (long) size.invoke(List.of(1, 2)));
        try {
            System.out.println((long) parse.invokeExact("1"));
        } catch (WrongMethodTypeException e) {
            System.out.println("exact type is enforced");
        }

        VarHandle counter = lookup.findVarHandle(DynamicLinkage.class, "counter", long.class);
        DynamicLinkage holder = new DynamicLinkage();
        System.out.println(counter.compareAndSet(holder, 0L, wide) + " " + counter.compareAndSet(holder, 0L, 1L) + " "
            + counter.getAndAdd(holder, 5) + " " + holder.counter);
        byte[] bytes = new byte[6];
        MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN).set(bytes, 1, 0x01020384);
        Object previous = MethodHandles.arrayElementVarHandle(byte[].class).getAndBitwiseOr(bytes, 3, (byte) 0x40);
        System.out.println(previous + " " + Arrays.toString(bytes));
    }
}
