package dev.aerie.redis.core.memory;

import static dev.aerie.redis.core.memory.MemoryReport.ratio;

import com.sun.management.OperatingSystemMXBean;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.store.Store;
import java.lang.management.ManagementFactory;

/** INFO's section on memory. */
final class MemoryInfo {
    private MemoryInfo() {}

    static void register(
            InfoRegistry info,
            Store store,
            MemoryAccounting accounting,
            MaxMemory maxMemory,
            Compaction compaction) {
        info.section(
                "memory",
                fields -> {
                    addInfoFields(accounting.createReport(), fields);
                    fields.addBytes("total_system_memory", Machine.MEMORY_BYTES)
                            .addBytes("maxmemory", maxMemory.getLimitBytes())
                            .add("used_memory_hash_templates", store.hashTemplates().usedBytes())
                            .add("maxmemory_policy", store.evictor().policyName())
                            .add(
                                    "mem_not_counted_for_evict",
                                    accounting.getUsedBytes() - accounting.getCountedBytes())
                            .add("mem_allocator", getAllocatorName())
                            .add("active_defrag_running", compaction.isRunning() ? 1 : 0)
                            .add("lazyfree_pending_objects", store.getLazyFreePendingCount())
                            .add("lazyfreed_objects", store.counters().lazyFreedValues);
                });
    }

    static String getAllocatorName() {
        return Store.usesKernelPages() ? "aerie-mmap" : "aerie-arena";
    }

    private static void addInfoFields(MemoryReport report, InfoFields fields) {
        fields.addBytes("used_memory", report.used())
                .addBytes("used_memory_peak", report.peak())
                .add("used_memory_peak_time", report.peakUnixSeconds())
                .add("used_memory_peak_perc", formatPercent(report.peakPercent()))
                .add("used_memory_overhead", report.overhead())
                .add("used_memory_startup", 0) // an empty store has no blocks
                .add("used_memory_dataset", report.dataset())
                .add("used_memory_dataset_perc", formatPercent(report.datasetPercent()))
                .add("allocator_allocated", report.allocated())
                .add("allocator_active", report.active())
                .add("allocator_resident", report.active())
                .add("allocator_frag_ratio", ratio(report.active(), report.allocated()))
                .add("allocator_frag_bytes", report.fragmentationBytes())
                .add("mem_clients_normal", report.clients())
                .add("mem_clients_normal_shared", report.pinnedReplies())
                .add("mem_clients_normal_unshared", report.orphanedReplies());
        report.resident()
                .ifPresent(resident ->
                        fields.addBytes("used_memory_rss", resident)
                                .add("rss_overhead_ratio", ratio(resident, report.active()))
                                .add("rss_overhead_bytes", resident - report.active())
                                .add("mem_fragmentation_ratio", ratio(resident, report.used()))
                                .add("mem_fragmentation_bytes", resident - report.used()));
    }

    private static String formatPercent(double percent) {
        return InfoFields.formatTwoDecimals(percent) + "%";
    }

    /** Read once, on first use: the JVM parses several files of the control group for it. */
    private static final class Machine {
        static final long MEMORY_BYTES =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                        .getTotalMemorySize();
    }
}
