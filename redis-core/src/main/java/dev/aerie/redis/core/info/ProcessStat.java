package dev.aerie.redis.core.info;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Linux's {@code stat} file of a process or a thread, with the field numbers of proc_pid_stat(5).
 */
public final class ProcessStat {
    /** The field {@code utime}, which {@code stime}, {@code cutime} and {@code cstime} follow. */
    public static final int USER_TICKS_FIELD = 14;

    private static final int FIRST_FIELD_AFTER_NAME = 3;

    /** Linux shows programs a tick of 10 ms, whatever its own. */
    private static final int MILLIS_PER_TICK = 10;

    private final String[] fieldsAfterName;

    ProcessStat(String line) {
        fieldsAfterName = line.substring(line.lastIndexOf(')') + 2).strip().split(" ", -1);
    }

    public static ProcessStat readForProcess() throws IOException {
        return readFile("/proc/self/stat");
    }

    public static ProcessStat readForCurrentThread() throws IOException {
        return readFile("/proc/thread-self/stat");
    }

    private static ProcessStat readFile(String path) throws IOException {
        return new ProcessStat(Files.readString(Path.of(path), ISO_8859_1));
    }

    /** Returns 0 for a missing field: qemu-user emulates the file with only the first 44. */
    public long getField(int number) {
        int index = number - FIRST_FIELD_AFTER_NAME;
        return index < fieldsAfterName.length ? Long.parseLong(fieldsAfterName[index]) : 0;
    }

    /** Returns a field that counts clock ticks, in milliseconds. */
    public long getMillis(int number) {
        return MILLIS_PER_TICK * getField(number);
    }
}
