package dev.aerie.redis.replication;

import dev.aerie.redis.testkit.CrashSimulation;
import dev.aerie.redis.testkit.SimulatedDisk;
import dev.aerie.redis.testkit.SimulatedServer;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Crashes a replica during a full synchronization and its promotion. */
class FullSyncCrashTest extends CrashSimulation {
    @ParameterizedTest
    @EnumSource(names = {"JOURNAL", "AOF", "AOF_AND_SAVES"})
    void aFullSyncAndAPromotionLoseNothing(Mode mode) throws IOException {
        try (var primary =
                        new SimulatedServer(
                                new SimulatedDisk(), "save ''", "repl-diskless-sync-delay 0");
                var server = new SimulatedServer(disk, mode.getSettings())) {
            write(server, 2);
            primary.client.run("SET count 4", "RPUSH log 0 1 2 3");
            sentCount = 4;
            startCrashing();
            server.client.run("REPLICAOF 127.0.0.1 " + primary.port());
            server.awaitInfoLine("master_link_status:up");
            loggedCount = syncedCount = sentCount;
            sendTransaction(primary);
            primary.client.send("WAIT 1 0").expect(1);
            loggedCount = sentCount;
            server.client.run("REPLICAOF NO ONE");
            write(server, 2);
        }
        assertRecovers(mode);
    }
}
