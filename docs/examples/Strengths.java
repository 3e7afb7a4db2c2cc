// Shows when weak and soft references let go.
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

public class Strengths {
    static final Reference<Object> WEAK = new WeakReference<>(new Object()), SOFT = new SoftReference<>(new Object());

    static void show(String when) {
        System.out.println(when + ": weak cleared " + WEAK.refersTo(null) + ", soft cleared " + SOFT.refersTo(null));
    }

    public static void main(String[] args) {
        System.gc();
        show("after a collection");
        try {
            System.out.println(new long[(int) (Runtime.getRuntime().maxMemory() / 8)].length);
        } catch (OutOfMemoryError e) {
            show("after running out");
        }
    }
}
