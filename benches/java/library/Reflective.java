// Calls and field accesses by reflection, proxies, method handles and variable handles; serialization; class loading.
import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

public class Reflective {
    public interface Scaled {
        int scaled(int factor);
    }

    public static final class Point implements Scaled, Serializable {
        public int x = 3;
        public String label = "origin";
        public List<Integer> tags = new ArrayList<>();

        @Override
        public int scaled(int factor) {
            return x * factor;
        }
    }

    static final class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static final MethodHandle SCALED;
    static final VarHandle X;

    static {
        try {
            SCALED = MethodHandles.lookup().findVirtual(Point.class, "scaled", MethodType.methodType(int.class, int.class));
            X = MethodHandles.lookup().findVarHandle(Point.class, "x", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final Point POINT = new Point();
    static MethodHandle variable = SCALED;

    static long methodInvoke(int n) throws Exception {
        Method method = Point.class.getMethod("scaled", int.class);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += (Integer) method.invoke(POINT, i & 1023);
        }
        return sum;
    }

    static long newInstance(int n) throws Exception {
        Constructor<Point> constructor = Point.class.getConstructor();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += constructor.newInstance().x;
        }
        return sum;
    }

    static long fieldAccess(int n) throws Exception {
        Field x = Point.class.getField("x"), label = Point.class.getField("label");
        Point point = new Point();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            x.setInt(point, i);
            sum += x.getInt(point) + ((String) label.get(point)).length();
        }
        return sum;
    }

    static long memberLookup(int n) throws Exception {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += Point.class.getMethod("scaled", int.class).getModifiers() + Point.class.getModifiers();
        }
        return sum;
    }

    static long forName(int n) throws Exception {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += Class.forName("java.util.ArrayList").getSimpleName().length();
        }
        return sum;
    }

    static long classQueries(int n) {
        Object[] things = {"text", 1, POINT, new int[1]};
        Class<?>[] classes = {CharSequence.class, Number.class, Scaled.class};
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Class<?> type = things[i & 3].getClass(), other = classes[i % 3];
            sum += (other.isInstance(things[i & 3]) ? 1 : 0) + (other.isAssignableFrom(type) ? 2 : 0);
            sum += (type.isArray() ? 4 : 0) + (type.isPrimitive() ? 8 : 0) + type.getModifiers();
        }
        return sum;
    }

    static long arrayReflection(int n) {
        int[] numbers = new int[8];
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Array.setInt(numbers, i & 7, i);
            sum += (Integer) Array.get(numbers, 3) + Array.getLength(Array.newInstance(String.class, 2));
        }
        return sum;
    }

    static long proxy(int n) {
        InvocationHandler handler = (proxy, method, arguments) -> (Integer) arguments[0] + 1;
        Scaled proxy = (Scaled) Proxy.newProxyInstance(Scaled.class.getClassLoader(), new Class<?>[] {Scaled.class}, handler);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += proxy.scaled(i & 63);
        }
        return sum;
    }

    static long methodHandle(int n) throws Throwable {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += (int) SCALED.invokeExact(POINT, i) + (int) variable.invokeExact(POINT, i);
        }
        return sum;
    }

    static long varHandle(int n) {
        Point point = new Point();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            X.setRelease(point, i);
            sum += (int) X.getAcquire(point) + (int) X.get(point);
        }
        return sum;
    }

    static long serialization(int n) throws Exception {
        List<Point> points = new ArrayList<>();
        while (points.size() < 20) {
            points.add(new Point());
        }
        long sum = 0;
        for (int i = 0; i < n; i++) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(points);
            }
            sum += ((List<?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).size();
        }
        return sum;
    }

    static long defineClass(int n) throws Exception {
        byte[] bytes = Reflective.class.getResourceAsStream("Reflective$Definer.class").readAllBytes();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += new Definer().define(bytes).getDeclaredMethods().length;
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Loops loops = new Loops(args);
        loops.run("method-invoke", 500_000, Reflective::methodInvoke);
        loops.run("new-instance", 300_000, Reflective::newInstance);
        loops.run("field-access", 500_000, Reflective::fieldAccess);
        loops.run("member-lookup", 50_000, Reflective::memberLookup);
        loops.run("for-name", 20_000, Reflective::forName);
        loops.run("class-queries", 500_000, Reflective::classQueries);
        loops.run("array-reflection", 100_000, Reflective::arrayReflection);
        loops.run("proxy", 500_000, Reflective::proxy);
        loops.run("method-handle", 1_000_000, Reflective::methodHandle);
        loops.run("var-handle", 1_000_000, Reflective::varHandle);
        loops.run("serialization", 300, Reflective::serialization);
        loops.run("define-class", 200, Reflective::defineClass);
    }
}
