package dev.aerie.redis.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jline.reader.impl.history.DefaultHistory;

/** The prompt's history, which omits every line that may hold a password. */
final class CommandHistory extends DefaultHistory {
    private static final Pattern SECRET =
            Pattern.compile(
                    "(?is)[\\s0-9]*(auth|acl\\s+setuser|(hello|migrate|config\\s+set|sentinel)\\s.*(auth|pass))");

    /**
     * Creates {@code file} so that only its owner can read it, and returns whether it is writable.
     */
    static boolean prepareFile(Path file) {
        try {
            if (Files.notExists(file)) {
                Files.createFile(
                        file,
                        PosixFilePermissions.asFileAttribute(
                                PosixFilePermissions.fromString("rw-------")));
            }
            return Files.isRegularFile(file) && Files.isWritable(file);
        } catch (IOException _) {
            return false;
        }
    }

    @Override
    public void add(Instant time, String entry) {
        if (entry.lines()
                .noneMatch(line -> SECRET.matcher(line.replaceAll("[\"']", "")).lookingAt())) {
            super.add(time, entry);
        }
    }
}
