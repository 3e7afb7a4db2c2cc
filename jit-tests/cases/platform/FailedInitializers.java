// cached: yes
/** What the first and the later uses of a class see when its initialiser, or its superclass's, fails. */
public class FailedInitializers {
    static int fail(Throwable thrown) {
        if (thrown instanceof Error error) throw error;
        throw (RuntimeException) thrown;
    }

    static class Parent { static int value = fail(new IllegalStateException("parent")); }
    static class Child extends Parent {}
    static class Erring { static int value = fail(new AssertionError("as it is")); }
    interface Broken { int VALUE = fail(new ArithmeticException()); default void method() {} }
    static class Implementor implements Broken {}
    interface Unused { int VALUE = fail(new ArithmeticException()); void method(); }
    static class Unaffected implements Unused { public void method() {} }

    public static void main(String[] args) {
        Runnable[] uses = {Child::new, Parent::new, Erring::new, Implementor::new, Unaffected::new};
        for (Runnable use : uses) {
            for (int i = 0; i < 2; i++) {
                try {
                    use.run();
                    System.out.println("completed");
                } catch (Error e) {
                    System.out.println(e + " | " + e.getCause());
                }
            }
        }
    }
}
