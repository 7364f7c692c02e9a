package dev.aerie.modules.timeseries.query;

import dev.aerie.modules.timeseries.codec.SeriesCodec;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.rules.RuleLinks;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import org.jspecify.annotations.Nullable;

/** Opens the keys of series. */
public final class SeriesKeys {
    private SeriesKeys() {}

    /** Opens a series that must exist. */
    public static BlockValue openExisting(Db db, Bytes key, Db.Access access) {
        BlockValue series = open(db, key, access);
        if (!series.exists()) {
            series.close();
            throw SeriesErrors.create("the key does not exist");
        }
        return series;
    }

    /** Opens a series that may be missing. Redis prefixes this type error with {@code ERR}. */
    public static BlockValue open(Db db, Bytes key, Db.Access access) {
        try {
            return db.open(key, SeriesCodec.TYPE, access);
        } catch (CommandException wrongType) {
            throw Errors.of(wrongType.reply());
        }
    }

    /** Opens {@code key} if it holds a series, and otherwise returns null. */
    public static @Nullable BlockValue tryOpen(Db db, Bytes key, Db.Access access) {
        Value value = db.open(key, Type.ANY, access);
        if (value.type() == SeriesCodec.TYPE) {
            return value.as(SeriesCodec.TYPE);
        }
        value.close();
        return null;
    }

    /** Opens the destination of the current {@code rule}, or returns null if it is not in force. */
    public static @Nullable BlockValue tryOpenDestination(
            Db db, BlockValue source, Rule rule, Db.Access access) {
        BlockValue destination = tryOpen(db, rule.getDestinationKey(source), access);
        if (destination != null
                && (destination.key().equals(source.key())
                        || !RuleLinks.hasSourceKey(destination, source.key()))) {
            destination.close();
            return null;
        }
        return destination;
    }

    /** Returns whether the current {@code rule} of {@code source} is in force. */
    public static boolean isInForce(Db db, BlockValue source, Rule rule) {
        try (BlockValue destination = tryOpenDestination(db, source, rule, Db.Access.INSPECT)) {
            return destination != null;
        }
    }

    /**
     * Opens the source of {@code destination} and moves {@code rule} to their rule, or returns
     * null.
     */
    public static @Nullable BlockValue tryOpenSource(Db db, BlockValue destination, Rule rule) {
        Bytes sourceKey = RuleLinks.getSourceKey(destination);
        BlockValue source = sourceKey == null ? null : tryOpen(db, sourceKey, Db.Access.INSPECT);
        if (source != null && !rule.find(source, destination.key())) {
            source.close();
            return null;
        }
        return source;
    }
}
