// The library's @Contended classes and fields lie 128 bytes from their neighbours, and the fields of a group stay together.
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Set;
import sun.misc.Unsafe;

public class ContendedFields {
    static Unsafe unsafe;

    static long offset(String className, String field) throws ReflectiveOperationException {
        return unsafe.objectFieldOffset(Class.forName(className).getDeclaredField(field));
    }

    static long distance(Class<?> type, long offset, Set<String> group) {
        return Arrays.stream(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !group.contains(field.getName()))
                .mapToLong(field -> Math.abs(unsafe.objectFieldOffset(field) - offset)).min().orElseThrow();
    }

    static class Pool extends java.util.concurrent.ForkJoinPool {
        byte own;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (Unsafe) field.get(null);
        System.out.println("class " + (offset("java.util.concurrent.atomic.Striped64$Cell", "value") >= 128));
        long control = offset("java.util.concurrent.ForkJoinPool", "ctl");
        System.out.println("field " + (distance(Pool.class.getSuperclass(), control, Set.of("ctl", "parallelism")) >= 128));
        System.out.println("subclass " + (distance(Pool.class, control, Set.of()) >= 128));
        String queue = "java.util.concurrent.ForkJoinPool$WorkQueue";
        System.out.println("group " + (Math.abs(offset(queue, "source") - offset(queue, "nsteals")) < 64));
    }
}
