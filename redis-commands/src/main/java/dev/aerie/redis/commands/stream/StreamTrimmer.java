package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import org.jspecify.annotations.Nullable;

/**
 * Parses and applies the trimming options of XADD and XTRIM. One instance is reused across calls.
 */
final class StreamTrimmer {
    static final String SYNTAX = "(MAXLEN|MINID) ['='|'~'] threshold [LIMIT count:integer]";

    private static final long DEFAULT_LIMIT_NODES = 100;
    private static final long DEFAULT_LIMIT_ENTRIES = 10_000;
    private static final long MAX_DEFAULT_LIMIT_ENTRIES = 1_000_000;
    private static final long NOT_GIVEN = -1;

    private final StreamRemovals removals;
    private final MutableStreamId minId = new MutableStreamId();
    private final MutableStreamId maxId = new MutableStreamId();
    private boolean byId;
    private long maxLength;
    private boolean approximate;
    private long limit;
    private @Nullable ReferencePolicy policy;

    /** Whether the current trim with ACKED has passed a pending entry. */
    private boolean hasKeptEntry;

    StreamTrimmer(StreamFormatter formatter) {
        removals = new StreamRemovals(formatter);
    }

    void clear() {
        byId = false;
        maxLength = NOT_GIVEN;
        approximate = false;
        limit = NOT_GIVEN;
        policy = null;
    }

    /**
     * Parses the trimming option at {@code index}, and returns the index after it, or {@code index}
     * if there is none.
     */
    int parseOption(Args args, int index) {
        Bytes keyword = args.arg(index);
        boolean hasValue = index + 1 < args.count();
        if (hasValue && (keyword.is("MAXLEN") || keyword.is("MINID"))) {
            return parseThreshold(args, index + 1, keyword.is("MINID"));
        }
        if (hasValue && keyword.is("LIMIT")) {
            limit = requireNonNegative(args.asLong(index + 1), "LIMIT");
            return index + 2;
        }
        if (policy != null) {
            return index;
        }
        policy = ReferencePolicy.fromKeyword(keyword);
        return policy == null ? index : index + 1;
    }

    /** Rejects incompatible options. */
    void validateOptions(boolean thresholdRequired, Db db) {
        if (limit > 0 && !hasThreshold()) {
            throw Errors.of(
                    "syntax error, LIMIT cannot be used without specifying a trimming strategy");
        }
        if (thresholdRequired && !hasThreshold()) {
            throw Errors.of("syntax error, XTRIM must be called with a trimming strategy");
        }
        // Redis propagates "~" as "=" and keeps LIMIT.
        if (limit != NOT_GIVEN && !approximate && !db.isReplaying()) {
            throw Errors.of("syntax error, LIMIT cannot be used without the special ~ option");
        }
    }

    /**
     * Deletes the oldest entries if the policy is KEEPREF, and returns their count. {@link
     * #addTrimArguments} then propagates the result.
     */
    long trimHead(StreamValue stream) {
        if (!trimsHead()) {
            return 0;
        }
        return byId
                ? stream.trimBefore(minId, approximate, getLimit(stream))
                : stream.trimToLength(maxLength, approximate, getLimit(stream));
    }

    /** Appends the trim as an exact MAXLEN, since a replica's node boundaries may differ. */
    Effect addTrimArguments(StreamValue stream, Effect effect) {
        return trimsHead() ? effect.add("MAXLEN").add("=").add(stream.length()) : effect;
    }

    /**
     * Trims if the policy is DELREF or ACKED, and returns the number of deleted entries. It
     * propagates only commands that Redis 8.0 has.
     */
    long trimByPolicy(StreamValue stream, Call call) {
        maxId.set(StreamId.MAX);
        if (!hasThreshold() || trimsHead() || (byId && !maxId.setBefore(minId))) {
            return 0;
        }
        if (policy == ReferencePolicy.ACKED
                && ReferencePolicy.getMaxReadId(stream).isBefore(maxId)) {
            maxId.set(ReferencePolicy.getMaxReadId(stream));
        }
        hasKeptEntry = false;
        long removedCount =
                stream.trimMatching(
                        byId ? 0 : maxLength,
                        maxId,
                        getLimit(stream),
                        id -> releaseEntry(stream, id, call));
        if (removedCount > 0) {
            call.propagate("XTRIM").add(stream.key()).add("MAXLEN").add("=").add(stream.length());
        }
        return removedCount;
    }

    /** Returns whether the entry {@code id} may be deleted. */
    private boolean releaseEntry(StreamValue stream, StreamId id, Call call) {
        if (policy == ReferencePolicy.DELREF) {
            removals.acknowledgeInAllGroups(stream, id, call);
        } else if (ReferencePolicy.isPending(stream, id)) {
            hasKeptEntry = true;
            return false;
        } else if (hasKeptEntry) {
            removals.propagateRemoval(stream, id, call);
        }
        return true;
    }

    private boolean hasThreshold() {
        return byId || maxLength != NOT_GIVEN;
    }

    private boolean trimsHead() {
        return hasThreshold() && (policy == null || policy == ReferencePolicy.KEEPREF);
    }

    private long getLimit(StreamValue stream) {
        if (!approximate) {
            return StreamValue.NO_LIMIT;
        }
        if (limit != NOT_GIVEN) {
            return limit;
        }
        long nodeEntries =
                Math.min(stream.maxNodeEntries(), MAX_DEFAULT_LIMIT_ENTRIES / DEFAULT_LIMIT_NODES);
        return nodeEntries == 0 ? DEFAULT_LIMIT_ENTRIES : DEFAULT_LIMIT_NODES * nodeEntries;
    }

    private int parseThreshold(Args args, int from, boolean isId) {
        if (hasThreshold()) {
            throw Errors.of(
                    "syntax error, MAXLEN and MINID options at the same time are not compatible");
        }
        boolean mayHaveOperator = from + 1 < args.count();
        approximate = mayHaveOperator && args.is(from, "~");
        int index = approximate || (mayHaveOperator && args.is(from, "=")) ? from + 1 : from;
        byId = isId;
        if (isId) {
            StreamIds.parseId(args.arg(index), minId);
        } else {
            maxLength = requireNonNegative(args.asLong(index), "MAXLEN");
        }
        return index + 1;
    }

    private static long requireNonNegative(long number, String option) {
        if (number < 0) {
            throw Errors.of("The " + option + " argument must be >= 0.");
        }
        return number;
    }
}
