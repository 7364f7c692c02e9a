package dev.aerie.redis.core.stats;

import static dev.aerie.redis.api.Flag.ADMIN;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.NOSCRIPT;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.HdrHistogram.Histogram;

/** LATENCY. */
final class LatencyCommands {
    /** About a microsecond. Each further bucket of a histogram is twice as wide. */
    private static final long FIRST_BUCKET_NANOS = 1024;

    private final CommandTable table;
    private final Clock clock;
    private final LatencyMonitor monitor;
    private final Map<String, LatencyHistory> events;

    private LatencyCommands(CommandTable table, Clock clock, LatencyMonitor monitor) {
        this.table = table;
        this.clock = clock;
        this.monitor = monitor;
        events = monitor.getEvents();
    }

    static void register(CommandTable table, Clock clock, LatencyMonitor monitor) {
        var commands = new LatencyCommands(table, clock, monitor);
        table.add(
                Command.named("latency")
                        .since("2.8.13")
                        .summary("Reports latency spikes and distributions.")
                        .container(),
                declare("latest", 2)
                        .summary("Returns the latest and the maximum latency sample of each event.")
                        .handler(commands::writeLatest),
                declare("history", 3)
                        .summary("Returns the latency samples of an event.")
                        .syntax("event")
                        .handler(commands::writeHistory),
                declare("graph", 3)
                        .summary("Returns an ASCII graph of the latency samples of an event.")
                        .syntax("event")
                        .handler(commands::writeGraph),
                declare("doctor", 2)
                        .summary("Returns a human-readable latency report with advice.")
                        .handler(commands::writeDoctorReport),
                declare("histogram", -2)
                        .since("7.0.0")
                        .summary(
                                "Returns the cumulative latency distribution of the given commands, or of all.")
                        .syntax("[command...]")
                        .handler(commands::writeHistograms),
                declare("reset", -2)
                        .summary("Deletes the latency samples of the given events, or of all.")
                        .syntax("[event...]")
                        .tips("request_policy:all_nodes", "response_policy:agg_sum")
                        .handler(commands::resetEvents));
    }

    private static CommandBuilder declare(String name, int arity) {
        return Command.named("latency|" + name)
                .arity(arity)
                .since("2.8.13")
                .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                .tips(
                        "nondeterministic_output",
                        "request_policy:all_nodes",
                        "response_policy:special");
    }

    private void writeLatest(Call call, Db db, Reply reply) {
        reply.array(events.size());
        events.forEach((event, spikes) -> {
            reply.array(4);
            reply.bulk(event);
            reply.integer(spikes.getLatest().unixSeconds());
            reply.integer(spikes.getLatest().millis());
            reply.integer(spikes.getMaxMillis());
        });
    }

    private void writeHistory(Call call, Db db, Reply reply) {
        LatencyHistory spikes = events.get(call.arg(2).toLatin1());
        List<LatencyHistory.Sample> samples = spikes == null ? List.of() : spikes.getSamples();
        reply.array(samples.size());
        for (LatencyHistory.Sample sample : samples) {
            reply.array(2);
            reply.integer(sample.unixSeconds());
            reply.integer(sample.millis());
        }
    }

    private void writeGraph(Call call, Db db, Reply reply) {
        String event = call.arg(2).toLatin1();
        LatencyHistory spikes = events.get(event);
        if (spikes == null) {
            throw Errors.of("No samples available for event '" + event + "'");
        }
        reply.verbatim(
                "txt",
                Bytes.of(LatencyReports.formatGraph(event, spikes, clock.unixMillis() / 1_000)));
    }

    private void writeDoctorReport(Call call, Db db, Reply reply) {
        boolean isEnabled = monitor.getThresholdNanos() != Long.MAX_VALUE;
        reply.verbatim("txt", Bytes.of(LatencyReports.formatDoctorReport(events, isEnabled)));
    }

    private void resetEvents(Call call, Db db, Reply reply) {
        int previousCount = events.size();
        if (call.count() == 2) {
            events.clear();
        }
        for (int i = 2; i < call.count(); i++) {
            events.remove(call.arg(i).toLatin1());
        }
        reply.integer(previousCount - events.size());
    }

    private void writeHistograms(Call call, Db db, Reply reply) {
        Set<CommandEntry> requestedCommands =
                new LinkedHashSet<>(call.count() == 2 ? table.declared() : List.of());
        for (int i = 2; i < call.count(); i++) {
            CommandEntry entry = table.find(call.arg(i).toLatin1());
            if (entry != null) {
                requestedCommands.add(entry);
                requestedCommands.addAll(entry.subcommands());
            }
        }
        reply.begin();
        int count = 0;
        for (CommandEntry entry : requestedCommands) {
            Histogram latencies = entry.getStats().getLatencies();
            if (latencies != null) {
                reply.bulk(entry.name());
                writeDistribution(latencies, reply);
                count++;
            }
        }
        reply.endMap(count);
    }

    private static void writeDistribution(Histogram latencies, Reply reply) {
        reply.map(2);
        reply.bulk("calls");
        reply.integer(latencies.getTotalCount());
        reply.bulk("histogram_usec");
        reply.begin();
        int buckets = 0;
        long counted = 0;
        for (long nanos = FIRST_BUCKET_NANOS; counted < latencies.getTotalCount(); nanos *= 2) {
            long calls = latencies.getCountBetweenValues(0, nanos);
            if (calls > counted) {
                reply.integer(latencies.highestEquivalentValue(nanos) / 1_000);
                reply.integer(calls);
                counted = calls;
                buckets++;
            }
        }
        reply.endMap(buckets);
    }
}
