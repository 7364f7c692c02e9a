package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.index.LabelIndex;
import dev.aerie.modules.timeseries.index.LabelIndexes;
import dev.aerie.modules.timeseries.index.LabelMatcher;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.List;
import java.util.function.Predicate;

/** Finds series by their labels, within the caller's permissions and never in part. */
record SeriesFinder(Host host, DatasetLocal<LabelIndexes> indexes) {
    /** Returns the index of the caller's database, unless other nodes may have matching series. */
    LabelIndex getCompleteIndex(Db db) {
        if (!host.holdsAllSlots()) {
            throw SeriesErrors.create(
                    "a query by labels needs a cluster node that holds all slots");
        }
        return indexes.get().get(db.index());
    }

    /** Returns the sorted keys that match, of which some may have expired, or rejects the call. */
    List<Bytes> findReadableKeys(Call call, Db db, List<LabelMatcher> matchers) {
        List<Bytes> keys = getCompleteIndex(db).findKeys(matchers);
        if (!call.mayReadAnyKey()
                && keys.stream().anyMatch(key -> !call.mayReadKey(key) && exists(db, key))) {
            throw new CommandException(
                    "NOPERM TSDB: current user doesn't have read permission to one or more keys"
                            + " that match the specified filter");
        }
        return keys;
    }

    /**
     * Returns a predicate for the indexed keys that have not expired and that the caller may read.
     */
    static Predicate<Bytes> createVisibilityFilter(Call call, Db db) {
        return key -> call.mayReadKey(key) && exists(db, key);
    }

    private static boolean exists(Db db, Bytes key) {
        try (Value value = db.open(key, Type.ANY, Db.Access.INSPECT)) {
            return value.exists();
        }
    }
}
