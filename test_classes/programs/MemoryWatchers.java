// What monitoring libraries ask of the memory beans. Figures differ between VMs, so this prints what must hold of them.
// options: -Xmx96m
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class MemoryWatchers {
    static final int MEGABYTE = 1 << 20;
    static volatile Object sink;

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static void allocate(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) sink = new byte[1024 - 16];
    }

    static <T> T nextCollection(BlockingQueue<T> heard) throws InterruptedException {
        while (heard.isEmpty()) allocate(1);
        return heard.take();
    }

    static void collections() throws Exception {
        BlockingQueue<GarbageCollectionNotificationInfo> heard = new LinkedBlockingQueue<>();
        NotificationListener listener =
            (note, handback) -> heard.add(GarbageCollectionNotificationInfo.from((CompositeData) note.getUserData()));
        Set<String> names = new HashSet<>();
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener(listener, null, null);
            names.add(collector.getName());
        }
        // A cycle of concurrent marking may end at any collection, the first that is heard of too.
        GarbageCollectionNotificationInfo info = nextCollection(heard);
        for (int majors = 0; majors < 20 && info.getGcAction().equals("end of major GC"); majors++) info = nextCollection(heard);
        show("young", info.getGcAction(), info.getGcCause(), names.contains(info.getGcName()), info.getGcInfo().getId() > 0,
             used(info.getGcInfo().getMemoryUsageAfterGc()) < used(info.getGcInfo().getMemoryUsageBeforeGc()));
        System.gc();
        while (!info.getGcCause().equals("System.gc()")) info = heard.take();
        show("full", info.getGcAction(), info.getGcInfo().getDuration() >= 0);
    }

    static long used(Map<String, MemoryUsage> pools) { return pools.values().stream().mapToLong(MemoryUsage::getUsed).sum(); }

    static void thresholds() throws Exception {
        MemoryPoolMXBean pool = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(each -> each.getType() == MemoryType.HEAP && each.isUsageThresholdSupported()).findFirst().orElseThrow();
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((note, handback) -> {
            MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) note.getUserData());
            heard.add(note.getType() + " " + (info.getUsage().getUsed() >= 30 * MEGABYTE));
        }, null, null);
        pool.setUsageThreshold(30 * MEGABYTE);
        pool.setCollectionUsageThreshold(30 * MEGABYTE);
        System.gc();
        show("below", pool.isCollectionUsageThresholdExceeded(), pool.getUsageThresholdCount());
        sink = new byte[40 * MEGABYTE];
        System.gc();
        Set<String> kinds = new TreeSet<>();
        while (kinds.size() < 2) kinds.add(heard.take());
        show("above", kinds, pool.isUsageThresholdExceeded(), pool.isCollectionUsageThresholdExceeded(),
             pool.getUsageThresholdCount());
        sink = null;
    }

    static void allocation() throws Exception {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        allocate(50);
        sink = new byte[5 * MEGABYTE];
        show("own megabytes", threads.isThreadAllocatedMemoryEnabled(),
             (threads.getCurrentThreadAllocatedBytes() - before) / MEGABYTE);
        Phaser steps = new Phaser(2);
        Thread other = new Thread(() -> {
            allocate(3);
            steps.arriveAndAwaitAdvance();
            steps.arriveAndAwaitAdvance();
        });
        other.start();
        steps.arriveAndAwaitAdvance();
        long[] id = {other.getId()};
        show("another's", threads.getThreadAllocatedBytes(id[0]) / MEGABYTE, threads.getThreadAllocatedBytes(id)[0] / MEGABYTE);
        steps.arrive();
        other.join();
        show("once ended", threads.getThreadAllocatedBytes(id[0]));
    }

    static void flags() {
        HotSpotDiagnosticMXBean flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        sink = new Object[MEGABYTE];
        long referenceBytes = (threads.getCurrentThreadAllocatedBytes() - before) / MEGABYTE;
        boolean compressed = Boolean.parseBoolean(flags.getVMOption("UseCompressedOops").getValue());
        show("flags", referenceBytes == (compressed ? 4 : 8), flags.getVMOption("MaxHeapSize").getValue());
        try {
            flags.getVMOption("NoSuchFlag");
        } catch (IllegalArgumentException e) {
            show("unknown", e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        collections();
        thresholds();
        allocation();
        flags();
    }
}
