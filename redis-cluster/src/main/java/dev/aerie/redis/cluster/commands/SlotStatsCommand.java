package dev.aerie.redis.cluster.commands;

import static dev.aerie.redis.cluster.commands.ClusterCommands.subcommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.cluster.node.SlotStatistics;
import dev.aerie.redis.cluster.node.SlotStatistics.Metric;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.store.key.HashSlots;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** CLUSTER SLOT-STATS. */
final class SlotStatsCommand {
    private SlotStatsCommand() {}

    static void declareIn(ClusterCommands commands, @Nullable SlotStatistics statistics) {
        commands.add(
                subcommand(
                                "slot-stats",
                                -4,
                                "8.2.0",
                                "Returns the key count and the usage of this shard's slots.")
                        .syntax(
                                "(SLOTSRANGE start-slot:integer end-slot:integer|ORDERBY metric [LIMIT limit:integer] [ASC|DESC])")
                        .flags(Flag.LOADING)
                        .tips("nondeterministic_output", "request_policy:all_shards"),
                (cluster, call, reply) ->
                        run(
                                cluster.protocol().myself().primaryOrSelf().slots(),
                                Objects.requireNonNull(statistics),
                                call,
                                reply));
    }

    private static void run(Slots shardSlots, SlotStatistics statistics, Call call, Reply reply) {
        List<Integer> slots;
        if (call.is(2, "SLOTSRANGE") && call.count() == 5) {
            slots = selectRange(shardSlots, call);
        } else if (call.is(2, "ORDERBY")) {
            slots = sortSlots(shardSlots, statistics, call);
        } else {
            throw Errors.subcommandSyntax(call);
        }
        List<Metric> metrics = statistics.getEnabledMetrics();
        List<String> names = metrics.stream().map(Metric::toString).toList();
        reply.array(slots.size());
        for (int slot : slots) {
            reply.array(2);
            reply.integer(slot);
            reply.map(metrics.size());
            for (int i = 0; i < metrics.size(); i++) {
                reply.bulk(names.get(i));
                reply.integer(statistics.getValue(metrics.get(i), slot));
            }
        }
    }

    private static List<Integer> selectRange(Slots shardSlots, Call call) {
        int first = SlotCommands.parseSlot(call, 3);
        int last = SlotCommands.parseSlot(call, 4);
        if (first > last) {
            throw Errors.of(
                    "Start slot number " + first + " is greater than end slot number " + last);
        }
        return IntStream.rangeClosed(first, last).filter(shardSlots::contains).boxed().toList();
    }

    private static List<Integer> sortSlots(Slots shardSlots, SlotStatistics statistics, Call call) {
        Metric metric =
                statistics.getEnabledMetrics().stream()
                        .filter(each -> call.arg(3).toLatin1().equalsIgnoreCase(each.toString()))
                        .findAny()
                        .orElseThrow(() -> Errors.of("Unrecognized sort metric for ORDERBY."));
        long limit = 0;
        int direction = 0;
        for (int i = 4; i < call.count(); i++) {
            boolean isRepeated;
            if (call.is(i, "LIMIT") && i + 1 < call.count()) {
                isRepeated = limit != 0;
                limit =
                        call.asLong(
                                ++i,
                                1,
                                HashSlots.COUNT,
                                "Limit has to lie in between 1 and 16384 (maximum number of slots).");
            } else if (call.is(i, "ASC") || call.is(i, "DESC")) {
                isRepeated = direction != 0;
                direction = call.is(i, "ASC") ? 1 : -1;
            } else {
                throw Errors.syntax();
            }
            if (isRepeated) {
                throw Errors.of("Multiple filters of the same type are disallowed.");
            }
        }
        long sign = direction > 0 ? 1 : -1;
        var ranks = new long[HashSlots.COUNT];
        shardSlots.stream().forEach(slot -> ranks[slot] = sign * statistics.getValue(metric, slot));
        return shardSlots.stream()
                .boxed()
                .sorted(Comparator.comparingLong(slot -> ranks[slot]))
                .limit(limit == 0 ? HashSlots.COUNT : limit)
                .toList();
    }
}
