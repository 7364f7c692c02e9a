package dev.aerie.redis.server.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Prefetching and filtering ahead of a batch must not be observable by its commands. */
class BatchTest extends ServerTest {
    private static final List<String> COMMANDS =
            List.of(
                    "GET KEY",
                    "GET KEY",
                    "MGET KEY KEY KEY",
                    "EXISTS KEY KEY",
                    "SET KEY short",
                    "APPEND KEY enough-to-move-the-record",
                    "DEL KEY",
                    "PEXPIRE KEY 1000",
                    "PEXPIREAT KEY 1",
                    "RENAME KEY KEY",
                    "COPY KEY KEY REPLACE",
                    "MOVE KEY DB",
                    "RPUSH KEY element",
                    "LPOP KEY",
                    "SELECT DB",
                    "SWAPDB DB DB",
                    "FLUSHDB ASYNC",
                    "FLUSHDB SYNC");

    private final Random random = new Random(1);

    @Test
    void pipelinedAndSequentialCommandsGetEqualReplies() {
        try (TestServer other = TestServer.start(clock)) {
            Client oneByOne = other.connect();
            for (int round = 0; round < 30; round++) {
                List<String> lines = Stream.generate(this::drawCommand).limit(100).toList();
                client.sendRaw(String.join("\r\n", lines) + "\r\n");
                for (String line : lines) {
                    assertThat(client.read()).as(line).isEqualTo(oneByOne.call(line));
                }
            }
        }
    }

    private String drawCommand() {
        String line = COMMANDS.get(random.nextInt(COMMANDS.size()));
        while (line.matches(".* (KEY|DB).*")) {
            line =
                    line.replaceFirst(" KEY", " k" + random.nextInt(3))
                            .replaceFirst(" DB", " " + random.nextInt(2));
        }
        return line;
    }

    @Test
    void aRejectionBeginsAndEndsInTheMiddleOfAPipeline() {
        client.sendRaw(
                        """
                        SET k 1
                        CONFIG SET min-replicas-to-write 1
                        SET k 2
                        CONFIG SET min-replicas-to-write 0
                        INCR k
                        """)
                .expectOk()
                .expectOk()
                .expectErrorStarting("NOREPLICAS")
                .expectOk()
                .expect(2);
    }
}
