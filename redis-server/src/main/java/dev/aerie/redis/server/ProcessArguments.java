package dev.aerie.redis.server;

import dev.aerie.redis.config.CommandLineFlag;
import dev.aerie.redis.core.info.ProcessStat;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;

/**
 * The program's arguments in this process's memory, where Linux reads them for {@code ps} and
 * {@code /proc/PID/cmdline}, which every user may see. Masking overwrites them with asterisks.
 */
final class ProcessArguments {
    private static final int ARG_START_FIELD = 48;
    private static final int ARG_END_FIELD = 49;

    private final long address;

    /** The whole command line, with a zero byte after each word. */
    private final byte[] original;

    /** The offset in {@link #original} of each argument, and then that array's length. */
    private final int[] offsets;

    private ProcessArguments(long address, byte[] original, int argumentCount) {
        this.address = address;
        this.original = original;
        offsets = new int[argumentCount + 1];
        // The JVM's own options come first, so the arguments are located from the end.
        int offset = original.length;
        for (int index = argumentCount; index >= 0; index--) {
            offsets[index] = offset;
            offset = Math.max(offset - 1, 0);
            while (offset > 0 && original[offset - 1] != 0) {
                offset--;
            }
        }
    }

    /** Locates the last {@code argumentCount} words of the command line, and masks all of them. */
    static ProcessArguments maskAll(int argumentCount) throws IOException {
        var stat = ProcessStat.readForProcess();
        long start = stat.getField(ARG_START_FIELD);
        byte[] original = new byte[Math.toIntExact(stat.getField(ARG_END_FIELD) - start)];
        if (original.length == 0) {
            throw new IOException("/proc/self/stat does not have the address of the arguments");
        }
        try (var memory = new RandomAccessFile("/proc/self/mem", "r")) {
            memory.seek(start);
            memory.readFully(original);
        }
        var arguments = new ProcessArguments(start, original, argumentCount);
        byte[] masked = original.clone();
        maskRange(masked, arguments.offsets[0], original.length);
        arguments.writeCommandLine(masked);
        return arguments;
    }

    /**
     * Restores all arguments except the values of {@code sensitiveFlags}.
     *
     * @param firstFlagIndex the index of the argument from which the flags' indexes count
     */
    void maskOnly(List<CommandLineFlag> sensitiveFlags, int firstFlagIndex) throws IOException {
        byte[] masked = original.clone();
        for (CommandLineFlag flag : sensitiveFlags) {
            int from = offsets[firstFlagIndex + flag.fromIndex()];
            int to = offsets[firstFlagIndex + flag.toIndex()];
            // The name ends with its argument, or at a space if that has the value too.
            while (from < to && original[from] > ' ') {
                from++;
            }
            maskRange(masked, Math.min(from + 1, to), to);
        }
        writeCommandLine(masked);
    }

    private static void maskRange(byte[] commandLine, int from, int to) {
        for (int offset = from; offset < to; offset++) {
            if (commandLine[offset] != 0) {
                commandLine[offset] = '*';
            }
        }
    }

    private void writeCommandLine(byte[] commandLine) throws IOException {
        try (var memory = new RandomAccessFile("/proc/self/mem", "rw")) {
            memory.seek(address);
            memory.write(commandLine);
        }
    }
}
