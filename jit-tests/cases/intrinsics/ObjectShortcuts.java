// Questions about classes, and making, filling and hashing arrays and objects: the common cases,
// and those beside them that must throw.
// stress: 101
import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import sun.misc.Unsafe;

public class ObjectShortcuts {
    static class Pair implements Cloneable {
        int number = 4;
        String text = "four";

        Pair copy() throws CloneNotSupportedException {
            return (Pair) clone();
        }
    }

    static class Single {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Late {
        static {
            System.out.println("initialised");
        }
    }

    /** Shows the outcome, and any other that a repeat gives. */
    static void show(String label, Callable<Object> action) {
        String shown = null;
        for (int i = 0; i < 30; i++) {
            String outcome;
            try {
                outcome = Arrays.deepToString(new Object[] {action.call()});
            } catch (Exception e) {
                outcome = e.getClass().getName();
            }
            if (!outcome.equals(shown)) System.out.println(label + " " + (shown = outcome));
        }
    }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        List<Class<?>> classes = List.of(Object.class, Pair.class, Cloneable.class, Number.class, Class.class, int.class,
            void.class, int[].class, Object[].class, Pair[][].class);
        Object[] objects = {null, "", 1, new Pair(), new int[0], new Pair[0][]};
        for (Class<?> type : classes) {
            show(type.getName(), () -> List.of(type.isArray(), type.isInterface(), type.isPrimitive(), "" + type.getSuperclass()));
            show("  instances", () -> Arrays.stream(objects).map(type::isInstance).toList());
            show("  subtypes", () -> classes.stream().map(type::isAssignableFrom).toList());
            show("  array", () -> Array.newInstance(type, 2));
            show("  allocated", () -> unsafe.allocateInstance(type).getClass());
        }
        for (Object object : objects) show("length", () -> Array.getLength(object));
        show("assignable from null", () -> Object.class.isAssignableFrom(null));
        show("negative array", () -> Array.newInstance(int.class, -1));
        show("array of null", () -> Array.newInstance(null, 1));
        show("late", () -> unsafe.allocateInstance(Late.class).getClass());
        show("unconstructed", () -> ((Pair) unsafe.allocateInstance(Pair.class)).text);
        show("clone", () -> new Pair().copy().text + new Pair().copy().number);
        show("not cloneable", () -> new Single().copy());
        show("large clone", () -> Arrays.hashCode(new long[100_000].clone()));
        Pair pair = new Pair();
        show("hash", () -> List.of(pair.hashCode() == System.identityHashCode(pair), pair.hashCode() == pair.copy().hashCode(),
            System.identityHashCode(null)));
        show("refersTo", () -> List.of(new WeakReference<>(pair).refersTo(pair), new WeakReference<>(pair).refersTo(null),
            new WeakReference<>(null).refersTo(null), new PhantomReference<>(pair, null).refersTo(pair)));

        for (int[] range : new int[][] {{0, 300}, {3, 290}, {40, 20}, {-1, 30}, {280, 301}, {Integer.MAX_VALUE, Integer.MIN_VALUE + 20}}) {
            int from = range[0], to = range[1];
            show("fill " + from + " " + to, () -> {
                Object[] arrays = {new boolean[300], new byte[300], new char[300], new short[300], new int[300], new long[300],
                    new float[300], new double[300]};
                Arrays.fill((boolean[]) arrays[0], from, to, true);
                Arrays.fill((byte[]) arrays[1], from, to, (byte) -3);
                Arrays.fill((char[]) arrays[2], from, to, '\ufffd');
                Arrays.fill((short[]) arrays[3], from, to, (short) -3);
                Arrays.fill((int[]) arrays[4], from, to, -3);
                Arrays.fill((long[]) arrays[5], from, to, -3);
                Arrays.fill((float[]) arrays[6], from, to, -0.3f);
                Arrays.fill((double[]) arrays[7], from, to, -0.3);
                return Arrays.deepHashCode(arrays);
            });
        }
        show("fill null", () -> {
            Arrays.fill((int[]) null, 1);
            return null;
        });
        show("hash null", () -> Arrays.hashCode((int[]) null));
    }
}
