package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.codec.SeriesCodec;
import dev.aerie.modules.timeseries.compaction.Compactor;
import dev.aerie.modules.timeseries.config.SeriesSettings;
import dev.aerie.modules.timeseries.query.RangeQuery;
import dev.aerie.modules.timeseries.query.SeriesKeys;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.storage.DuplicatePolicy;
import dev.aerie.modules.timeseries.storage.SampleEditor;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BlockValue;
import java.util.BitSet;

/** TS.ADD, TS.MADD, TS.INCRBY, TS.DECRBY and TS.DEL. */
final class SampleCommands {
    private static final KeyEvent ADD = KeyEvent.module("ts.add");
    private static final KeyEvent DELETE = KeyEvent.module("ts.del");
    private static final KeyEvent INCREMENT = KeyEvent.generic("ts.incrby");
    private static final KeyEvent DECREMENT = KeyEvent.generic("ts.decrby");

    private final SeriesSettings settings;
    private final SeriesCreator creator;
    private final SampleEditor editor = new SampleEditor();
    private final Compactor compactor = new Compactor(editor);

    /** The argument indexes of the samples that TS.MADD has stored. */
    private final BitSet storedIndexes = new BitSet();

    /** The argument indexes of the samples of TS.MADD whose series have no duplicate policy. */
    private final BitSet defaultPolicyIndexes = new BitSet();

    private boolean isWritingSamplesOnly;

    SampleCommands(SeriesSettings settings) {
        this.settings = settings;
        creator = new SeriesCreator(settings);
    }

    /**
     * Returns whether the handles that are open or closing belong to series with unchanged labels.
     */
    boolean isWritingSamplesOnly() {
        return isWritingSamplesOnly;
    }

    void add(Call call, Db db, Reply reply) {
        double value = Arguments.parseSampleValue(call.arg(3));
        long timestamp = parseTimestamp(call, 2, db);
        try (BlockValue series = openForAdding(db, call.arg(1))) {
            boolean isNew = !series.exists();
            if (isNew) {
                creator.createForSample(call, db, series, 4);
            }
            DuplicatePolicy policy = getPolicy(series);
            if (!isNew) {
                isWritingSamplesOnly = true;
                policy = CreateOptions.parseDuplicatePolicy(call, "ON_DUPLICATE", 4, policy);
            }
            if (addSample(db, series, timestamp, value, policy, reply)) {
                series.announce(ADD);
                if (usesDefaultPolicy(series)) {
                    propagateAdd(call, 1, timestamp).add("ON_DUPLICATE").add(policy.name());
                } else if (isNew || call.is(2, "*")) {
                    propagateAdd(call, 1, timestamp).add(call, 4, isNew ? 4 : call.count());
                }
            }
        } finally {
            isWritingSamplesOnly = false;
        }
    }

    /** Starts the effect of the sample whose key is the argument at {@code keyIndex}. */
    private static Effect propagateAdd(Call call, int keyIndex, long timestamp) {
        return call.propagate("TS.ADD")
                .add(call.arg(keyIndex))
                .add(timestamp)
                .add(call.arg(keyIndex + 2));
    }

    void addMany(Call call, Db db, Reply reply) {
        if (call.count() % 3 != 1) {
            throw Errors.wrongArity(call.command());
        }
        reply.array(call.count() / 3);
        storedIndexes.clear();
        defaultPolicyIndexes.clear();
        boolean isVerbatim = true;
        for (int index = 1; index < call.count(); index += 3) {
            boolean isStored = tryAddToExisting(call, index, db, reply);
            storedIndexes.set(index, isStored);
            isVerbatim &= isStored && !call.is(index + 1, "*");
        }
        if (!defaultPolicyIndexes.isEmpty()) {
            propagateEachSample(call, db);
        } else if (!isVerbatim && !storedIndexes.isEmpty()) {
            Effect effect = call.propagate("TS.MADD");
            for (int index = storedIndexes.nextSetBit(0);
                    index >= 0;
                    index = storedIndexes.nextSetBit(index + 1)) {
                effect.add(call.arg(index))
                        .add(parseTimestamp(call, index + 1, db))
                        .add(call.arg(index + 2));
            }
        }
    }

    /**
     * TS.MADD has no ON_DUPLICATE, which a replay under another {@code ts-duplicate-policy} needs.
     */
    private void propagateEachSample(Call call, Db db) {
        storedIndexes.stream()
                .forEach(index -> {
                    Effect effect = propagateAdd(call, index, parseTimestamp(call, index + 1, db));
                    if (defaultPolicyIndexes.get(index)) {
                        effect.add("ON_DUPLICATE").add(settings.getDuplicatePolicy().name());
                    }
                });
    }

    /** Replies with the timestamp or the error of one sample, and returns whether it is stored. */
    private boolean tryAddToExisting(Call call, int keyIndex, Db db, Reply reply) {
        isWritingSamplesOnly = true;
        try {
            double value = Arguments.parseSampleValue(call.arg(keyIndex + 2));
            long timestamp = parseTimestamp(call, keyIndex + 1, db);
            try (BlockValue series = openForAdding(db, call.arg(keyIndex))) {
                if (!series.exists()) {
                    throw createNotASeriesError();
                }
                boolean isStored =
                        addSample(db, series, timestamp, value, getPolicy(series), reply);
                if (isStored) {
                    series.announce(ADD);
                    if (usesDefaultPolicy(series)) {
                        defaultPolicyIndexes.set(keyIndex);
                    }
                }
                return isStored;
            }
        } catch (CommandException rejection) {
            reply.error(rejection.reply());
            return false;
        } finally {
            isWritingSamplesOnly = false;
        }
    }

    void increment(Call call, Db db, Reply reply, boolean isDecrement) {
        try (BlockValue series = SeriesKeys.open(db, call.arg(1), Db.Access.WRITE)) {
            double amount = Arguments.parseDouble(call, 2, "invalid increase/decrease value");
            int timestampIndex = findTimestampOption(call);
            boolean usesClock = timestampIndex == Arguments.ABSENT || call.is(timestampIndex, "*");
            long timestamp =
                    usesClock
                            ? db.now()
                            : Arguments.parseTimestamp(call, timestampIndex, "invalid timestamp");
            boolean isNew = !series.exists();
            if (isNew) {
                creator.createForSample(call, db, series, 3);
            }
            isWritingSamplesOnly = !isNew;
            if (timestamp < Series.getLastTimestamp(series)) {
                throw SeriesErrors.createWithoutCode(
                        "timestamp must be equal to or higher than the maximum existing timestamp");
            }
            double lastValue = Series.getLastValue(series);
            if (Double.isNaN(lastValue)) {
                throw SeriesErrors.create("cannot increment/decrement NaN value");
            }
            double value = isDecrement ? lastValue - amount : lastValue + amount;
            if (addSample(db, series, timestamp, value, DuplicatePolicy.LAST, reply)) {
                series.announce(isDecrement ? DECREMENT : INCREMENT);
                if (isNew || usesClock) {
                    call.propagate(isDecrement ? "TS.DECRBY" : "TS.INCRBY")
                            .add(call, 1, 3)
                            .add("TIMESTAMP")
                            .add(timestamp);
                }
            }
        } finally {
            isWritingSamplesOnly = false;
        }
    }

    /** Returns the index of the argument of TIMESTAMP, unless that word is absent or is a label. */
    private static int findTimestampOption(Call call) {
        int index = Arguments.find(call, "TIMESTAMP", 3);
        if (index == Arguments.ABSENT
                || Arguments.find(call, "LABELS", 3, index) != Arguments.ABSENT) {
            return Arguments.ABSENT;
        }
        if (index + 1 == call.count()) {
            throw Errors.wrongArity(call.command());
        }
        return index + 1;
    }

    /**
     * Replies with the timestamp of the sample that is stored, and returns false if IGNORE drops
     * it.
     */
    private boolean addSample(
            Db db,
            BlockValue series,
            long timestamp,
            double value,
            DuplicatePolicy policy,
            Reply reply) {
        if (policy == DuplicatePolicy.LAST && Series.isNearLastSample(series, timestamp, value)) {
            reply.integer(Series.getLastTimestamp(series));
            return false;
        }
        if (Series.isAfterLastSample(series, timestamp)) {
            editor.append(series, timestamp, value);
            if (Rule.hasRules(series)) {
                compactor.onAppend(db, series, timestamp, value);
            }
        } else if (timestamp < Series.getRetentionStart(series)) {
            throw SeriesErrors.create("Timestamp is older than retention");
        } else if (editor.upsert(series, timestamp, value, policy)) {
            compactor.onUpsert(db, series, timestamp);
        } else {
            throw SeriesErrors.create(
                    "Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode,"
                            + " or either current or new value is NaN and DUPLICATE_POLICY is MAX/MIN/SUM");
        }
        reply.integer(timestamp);
        return true;
    }

    void delete(Call call, Db db, Reply reply) {
        long from = RangeQuery.parseFrom(call, 2);
        long to = RangeQuery.parseTo(call, 3);
        try (BlockValue series = SeriesKeys.openExisting(db, call.arg(1), Db.Access.WRITE)) {
            isWritingSamplesOnly = true;
            if (!compactor.canRecomputeFrom(db, series, from)) {
                throw SeriesErrors.create(
                        "When a series has compactions, deleting samples or compaction buckets"
                                + " beyond the series retention period is not possible");
            }
            long oldLastTimestamp = Series.getLastTimestamp(series);
            long deletedCount = editor.delete(series, from, to);
            if (deletedCount > 0) {
                compactor.onDelete(db, series, from, to, oldLastTimestamp);
            }
            series.announce(DELETE);
            reply.integer(deletedCount);
        } finally {
            isWritingSamplesOnly = false;
        }
    }

    private static boolean usesDefaultPolicy(BlockValue series) {
        return Series.getDuplicatePolicy(series) == DuplicatePolicy.NONE;
    }

    private DuplicatePolicy getPolicy(BlockValue series) {
        DuplicatePolicy policy = Series.getDuplicatePolicy(series);
        return policy == DuplicatePolicy.NONE ? settings.getDuplicatePolicy() : policy;
    }

    private static long parseTimestamp(Call call, int index, Db db) {
        if (call.is(index, "*")) {
            return db.now();
        }
        long timestamp = Arguments.parseLong(call, index, "invalid timestamp");
        if (timestamp < 0) {
            throw SeriesErrors.create("invalid timestamp, must be a nonnegative integer");
        }
        return timestamp;
    }

    private static BlockValue openForAdding(Db db, Bytes key) {
        try {
            return db.forWrite(key, SeriesCodec.TYPE);
        } catch (CommandException _) {
            throw createNotASeriesError();
        }
    }

    private static CommandException createNotASeriesError() {
        return SeriesErrors.create("the key is not a TSDB key");
    }
}
