// The platform's MXBeans. Figures differ between VMs, so this prints what must hold of them.
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class ManagementBeans {
    interface Work { void run() throws Exception; }

    public interface CounterMBean { int getCount(); }

    public static class Counter implements CounterMBean {
        @Override public int getCount() { return 42; }
    }

    static class Late {}
    static class Left {}
    static class Right {}

    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static byte[] ballast;

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static Thread start(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void await(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) Thread.sleep(1);
    }

    static void runtime() throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        long pid = ProcessHandle.current().pid();
        show("process", runtime.getPid() == pid, runtime.getSpecVersion(), runtime.getManagementSpecVersion());
        long uptime = runtime.getUptime();
        Thread.sleep(5);
        show("time", runtime.getUptime() > uptime, runtime.getStartTime() <= System.currentTimeMillis(),
             runtime.getStartTime() > System.currentTimeMillis() - 3_600_000);
        show("properties", runtime.getClassPath().equals(System.getProperty("java.class.path")),
             runtime.getInputArguments() != null);

        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        new Late();
        show("classes", classes.getTotalLoadedClassCount() > loaded, classes.getUnloadedClassCount(), classes.isVerbose());

        var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        show("system", system.getName(), system.getArch(), system.getTotalMemorySize() > 0,
             system.getAvailableProcessors() == Runtime.getRuntime().availableProcessors());
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(c -> c.getCollectionCount()).sum();
    }

    static void memory() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        int size = 32 << 20;
        ballast = new byte[size];
        MemoryUsage full = memory.getHeapMemoryUsage();
        show("heap", full.getUsed() > size, full.getCommitted() <= full.getMax(), memory.isVerbose());
        ballast = null;
        long before = collections();
        memory.gc();
        show("collected", collections() > before, memory.getHeapMemoryUsage().getUsed() < full.getUsed());
        long peak = 0;
        boolean linked = true;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() != MemoryType.HEAP) continue;
            peak += pool.getPeakUsage().getUsed();
            linked &= pool.getCollectionUsage() != null && pool.getMemoryManagerNames().length > 0;
            pool.resetPeakUsage();
            linked &= pool.getPeakUsage().getUsed() < size;
        }
        show("pools", peak > size, linked, memory.getNonHeapMemoryUsage().getUsed() >= 0);
        show("last collection", ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class)
            .stream().map(c -> c.getLastGcInfo()).anyMatch(i -> i != null && i.getEndTime() >= i.getStartTime()));
    }

    static void describe(Thread thread) {
        ThreadInfo info = THREADS.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
        show(info.getThreadName(), info.getThreadState(), info.isDaemon(), info.getLockOwnerName(),
             info.getLockInfo() == null ? null : info.getLockInfo().getClassName());
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            show("  holds", monitor.getClassName(), monitor.getLockedStackFrame().getMethodName());
        }
        for (LockInfo lock : info.getLockedSynchronizers()) show("  owns", lock.getClassName());
    }

    static synchronized void sleepHolding(Object monitor) throws InterruptedException {
        synchronized (monitor) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static void threads() throws Exception {
        int live = THREADS.getThreadCount();
        long started = THREADS.getTotalStartedThreadCount();
        Object held = new Left();
        Object awaited = new Right();
        Thread sleeper = start("sleeper", () -> sleepHolding(held));
        await(() -> sleeper.getState() == Thread.State.TIMED_WAITING);
        Thread blocked = start("blocked", () -> { synchronized (held) { held.notify(); } });
        Thread waiter = start("waiter", () -> { synchronized (awaited) { awaited.wait(); } });
        await(() -> blocked.getState() == Thread.State.BLOCKED && waiter.getState() == Thread.State.WAITING);
        for (Thread thread : List.of(sleeper, blocked, waiter)) describe(thread);
        show("counts", THREADS.getThreadCount() - live, THREADS.getTotalStartedThreadCount() - started,
             THREADS.getPeakThreadCount() >= live + 3, THREADS.getDaemonThreadCount() >= 3,
             THREADS.getAllThreadIds().length == THREADS.getThreadCount());
        show("contention", THREADS.getThreadInfo(blocked.getId()).getBlockedCount() > 0,
             THREADS.getThreadInfo(waiter.getId()).getWaitedCount() > 0,
             THREADS.getThreadInfo(waiter.getId()).getWaitedTime());
        show("stacks", THREADS.getThreadInfo(sleeper.getId()).getStackTrace().length,
             Arrays.asList(THREADS.getThreadInfo(sleeper.getId(), 2).getStackTrace()),
             THREADS.dumpAllThreads(false, false).length == THREADS.getThreadCount());

        Thread ended = start("ended", () -> {});
        ended.join();
        show("ended", THREADS.getThreadInfo(ended.getId()), THREADS.getThreadCpuTime(ended.getId()));
        long time = THREADS.getCurrentThreadCpuTime();
        while (THREADS.getCurrentThreadCpuTime() == time) Thread.onSpinWait();
        show("cpu", THREADS.getThreadCpuTime(sleeper.getId()) > 0,
             THREADS.getCurrentThreadUserTime() <= THREADS.getCurrentThreadCpuTime());
        THREADS.setThreadCpuTimeEnabled(false);
        show("cpu off", THREADS.isThreadCpuTimeEnabled(), THREADS.getCurrentThreadCpuTime());
        THREADS.setThreadCpuTimeEnabled(true);
    }

    static Set<String> names(long[] ids) {
        Set<String> names = new TreeSet<>();
        for (long id : ids == null ? new long[0] : ids) names.add(THREADS.getThreadInfo(id).getThreadName());
        return names;
    }

    static void deadlocks() throws Exception {
        show("no deadlock", THREADS.findMonitorDeadlockedThreads(), THREADS.findDeadlockedThreads());
        Object left = new Left();
        Object right = new Right();
        Object outer = new Left();
        Lock lock = new ReentrantLock();
        CyclicBarrier all = new CyclicBarrier(4);
        List<Thread> stuck = List.of(
            start("left first", () -> { synchronized (left) { all.await(); synchronized (right) { right.notify(); } } }),
            start("right first", () -> { synchronized (right) { all.await(); synchronized (left) { left.notify(); } } }),
            start("monitor first", () -> { synchronized (outer) { all.await(); lock.lock(); } }),
            start("lock first", () -> { lock.lock(); all.await(); synchronized (outer) { outer.notify(); } }));
        await(() -> names(THREADS.findDeadlockedThreads()).size() == stuck.size());
        show("on monitors", names(THREADS.findMonitorDeadlockedThreads()));
        show("on any lock", names(THREADS.findDeadlockedThreads()));
        stuck.forEach(ManagementBeans::describe);
    }

    static void server() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName counter = new ObjectName("test:type=Counter");
        server.registerMBean(new Counter(), counter);
        show("own bean", server.getAttribute(counter, "Count"));
        var heap = (CompositeData) server.getAttribute(new ObjectName("java.lang:type=Memory"), "HeapMemoryUsage");
        show("open data", heap.getCompositeType().keySet(), MemoryUsage.from(heap).getUsed() > 0);
        // A tool that reads everything may be told that something is unsupported, but must meet no other failure.
        for (ObjectName name : server.queryNames(null, null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException)) show("failed", name, attribute, e);
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        runtime();
        memory();
        threads();
        deadlocks();
        server();
    }
}
