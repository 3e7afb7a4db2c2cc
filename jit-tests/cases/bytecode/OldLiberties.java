// What generators of old class files may do: write a final field late, and declare the largest frame.
// flags: -Xbatch
public class OldLiberties {
    public static void main(String[] args) throws Exception {
        long sum = 0;
        var next = (java.util.function.IntSupplier) Class.forName("Liberal").getConstructor().newInstance();
        for (int i = 0; i < 100_000; i++) sum += next.getAsInt();
        System.out.println(sum);
    }
}
