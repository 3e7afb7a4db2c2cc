// Reflection over annotations, generic signatures and nesting; reflective calls, proxies,
// stack walking and the access checks of the module system.
// stress: 1000
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongBinaryOperator;

public class Reflection {
    @Inherited
    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag {
        String value() default "none";

        int[] numbers() default {};
    }

    @Tag(numbers = {1, 2})
    abstract static class Store<K extends Comparable<K>> {
        protected transient Map<K, ? super List<int[]>> index;

        static double scale(@Tag("factor") long factor, double value) {
            if (factor < 0) throw new ArithmeticException();
            return factor * value;
        }
    }

    static final class Names extends Store<String> { }

    static void show(String label, Callable<Object> action) {
        try {
            System.out.println(label + ": " + action.call());
        } catch (Exception e) {
            System.out.println(label + ": " + e.getClass().getSimpleName());
        }
    }

    static List<String> frames() {
        return StackWalker.getInstance().walk(stream -> stream.map(StackWalker.StackFrame::getMethodName)
            .filter(name -> !name.startsWith("lambda$")).toList());
    }

    public static void main(String[] args) throws Exception {
        Method scale = Store.class.getDeclaredMethod("scale", long.class, double.class);
        Tag tag = Names.class.getAnnotation(Tag.class);
        show("inherited annotation", () -> tag.value() + Arrays.toString(tag.numbers()));
        show("parameter annotation", () -> ((Tag) scale.getParameterAnnotations()[0][0]).value());
        show("generic field", () -> Store.class.getDeclaredField("index").toGenericString());
        show("generic superclass", Names.class::getGenericSuperclass);
        show("nesting", () -> Modifier.toString(Names.class.getModifiers()) + " " + Names.class.getNestHost());
        show("anonymous", () -> new Object() { }.getClass().isAnonymousClass());
        show("widening call", () -> scale.invoke(null, (short) 3, 'a'));
        show("narrowing call", () -> scale.invoke(null, 1.0, 1.0));
        show("throwing call", () -> scale.invoke(null, -1, 1));
        show("abstract class", () -> Store.class.getDeclaredConstructor().newInstance());
        show("array", () -> Array.newInstance(int.class, 2, 0, 3).getClass().getName());
        LongBinaryOperator proxy = (LongBinaryOperator) Proxy.newProxyInstance(Reflection.class.getClassLoader(),
            new Class<?>[] {LongBinaryOperator.class}, (self, method, arguments) -> {
                if (arguments == null) throw new java.io.IOException();
                return (Long) arguments[0] - (Long) arguments[1];
            });
        show("proxy", () -> proxy.applyAsLong(1L << 40, 1));
        show("proxy throws checked", proxy::toString);
        show("frames", () -> Reflection.class.getDeclaredMethod("frames").invoke(null));
        show("modules", () -> String.class.getModule() + " " + java.sql.Date.class.getModule() + " " + Tag.class.getModule().isNamed());
        show("closed package", () -> {
            String.class.getDeclaredField("value").setAccessible(true);
            return "opened";
        });
        show("unexported package", () -> Class.forName("jdk.internal.misc.VM").getMethod("isBooted").invoke(null));
    }
}
