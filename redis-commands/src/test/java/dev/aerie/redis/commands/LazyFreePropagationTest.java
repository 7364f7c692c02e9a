package dev.aerie.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.PropagationRecordingServer;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LazyFreePropagationTest {
    @ParameterizedTest
    @CsvSource({
        "lazyfree-lazy-user-del,   DEL,    DEL,    DEL",
        "lazyfree-lazy-server-del, UNLINK, DEL,    DEL",
        "lazyfree-lazy-expire,     DEL,    UNLINK, DEL",
        "lazyfree-lazy-eviction,   DEL,    DEL,    UNLINK"
    })
    void eachLazyfreeSettingPropagatesItsDeletionsAsUnlink(
            String setting, String removed, String expired, String evicted) throws IOException {
        var clock = new ManualClock();
        try (var server = new PropagationRecordingServer(clock);
                var client = new Client(server.port())) {
            client.run("CONFIG SET " + setting + " yes", "SADD popped a", "SET expired v PX 5");
            client.run("MSET cut v evicted v");
            server.drainWrites();

            client.run("SPOP popped 1", "EXPIRE cut -1");
            clock.advance(Duration.ofSeconds(1));
            client.send("GET expired").expectNull();
            client.run("CONFIG SET maxmemory-policy allkeys-random maxmemory 1");
            client.send("GET evicted").expectNull();

            assertThat(server.drainWrites())
                    .containsExactly(
                            removed + " popped",
                            expired + " cut",
                            expired + " expired",
                            evicted + " evicted");
        }
    }
}
