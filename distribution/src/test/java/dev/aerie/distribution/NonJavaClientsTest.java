package dev.aerie.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.server.AerieCluster;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the tests of other languages' clients, from {@code src/test/node} and {@code
 * src/test/python}. Each file gets an empty server, and all share a cluster.
 */
@Tag("peers")
class NonJavaClientsTest {
    /** The one that sees Debian's packages, which another on the PATH may not. */
    private static final String DEBIAN_PYTHON = "/usr/bin/python3";

    @AutoClose private static AerieCluster cluster;

    @TempDir private Path scratch;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = AerieCluster.start(3, 0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "node-redis",
                "node-redis-json",
                "node-redis-search",
                "redis-om",
                "langchain",
                "langgraph",
                "ioredis",
                "bullmq",
                "vector-sets",
                "probabilistic",
                "timeseries"
            })
    void node(String library) throws Exception {
        assertThat(run("node", "node", "--test-reporter=tap", library + ".test.js"))
                .containsPattern("# pass [1-9]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis_py", "rq"})
    void python(String library) throws Exception {
        assertThat(run("python", DEBIAN_PYTHON, "-B", "-m", "unittest", "-v", "test_" + library))
                .containsPattern("Ran [1-9]");
    }

    /** Runs a program that must succeed, and returns its output. */
    private String run(String directory, String... command)
            throws IOException, InterruptedException {
        Path output = scratch.resolve("output");
        var builder =
                new ProcessBuilder(command)
                        .directory(Path.of("src", "test", directory).toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(output.toFile());
        try (var server = TestServer.start(Clock.SYSTEM)) {
            builder.environment().put("AERIE_PORT", Integer.toString(server.port()));
            builder.environment().put("AERIE_CLUSTER_PORT", Integer.toString(cluster.port()));
            Process program = builder.start();
            try {
                program.waitFor(Connection.TIMEOUT);
            } finally {
                program.descendants().forEach(ProcessHandle::destroyForcibly);
                program.destroyForcibly();
            }
            String text = Files.readString(output);
            assertThat(program.waitFor()).as("the status after:%n%s", text).isZero();
            return text;
        }
    }
}
