package dev.aerie.redis.core.memory;

import java.util.ArrayList;
import java.util.List;

/** MEMORY DOCTOR's report. */
final class MemoryDoctor {
    /** Less waste than this is not worth an operator's time. */
    private static final long MIN_REPORTED_BYTES = 10 << 20;

    private static final long LARGE_CLIENT_BYTES = 200 << 10;

    /** More than the JVM's code, classes and usual heap take. */
    private static final long LARGE_JVM_BYTES = 256 << 20;

    private MemoryDoctor() {}

    static String formatReport(MemoryReport report, int clientCount) {
        List<String> findings = new ArrayList<>();
        if (report.peak() - report.used() > Math.max(MIN_REPORTED_BYTES, report.used() / 2)) {
            findings.add(
                    "Peak: the server once used %s MB and now uses %s MB. Provision memory for the peak."
                            .formatted(report.peak() >> 20, report.used() >> 20));
        }
        if (report.fragmentationBytes() > Math.max(MIN_REPORTED_BYTES, report.allocated() / 5)) {
            findings.add(
                    "Fragmentation: %s MB of the data's pages are unused. Compaction releases them automatically."
                            .formatted(report.fragmentationBytes() >> 20));
        }
        if (report.clients() > Math.max(MIN_REPORTED_BYTES, clientCount * LARGE_CLIENT_BYTES)) {
            findings.add(
                    "Clients: their buffers take %s MB. See CLIENT LIST and maxmemory-clients."
                            .formatted(report.clients() >> 20));
        }
        long unaccountedBytes =
                report.resident().orElse(0) - report.used() - report.fragmentationBytes();
        if (unaccountedBytes > LARGE_JVM_BYTES) {
            findings.add(
                    "JVM: the process holds %s MB beyond data and buffers. See INFO jvm."
                            .formatted(unaccountedBytes >> 20));
        }
        return findings.isEmpty()
                ? "No memory problem was found.\n"
                : String.join("\n", findings) + "\n";
    }
}
