package dev.aerie.redis.replication;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Replicas and the AOF replay an accepted write, even if it exceeds the current client limits. */
class AcceptedWritesTest extends ReplicatedTest {
    private static final int MB = 1 << 20;
    private static final String[] LONG_STRINGS = {
        "SETRANGE a " + MB + " x", "APPEND a y", "SETBIT b " + 8 * MB + " 1"
    };

    @Test
    void aReplicaMakesStringsLongerThanItsOwnClientsMay() throws IOException {
        TestServer replica =
                startReplicaOf(primary, "proto-max-bulk-len 1mb", "replica-read-only no");
        client.run(LONG_STRINGS);
        awaitSync(primary, replica);
        assertSameData(primary, replica);
        replica.connect().send("APPEND a z").expectErrorStarting("ERR string exceeds");
    }

    @Test
    void aFileIsReplayedUnderALowerLimit() {
        try (TestServer server = startIn(temporaryDirectory, "appendonly yes")) {
            server.connect().run(LONG_STRINGS);
        }
        client.run(LONG_STRINGS);
        assertSameData(
                primary, startIn(temporaryDirectory, "appendonly yes", "proto-max-bulk-len 1mb"));
    }

    @Test
    void aSlowReplicaLoadsALibraryThatItWouldRejectAClient() {
        String library =
                "#!lua name=slow\nfor i = 1, 4e5 do end redis.register_function('f', function() end)";
        TestServer replica =
                closeAfterTest(
                        TestServer.start(
                                new FastClock(), "loglevel nothing", "repl-timeout 2000000000"));
        replica.connect()
                .send("FUNCTION LOAD", library)
                .expectErrorStarting("ERR Error registering functions");
        follow(replica, primary.port());
        awaitSync(primary, replica);

        client.send("FUNCTION LOAD", library).expect("slow");
        awaitSync(primary, replica);
        replica.connect().send("FUNCTION DUMP").expect(client.call("FUNCTION DUMP").bytes());
    }

    /** A tenth of a second passes between any two looks. */
    private static final class FastClock implements Clock {
        private final AtomicLong nanos = new AtomicLong();

        @Override
        public long nanoTime() {
            return nanos.addAndGet(100_000_000);
        }

        @Override
        public long unixMillis() {
            return nanos.get() / 1_000_000;
        }
    }
}
