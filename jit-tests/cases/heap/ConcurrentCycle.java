// flags: -XX:+UseConcMarkSweepGC -XX:CMSInitiatingOccupancyFraction=0 -XX:MaxTenuringThreshold=0 -Xms64m -Xmx64m -Xmn4m
// flags: -XX:+VerifyAfterGC
// modes: mixed
// Without any full collection, CMS clears a reference to an old object, unloads a class, and uses swept memory again.
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

public class ConcurrentCycle {
    static final List<GarbageCollectorMXBean> BEANS = ManagementFactory.getGarbageCollectorMXBeans();
    static Object garbage, held;

    static void await(int collector, int collections) {
        long wanted = BEANS.get(collector).getCollectionCount() + collections;
        while (BEANS.get(collector).getCollectionCount() < wanted) garbage = new byte[2000];
    }

    static WeakReference<?> holdNewClass() {
        held = Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {Runnable.class}, (it, method, args) -> null);
        return new WeakReference<>(held.getClass());
    }

    public static void main(String[] args) {
        Set<String> causes = ConcurrentHashMap.newKeySet();
        ((NotificationEmitter) BEANS.get(1)).addNotificationListener((notification, handback) -> {
            causes.add(GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData()).getGcCause());
        }, null, null);
        for (var bean : BEANS) System.out.println(bean.getName() + " " + new TreeSet<>(List.of(bean.getMemoryPoolNames())));

        WeakReference<?> weak = holdNewClass();
        await(1, 2);
        System.out.println("kept while held: " + (weak.get() != null));
        held = null;
        await(1, 2);
        System.out.println("cleared: " + (weak.get() == null));
        System.out.println("unloaded: " + (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > 0));

        // Twice the old generation goes through it, with a survivor after each array so that the gaps stay apart.
        List<Object> pins = new ArrayList<>();
        for (int round = 0; round < 12; round++) {
            Object[][] pairs = new Object[1000][];
            for (int i = 0; i < pairs.length; i++) pairs[i] = new Object[] {new byte[10_000], new int[] {i}};
            await(0, 1);
            for (Object[] pair : pairs) pins.add(pair[1]);
            pairs = null;
            await(1, 2);
        }
        System.out.println("sum " + pins.stream().mapToInt(pin -> ((int[]) pin)[0]).sum());
        System.out.println(causes);
    }
}
