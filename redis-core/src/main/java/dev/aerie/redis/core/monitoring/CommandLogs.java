package dev.aerie.redis.core.monitoring;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntaxes;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.SlowCallStats;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.info.MetricRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** Records slow calls, large requests and large replies, each in a {@link CommandLog}. */
public final class CommandLogs {
    private static final long DEFAULT_MAX_LENGTH = 128;

    final CommandLog slowCalls;
    final CommandLog largeRequests;
    final CommandLog largeReplies;

    private final Clock clock;
    private final CallContext context;
    private final Setting<Integer> maxArgumentCount;
    private final Setting<Long> maxArgumentBytes;
    private final SlowCallStats slowCallStats = new SlowCallStats();
    private long slowThresholdNanos;
    private long requestThresholdBytes;
    private long replyThresholdBytes;

    public CommandLogs(CallContext context, Clock clock, Settings settings, InfoRegistry info) {
        this.clock = clock;
        this.context = context;
        Setting.ofLong("slowlog-log-slower-than", 10_000, -1, Long.MAX_VALUE)
                .alias("commandlog-execution-slower-than")
                .summary(
                        "The microseconds from which a command enters the slow log; -1 turns it off.")
                .declareIn(settings)
                .follow(micros ->
                        slowThresholdNanos = TimeUnit.MICROSECONDS.toNanos(toThreshold(micros)));
        slowCalls =
                new CommandLog(
                        Setting.ofLong("slowlog-max-len", DEFAULT_MAX_LENGTH, 0, Long.MAX_VALUE)
                                .alias("commandlog-slow-execution-max-len")
                                .summary("How many commands the slow log keeps.")
                                .declareIn(settings));
        largeRequests = declareSizeLog("request", settings, bytes -> requestThresholdBytes = bytes);
        largeReplies = declareSizeLog("reply", settings, bytes -> replyThresholdBytes = bytes);
        maxArgumentCount =
                Setting.ofInt("slowlog-entry-max-argc", 32, 2, Integer.MAX_VALUE)
                        .summary("How many arguments of a command SLOWLOG and COMMANDLOG keep.")
                        .declareIn(settings);
        maxArgumentBytes =
                Setting.ofLong("slowlog-entry-max-string-len", 128, 1, Long.MAX_VALUE)
                        .summary("How many bytes of an argument SLOWLOG and COMMANDLOG keep.")
                        .declareIn(settings);
        info.section(
                "stats",
                fields ->
                        fields.add("slowlog_commands_count", slowCallStats.getCount())
                                .add("slowlog_commands_time_ms_max", slowCallStats.getMaxMillis())
                                .add(
                                        "slowlog_commands_time_ms_sum",
                                        slowCallStats.getTotalMillis()));
        info.onReset(slowCallStats::reset);
    }

    private static CommandLog declareSizeLog(
            String subject, Settings settings, LongConsumer thresholdObserver) {
        Setting.<Long>of(
                        "commandlog-" + subject + "-larger-than",
                        1L << 20,
                        (text, _) ->
                                text.startsWith("-")
                                        ? Syntaxes.parseInteger(text, -1, Long.MAX_VALUE)
                                        : Syntaxes.parseMemory(text, 0, Long.MAX_VALUE))
                .summary(
                        "The bytes from which a "
                                + subject
                                + " enters COMMANDLOG; -1 turns that off.")
                .declareIn(settings)
                .follow(bytes -> thresholdObserver.accept(toThreshold(bytes)));
        return new CommandLog(
                Setting.ofLong(
                                "commandlog-large-" + subject + "-max-len",
                                DEFAULT_MAX_LENGTH,
                                0,
                                Long.MAX_VALUE)
                        .summary(
                                "How many commands COMMANDLOG keeps for the size of their "
                                        + subject
                                        + ".")
                        .declareIn(settings));
    }

    public void addMetrics(MetricRegistry.Sink sink) {
        List<CommandLog.Entry> latest = slowCalls.getLatest(1);
        sink.addGauge("slowlog_length", slowCalls.size());
        sink.addGauge("slowlog_last_id", latest.isEmpty() ? 0 : (double) latest.getFirst().id());
        sink.addGauge(
                "last_slow_execution_duration_seconds",
                latest.isEmpty() ? 0 : latest.getFirst().value() / 1e6);
    }

    private static long toThreshold(long configured) {
        return configured < 0 ? Long.MAX_VALUE : configured;
    }

    /** {@link Long#MAX_VALUE} while the slow log is off. */
    long getSlowThresholdNanos() {
        return slowThresholdNanos;
    }

    /** Returns whether a call of {@code entry} that took {@code nanos} enters the slow log. */
    boolean isSlow(CommandEntry entry, long nanos) {
        return nanos >= slowThresholdNanos
                && !entry.has(Flag.SKIP_SLOWLOG)
                && slowCalls.isEnabled();
    }

    void recordSlowCall(Invocation call, CommandEntry entry, long nanos, long cpuNanos) {
        slowCalls.add(describeCall(call), nanos / 1_000, cpuNanos / 1_000);
        slowCallStats.record(nanos);
        entry.getStats().getSlowCalls().record(nanos);
    }

    /**
     * Logs the finished {@code call} if its request or {@code replyBytes} reach their threshold.
     */
    public void recordSizes(Invocation call, long replyBytes) {
        if (replyBytes >= replyThresholdBytes) {
            recordSize(largeReplies, call, replyBytes);
        }
        if (RequestSizes.getUpperBound(call) >= requestThresholdBytes) {
            long requestBytes = RequestSizes.getRespBytes(call);
            if (requestBytes >= requestThresholdBytes) {
                recordSize(largeRequests, call, requestBytes);
            }
        }
    }

    private void recordSize(CommandLog log, Invocation call, long bytes) {
        if (log.isEnabled()
                && call.client().connection() != null
                && !call.isBlocked()
                && !call.entry().has(Flag.SKIP_SLOWLOG)) {
            log.add(describeCall(call), bytes, 0);
        }
    }

    private CommandLog.LoggedCall describeCall(Invocation call) {
        Client client = call.client();
        if (client.connection() == null) { // a script's command counts as its caller's
            client = Objects.requireNonNullElse(context.runningClient(), client);
        }
        int keptCount =
                call.count() > maxArgumentCount.get() ? maxArgumentCount.get() - 1 : call.count();
        List<Bytes> arguments = new ArrayList<>();
        for (int i = 0; i < keptCount; i++) {
            arguments.add(abridge(call.getLoggedArgument(i), maxArgumentBytes.get()));
        }
        if (keptCount < call.count()) {
            arguments.add(Bytes.of("... (" + (call.count() - keptCount) + " more arguments)"));
        }
        return new CommandLog.LoggedCall(
                clock.unixMillis() / 1_000,
                arguments,
                call.count(),
                client.address(),
                client.name());
    }

    /** Returns a copy of {@code text} in which a note replaces all after {@code maxBytes}. */
    public static Bytes abridge(Bytes text, long maxBytes) {
        long excessBytes = text.length() - maxBytes;
        return excessBytes <= 0
                ? text.copy()
                : new BytesBuilder()
                        .append(text.slice(0, (int) maxBytes))
                        .append("... (" + excessBytes + " more bytes)")
                        .copy();
    }
}
