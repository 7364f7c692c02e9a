package dev.aerie.redis.admin.info;

import com.sun.management.ThreadMXBean;
import dev.aerie.redis.core.info.InfoFields;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryUsage;

/** INFO's section on the JVM. It must run on the loop's thread, whose allocation it reports. */
final class JvmSection {
    private JvmSection() {}

    static void addInfoFields(InfoFields fields) {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        MemoryUsage heap = memory.getHeapMemoryUsage();
        long collections = 0;
        long collectionMillis = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            collections += collector.getCollectionCount();
            collectionMillis += collector.getCollectionTime();
        }
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        fields.add("jvm_name", System.getProperty("java.vm.name"))
                .addBytes("jvm_heap_used", heap.getUsed())
                .addBytes("jvm_heap_committed", heap.getCommitted())
                .addBytes("jvm_heap_max", heap.getMax())
                .addBytes("jvm_non_heap_used", memory.getNonHeapMemoryUsage().getUsed())
                .add("jvm_collections", collections)
                .add("jvm_collection_milliseconds", collectionMillis)
                .add("jvm_threads", threads.getThreadCount())
                .add("jvm_loop_allocated_bytes", threads.getCurrentThreadAllocatedBytes());
    }
}
