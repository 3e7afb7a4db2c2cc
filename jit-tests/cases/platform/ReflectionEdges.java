// What reflection, arraycopy and Class.forName say about odd classes and bad arguments.
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

public class ReflectionEdges {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.RECORD_COMPONENT})
    @interface Mark {
        long whole() default 1L << 40;

        double part() default 0.5;
    }

    sealed interface Shape permits Circle, Square { }

    record Circle(@Mark(part = 2) double radius, List<String> names) implements Shape { }

    static final class Square implements Shape {
        private @Mark(whole = 7) int side = 3;

        @Override
        public String toString() {
            return "square " + side;
        }
    }

    static void show(String label, Callable<Object> action) {
        try {
            Object result = action.call();
            System.out.println(label + ": " + (result instanceof Object[] array ? Arrays.deepToString(array) : result));
        } catch (Throwable e) {
            System.out.println(label + ": " + e);
        }
    }

    static void copy(Object source, int from, Object target, int to, int length) {
        show("copy", () -> {
            System.arraycopy(source, from, target, to, length);
            return target;
        });
    }

    static Object names(Class<?>[] classes) {
        return Stream.of(classes).map(Class::getSimpleName).sorted().toList();
    }

    public static void main(String[] args) throws Exception {
        class Local { }
        show("components", Circle.class::getRecordComponents);
        show("generic component", () -> Circle.class.getRecordComponents()[1].getGenericType());
        show("marked component", () -> Circle.class.getRecordComponents()[0].getAnnotation(Mark.class).part());
        show("parameters", () -> Circle.class.getDeclaredConstructors()[0].getParameters());
        show("permitted", () -> names(Shape.class.getPermittedSubclasses()));
        show("members", () -> names(ReflectionEdges.class.getDeclaredClasses()));
        show("nest", () -> names(Local.class.getNestMembers()));
        show("local", () -> Local.class.getEnclosingMethod().getName() + " " + Local.class.getDeclaringClass());
        for (Class<?> odd : List.of(int.class, void.class, int[].class, Square[][].class, Shape.class)) {
            show(odd.getName(), () -> odd.getModifiers() + " " + odd.getSuperclass() + " " + names(odd.getInterfaces())
                + odd.getDeclaredMethods().length + odd.getAnnotations().length + Object.class.isAssignableFrom(odd));
        }
        for (String name : List.of("[I", "[[Ljava.lang.String;", "[V", "[Lx", "int", "java/lang/String", "", "a..b", "[Lno.No;")) {
            show("forName", () -> Class.forName(name));
        }
        show("boot miss", () -> Class.forName("no.No", false, null));

        Field side = Square.class.getDeclaredField("side");
        show("type annotation", () -> side.getAnnotatedType().getAnnotation(Mark.class).whole());
        Method toString = Object.class.getMethod("toString");
        for (int i = 0; i < 40; i++) toString.invoke(new Square());
        show("virtual call", () -> toString.invoke(new Square()));
        show("record field", () -> {
            Field radius = Circle.class.getDeclaredField("radius");
            radius.setAccessible(true);
            radius.set(new Circle(1, null), 2.0);
            return "changed";
        });

        show("widened element", () -> Array.getDouble(new char[] {'a'}, 0));
        show("narrowed element", () -> Array.getInt(new long[1], 0));
        show("boxed element", () -> Array.getInt(new Integer[] {1}, 0));
        show("no array", () -> Array.getLength("text"));
        show("void array", () -> Array.newInstance(void.class, 1));
        show("negative", () -> Array.newInstance(int.class, 1, -2));
        show("wrong element", () -> {
            Array.set(new String[1], 0, 1);
            return "stored";
        });

        copy("text", 0, new int[1], 0, 0);
        copy(new int[1], 0, new long[1], 0, 0);
        copy(new Object[1], 0, new byte[1], 0, 0);
        copy(new int[2], 1, new int[2], 0, Integer.MAX_VALUE);
        copy(new String[2], 0, new String[1], 0, 2);
        copy(new int[2], 0, new int[2], -1, -1);
        copy(new Integer[] {1}, 0, new String[1], 0, 1);
        String[] partial = new String[3];
        copy(new Object[] {"a", 1, "b"}, 0, partial, 0, 3);
        copy(partial, 0, partial, 1, 2);
    }
}
