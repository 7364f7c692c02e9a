package dev.aerie.redis.replication;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class KilledLinkTest extends ReplicatedTest {
    private final Semaphore latch = new Semaphore(0);

    @Override
    List<CommandModule> getModules() {
        return List.of(registrar ->
                registrar.add(
                        Command.named("stall")
                                .handler((_, _, reply) -> {
                                    latch.acquireUninterruptibly();
                                    reply.ok();
                                })));
    }

    @Test
    void thePrimaryDetectsTheKillBeforeTheTransactionEnds() throws IOException {
        TestServer replica = startReplicaOf(primary);
        Client killer = replica.connect().run("MULTI", "CLIENT KILL TYPE master", "STALL");
        try {
            killer.send("EXEC");
            primary.awaitInfo("connected_slaves", 0);
        } finally {
            latch.release();
        }
        killer.expectArray(1, "OK");

        client.run("SET after 1");
        awaitSync(primary, replica);
        assertSameData(primary, replica);
        primary.awaitInfo("sync_partial_ok", 1);
    }
}
