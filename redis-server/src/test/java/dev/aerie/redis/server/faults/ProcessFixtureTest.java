package dev.aerie.redis.server.faults;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The base class of tests with child processes, which choose their own backend. */
@Tag("processes")
@EnabledOnOs(OS.LINUX)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ProcessFixtureTest {
    @TempDir Path directory;

    /** A process that has loaded its data. */
    final ServerProcessFixture start(String... settings) throws IOException {
        return start(List.of(), settings);
    }

    final ServerProcessFixture start(List<String> jvmOptions, String... settings)
            throws IOException {
        var program = new ServerProcessFixture(directory, jvmOptions, settings);
        program.awaitInfo("loading", 0);
        return program;
    }

    /** A server in this JVM on the files that a process has left, which is quicker to start. */
    final TestServer recover(String... settings) {
        var all = new ArrayList<>(List.of("dir " + directory, "loglevel nothing"));
        all.addAll(List.of(settings));
        return TestServer.start(Clock.SYSTEM, all.toArray(String[]::new));
    }

    /** Sends as many values of 64 KB, under the keys {@code k0} and on. */
    static void fill(Client client, int count) {
        byte[] value = new byte[64 << 10];
        for (int i = 0; i < count; i++) {
            client.send("SET k" + i, value).expectOk();
        }
    }
}
