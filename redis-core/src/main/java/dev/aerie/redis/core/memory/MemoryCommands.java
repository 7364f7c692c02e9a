package dev.aerie.redis.core.memory;

import static dev.aerie.redis.core.memory.MemoryReport.ratio;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import java.util.LinkedHashMap;
import java.util.Map;

/** MEMORY and its subcommands. */
final class MemoryCommands {
    private MemoryCommands() {}

    static void register(
            CommandTable commands,
            Store store,
            ClientRegistry clients,
            MemoryAccounting accounting,
            Compaction compaction) {
        commands.add(
                Command.named("memory").since("4.0.0").summary("Reports memory usage.").container(),
                declareSubcommand("usage", -3)
                        .summary("Returns the memory usage of a key and its value, in bytes.")
                        .syntax("key [SAMPLES count:integer]")
                        .flags(Flag.READONLY)
                        .key(2, KeyFlag.RO)
                        .handler(MemoryCommands::writeUsage),
                declareReport("stats")
                        .summary("Returns memory usage statistics.")
                        .handler((_, _, reply) ->
                                writeStatistic(collectStats(store, accounting), reply)),
                declareReport("doctor")
                        .summary("Returns a human-readable report of memory problems.")
                        .handler((_, _, reply) ->
                                writeText(
                                        MemoryDoctor.formatReport(
                                                accounting.createReport(), clients.count()),
                                        reply)),
                declareReport("malloc-stats")
                        .summary("Returns the allocator's statistics.")
                        .handler((_, _, reply) -> writeText(formatAllocatorStats(store), reply)),
                declareSubcommand("purge", 2)
                        .summary("Starts a compaction pass, which returns free pages to the OS.")
                        .tips("request_policy:all_shards", "response_policy:all_succeeded")
                        .handler((_, _, reply) -> {
                            compaction.startPass();
                            reply.ok();
                        }));
    }

    private static CommandBuilder declareSubcommand(String name, int arity) {
        return Command.named("memory|" + name).arity(arity).since("4.0.0");
    }

    private static CommandBuilder declareReport(String name) {
        return declareSubcommand(name, 2)
                .tips(
                        "nondeterministic_output",
                        "request_policy:all_shards",
                        "response_policy:special");
    }

    /** Values keep count of their size, so there is nothing to sample. */
    private static void writeUsage(Call call, Db db, Reply reply) {
        for (int i = 3; i < call.count(); i += 2) {
            if (!call.is(i, "SAMPLES") || i + 1 == call.count() || call.asLong(i + 1) < 0) {
                throw Errors.syntax();
            }
        }
        try (var value = db.peek(call.arg(2))) {
            if (value.exists()) {
                reply.integer(value.memoryUsage());
            } else {
                reply.nullValue();
            }
        }
    }

    private static Map<String, Object> collectStats(Store store, MemoryAccounting accounting) {
        MemoryReport report = accounting.createReport();
        Map<String, Object> stats = new LinkedHashMap<>();
        stats.put("peak.allocated", report.peak());
        stats.put("total.allocated", report.used());
        stats.put("startup.allocated", 0L);
        stats.put("clients.normal", report.clients());
        stats.put("clients.normal.shared", report.pinnedReplies());
        stats.put("clients.normal.unshared", report.orphanedReplies());
        stats.putAll(accounting.getSubsystemBytes());
        stats.put("hash.templates", store.hashTemplates().usedBytes());
        for (int i = 0; i < store.databaseCount(); i++) {
            Database database = store.database(i);
            if (database.getStoredKeyCount() > 0) {
                Map<String, Object> indexes = new LinkedHashMap<>();
                indexes.put("overhead.hashtable.main", database.indexBytes());
                // Expiration times have no index of their own.
                indexes.put("overhead.hashtable.expires", 0L);
                indexes.put("overhead.hashtable.blessed", database.noEvictIndexBytes());
                stats.put("db." + i, indexes);
            }
        }
        stats.put("overhead.total", report.overhead());
        stats.put("keys.count", report.keys());
        stats.put("keys.bytes-per-key", report.keys() == 0 ? 0 : report.used() / report.keys());
        stats.put("dataset.bytes", report.dataset());
        stats.put("dataset.percentage", report.datasetPercent());
        stats.put("peak.percentage", report.peakPercent());
        stats.put("allocator.allocated", report.allocated());
        stats.put("allocator.active", report.active());
        stats.put("allocator.resident", report.active());
        stats.put("allocator-fragmentation.ratio", ratio(report.active(), report.allocated()));
        stats.put("allocator-fragmentation.bytes", report.fragmentationBytes());
        report.resident()
                .ifPresent(resident -> {
                    stats.put("rss-overhead.ratio", ratio(resident, report.active()));
                    stats.put("rss-overhead.bytes", resident - report.active());
                    stats.put("fragmentation", ratio(resident, report.used()));
                    stats.put("fragmentation.bytes", resident - report.used());
                });
        return stats;
    }

    private static void writeStatistic(Object statistic, Reply reply) {
        switch (statistic) {
            case Long count -> reply.integer(count);
            case Double ratio -> reply.number(ratio);
            case Map<?, ?> statistics -> {
                reply.map(statistics.size());
                statistics.forEach((name, inner) -> {
                    reply.bulk(name.toString());
                    writeStatistic(inner, reply);
                });
            }
            default ->
                    throw new IllegalArgumentException("Unsupported statistic type: " + statistic);
        }
    }

    private static String formatAllocatorStats(Store store) {
        return """
        allocator: %s
        live blocks: %s
        bytes in live blocks: %s
        bytes in touched pages: %s
        bytes that compaction could return: %s
        """
                .formatted(
                        MemoryInfo.getAllocatorName(),
                        store.liveBlocks(),
                        store.usedBytes(),
                        store.touchedBytes(),
                        store.reclaimableBytes());
    }

    private static void writeText(String report, Reply reply) {
        reply.verbatim("txt", Bytes.of(report));
    }
}
