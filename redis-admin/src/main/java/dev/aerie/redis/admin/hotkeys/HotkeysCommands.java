package dev.aerie.redis.admin.hotkeys;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.monitoring.CallObservers;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.SlotOwnership;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** HOTKEYS, which finds the keys that take the most processor time or network traffic. */
public final class HotkeysCommands {
    private final CallObservers observers;
    private final Clock clock;
    private final Supplier<@Nullable SlotOwnership> ownership;
    private @Nullable HotkeysSession session;

    /** {@code ownership} returns null unless the server is in cluster mode. */
    public HotkeysCommands(
            CallObservers observers, Clock clock, Supplier<@Nullable SlotOwnership> ownership) {
        this.observers = observers;
        this.clock = clock;
        this.ownership = ownership;
    }

    public void register(
            CommandTable commands, DebugSubcommands debug, InfoRegistry info, Cron cron) {
        debug.add(
                "HOTKEYS-SHIFT-START milliseconds",
                3,
                "Moves the start of the HOTKEYS measurement into the past.",
                this::shiftStart);
        commands.add(
                Command.named("hotkeys")
                        .since("8.6.0")
                        .summary("Finds the keys that cost the most time or traffic.")
                        .container(),
                declareSubcommand("start", -2)
                        .summary("Starts measuring, and discards the previous results.")
                        .syntax(
                                "METRICS (count:integer [CPU] [NET]) [COUNT k:integer] [DURATION seconds:integer] [SAMPLE ratio:integer] [SLOTS (count:integer slot:integer...)]")
                        .tips("request_policy:special")
                        .handler(this::startSession),
                declareSubcommand("stop", 2)
                        .summary("Stops measuring, and keeps the results.")
                        .tips("request_policy:special")
                        .handler(this::stopSession),
                declareSubcommand("get", 2)
                        .summary("Returns the totals and the most expensive keys so far.")
                        .tips(
                                "nondeterministic_output",
                                "request_policy:special",
                                "response_policy:special")
                        .handler(this::getReport),
                declareSubcommand("reset", 2)
                        .summary("Discards the results of a stopped measurement.")
                        .tips("request_policy:special")
                        .handler(this::resetSession));
        info.section(
                "hotkeys",
                fields -> {
                    if (session != null) {
                        fields.add("hotkeys-tracking-active", session.isActive() ? 1 : 0)
                                .add("hotkeys-cmd-cpu-time", session.getOverheadMillis());
                    }
                });
        cron.schedule(Duration.ZERO, "HOTKEYS duration", this::stopIfDurationElapsed);
    }

    private static CommandBuilder declareSubcommand(String name, int arity) {
        return Command.named("hotkeys|" + name)
                .arity(arity)
                .since("8.6.0")
                .flags(Flag.ADMIN, Flag.NOSCRIPT);
    }

    private void startSession(Call call, Db db, Reply reply) {
        if (session != null && session.isActive()) {
            throw Errors.of("hotkey tracking session already in progress");
        }
        session = new HotkeysSession(new HotkeysOptions(call, ownership.get()), clock);
        observers.setEnabled(session, true);
        reply.ok();
    }

    private void stopSession(Call call, Db db, Reply reply) {
        if (tryStop()) {
            reply.ok();
        } else {
            reply.nullValue();
        }
    }

    private void stopIfDurationElapsed() {
        if (session != null
                && session.options.durationMillis > 0
                && session.getDurationMillis() >= session.options.durationMillis) {
            tryStop();
        }
    }

    private boolean tryStop() {
        if (session == null || !session.isActive()) {
            return false;
        }
        session.stop();
        observers.setEnabled(session, false);
        return true;
    }

    private void getReport(Call call, Db db, Reply reply) {
        if (session == null) {
            reply.nullValue();
        } else {
            reply.array(1); // a cluster client concatenates the reports of all nodes
            new HotkeysReport(session, reply).write(ownership.get());
        }
    }

    private void shiftStart(Call call, Db db, Reply reply) {
        long millis = call.asLong(2);
        if (session == null) {
            throw Errors.of("HOTKEYS tracking was not started");
        }
        session.shiftStart(millis);
        reply.ok();
    }

    private void resetSession(Call call, Db db, Reply reply) {
        if (session != null && session.isActive()) {
            throw Errors.of("hotkey tracking session in progress, stop tracking first");
        }
        session = null;
        reply.ok();
    }
}
