package dev.aerie.redis.testkit;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Appends the names of the commands that succeeded on a server to {@link #FILE} when it stops, for
 * {@code CommandCoverageTest}. It joins every server of a test JVM as a class path service. The
 * module descriptor does not provide it, which keeps it out of servers in child processes.
 */
public final class ExecutedCommandRecorder implements Subsystem {
    /** One name a line, relative to the directory of the Maven module under test. */
    public static final Path FILE = Path.of("target", "executed-commands.txt");

    private static final Set<String> recordedNames = new HashSet<>();

    @Override
    public void install(ServiceRegistry services) {
        CommandTable commands = services.get(CommandTable.class);
        services.get(Lifecycle.class).onStop(() -> appendNewNames(commands));
    }

    private static synchronized void appendNewNames(CommandTable commands) {
        List<String> names =
                commands.declared().stream()
                        .filter(entry ->
                                entry.getStats().getCalls() > entry.getStats().getFailedCalls())
                        .map(CommandEntry::name)
                        .filter(recordedNames::add)
                        .toList();
        if (!names.isEmpty()) {
            try {
                Files.write(FILE, names, CREATE, APPEND);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
