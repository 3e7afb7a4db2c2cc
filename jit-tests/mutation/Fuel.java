/** The subjects' loops and recursions call this, so that a mutation seldom makes one endless. */
public class Fuel {
    public static class Spent extends Error {
        Spent() {
            super(null, null, false, false);
        }
    }

    static int left;

    public static void burn() {
        if (--left < 0) throw new Spent();
    }
}
