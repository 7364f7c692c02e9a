package dev.aerie.bench.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** CPU and memory statistics of a process, from Linux's /proc. */
public record ProcessStats(ProcessHandle process) {
    /** The unit of times in {@code stat}: USER_HZ is 100 on x86_64 and aarch64. */
    private static final long TICK_NANOS = 10_000_000;

    /** User and system CPU time. */
    public record CpuTime(long userNanos, long systemNanos) {
        /**
         * Parses a {@code stat} file. Fields are indexed from the end of the command name, which
         * may contain spaces.
         */
        static CpuTime parse(String stat) {
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            return new CpuTime(
                    Long.parseLong(fields[11]) * TICK_NANOS,
                    Long.parseLong(fields[12]) * TICK_NANOS);
        }

        public CpuTime minus(CpuTime earlier) {
            return new CpuTime(userNanos - earlier.userNanos, systemNanos - earlier.systemNanos);
        }

        public long getTotalNanos() {
            return userNanos + systemNanos;
        }
    }

    /** Returns the total CPU time of all threads. */
    public CpuTime readCpuTime() throws IOException {
        return CpuTime.parse(Files.readString(resolveProcFile("stat")));
    }

    /** Returns the CPU time of HotSpot's JIT compiler threads, or 0 if the process has none. */
    public long readCompilerCpuNanos() throws IOException {
        return sumThreadCpuNanos(true);
    }

    /** Returns the CPU time of all other live threads. */
    public long readNonCompilerCpuNanos() throws IOException {
        return sumThreadCpuNanos(false);
    }

    public long readResidentBytes() throws IOException {
        return parseSizeBytes(Files.readString(resolveProcFile("status")), "VmRSS");
    }

    public long readPeakResidentBytes() throws IOException {
        return parseSizeBytes(Files.readString(resolveProcFile("status")), "VmHWM");
    }

    /** Returns the proportional set size (PSS) of the process and its descendants. */
    public long readPssBytes() {
        return Stream.concat(Stream.of(process), process.descendants())
                .map(treeProcess ->
                        readOrEmpty(new ProcessStats(treeProcess).resolveProcFile("smaps_rollup")))
                .mapToLong(rollup -> parseSizeBytes(rollup, "Pss"))
                .sum();
    }

    /** Parses the line "{@code field}: N kB" of {@code text}; returns 0 if it is absent. */
    static long parseSizeBytes(String text, String field) {
        return text.lines()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    /** Uses {@code schedstat}, which has nanosecond resolution; {@code stat} counts clock ticks. */
    private long sumThreadCpuNanos(boolean compilerThreads) throws IOException {
        try (Stream<Path> threads = Files.list(resolveProcFile("task"))) {
            return threads.filter(thread ->
                            readOrEmpty(thread.resolve("comm")).contains(" CompilerThre")
                                    == compilerThreads)
                    .map(thread -> readOrEmpty(thread.resolve("schedstat")))
                    .filter(line -> !line.isEmpty())
                    .mapToLong(line -> Long.parseLong(line.substring(0, line.indexOf(' '))))
                    .sum();
        }
    }

    private Path resolveProcFile(String name) {
        return Path.of("/proc", Long.toString(process.pid()), name);
    }

    /** Returns "" on failure, since a thread or child process may exit after it has been listed. */
    private static String readOrEmpty(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException _) {
            return "";
        }
    }
}
