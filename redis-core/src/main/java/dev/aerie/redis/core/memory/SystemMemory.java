package dev.aerie.redis.core.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.VMOption;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Set;

/** Reads the memory limit and the memory usage of the process from the JVM and from Linux. */
final class SystemMemory {
    private static final Path PROCESS_STATUS = Path.of("/proc/self/status");
    private static final Path HOST_MEMORY = Path.of("/proc/meminfo");

    private SystemMemory() {}

    /** The size at which the kernel kills the process. The first call loads many classes. */
    static long readLimitBytes() {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return Math.min(
                computeLimitBytes(
                        system.getTotalMemorySize(),
                        system.getTotalSwapSpaceSize(),
                        sumFields(HOST_MEMORY, "SwapTotal")),
                readLimitOption("MaxRAM"));
    }

    /**
     * In a container, {@code allowedSwapBytes} is an allowance that the host may be unable to back.
     */
    static long computeLimitBytes(
            long ramBytes, long allowedSwapBytes, OptionalLong hostSwapBytes) {
        return ramBytes + Math.clamp(allowedSwapBytes, 0, hostSwapBytes.orElse(Long.MAX_VALUE));
    }

    /** The value of a JVM option, or {@link Long#MAX_VALUE} unless the user has set it. */
    static long readLimitOption(String name) {
        try {
            VMOption option =
                    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                            .getVMOption(name);
            return Set.of(VMOption.Origin.DEFAULT, VMOption.Origin.ERGONOMIC)
                            .contains(option.getOrigin())
                    ? Long.MAX_VALUE
                    : Long.parseLong(option.getValue());
        } catch (IllegalArgumentException _) {
            return Long.MAX_VALUE; // JDK 27 has no MaxRAM
        }
    }

    /** The resident set size. */
    static OptionalLong readResidentBytes() {
        return sumFields(PROCESS_STATUS, "VmRSS");
    }

    /**
     * What counts against the limit: all but file pages, which the kernel drops before it kills.
     */
    static OptionalLong readAnonymousBytes() {
        return sumFields(PROCESS_STATUS, "RssAnon", "VmSwap");
    }

    /** Adds up the lines {@code NAME: VALUE kB} of {@code file} that have one of {@code names}. */
    private static OptionalLong sumFields(Path file, String... names) {
        String text;
        try {
            text = Files.readString(file, ISO_8859_1);
        } catch (IOException _) {
            return OptionalLong.empty(); // not Linux, or no descriptor is free
        }
        OptionalLong sum = OptionalLong.empty();
        for (String name : names) {
            int line = text.indexOf("\n" + name + ":");
            if (line >= 0) {
                String kilobytes =
                        text.substring(line + name.length() + 2, text.indexOf("kB", line));
                sum = OptionalLong.of(sum.orElse(0) + 1024 * Long.parseLong(kilobytes.strip()));
            }
        }
        return sum;
    }
}
