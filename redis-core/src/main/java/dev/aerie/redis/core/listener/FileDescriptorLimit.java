package dev.aerie.redis.core.listener;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** The process's limit on open files, which the JVM has already raised as far as it may. */
final class FileDescriptorLimit {
    private FileDescriptorLimit() {}

    /** How many more the process may open. */
    static int getAvailableCount() {
        return ManagementFactory.getOperatingSystemMXBean()
                        instanceof UnixOperatingSystemMXBean unix
                ? Math.clamp(
                        unix.getMaxFileDescriptorCount() - unix.getOpenFileDescriptorCount(),
                        0,
                        Integer.MAX_VALUE)
                : Integer.MAX_VALUE;
    }
}
