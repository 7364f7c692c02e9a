package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.declareCommand;
import static dev.aerie.redis.commands.sortedset.ZsetOperation.Option.AGGREGATE;
import static dev.aerie.redis.commands.sortedset.ZsetOperation.Option.LIMIT;
import static dev.aerie.redis.commands.sortedset.ZsetOperation.Option.WEIGHTS;
import static dev.aerie.redis.commands.sortedset.ZsetOperation.Option.WITHSCORES;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.sortedset.ZsetOperation.Option;
import dev.aerie.redis.commands.sortedset.ZsetReplies.ReplyFormat;
import java.util.Set;
import java.util.function.BiConsumer;

/** ZUNION, ZINTER, ZDIFF and their STORE and CARD variants. Inputs may be sorted sets or sets. */
final class ZsetOperationCommands {
    private static final String KEYS = "numkeys:integer key...";
    private static final String AGGREGATION_SYNTAX =
            " [WEIGHTS weight:integer...] [AGGREGATE (SUM|MIN|MAX|COUNT)]";
    private static final String COMPLEXITY = "O(N*log(N)) for N members in all";

    private ZsetOperationCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareReadCommand("zunion", "6.2.0")
                        .summary("Returns the union of sorted sets or sets.")
                        .syntax(KEYS + AGGREGATION_SYNTAX + " [WITHSCORES]")
                        .handler(
                                createReadHandler(
                                        ZsetOperation::computeUnion,
                                        WEIGHTS,
                                        AGGREGATE,
                                        WITHSCORES)),
                declareReadCommand("zinter", "6.2.0")
                        .summary("Returns the intersection of sorted sets or sets.")
                        .syntax(KEYS + AGGREGATION_SYNTAX + " [WITHSCORES]")
                        .handler(
                                createReadHandler(
                                        ZsetOperation::computeIntersection,
                                        WEIGHTS,
                                        AGGREGATE,
                                        WITHSCORES)),
                declareReadCommand("zdiff", "6.2.0")
                        .summary("Returns the members of the first key that are in no other.")
                        .syntax(KEYS + " [WITHSCORES]")
                        .handler(createReadHandler(ZsetOperation::computeDifference, WITHSCORES)),
                declareReadCommand("zintercard", "7.0.0")
                        .summary(
                                "Returns the cardinality of the intersection of sorted sets or sets, up to a limit.")
                        .syntax(KEYS + " [LIMIT limit:integer]")
                        .complexity("O(N*K) for K keys, the smallest with N members")
                        .handler(ZsetOperationCommands::zintercard),
                declareStoreCommand("zunionstore", "2.0.0", AGGREGATION_SYNTAX)
                        .summary("Stores the union of sorted sets or sets in a destination key.")
                        .handler(
                                createStoreHandler(
                                        ZsetOperation::computeUnion, WEIGHTS, AGGREGATE)),
                declareStoreCommand("zinterstore", "2.0.0", AGGREGATION_SYNTAX)
                        .summary(
                                "Stores the intersection of sorted sets or sets in a destination key.")
                        .handler(
                                createStoreHandler(
                                        ZsetOperation::computeIntersection, WEIGHTS, AGGREGATE)),
                declareStoreCommand("zdiffstore", "6.2.0", "")
                        .summary(
                                "Stores the members of the first input that are in no other in a destination key.")
                        .handler(createStoreHandler(ZsetOperation::computeDifference)));
    }

    private static CommandBuilder declareReadCommand(String name, String since) {
        return declareCommand(name, -3, since)
                .complexity(COMPLEXITY)
                .flags(READONLY)
                .countedKeys(1, RO, ACCESS);
    }

    private static CommandBuilder declareStoreCommand(String name, String since, String options) {
        return declareCommand(name, -4, since)
                .syntax("destination:key " + KEYS + options)
                .complexity(COMPLEXITY)
                .flags(WRITE, DENYOOM)
                .key(1, OW, UPDATE)
                .countedKeys(2, RO, ACCESS)
                .notifies(KeyEvent.sortedSet(name));
    }

    private static Handler createReadHandler(
            BiConsumer<ZsetOperation, SortedSetValue> operation, Option... options) {
        Set<Option> accepted = Set.of(options);
        return (call, db, reply) -> {
            var request = new ZsetOperation(call, db, 1, accepted);
            try (var result = db.scratch(Type.SORTED_SET)) {
                operation.accept(request, result);
                ReplyFormat.of(request.withScores(), reply)
                        .sendAll(reply, result.size(), result.ascending(0, result.size()));
            }
        };
    }

    private static Handler createStoreHandler(
            BiConsumer<ZsetOperation, SortedSetValue> operation, Option... options) {
        Set<Option> accepted = Set.of(options);
        return (call, db, reply) -> {
            var request = new ZsetOperation(call, db, 2, accepted);
            try (var result = db.scratch(Type.SORTED_SET)) {
                operation.accept(request, result);
                ZsetReplies.storeAndReplySize(result, call.arg(1), db, reply);
            }
        };
    }

    private static void zintercard(Call call, Db db, Reply reply) {
        reply.integer(new ZsetOperation(call, db, 1, Set.of(LIMIT)).countIntersection());
    }
}
