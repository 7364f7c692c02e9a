package dev.aerie.redis.commands.sortedset;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.EmptyKeys;
import java.util.HashSet;
import java.util.Set;

/**
 * ZMOVEMEMBER, which moves members by name. It selects them and writes its reply before any change,
 * so a reply that exceeds a limit loses no data.
 */
final class ZmovememberCommand {
    /** Up to this many members, comparing them pairwise is faster than a hash set. */
    private static final int MAX_PAIRWISE_MEMBERS = 16;

    /** The heap cost of one member: its score and its entry in the hash set. */
    private static final int HEAP_BYTES_PER_MEMBER = 64;

    private final double[] reusedScores = new double[128];

    // The options of the call that is running.
    private boolean onlyNew;
    private boolean onlyExisting;
    private int firstMember;
    private int memberCount;

    void install(Registrar registrar) {
        registrar.add(
                ZsetMoveCommands.declareMove(
                                "zmovemember",
                                -6,
                                "[NX|XX] MEMBERS (num-members:integer member...)")
                        .summary("Moves the given members with their scores to another sorted set.")
                        .members(5, 1)
                        .handler(this::zmovemember));
    }

    private void zmovemember(Call call, Db db, Reply reply) {
        parseOptions(call);
        try (var source = db.forWrite(call.arg(1), Type.SORTED_SET)) {
            if (!source.exists() || ZsetMoveCommands.isSameKey(call)) {
                reply.nullArray();
                return;
            }
            try (var destination = db.forWrite(call.arg(2), Type.SORTED_SET)) {
                db.reserveMemory((long) memberCount * HEAP_BYTES_PER_MEMBER);
                double[] scores =
                        memberCount <= reusedScores.length ? reusedScores : new double[memberCount];
                int selectedCount = selectMembers(call, source, destination, scores);
                if (selectedCount == 0) {
                    reply.nullArray();
                    return;
                }
                replyMembers(call, scores, selectedCount, reply);
                moveMembers(call, scores, source, destination);
            }
        }
    }

    private void parseOptions(Call call) {
        onlyNew = onlyExisting = false;
        firstMember = 0;
        for (int index = 3; index < call.count(); index++) {
            if (firstMember == 0 && index + 1 < call.count() && call.is(index, "MEMBERS")) {
                long count =
                        call.asLong(
                                index + 1,
                                1,
                                Long.MAX_VALUE,
                                "Number of members must be a positive integer");
                firstMember = index + 2;
                if (count > call.count() - firstMember) {
                    throw Errors.of(
                            "The `num-members` parameter must match the number of arguments");
                }
                memberCount = (int) count;
                index += memberCount + 1;
            } else if (!onlyNew && call.is(index, "NX")) {
                onlyNew = true;
            } else if (!onlyExisting && call.is(index, "XX")) {
                onlyExisting = true;
            } else {
                throw Errors.syntax();
            }
        }
        if (firstMember == 0) {
            throw Errors.of("Mandatory argument MEMBERS is missing");
        }
        if (onlyNew && onlyExisting) {
            throw Errors.of("XX and NX options at the same time are not compatible");
        }
    }

    /**
     * Sets {@code scores} to the score of each member that will move, and to NaN for the others.
     * Returns the number that will move.
     */
    private int selectMembers(
            Call call, SortedSetValue source, SortedSetValue destination, double[] scores) {
        Set<Bytes> seen =
                memberCount > MAX_PAIRWISE_MEMBERS ? HashSet.newHashSet(memberCount) : null;
        int selectedCount = 0;
        for (int i = 0; i < memberCount; i++) {
            Bytes member = call.arg(firstMember + i);
            scores[i] = source.score(member);
            boolean isSelected =
                    !Double.isNaN(scores[i])
                            && isConditionMet(destination, member)
                            && (seen != null
                                    ? seen.add(member)
                                    : isFirstOccurrence(call, scores, i));
            if (isSelected) {
                selectedCount++;
            } else {
                scores[i] = Double.NaN;
            }
        }
        return selectedCount;
    }

    private boolean isConditionMet(SortedSetValue destination, Bytes member) {
        return !(onlyNew || onlyExisting) || Double.isNaN(destination.score(member)) == onlyNew;
    }

    private boolean isFirstOccurrence(Call call, double[] scores, int index) {
        Bytes member = call.arg(firstMember + index);
        for (int i = 0; i < index; i++) {
            if (scores[i] == scores[index] && member.equals(call.arg(firstMember + i))) {
                return false;
            }
        }
        return true;
    }

    private void replyMembers(Call call, double[] scores, int selectedCount, Reply reply) {
        reply.array(selectedCount);
        for (int i = 0; i < memberCount; i++) {
            if (!Double.isNaN(scores[i])) {
                reply.array(2);
                reply.bulk(call.arg(firstMember + i));
                reply.number(scores[i]);
            }
        }
    }

    private void moveMembers(
            Call call, double[] scores, SortedSetValue source, SortedSetValue destination) {
        if (!destination.exists()) {
            destination.expect(Math.min(memberCount, source.size()), 0);
        }
        for (int i = 0; i < memberCount; i++) {
            if (!Double.isNaN(scores[i])) {
                destination.put(call.arg(firstMember + i), scores[i]);
                source.remove(call.arg(firstMember + i));
            }
        }
        source.announce(ZsetMoveCommands.ZREM);
        EmptyKeys.deleteIfEmpty(source, source.size());
    }
}
