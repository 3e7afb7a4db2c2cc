// Native code reads and writes fields of every type, and calls methods with variadic arguments, a va_list
// and an array, with more arguments than there are registers.
import java.lang.reflect.Member;

public class NativeMembers {
    boolean z = true;
    byte b = -2;
    char c = '\ufffe';
    short s = -4;
    int i = -5;
    volatile long j = -6L << 40;
    float f = 7.5f;
    double d = -8.25;
    Object l = "nine";

    static boolean Z;
    static byte B;
    static char C;
    static short S;
    static int I;
    static long J;
    static float F;
    static double D;
    static Object L;

    interface Named {
        default String name() {
            return "default";
        }
    }

    static class Plain implements Named {}

    static class Special extends Plain {
        public String name() {
            return "special";
        }
    }

    static float many(boolean z, byte b, char c, short s, int i, long j, Object l, float f1, double d2, float f3, double d4,
            float f5, double d6, float f7, double d8, float f9, long last) {
        System.out.println(z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + l + " " + f1 + " " + d2 + " " + f3
                + " " + d4 + " " + f5 + " " + d6 + " " + f7 + " " + d8 + " " + f9 + " " + last);
        return f1 + f9;
    }

    native void swapWithStatics();

    static native float callMany(int how);

    static native String nameOf(Named named);

    static native Member throughIdentifier(Member member, boolean isField);

    static native void lookUp(Class<?> owner, String name, String descriptor, int kind);

    void print() {
        System.out.println(z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l + " | "
                + Z + " " + B + " " + (int) C + " " + S + " " + I + " " + J + " " + F + " " + D + " " + L);
    }

    static void tryLookUp(Class<?> owner, String name, String descriptor, int kind) {
        try {
            lookUp(owner, name, descriptor, kind);
            System.out.println("found " + name);
        } catch (LinkageError e) {
            System.out.println(e.getClass().getName() + " " + e.getMessage().contains(name));
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("NativeMembers");
        NativeMembers members = new NativeMembers();
        for (int round = 0; round < 2; round++) {
            members.swapWithStatics();
            members.print();
        }
        for (int how = 0; how < 3; how++) System.out.println(callMany(how));
        System.out.println(nameOf(new Plain()) + " " + nameOf(new Special()) + " " + nameOf(new Named() {}));

        System.out.println(throughIdentifier(NativeMembers.class.getDeclaredField("j"), true));
        System.out.println(throughIdentifier(String.class.getMethod("length"), false));
        System.out.println(throughIdentifier(String.class.getConstructor(char[].class), false));

        tryLookUp(Plain.class, "name", "()Ljava/lang/String;", 0);
        tryLookUp(Named.class, "hashCode", "()I", 0);
        tryLookUp(int[].class, "clone", "()Ljava/lang/Object;", 0);
        tryLookUp(Plain.class, "absent", "()V", 0);
        tryLookUp(Plain.class, "name", "()Ljava/lang/String;", 1);
        tryLookUp(NativeMembers.class, "I", "I", 2);
        tryLookUp(NativeMembers.class, "I", "J", 3);
        tryLookUp(java.util.jar.JarFile.class, "OPEN_READ", "I", 3);
    }
}
