// Casts and instanceof, against each shape of type.
public class TypeChecks {
    interface Marker {}

    static class Base {}

    static final class Leaf extends Base implements Marker {}

    static boolean finalClass(Object object) {
        return object instanceof Leaf;
    }

    static boolean superclass(Object object) {
        return object instanceof Base;
    }

    static boolean anInterface(Object object) {
        return object instanceof Marker;
    }

    static boolean array(Object object) {
        return object instanceof Base[];
    }

    static Base cast(Object object) {
        return (Base) object;
    }

    public static void main(String[] args) {
        Object leaf = new Leaf();
        for (int i = 0; i < 300; i++) {
            finalClass(leaf);
            superclass(leaf);
            anInterface(leaf);
            array(leaf);
            cast(leaf);
        }
    }
}
