package dev.aerie.redis.core.stats;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.MetricRegistry;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** Records the latency spikes of commands and background tasks, for LATENCY. */
public final class LatencyMonitor {
    private final Clock clock;
    private final Map<String, LatencyHistory> events = new TreeMap<>();
    private long thresholdNanos;

    public LatencyMonitor(Clock clock, SettingRegistry settings, CommandTable commands) {
        this.clock = clock;
        Setting.ofLong("latency-monitor-threshold", 0, 0, Long.MAX_VALUE)
                .summary("The milliseconds from which LATENCY records an event; 0 turns that off.")
                .declareIn(settings)
                .follow(millis ->
                        thresholdNanos =
                                millis == 0
                                        ? Long.MAX_VALUE
                                        : TimeUnit.MILLISECONDS.toNanos(millis));
        LatencyCommands.register(commands, clock, this);
    }

    /** {@link Long#MAX_VALUE} while it is off. */
    public long getThresholdNanos() {
        return thresholdNanos;
    }

    /** Records that {@code event} took {@code nanos}, if that reaches the threshold. */
    public void record(String event, long nanos) {
        if (nanos >= thresholdNanos) {
            events.computeIfAbsent(event, _ -> new LatencyHistory())
                    .add(clock.unixMillis() / 1_000, nanos / 1_000_000);
        }
    }

    public void addMetrics(MetricRegistry.Sink sink) {
        events.forEach((event, history) -> {
            LatencyHistory.Sample latest = history.getLatest();
            sink.addGauge("latency_spike_last", (double) latest.unixSeconds(), "event_name", event);
            sink.addGauge(
                    "latency_spike_duration_seconds", latest.millis() / 1e3, "event_name", event);
        });
    }

    Map<String, LatencyHistory> getEvents() {
        return events;
    }
}
