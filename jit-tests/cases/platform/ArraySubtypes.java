import java.io.Serializable;
import java.util.*;

/** Assignability between classes, interfaces and arrays, in hierarchies both shallow and deep. */
public class ArraySubtypes {
    interface I {}
    interface J extends I {}
    static class A {}
    static class B extends A implements J {}
    static class C extends B {}
    static class D extends C {}
    static class E extends D {}
    static class F extends E implements Cloneable {}
    static class G extends F {}
    static class H extends G {}
    private static class K extends H {}

    public static void main(String[] args) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type : List.of(K.class, H.class, G.class, F.class, B.class, A.class, J.class, I.class, Object.class,
                Cloneable.class, Serializable.class, int.class)) {
            for (int dimensions = 0; dimensions < 10; dimensions++, type = type.arrayType()) {
                if (dimensions < 3 || dimensions > 7) types.add(type);
            }
        }
        for (Class<?> type : types) {
            StringBuilder row = new StringBuilder();
            for (Class<?> target : types) row.append(target.isAssignableFrom(type) ? '#' : '.');
            System.out.println(row + " " + type.getModifiers() + " " + type.getName());
        }
    }
}
