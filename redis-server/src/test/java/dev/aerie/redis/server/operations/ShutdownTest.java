package dev.aerie.redis.server.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.Server;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.testkit.ManualClock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShutdownTest {
    @Test
    void aPartThatFailsToStopKeepsNoOtherFromStopping() throws IOException {
        var flags = List.of("--port auto", "--bind 127.0.0.1", "--loglevel nothing");
        var settings = new SettingRegistry(new ConfigReader().flags(flags).configuration());
        var clock = new ManualClock();
        List<String> stopped = new ArrayList<>();
        Subsystem subsystem =
                services -> {
                    var lifecycle = services.get(Lifecycle.class);
                    lifecycle.onStop(() -> stopped.add("earlier"));
                    lifecycle.onStop(() -> {
                        throw new IllegalStateException();
                    });
                    lifecycle.onStop(() -> stopped.add("later"));
                };
        var server =
                Server.builder(settings, Log.embedded(settings, clock), clock)
                        .subsystem(subsystem)
                        .build();

        server.stop();
        server.run();
        assertThat(stopped).containsExactly("later", "earlier");
    }
}
