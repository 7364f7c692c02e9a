package dev.aerie.redis.server.access;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeferredCommandsTest {
    @Test
    void rulesCoverCommandsThatAreAddedLater() {
        CommandModule module =
                registrar ->
                        registrar.add(
                                Command.named("grow")
                                        .handler((_, _, reply) -> {
                                            registrar.add(
                                                    Command.named("late.read")
                                                            .flags(Flag.READONLY)
                                                            .handler((_, _, late) -> late.ok()),
                                                    Command.named("late.write")
                                                            .flags(Flag.WRITE)
                                                            .handler((_, _, late) -> late.ok()));
                                            reply.ok();
                                        }));
        try (var server =
                TestServer.start(
                        new ManualClock(),
                        List.of(module),
                        "user ann on nopass +@all -@write",
                        "user bob on nopass +@write")) {
            Client ann = server.connect().run("AUTH ann any", "GROW", "LATE.READ");
            ann.send("LATE.WRITE").expectErrorStarting("NOPERM");
            Client bob = server.connect().run("AUTH bob any", "LATE.WRITE");
            bob.send("LATE.READ").expectErrorStarting("NOPERM");
        }
    }
}
