// Collectors announce their collections, and a pool announces that it has passed its threshold.
// flags: -XX:+UseSerialGC -Xms64m -Xmx64m
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

public class MemoryNotifications {
    static Object kept;

    static BlockingQueue<Notification> listen(Object bean) {
        BlockingQueue<Notification> received = new LinkedBlockingQueue<>();
        ((NotificationEmitter) bean).addNotificationListener((notification, handback) -> received.add(notification), null, null);
        return received;
    }

    public static void main(String[] args) throws InterruptedException {
        var collectors = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
        for (var collector : collectors) {
            System.out.println(collector.getName() + ": " + Arrays.stream(collector.getMemoryPoolNames()).sorted().toList());
        }
        GarbageCollectorMXBean full = collectors.get(1);
        System.out.println("no full collection yet: " + full.getLastGcInfo());
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Tenured Gen")).findAny().get();
        BlockingQueue<Notification> collections = listen(full), thresholds = listen(ManagementFactory.getMemoryMXBean());
        old.setUsageThreshold(10 << 20);
        kept = new byte[12 << 20];
        System.gc();

        var collection = GarbageCollectionNotificationInfo.from((CompositeData) collections.take().getUserData());
        System.out.println(collection.getGcName() + ", " + collection.getGcAction() + ", " + collection.getGcCause());
        GcInfo info = full.getLastGcInfo();
        System.out.println("numbers: " + info.getId() + " " + collection.getGcInfo().getId());
        System.out.println("Eden after: " + info.getMemoryUsageAfterGc().get("Eden Space").getUsed());
        System.out.println("old after, over 12 MB: " + (old.getCollectionUsage().getUsed() > 12 << 20));

        Notification passed = thresholds.take();
        MemoryNotificationInfo pool = MemoryNotificationInfo.from((CompositeData) passed.getUserData());
        System.out.println(passed.getType() + ": " + pool.getPoolName() + " " + pool.getCount());
        System.out.println("exceeded: " + old.isUsageThresholdExceeded());
    }
}
