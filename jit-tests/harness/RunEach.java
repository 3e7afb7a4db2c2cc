/** Runs the generated programs whose seeds are the arguments in one process, each after a line that names it. */
public class RunEach {
    public static void main(String[] seeds) throws ReflectiveOperationException {
        for (String seed : seeds) {
            System.out.println("seed ".concat(seed));
            Class.forName("P".concat(seed)).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        }
    }
}
