package dev.aerie.redis.server.modules;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CounterModule;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** Starts servers with a module that the test writes. */
public abstract class ModuleTest {
    static final String INTERNAL_ERROR = "ERR internal error in 'try'. Check the server's log.";

    final ManualClock clock = new ManualClock();
    TestServer server;
    Client client;
    volatile Host host;

    final void start(CommandModule module, String... settings) {
        stop();
        var lines = new ArrayList<>(List.of("loglevel nothing"));
        lines.addAll(List.of(settings));
        server = TestServer.start(clock, List.of(module), lines.toArray(String[]::new));
        client = server.connect();
    }

    /** Starts a server on which {@code TRY key ...} runs the handler. */
    final void startTrying(Handler handler, Flag... flags) {
        start(registrar -> {
            host = registrar.host();
            registrar.add(CounterModule.createKeyCommand("try", handler, flags));
        });
    }

    @AfterEach
    protected final void stop() {
        if (server != null) {
            server.close();
        }
    }
}
