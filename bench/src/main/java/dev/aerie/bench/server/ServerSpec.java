package dev.aerie.bench.server;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.IoAction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The name, role and launch command of a server under test.
 *
 * @param command the launch command, without the flags of a particular run
 * @param tempDirectory the parent of its data directories
 * @param moduleDirectory where a peer's modules are, as shared libraries
 */
public record ServerSpec(
        String name,
        Role role,
        List<String> command,
        Path tempDirectory,
        @Nullable Path moduleDirectory) {
    private static final String MODULE_FLAG_PREFIX = "--peer-module=";

    /** The function of a server in a comparison. */
    public enum Role {
        /** Redis or Valkey, to which ratios are relative. */
        PEER,
        /** The Aerie build that {@code --baseline} names. */
        BASELINE,
        /** The Aerie build being evaluated. */
        CANDIDATE
    }

    public ServerSpec(String name, Role role, List<String> command, Path tempDirectory) {
        this(name, role, command, tempDirectory, null);
    }

    /**
     * Returns a pseudo-flag with which the peer {@code peerName} loads the module {@code fileName},
     * if its module directory has that file. Every other server ignores the flag.
     */
    public static String createModuleFlag(String peerName, String fileName) {
        return MODULE_FLAG_PREFIX + peerName + "/" + fileName;
    }

    /**
     * Replaces each result of {@link #createModuleFlag} in {@code flags} with what this server
     * takes.
     */
    List<String> expandModuleFlags(List<String> flags) {
        String ownPrefix = createModuleFlag(name, "");
        var expanded = new ArrayList<String>();
        for (String flag : flags) {
            if (!flag.startsWith(MODULE_FLAG_PREFIX)) {
                expanded.add(flag);
            } else if (moduleDirectory != null && flag.startsWith(ownPrefix)) {
                Path library = moduleDirectory.resolve(flag.substring(ownPrefix.length()));
                if (Files.isRegularFile(library)) {
                    expanded.addAll(List.of("--loadmodule", library.toString()));
                }
            }
        }
        return expanded;
    }

    public boolean isPeer() {
        return role == Role.PEER;
    }

    /** Runs {@code action}, and prefixes the message of any failure with this server's name. */
    public void runWithErrorContext(IoAction action) {
        try {
            action.run();
        } catch (IOException | BenchException e) {
            throw new BenchException(name + ": " + e.getMessage(), e);
        }
    }

    public ServerProcess start(List<String> flags) throws IOException {
        var server = new ServerProcess(this, expandModuleFlags(flags));
        try {
            server.launch();
            return server;
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** Returns a copy without {@code taskset}, which inherits the CPU affinity of this process. */
    public ServerSpec withoutCpuPinning() {
        var unpinned = new ArrayList<>(command);
        int tasksetIndex = command.indexOf("taskset");
        unpinned.subList(tasksetIndex, tasksetIndex + 3).clear();
        return new ServerSpec(name, role, unpinned, tempDirectory, moduleDirectory);
    }

    public ServerProcess start(String... flags) throws IOException {
        return start(List.of(flags));
    }
}
