package dev.aerie.redis.commands.set;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.set.SetFamily.declareCommand;
import static dev.aerie.redis.commands.set.SetOperations.NO_LIMIT;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.commands.hyperloglog.CardinalityEstimator;

/** SINTERCARD, SUNIONCARD and SDIFFCARD. A missing key counts as an empty set. */
final class SetCardinalityCommands {
    /** The minimum number of members that SUNIONCARD APPROX adds between two checks of LIMIT. */
    private static final long MIN_ESTIMATE_INTERVAL = 1_024;

    private final CardinalityEstimator estimator = new CardinalityEstimator();

    // The options of the call that is running.
    private long limit;
    private boolean approximate;

    void install(Registrar registrar) {
        registrar.add(
                declareCardinality("sintercard", "7.0.0", "")
                        .summary(
                                "Returns the cardinality of the intersection of sets, up to a limit.")
                        .complexity(SetOperationCommands.INTERSECTION_COMPLEXITY)
                        .handler(this::sintercard),
                declareCardinality("sunioncard", "8.10.0", " [APPROX]")
                        .summary(
                                "Returns the exact or estimated cardinality of the union of sets, up to a limit.")
                        .handler(this::sunioncard),
                declareCardinality("sdiffcard", "8.10.0", "")
                        .summary(
                                "Returns the number of members that only the first set contains, up to a limit.")
                        .handler(this::sdiffcard));
    }

    private static CommandBuilder declareCardinality(String name, String since, String options) {
        return declareCommand(name, -3, since)
                .syntax("numkeys:integer key..." + options + " [LIMIT limit:integer]")
                .complexity(SetOperationCommands.UNION_COMPLEXITY)
                .flags(READONLY)
                .countedKeys(1, RO, ACCESS);
    }

    private void sintercard(Call call, Db db, Reply reply) {
        SetValue[] sets = parseAndOpenSets(call, db, false);
        reply.integer(SetOperations.computeIntersection(sets, limit, _ -> {}));
    }

    private void sunioncard(Call call, Db db, Reply reply) {
        SetValue[] sets = parseAndOpenSets(call, db, true);
        if (approximate) {
            reply.integer(estimateUnion(sets));

        } else {
            reply.integer(SetOperations.countUnion(sets, limit, db));
        }
    }

    private void sdiffcard(Call call, Db db, Reply reply) {
        SetValue[] sets = parseAndOpenSets(call, db, false);
        reply.integer(SetOperations.computeDifference(sets, limit, db, _ -> {}));
    }

    private SetValue[] parseAndOpenSets(Call call, Db db, boolean allowsApprox) {
        long keyCount = call.asLong(1, 1, Long.MAX_VALUE, "numkeys should be greater than 0");
        if (keyCount > call.count() - 2) {
            throw Errors.of("Number of keys can't be greater than number of args");
        }
        int endOfKeys = 2 + (int) keyCount;
        limit = NO_LIMIT;
        approximate = false;
        for (int i = endOfKeys; i < call.count(); i++) {
            if (i + 1 < call.count() && call.is(i, "LIMIT")) {
                long requested = call.asLong(++i, 0, Long.MAX_VALUE, "LIMIT can't be negative");
                limit = requested == 0 ? NO_LIMIT : requested;
            } else if (allowsApprox && call.is(i, "APPROX")) {
                approximate = true;
            } else {
                throw Errors.syntax();
            }
        }
        return SetOperations.openSets(call, 2, endOfKeys, db);
    }

    private long estimateUnion(SetValue[] sets) {
        estimator.clear();
        long membersUntilCheck = limit;
        for (SetValue set : sets) {
            for (var members = set.members(); members.next(); ) {
                estimator.add(members.member());
                if (--membersUntilCheck == 0) {
                    long remaining = limit - estimator.estimateCardinality();
                    if (remaining <= 0) {
                        return limit;
                    }
                    membersUntilCheck = Math.max(remaining, MIN_ESTIMATE_INTERVAL);
                }
            }
        }
        return Math.min(estimator.estimateCardinality(), limit);
    }
}
