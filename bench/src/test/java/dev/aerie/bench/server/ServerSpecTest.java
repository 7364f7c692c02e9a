package dev.aerie.bench.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.bench.server.ServerSpec.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerSpecTest {
    @Test
    void onlyTheNamedPeerLoadsAModuleThatExists(@TempDir Path directory) throws IOException {
        Path library = Files.createFile(directory.resolve("present.so"));
        var flags =
                List.of(
                        ServerSpec.createModuleFlag("redis", "present.so"),
                        ServerSpec.createModuleFlag("redis", "absent.so"),
                        "--hz",
                        "5");

        assertThat(
                        new ServerSpec("redis", Role.PEER, List.of(), directory, directory)
                                .expandModuleFlags(flags))
                .containsExactly("--loadmodule", library.toString(), "--hz", "5");
        assertThat(
                        new ServerSpec("valkey", Role.PEER, List.of(), directory, directory)
                                .expandModuleFlags(flags))
                .containsExactly("--hz", "5");
        assertThat(
                        new ServerSpec("aerie", Role.CANDIDATE, List.of(), directory)
                                .expandModuleFlags(flags))
                .containsExactly("--hz", "5");
    }
}
