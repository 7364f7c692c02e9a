package dev.aerie.redis.server.modules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Caller;
import dev.aerie.redis.testkit.Client;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RequestFilterTest extends ModuleTest {
    /** Renames PUT to SET, prefixes the key of SET, and rejects FLUSHALL. */
    private final CommandModule module =
            registrar -> {
                host = registrar.host();
                registrar.addRequestFilter(request -> {
                    if (request.is(0, "FLUSHALL")) {
                        throw Errors.of(
                                "FLUSHALL is disabled for " + request.getCaller().userName());
                    }
                    if (request.is(0, "PUT")) {
                        List<Bytes> arguments = request.getArguments();
                        arguments.set(0, Bytes.of("SET"));
                        request.setArguments(arguments);
                    }
                });
                registrar.addRequestFilter(request -> {
                    if (request.is(0, "SET")) {
                        List<Bytes> arguments = request.getArguments();
                        arguments.set(1, Bytes.of("app:" + arguments.get(1)));
                        request.setArguments(arguments);
                    }
                });
            };

    @Test
    void rewritesPipelinesTransactionsAndScriptsButNotAReplay(@TempDir Path directory) {
        String[] settings = {"dir " + directory, "appendonly yes"};
        start(module, settings);
        client.sendRaw("PUT a 1\r\nGET app:a\r\nSET b 2\r\n").expectOk().expect("1").expectOk();
        client.run("MULTI", "PUT c 3", "EXEC");
        client.send("EVAL", "return redis.call('PUT', 'd', 4)", 0).expectOk();
        CompletableFuture.runAsync(() -> host.invoke("SET", "unfiltered", 5), host).join();

        start(module, settings);
        client.send("KEYS *").expectUnordered("app:a", "app:b", "app:c", "app:d", "unfiltered");
    }

    @Test
    void rejectionAbortsATransactionAndReachesAScript() {
        start(module);
        client.run("MULTI").send("FLUSHALL").expectError("ERR FLUSHALL is disabled for default");
        client.send("EXEC").expectErrorStarting("EXECABORT");
        client.send("EVAL", "return redis.call('FLUSHALL')", 0)
                .expectErrorStarting("ERR FLUSHALL is disabled for default");
    }

    @Test
    void permissionsApplyToTheRewrittenCommand() {
        start(module, "requirepass secret", "user ann on nopass ~plain +@all");
        client.send("FLUSHALL").expectErrorStarting("NOAUTH");
        client.run("AUTH ann any").send("SET plain 1").expectErrorStarting("NOPERM");
    }

    @Test
    void postponedCommandIsRewrittenOnce() {
        start(module);
        client.run("CLIENT PAUSE 100000 WRITE");
        Client writer = server.connect().send("SET k v").expectNoReply();
        client.run("CLIENT UNPAUSE");
        writer.expectOk().send("KEYS *").expectArray("app:k");
    }

    @Test
    void failingFilterRejectsUntilItsModuleIsUnloaded() {
        start(
                new CommandModule() {
                    @Override
                    public String name() {
                        return "broken";
                    }

                    @Override
                    public void install(Registrar registrar) {
                        registrar.addRequestFilter(request -> {
                            if (request.is(0, "GET")) {
                                registrar.host().invoke("PING");
                            }
                        });
                    }
                },
                "enable-module-command yes");
        client.send("GET k")
                .expectErrorStarting("ERR a request filter of the module 'broken' failed");
        client.run("MODULE UNLOAD broken").send("GET k").expectNull();
    }

    @Test
    void callerIsTheClientOfTheOutermostCommand() {
        var callers = new CopyOnWriteArrayList<Caller>();
        startTrying((call, _, reply) -> {
            callers.add(host.getCaller(call));
            reply.ok();
        });
        client.run(
                "ACL SETUSER ann on nopass ~* +@all",
                "AUTH ann any",
                "CLIENT SETNAME worker",
                "TRY k");
        client.send("EVAL", "return redis.call('TRY', 'k')", 0).expectOk();
        CompletableFuture.runAsync(() -> host.invoke("TRY", "k"), host).join();

        String address = callers.getFirst().address();
        var expected =
                new Caller(
                        client.call("CLIENT ID").asLong(),
                        "ann",
                        "worker",
                        address,
                        Caller.Origin.CONNECTION);
        assertThat(client.call("CLIENT INFO").text()).contains(" addr=" + address + " ");
        assertThat(callers.subList(0, 2)).containsOnly(expected);
        assertThat(callers.getLast().origin()).isEqualTo(Caller.Origin.IN_PROCESS);
        assertThat(callers.getLast().userName()).isNull();
    }
}
