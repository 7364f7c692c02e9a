package dev.aerie.redis.server.modules;

import static dev.aerie.redis.api.host.ServerEvent.BECAME_PRIMARY;
import static dev.aerie.redis.api.host.ServerEvent.BECAME_REPLICA;
import static dev.aerie.redis.api.host.ServerEvent.LOADING_ENDED;
import static dev.aerie.redis.api.host.ServerEvent.LOADING_STARTED;
import static dev.aerie.redis.api.host.ServerEvent.SHUTDOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.host.ServerEvent;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerEventTest extends ModuleTest {
    private final List<ServerEvent> events = new CopyOnWriteArrayList<>();
    private final CommandModule module = registrar -> registrar.onServerEvent(events::add);
    @TempDir Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void loadAtStartIsOnePairOfEvents(String appendOnly) {
        String[] settings = {"dir " + directory, "appendonly " + appendOnly};
        start(module, settings);
        client.run("SET k v", "SAVE");
        stop();
        assertThat(events).last().isEqualTo(SHUTDOWN);
        events.clear();

        start(module, settings);

        assertThat(events).containsExactly(LOADING_STARTED, LOADING_ENDED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"disabled", "swapdb"})
    void roleChangesAndAFullSyncArePublished(String disklessLoad, @TempDir Path primaryDirectory) {
        try (var primary =
                TestServer.start(clock, "dir " + primaryDirectory, "repl-diskless-sync-delay 0")) {
            start(module, "dir " + directory, "repl-diskless-load " + disklessLoad);
            events.clear();
            client.run("REPLICAOF 127.0.0.1 " + primary.port());
            Polling.waitUntil(
                    "the snapshot is loaded",
                    () -> {
                        clock.advanceMillis(100);
                        return server.getInfoField("master_link_status").equals("up");
                    });
            client.run("REPLICAOF NO ONE");
        }
        assertThat(events)
                .containsExactly(BECAME_REPLICA, LOADING_STARTED, LOADING_ENDED, BECAME_PRIMARY);
    }
}
