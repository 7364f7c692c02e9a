package dev.aerie.redis.core.connection;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Timeouts;
import dev.aerie.redis.core.client.ClientSubcommands;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.processor.ClientPause;
import java.time.Duration;

/** CLIENT PAUSE and CLIENT UNPAUSE. */
public final class PauseCommands {
    private static final long NO_TIMER = -1;
    private static final long MAX_MILLIS = Duration.ofDays(36_500).toMillis();

    private final ClientPause pause;
    private final EventLoop loop;
    private final Clock clock;
    private long endNanos;
    private long timerId = NO_TIMER;

    public PauseCommands(ClientPause pause, EventLoop loop, Clock clock) {
        this.pause = pause;
        this.loop = loop;
        this.clock = clock;
    }

    public void register(CommandTable commands) {
        commands.add(
                ClientSubcommands.declare("pause", -3, "3.0.0")
                        .flags(Flag.ADMIN)
                        .summary("Suspends all commands, or only writes, for timeout milliseconds.")
                        .syntax("timeout:integer [WRITE|ALL]")
                        .handler(this::pauseClients),
                ClientSubcommands.declare("unpause", 2, "6.2.0")
                        .flags(Flag.ADMIN)
                        .summary("Resumes the clients that CLIENT PAUSE has suspended.")
                        .handler((_, _, reply) -> {
                            unpauseClients();
                            reply.ok();
                        }));
    }

    /** A second pause can only extend the timeout and widen the mode of the first. */
    private void pauseClients(Call call, Db db, Reply reply) {
        if (call.count() > 4) {
            throw Errors.subcommandSyntax(call);
        }
        if (call.count() == 4 && !call.is(3, "WRITE") && !call.is(3, "ALL")) {
            throw Errors.of("CLIENT PAUSE mode must be WRITE or ALL");
        }
        long millis = Timeouts.fromMillis(call, 2, db.now());
        Duration duration = Duration.ofMillis(Math.min(millis, MAX_MILLIS));
        long end = clock.nanoTime() + duration.toNanos();
        if (timerId == NO_TIMER || end - endNanos > 0) {
            loop.deleteTimeEvent(timerId);
            endNanos = end;
            timerId =
                    loop.createTimeEvent(
                            duration,
                            _ -> {
                                unpauseClients();
                                return null;
                            });
        }
        if (!call.is(3, "WRITE")) {
            pause.setPausesAll(true);
        }
        pause.pauseWrites(this);
        reply.ok();
    }

    private void unpauseClients() {
        loop.deleteTimeEvent(timerId);
        timerId = NO_TIMER;
        pause.setPausesAll(false);
        pause.resumeWrites(this);
    }
}
