// Keeps the given number of kilobytes alive, and makes 40 MB of garbage around them.
public class Ages {
    static byte[] kept, garbage;

    public static void main(String[] args) {
        System.gc();
        kept = new byte[Integer.parseInt(args[0]) * 1024];
        for (int i = 0; i < 40 * 1024; i++) garbage = new byte[1024];
    }
}
