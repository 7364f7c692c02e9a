package dev.aerie.redis.server.modules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CounterModule;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What replicas and the append-only file receive for a module's command. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class EffectPropagationTest extends ModuleTest {
    @Parameter boolean isBundled;
    @TempDir Path directory;
    private CommandModule module;
    private final AtomicInteger handlerRunCount = new AtomicInteger();

    @Test
    void invokedCommandsArePropagatedAsTheirEffects() throws IOException {
        startWith((call, _, reply) -> {
            host.invoke("SADD", call.arg(1), "a", "b", "c", "d");
            host.invoke("SPOP", call.arg(1), 2);
            host.invoke("XADD", "stream", "*", "field", "value");
            host.invoke("SET", "text", "v", "EX", 100);
            host.invoke("GET", "text");
            reply.ok();
        });
        client.run("SELECT 3", "TRY k");

        assertThat(readLoggedCommands())
                .containsExactly("MULTI", "SADD", "SREM", "XADD", "SET", "EXEC");
        assertRestartRestoresTheData();
        assertThat(handlerRunCount).hasValue(1);
    }

    @Test
    void handleWritesBesideDeterministicCommandsArePropagatedVerbatim() throws IOException {
        startWith((call, db, reply) -> {
            host.invoke("INCR", "count");
            pushElement(db, call.arg(1), "element");
            reply.ok();
        });
        client.run("TRY k");

        assertThat(readLoggedCommands()).containsExactly("TRY");
        assertRestartRestoresTheData();
    }

    @Test
    void handleWritesBesideANondeterministicCommandArePropagatedAsValues() throws IOException {
        startWith((call, db, reply) -> {
            pushElement(db, call.arg(1), host.invoke("SRANDMEMBER", "set").asText());
            host.invoke("COPY", call.arg(1), "copy");
            host.invoke("PEXPIRE", call.arg(1), 100_000);
            pushElement(db, call.arg(1), "last");
            reply.ok();
        });
        client.run("SADD set a b c d e f g h", "TRY k");

        assertThat(readLoggedCommands()).doesNotContain("TRY").contains("RESTORE", "COPY");
        assertRestartRestoresTheData();
        client.send("LLEN copy").expect(1).send("LLEN k").expect(2).send("PTTL k").expect(99_000);
    }

    @Test
    void valueOfAnOpenHandleIsPropagatedBeforeACommandThatReadsIt() {
        startWith((call, db, reply) -> {
            try (var value = db.forWrite(call.arg(1), Type.STRING)) {
                value.set(Bytes.of("first"));
                host.invoke("COPY", call.arg(1), "copy");
                host.invoke("EXPIRE", "copy", 100);
                value.delete();
            }
            reply.ok();
        });
        client.run("TRY k");

        assertRestartRestoresTheData();
        client.send("MGET k copy").expectArray(null, "first");
    }

    @Test
    void declaredEffectsReplaceThoseOfInvokedCommands() throws IOException {
        startWith((call, _, reply) -> {
            Result id = host.invoke("XADD", call.arg(1), "*", "field", "value");
            call.propagate("XADD").add(call.arg(1)).add(id.asBytes()).add("field").add("value");
            reply.ok();
        });
        client.run("TRY k");

        assertThat(readLoggedCommands()).containsExactly("XADD");
        assertRestartRestoresTheData();
    }

    @Test
    void propagateAsIsReplacesTheEffectsOfInvokedCommands() throws IOException {
        startWith((call, _, reply) -> {
            host.invoke("INCR", "before");
            call.propagateAsIs();
            host.invoke("INCR", "after");
            reply.ok();
        });
        client.run("TRY k");

        assertThat(readLoggedCommands()).containsExactly("TRY");
        assertRestartRestoresTheData();
    }

    @Test
    void effectsBeforeAnExceptionArePropagated() {
        startWith((call, _, _) -> {
            host.invoke("XADD", call.arg(1), "*", "field", "value");
            throw Errors.of("rejected");
        });
        client.send("TRY k").expectError("ERR rejected");

        assertRestartRestoresTheData();
        client.send("XLEN k").expect(1);
    }

    @Test
    void nondeterminismOfANestedModuleCommandReachesTheOuterOne() throws IOException {
        startWith((call, db, reply) -> {
            if (call.count() > 2) {
                host.invoke("SRANDMEMBER", "set").writeTo(reply);
            } else {
                pushElement(db, call.arg(1), host.invoke("TRY", "set", "inner").asText());
                reply.ok();
            }
        });
        client.run("SADD set a b c d e f g h")
                .send("EVAL", "return redis.call('TRY', 'k')", 0)
                .expectOk();

        assertThat(readLoggedCommands()).containsExactly("SADD", "RESTORE");
        assertRestartRestoresTheData();
    }

    @Test
    void writeThatDependsOnTheCallerIsPropagatedAsItsValue() throws IOException {
        startWith((call, db, reply) -> {
            try (var value = db.forWrite(call.arg(1), Type.STRING)) {
                value.set(Bytes.of(host.getCaller(call).clientName()), db.now() + 5_000);
            }
            reply.ok();
        });
        client.run("CLIENT SETNAME ann", "TRY k");

        assertThat(readLoggedCommands()).containsExactly("SET");
        assertRestartRestoresTheData();
        client.send("GET k").expect("ann").send("PTTL k").expect(4_000);
    }

    @Test
    void replicaDoesNotRepeatAwaitedWork() {
        module =
                createModule((call, _, _) ->
                        host.await(
                                call,
                                CompletableFuture.completedFuture("result" + handlerRunCount),
                                Duration.ofDays(1),
                                (result, resumed, db, reply) -> {
                                    pushElement(db, resumed.arg(1), result);
                                    reply.ok();
                                }));
        try (var replica = TestServer.start(clock, List.of(module))) {
            start(module, "repl-diskless-sync-delay 0");
            Client reader = replica.connect().run("REPLICAOF 127.0.0.1 " + server.port());
            waitUntil(() -> replica.getInfoField("master_link_status").equals("up"));

            client.run("TRY k", "MULTI", "TRY k", "EXEC");

            waitUntil(() -> reader.call("LLEN k").asLong() == 2);
            reader.send("LRANGE k 0 -1").expectArray("result1", "result2");
            assertThat(handlerRunCount).hasValue(2);
            assertThat(server.getInfoField("sync_full")).isEqualTo("1");
        }
    }

    private void waitUntil(BooleanSupplier condition) {
        Polling.waitUntil(
                "the replica is up to date",
                () -> {
                    clock.advanceMillis(100);
                    return condition.getAsBoolean();
                });
    }

    private static void pushElement(Db db, Bytes key, String element) {
        try (var list = db.forWrite(key, Type.LIST)) {
            list.insert(list.size(), Bytes.of(element));
        }
    }

    private CommandModule createModule(Handler handler) {
        class Guarded implements CommandModule {
            @Override
            public void install(Registrar registrar) {
                host = registrar.host();
                registrar.add(
                        CounterModule.createKeyCommand(
                                "try",
                                (call, db, reply) -> {
                                    handlerRunCount.incrementAndGet();
                                    handler.handle(call, db, reply);
                                },
                                Flag.WRITE));
            }
        }
        class Bundled extends Guarded implements BundledModule {}
        return isBundled ? new Bundled() : new Guarded();
    }

    private void startWith(Handler handler) {
        module = createModule(handler);
        restartServer();
    }

    private void restartServer() {
        start(module, "dir " + directory, "appendonly yes", "enable-debug-command yes");
    }

    private void assertRestartRestoresTheData() {
        String expectedDigest = client.call("DEBUG DIGEST").text();
        clock.advanceMillis(1_000);
        restartServer();
        assertThat(client.call("DEBUG DIGEST").text()).isEqualTo(expectedDigest);
    }

    /** Returns the names of the commands in the append-only file, except SELECT. */
    private List<String> readLoggedCommands() throws IOException {
        Path log = directory.resolve("appendonlydir/appendonly.aof.1.incr.aof");
        return Pattern.compile("\\*\\d+\r\n\\$\\d+\r\n(\\w+)")
                .matcher(Files.readString(log, StandardCharsets.ISO_8859_1))
                .results()
                .map(match -> match.group(1))
                .filter(name -> !name.equals("SELECT"))
                .toList();
    }
}
