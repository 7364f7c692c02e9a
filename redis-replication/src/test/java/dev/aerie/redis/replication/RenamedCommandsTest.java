package dev.aerie.redis.replication;

import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class RenamedCommandsTest extends ReplicatedTest {
    @Test
    void aReplicaAppliesSubcommandsThatItHidesFromClients() throws IOException {
        TestServer replica = startReplicaOf(primary, "rename-command FUNCTION ''");
        client.call(
                "FUNCTION LOAD",
                "#!lua name=lib\nredis.register_function{function_name='one', callback=function() return 1 end, flags={'no-writes'}}");
        awaitSync(primary, replica);
        replica.connect().send("FCALL_RO one 0").expect(1);
    }

    @Test
    void aFileIsReplayedWithTheSubcommandsThatAReadStandsFor() {
        String[] settings = {"appendonly yes", "rename-command XGROUP groups"};
        try (TestServer server = startIn(temporaryDirectory, settings)) {
            server.connect()
                    .run(
                            "XADD s 1-1 f v",
                            "GROUPS CREATE s g 0",
                            "XREADGROUP GROUP g c NOACK STREAMS s >");
        }
        startIn(temporaryDirectory, settings)
                .connect()
                .send("XREADGROUP GROUP g c STREAMS s >")
                .expectNullArray();
    }
}
