package dev.aerie.redis.cluster;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link Host#holdsAllSlots}. */
class ModuleSlotCoverageTest {
    private static final class CoverageModule implements CommandModule {
        @Override
        public void install(Registrar registrar) {
            Host host = registrar.host();
            registrar.add(
                    Command.named("holdsallslots")
                            .arity(1)
                            .handler((_, _, reply) -> reply.oneIf(host.holdsAllSlots())));
        }
    }

    private static TestServer startServer(String setting) {
        return TestServer.start(new ManualClock(), List.of(new CoverageModule()), setting);
    }

    @Test
    void aStandaloneServerHoldsAllSlots() {
        try (var server = startServer("cluster-enabled no")) {
            server.connect().send("HOLDSALLSLOTS").expect(1);
        }
    }

    @Test
    void aClusterNodeHoldsAllSlotsOnlyIfItOwnsEachOne() {
        try (var server = startServer("cluster-enabled yes")) {
            server.connect()
                    .run("CLUSTER ADDSLOTSRANGE 1 16383")
                    .send("HOLDSALLSLOTS")
                    .expect(0)
                    .run("CLUSTER ADDSLOTS 0")
                    .send("HOLDSALLSLOTS")
                    .expect(1);
        }
    }
}
