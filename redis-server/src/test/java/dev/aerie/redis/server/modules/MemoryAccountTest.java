package dev.aerie.redis.server.modules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.host.MemoryAccount;
import org.junit.jupiter.api.Test;

class MemoryAccountTest extends ModuleTest {
    private final CommandModule module =
            registrar -> {
                MemoryAccount account = registrar.host().getMemoryAccount();
                registrar.add(
                        Command.named("charge")
                                .arity(3)
                                .handler((call, _, reply) -> {
                                    account.addHeap(call.asLong(1));
                                    account.addOffHeap(call.asLong(2));
                                    reply.ok();
                                }));
            };

    @Test
    void memoryCountsInUsedMemory() {
        start(module);
        long initialBytes = getUsedBytes();
        client.run("CHARGE 3000000 4000000");
        assertThat(getUsedBytes() - initialBytes).isBetween(6_800_000L, 7_200_000L);
        client.run("CHARGE -3000000 -4000000");
        assertThat(getUsedBytes() - initialBytes).isBetween(-200_000L, 200_000L);
    }

    @Test
    void memoryCountsAgainstMaxmemoryAtOnce() {
        start(module, "maxmemory 10mb");
        client.run("SET k v", "CHARGE 6000000 6000000");
        client.send("SET k v")
                .expectError("OOM command not allowed when used memory > 'maxmemory'.");
        client.run("CHARGE -6000000 0", "SET k v");
    }

    private long getUsedBytes() {
        return Long.parseLong(server.getInfoField("used_memory"));
    }
}
