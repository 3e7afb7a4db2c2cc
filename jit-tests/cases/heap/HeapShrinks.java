// After its data is dropped, a heap that grew shrinks again.
// flags: -XX:+UseSerialGC -Xms16m -Xmx400m
public class HeapShrinks {
    static byte[][] kept = new byte[150][];

    public static void main(String[] args) {
        for (int i = 0; i < kept.length; i++) kept[i] = new byte[1 << 20];
        System.out.println("grew past 150 MB: " + (Runtime.getRuntime().totalMemory() > 150 << 20));
        kept = null;
        for (int i = 0; i < 5; i++) System.gc();
        System.out.println("shrank below 32 MB: " + (Runtime.getRuntime().totalMemory() < 32 << 20));
    }
}
