package dev.aerie.redis.admin.introspection;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.ScriptContext;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.runtime.Version;
import java.util.concurrent.ThreadLocalRandom;

/** TIME and LOLWUT. */
public final class ServerCommands {
    private static final int MICROS_PER_SECOND = 1_000_000;

    private ServerCommands() {}

    public static void register(CommandTable commands, Clock clock) {
        commands.add(
                Command.named("time")
                        .arity(1)
                        .since("2.6.0")
                        .summary("Returns the Unix time, in seconds and microseconds.")
                        .flags(LOADING, STALE, FAST)
                        .tips("nondeterministic_output")
                        .handler((call, _, reply) -> writeTime(clock, call, reply)),
                Command.named("lolwut")
                        .since("5.0.0")
                        .summary("Draws a mountain range with an eagle above it.")
                        .syntax("[VERSION version:integer]")
                        .flags(READONLY, FAST)
                        .handler((call, _, reply) -> writeLolwut(call, reply)));
    }

    private static void writeTime(Clock clock, Call call, Reply reply) {
        ScriptContext script = ((Invocation) call).script();
        long micros = script == null ? clock.unixMicros() : script.unixMicros();
        reply.array(2);
        reply.bulk(micros / MICROS_PER_SECOND);
        reply.bulk(micros % MICROS_PER_SECOND);
    }

    /** Each version number has a range of its own, which is the same every time. */
    private static void writeLolwut(Call call, Reply reply) {
        long seed =
                call.count() > 2 && call.is(1, "VERSION")
                        ? call.asLong(2)
                        : ThreadLocalRandom.current().nextLong();
        String caption = "Aerie, speaking Redis ver. " + Version.REDIS + "\n";
        reply.verbatim("txt", Bytes.of(Lolwut.draw(seed) + caption));
    }
}
