// A fault in native code is reported with its cause, the faulting function and the Java stack.
// exit: 134
// stderr: SIGSEGV at address 0x10
// stderr: Java_NativeCrash_read+
// stderr: at NativeCrash.read(Native Method)
// stderr: at NativeCrash.main(NativeCrash.java:14)
// stderr: report this
public class NativeCrash {
    static native int read(long address);

    public static void main(String[] args) {
        System.loadLibrary("NativeCrash");
        System.out.println("before the fault");
        System.out.println(read(16));
    }
}
