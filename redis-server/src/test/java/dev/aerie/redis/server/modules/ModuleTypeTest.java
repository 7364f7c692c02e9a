package dev.aerie.redis.server.modules;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.testkit.CounterModule;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ModuleTypeTest extends ModuleTest {
    @BeforeEach
    void startCounters() {
        start(new CounterModule(), "enable-module-command yes");
    }

    @Test
    void keysOfTheTypeAreKeysLikeAnyOther() {
        client.run("COUNTER.ADD a 1", "SET text t", "COPY a b", "COUNTER.ADD b 1", "RENAME b c");
        client.send("COUNTER.GET a").expect(1).send("COUNTER.GET c").expect(2);
        client.send("TYPE a").expect("counter");
        client.send("GET a").expectWrongType().send("COUNTER.GET text").expectWrongType();
        client.run("PEXPIRE a 10", "COUNTER.ADD a 1");
        clock.advanceMillis(11);
        client.send("SCAN 0 TYPE counter").expectArray("0", list("c"));
        client.send("SET c over").expectOk().send("GET c").expect("over");
        client.send("MODULE UNLOAD countermodule")
                .expectErrorStarting("ERR Error unloading module: the module exports");
    }

    @Test
    void writesReachWatchersSubscribersAndBlockedClients() {
        var waiting = server.connect().send("COUNTER.AWAIT k 2");
        server.awaitBlockedClients(1);
        var watcher = server.connect().run("WATCH k", "MULTI");
        var subscriber =
                server.connect()
                        .run("CONFIG SET notify-keyspace-events Kd", "SUBSCRIBE __keyspace@0__:k");
        client.run("COUNTER.ADD k 1", "COUNTER.ADD k 1");
        waiting.expect(2);
        watcher.send("EXEC").expectNullArray();
        subscriber.expectArray("message", "__keyspace@0__:k", "counter.add");
    }

    @Test
    void objectsCountAgainstMaxmemory() {
        client.run("CONFIG SET maxmemory 100mb", "COUNTER.ADD k 1", "COUNTER.ADD k 200000000");
        assertThat(client.call("MEMORY USAGE k").asLong()).isBetween(200_000_000L, 200_001_000L);
        client.send("COUNTER.ADD other 1").expectErrorStarting("OOM");
        client.run("CONFIG SET maxmemory-policy allkeys-lru");
        client.send("COUNTER.ADD other 1").expect(1).send("EXISTS k").expect(0);
        assertThat(Long.parseLong(server.getInfoField("used_memory"))).isLessThan(100_000_000);
    }

    @Test
    void serverHoldsHundredsOfTypes() {
        start(withTypes(300));
        client.send("SCAN 0 TYPE type299").expectArray("0", list());
    }

    private static CommandModule withTypes(int count) {
        return registrar -> {
            for (int i = 0; i < count; i++) {
                registrar.add(Type.of("type" + i, new CounterModule()));
            }
        };
    }

    @Test
    void aCopyThatFailsLeavesBothKeys() {
        client.run("COUNTER.ADD k " + CounterModule.UNSAVABLE);
        client.send("COPY k copy").expectErrorStarting("ERR internal error");
        client.send("COUNTER.GET k").expect(CounterModule.UNSAVABLE).send("EXISTS copy").expect(0);
    }
}
