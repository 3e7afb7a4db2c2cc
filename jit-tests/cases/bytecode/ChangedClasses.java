import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Classes run against a later, incompatible version of what they were compiled with: each `X1` is replaced by `X2`. */
public class ChangedClasses {
    static class Changing extends ClassLoader {
        Changing() { super("changing", null); }

        static byte[] read(String name) throws Exception {
            try (InputStream in = ChangedClasses.class.getResourceAsStream(name + ".class")) {
                return in.readAllBytes();
            }
        }

        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                String source = name.endsWith("1") ? name.substring(0, name.length() - 1) + "2" : name;
                String text = new String(read(source), StandardCharsets.ISO_8859_1).replace(source, name);
                byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (Exception e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        var step = new Changing().loadClass("ChangedUser").getDeclaredMethod("step", int.class);
        step.setAccessible(true);
        for (int i = 0; i <= 14; i++) {
            try {
                System.out.println(i + " " + step.invoke(null, i));
            } catch (java.lang.reflect.InvocationTargetException e) {
                System.out.println(i + " " + e.getCause().toString().replaceAll("@[0-9a-f]+", "@"));
            }
        }
    }
}

class Members1 {
    static int secret, fixed, moved;
    static int gone(String[] a, long b) { return 0; }
    static int hidden() { return 0; }
    int becomesStatic() { return 0; }
}
class Members2 {
    private static int secret;
    static final int fixed = Integer.parseInt("1");
    int moved;
    private static int hidden() { return 0; }
    static int becomesStatic() { return 0; }
}
class Kind1 { static int get() { return 0; } }
interface Kind2 { static int get() { return 0; } }
interface Grows1 { default int added() { return 0; } }
interface Grows2 { int added(); }
class Lagging implements Grows1 {}
interface Left { default String side() { return "left"; } }
interface Right1 {}
interface Right2 { default String side() { return "right"; } }
class Torn implements Left, Right1 {}
class Closes1 { void open() {} }
class Closes2 { final void open() {} }
class Reopens extends Closes1 { void open() {} }
class Seals1 {}
sealed class Seals2 permits Permitted {}
final class Permitted extends Seals2 {}
class Intruder extends Seals1 {}
class Top { String who() { return "top"; } }
class Middle1 extends Top {}
class Middle2 extends Top { String who() { return "middle"; } }
class Bottom extends Middle1 { String who() { return super.who(); } }
class Shy1 { public String side() { return "public"; } }
class Shy2 { String side() { return "package"; } }
class Hides extends Shy1 implements Left {}
class Quits1 implements Left {}
class Quits2 {}

class ChangedUser {
    static Object step(int i) {
        switch (i) {
            case 0: return Members1.secret;
            case 1: return Members1.fixed = 2;
            case 2: return Members1.moved;
            case 3: return Members1.gone(null, 0);
            case 4: return Members1.hidden();
            case 5: return new Members1().becomesStatic();
            case 6: return Kind1.get();
            case 7: return ((Grows1) new Lagging()).added();
            case 8: return new Lagging().added();
            case 9: try { return new Torn().side(); } catch (IncompatibleClassChangeError e) { return "conflict"; }
            case 10: return new Reopens();
            case 11: try { return new Intruder(); } catch (IncompatibleClassChangeError e) { return "sealed"; }
            case 12: return new Bottom().who();
            case 13: return ((Left) new Hides()).side();
            default: return ((Left) new Quits1()).side();
        }
    }
}
