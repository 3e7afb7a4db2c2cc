// The platform's beans answer, also through the MBean server.
// flags: -Xmx48m -XX:NewRatio=3 -Dcolour=green -XX:+IgnoreUnrecognizedVMOptions -XX:-UseProgramCache
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.util.List;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

public class PlatformBeans {
    static class LoadedLate {}

    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println("arguments: " + runtime.getInputArguments().containsAll(List.of("-Xmx48m", "-Dcolour=green")));
        System.out.println("process: " + (runtime.getPid() == ProcessHandle.current().pid()));
        long drift = System.currentTimeMillis() - runtime.getStartTime() - runtime.getUptime();
        System.out.println("clocks agree: " + (Math.abs(drift) < 5000));

        long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
        new LoadedLate();
        System.out.println("classes are counted: " + (ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount() > loaded));
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        System.out.println("system: " + (system.getTotalMemorySize() > 0) + " " + (system.getProcessCpuTime() >= 0));

        HotSpotDiagnosticMXBean flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("MaxHeapSize", "NewRatio", "SurvivorRatio", "DisableExplicitGC", "ObjectAlignmentInBytes")) {
            System.out.println(name + " " + flags.getVMOption(name).getValue() + " " + flags.getVMOption(name).getOrigin());
        }

        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        int read = 0;
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                    read++;
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
                }
            }
        }
        System.out.println("read over 100 attributes: " + (read > 100));
    }
}
