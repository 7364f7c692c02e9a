package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.File;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LinkFailuresTest extends ReplicatedTest {
    @Test
    void aPasswordThatThePrimaryQuotesStaysOutOfTheLog() throws IOException {
        TestServer quoting = start("rename-command AUTH ''");
        File log = temporaryDirectory.resolve("log").toFile();
        follow(
                start("masterauth swordfish", "loglevel warning", "logfile '" + log + "'"),
                quoting.port());
        Polling.waitUntil("it is refused", () -> contentOf(log).contains("unknown command"));
        assertThat(log).content().doesNotContain("swordfish");
    }

    @Test
    void aPanicIsAFailureAndNoCleanStop() throws IOException {
        var replica =
                TestServer.start(
                        clock,
                        "loglevel nothing",
                        "hz 100",
                        "propagation-error-behavior panic",
                        "replicaof 127.0.0.1 " + primary.port());
        try {
            awaitSync(primary, replica);
            client.run("DEBUG REPLICATE NONSENSE");
            advanceClockUntil("it stops", () -> !replica.isRunning());
        } finally {
            assertThatThrownBy(replica::close).hasMessageContaining("propagation-error-behavior");
        }
    }
}
