package dev.aerie.redis.commands.set;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.set.SetFamily.declareCommand;
import static dev.aerie.redis.commands.set.SetOperations.NO_LIMIT;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.commands.common.StoreResults;
import java.util.Arrays;
import java.util.List;

/** SUNION, SINTER, SDIFF and their STORE variants. A missing key counts as an empty set. */
final class SetOperationCommands {
    static final String UNION_COMPLEXITY = "O(N) for N members in all the sets";
    static final String INTERSECTION_COMPLEXITY = "O(N*M) for M sets, the smallest with N members";

    private static final int FIRST_SOURCE = 2;

    /** Fills {@code result} from the source keys of a STORE command, with their TTLs. */
    @FunctionalInterface
    private interface Operation {
        void apply(Args args, Db db, SetValue result);
    }

    private SetOperationCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareReadCommand("sunion")
                        .summary("Returns the members that are in any of the sets.")
                        .handler(SetOperationCommands::sunion),
                declareReadCommand("sdiff")
                        .summary("Returns the members of the first set that are in no other.")
                        .handler(SetOperationCommands::sdiff),
                declareReadCommand("sinter")
                        .summary("Returns the members that are in all of the sets.")
                        .complexity(INTERSECTION_COMPLEXITY)
                        .handler(SetOperationCommands::sinter),
                declareStoreCommand("sunionstore")
                        .summary("Stores the union of sets in a destination key.")
                        .handler(createStoreHandler(SetOperationCommands::addUnion)),
                declareStoreCommand("sdiffstore")
                        .summary(
                                "Stores the difference between the first set and the others in a destination key.")
                        .handler(createStoreHandler(SetOperationCommands::addDifference)),
                declareStoreCommand("sinterstore")
                        .summary("Stores the intersection of sets in a destination key.")
                        .complexity(INTERSECTION_COMPLEXITY)
                        .handler(createStoreHandler(SetOperationCommands::addIntersection)));
    }

    private static CommandBuilder declareReadCommand(String name) {
        return declareCommand(name, -2, "1.0.0")
                .syntax("key...")
                .complexity(UNION_COMPLEXITY)
                .tips("nondeterministic_output_order")
                .flags(READONLY)
                .keys(1, -1, 1, RO, ACCESS);
    }

    private static CommandBuilder declareStoreCommand(String name) {
        return declareCommand(name, -3, "1.0.0")
                .syntax("destination:key key...")
                .complexity(UNION_COMPLEXITY)
                .flags(WRITE, DENYOOM)
                .key(1, OW, UPDATE)
                .keys(2, -1, 1, RO, ACCESS)
                .notifies(KeyEvent.set(name));
    }

    private static Handler createStoreHandler(Operation operation) {
        return (call, db, reply) -> {
            try (var result = db.scratch(Type.SET)) {
                operation.apply(call, db, result);
                long size = result.size();
                StoreResults.store(db, result, call.arg(1), null);
                reply.integer(size);
            }
        };
    }

    /**
     * Replicas repeat a STORE command and ignore expiration, so expired members are deleted first.
     */
    private static SetValue openSource(Bytes key, Db db) {
        SetValue set = db.forRead(key, Type.SET);
        set.removeExpired();
        return set;
    }

    private static SetValue[] openSources(Args args, Db db) {
        var sets = new SetValue[args.count() - FIRST_SOURCE];
        Arrays.setAll(sets, i -> openSource(args.arg(FIRST_SOURCE + i), db));
        return sets;
    }

    private static void addUnion(Args args, Db db, SetValue result) {
        for (int i = FIRST_SOURCE; i < args.count(); i++) {
            try (var set = openSource(args.arg(i), db)) {
                if (set.hasMemberDeadlines()) {
                    addAllWithLatestTtl(set, result);
                } else {
                    SetOperations.addAll(set, result);
                }
            }
        }
    }

    /** A set in which a member has no TTL does not count. */
    private static void addAllWithLatestTtl(SetValue source, SetValue result) {
        for (var members = source.members(); members.next(); ) {
            Bytes member = members.member();
            result.putFirstOf(
                    1, member, Math.max(members.memberDeadline(), result.deadline(member)));
        }
    }

    /** A member gets the earliest of its TTLs. */
    private static void addIntersection(Args args, Db db, SetValue result) {
        SetValue[] sets = openSources(args, db);
        List<SetValue> expiringSets =
                Arrays.stream(sets).filter(SetValue::hasMemberDeadlines).toList();
        SetOperations.computeIntersection(
                sets, NO_LIMIT, member -> addWithEarliestTtl(member, expiringSets, result));
    }

    /** A member keeps the TTL that it has in the first set. */
    private static void addDifference(Args args, Db db, SetValue result) {
        SetValue[] sets = openSources(args, db);
        List<SetValue> expiringSets = sets[0].hasMemberDeadlines() ? List.of(sets[0]) : List.of();
        SetOperations.computeDifference(
                sets, NO_LIMIT, db, member -> addWithEarliestTtl(member, expiringSets, result));
    }

    private static void addWithEarliestTtl(Bytes member, List<SetValue> sources, SetValue result) {
        long earliestTime = Value.NO_DEADLINE;
        for (int i = 0; i < sources.size(); i++) {
            long time = sources.get(i).deadline(member);
            if (earliestTime == Value.NO_DEADLINE
                    || (time != Value.NO_DEADLINE && time < earliestTime)) {
                earliestTime = time;
            }
        }
        result.putFirstOf(1, member, earliestTime);
    }

    private static void sunion(Call call, Db db, Reply reply) {
        try (var result = db.scratch(Type.SET)) {
            SetOperations.computeUnion(call, db, result);
            SetFamily.replyMembers(result, reply);
        }
    }

    private static void sdiff(Call call, Db db, Reply reply) {
        SetValue[] sets = SetOperations.openSets(call, 1, call.count(), db);
        reply.begin();
        reply.endSet(SetOperations.computeDifference(sets, NO_LIMIT, db, reply::bulk));
    }

    private static void sinter(Call call, Db db, Reply reply) {
        SetValue[] sets = SetOperations.openSets(call, 1, call.count(), db);
        reply.begin();
        reply.endSet(SetOperations.computeIntersection(sets, NO_LIMIT, reply::bulk));
    }
}
