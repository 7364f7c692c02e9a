package dev.aerie.redis.server.modules;

import static dev.aerie.redis.api.Flag.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.testkit.CounterModule;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A value that replaces one of another type inherits nothing from it. */
class TypeOverwriteTest extends ModuleTest {
    private static final String LONG_TEXT = "x".repeat(10_000);

    /** Commands that create the key KEY, for each encoding of each type. */
    private static final List<String> CONSTRUCTORS =
            List.of(
                    "SET KEY v",
                    "SET KEY " + LONG_TEXT.repeat(10),
                    "RPUSH KEY v",
                    "RPUSH KEY v " + LONG_TEXT,
                    "SADD KEY 1",
                    "SADD KEY v",
                    "SADD KEY " + LONG_TEXT,
                    "ZADD KEY 1 v",
                    "ZADD KEY 1 " + LONG_TEXT,
                    "HSET KEY f v",
                    "HSET KEY f " + LONG_TEXT,
                    "HSETEX KEY PX 50 FIELDS 1 f v",
                    "HSETEX KEY PX 50 FIELDS 1 f " + LONG_TEXT,
                    "XADD KEY 1-1 f v",
                    "COUNTER.ADD KEY 1",
                    "GAUGE.SET KEY");

    /** Commands that overwrite the key KEY with a value that they compute. */
    private static final List<String> OVERWRITES =
            List.of(
                    "SET KEY v",
                    "SET KEY v KEEPTTL",
                    "SET KEY " + LONG_TEXT.repeat(10),
                    "MSET KEY v",
                    "BITOP NOT KEY string",
                    "SORT set STORE KEY",
                    "SUNIONSTORE KEY set",
                    "SINTERSTORE KEY set",
                    "SDIFFSTORE KEY set",
                    "ZUNIONSTORE KEY 1 zset",
                    "ZINTERSTORE KEY 1 zset",
                    "ZDIFFSTORE KEY 1 zset",
                    "ZRANGESTORE KEY zset 0 -1",
                    "GEOSEARCHSTORE KEY zset FROMLONLAT 1 1 BYRADIUS 1 km",
                    "GEORADIUS zset 1 1 1 km STORE KEY",
                    "GAUGE.SET KEY");

    private final List<String> keys = new ArrayList<>();
    private final List<String> expectedDigests = new ArrayList<>();

    @BeforeEach
    void startServer() {
        start(TypeOverwriteTest::installTypes, "enable-debug-command yes");
        client.run("SET string v", "SADD set 1 2", "GEOADD zset 1 1 m");
    }

    private static void installTypes(Registrar registrar) {
        new CounterModule().install(registrar);
        var gauge = Type.of("gauge", new CounterModule());
        registrar.add(gauge);
        registrar.add(
                CounterModule.createKeyCommand(
                        "gauge.set",
                        (call, db, reply) -> {
                            db.forOverwrite(call.arg(1), gauge).set(new AtomicLong(1));
                            reply.ok();
                        },
                        WRITE));
    }

    @Test
    void computedValuesInheritNoFieldTtl() {
        for (String overwrite : OVERWRITES) {
            client.run("DEL reference", overwrite.replace("KEY", "reference"));
            for (String constructor : CONSTRUCTORS) {
                client.run(overwrite.replace("KEY", createTarget(constructor)));
            }
        }
        assertTargetsSurviveActiveExpiry();
    }

    @Test
    void copiedRenamedAndRestoredValuesInheritNoFieldTtl() {
        for (String source : CONSTRUCTORS.stream().filter(line -> !line.contains("PX")).toList()) {
            client.run("DEL reference", source.replace("KEY", "reference"));
            Frame payload = client.call("DUMP reference");
            for (String constructor : CONSTRUCTORS) {
                client.run("COPY reference " + createTarget(constructor) + " REPLACE");
                client.run("COPY reference source", "RENAME source " + createTarget(constructor));
                client.send("RESTORE", createTarget(constructor), "0", payload.bytes(), "REPLACE")
                        .expectOk();
            }
        }
        assertTargetsSurviveActiveExpiry();
    }

    @Test
    void digestCoversTypeAndContentOfModuleValues() {
        client.run("COUNTER.ADD one 1", "COPY one copy", "COUNTER.ADD two 2", "GAUGE.SET gauge");
        assertThat(getDigest("one")).isEqualTo(getDigest("copy"));
        assertThat(List.of(getDigest("one"), getDigest("two"), getDigest("gauge")))
                .doesNotHaveDuplicates();

        String before = client.call("DEBUG DIGEST").text();
        client.run("COUNTER.ADD two 1");
        assertThat(client.call("DEBUG DIGEST").text()).hasSize(40).isNotEqualTo(before);
        client.run("COUNTER.ADD two -1", "DEBUG OBJECT two").send("DEBUG DIGEST").expect(before);
    }

    /** Creates a new key, which must later hold what the key {@code reference} holds now. */
    private String createTarget(String constructor) {
        String key = "target" + keys.size();
        client.run(constructor.replace("KEY", key));
        keys.add(key);
        expectedDigests.add(getDigest("reference"));
        return key;
    }

    private String getDigest(String key) {
        return client.call("DEBUG DIGEST-VALUE", key).item(0).text();
    }

    private void assertTargetsSurviveActiveExpiry() {
        assertThat(server.getInfoField("db0")).endsWith("subexpiry=0");
        client.run("SET expiring v PX 60");
        Polling.waitUntil(
                "active expiry deletes the key",
                () -> {
                    clock.advanceMillis(100);
                    return server.getInfoField("expired_keys").equals("1");
                });
        assertThat(keys.stream().map(this::getDigest)).isEqualTo(expectedDigests);
    }
}
