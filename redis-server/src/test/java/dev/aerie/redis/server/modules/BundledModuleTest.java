package dev.aerie.redis.server.modules;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CounterModule;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BundledModuleTest extends ModuleTest {
    private final CompletableFuture<String> work = new CompletableFuture<>();

    private class Probe implements CommandModule {
        @Override
        public String name() {
            return "probe";
        }

        @Override
        public void install(Registrar registrar) {
            Host probeHost = registrar.host();
            registrar.add(
                    // A guard copies an argument each time that it is asked for.
                    CounterModule.createKeyCommand(
                            "unguarded",
                            (call, _, reply) -> {
                                var first = call.arg(1);
                                reply.oneIf(first == call.arg(1));
                            }),
                    CounterModule.createKeyCommand(
                            "await",
                            (call, _, _) ->
                                    probeHost.await(
                                            call,
                                            work,
                                            Duration.ofDays(1),
                                            (result, _, _, reply) -> reply.bulk(result))));
        }
    }

    private final class BundledProbe extends Probe implements BundledModule {
        @Override
        public String getSharedLibraryName() {
            return "probe.so";
        }
    }

    @Test
    void takesTheDirectiveForTheRedisModuleThatItReplaces() {
        start(new BundledProbe(), "loadmodule /usr/lib/redis/modules/probe.so DEPTH 3");
        assertThat(client.call("MODULE LIST").toString())
                .contains("/usr/lib/redis/modules/probe.so", "DEPTH");
        client.send("UNGUARDED k").expect(1);
    }

    @Test
    void isLeftOutByASetting() {
        start(new BundledProbe(), "disabled-modules other PROBE");
        assertThat(client.call("MODULE LIST").toString()).doesNotContain("probe");
        client.send("UNGUARDED k").expectErrorStarting("ERR unknown command");
    }

    @Test
    void onlyAModuleThatDeclaresItselfBundledRunsUnguarded() {
        start(new Probe());
        client.send("UNGUARDED k").expect(0);
        start(new BundledProbe());
        client.send("UNGUARDED k").expect(1);
    }

    @Test
    void isListedAndCannotBeUnloaded() {
        start(new BundledProbe(), "enable-module-command yes");
        client.send("MODULE LIST")
                .expectArray(list("name", "probe", "ver", 1, "path", "", "args", list()));
        client.send("MODULE UNLOAD probe")
                .expectError("ERR Error unloading module: the module can't be unloaded");
    }

    @Test
    void awaitsWorkWhetherOrNotItCanBlock() {
        start(new BundledProbe());
        Client waiting = server.sendBlocking("AWAIT k");
        work.complete("done");
        waiting.expect("done");
        client.run("MULTI", "AWAIT k", "UNGUARDED k").send("EXEC").expectArray("done", 1);
    }
}
