package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class BufferMemoryTest extends ReplicatedTest {
    @Test
    void aReplicasPendingOutputIsFreedWhenItDisconnects() throws IOException {
        client.run("CONFIG SET repl-backlog-size 16kb");
        startReplicaOf(primary).connect().send("DEBUG SLEEP 0.2");
        client.run("DEBUG PAUSE-CRON 1").send("SET a", new byte[20 << 20]).expectOk();
        client.run("CONFIG SET requirepass closed", "CLIENT KILL TYPE replica");
        assertThat(client.call("INFO memory").text())
                .contains("mem_clients_slaves:0\r")
                .containsPattern("mem_total_replication_buffers:\\d{1,6}\r");
    }
}
