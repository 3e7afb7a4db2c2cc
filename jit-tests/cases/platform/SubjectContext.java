// The subject of Subject.doAs reaches the code below it, and ends with the call.
// cached: yes
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.x500.X500Principal;

@SuppressWarnings("removal")
public class SubjectContext {
    static Object principals() {
        try {
            Subject subject = Runtime.version().feature() < 18
                ? Subject.getSubject(AccessController.getContext())
                : (Subject) Subject.class.getMethod("current").invoke(null);
            return subject == null ? "nobody" : subject.getPrincipals();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) {
        Subject subject = new Subject();
        subject.getPrincipals().add(new X500Principal("CN=Duke"));
        PrivilegedAction<Object> action = SubjectContext::principals;
        int wrong = 0;
        for (int i = 0; i < 3000; i++) {
            if (!subject.getPrincipals().equals(Subject.doAs(subject, action))) wrong++;
        }
        System.out.println(wrong + " " + List.copyOf((Set<?>) Subject.doAs(subject, action)) + " " + principals());
    }
}
