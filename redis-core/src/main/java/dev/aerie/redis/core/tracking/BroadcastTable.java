package dev.aerie.redis.core.tracking;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.core.client.Client;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The prefixes of clients in BCAST mode. Keys that change in one iteration are sent in one
 * invalidation message.
 */
final class BroadcastTable {
    /** What a prefix takes on the heap beside its bytes, if one client has it to itself. */
    private static final int PREFIX_BYTES = 400;

    private static final class Prefix {
        private final Set<TrackingClient> trackers = new LinkedHashSet<>();

        /** Each changed key with its writer, if one client's commands made all of its changes. */
        private final Map<Bytes, @Nullable Client> changed = new TreeMap<>();
    }

    private final Map<Bytes, Prefix> prefixes = new HashMap<>();

    /** How many prefixes have each length. A key is looked up once for each length. */
    private final Map<Integer, Integer> lengths = new TreeMap<>();

    private final List<Prefix> pending = new ArrayList<>();
    private final BytesView keyPrefix = new BytesView();

    int getPrefixCount() {
        return prefixes.size();
    }

    void add(TrackingClient tracker, Bytes prefix) {
        if (tracker.prefixes.add(prefix)) {
            tracker.client.chargeBytes((long) PREFIX_BYTES + prefix.length());
        }
        if (!prefixes.containsKey(prefix)) {
            lengths.merge(prefix.length(), 1, Integer::sum);
        }
        prefixes.computeIfAbsent(prefix, _ -> new Prefix()).trackers.add(tracker);
    }

    void remove(TrackingClient tracker) {
        for (Bytes name : tracker.prefixes) {
            Set<TrackingClient> trackers = Objects.requireNonNull(prefixes.get(name)).trackers;
            trackers.remove(tracker);
            tracker.client.chargeBytes(-((long) PREFIX_BYTES + name.length()));
            if (trackers.isEmpty()) {
                prefixes.remove(name);
                lengths.computeIfPresent(
                        name.length(), (_, count) -> count == 1 ? null : count - 1);
            }
        }
    }

    void recordChange(Bytes key, @Nullable Client writer) {
        for (int length : lengths.keySet()) {
            if (length > key.length()) {
                return;
            }
            Prefix prefix = prefixes.get(keyPrefix.wrap(key.array(), key.offset(), length));
            if (prefix != null) {
                recordChange(prefix, key, writer);
            }
        }
    }

    private void recordChange(Prefix prefix, Bytes key, @Nullable Client writer) {
        if (prefix.changed.isEmpty()) {
            pending.add(prefix);
        }
        if (!prefix.changed.containsKey(key)) {
            prefix.changed.put(key.copy(), writer);
        } else if (prefix.changed.get(key) != writer) {
            prefix.changed.replace(key, null);
        }
    }

    void send() {
        if (!pending.isEmpty()) {
            pending.forEach(BroadcastTable::send);
            pending.clear();
        }
    }

    private static void send(Prefix prefix) {
        List<Bytes> all = List.copyOf(prefix.changed.keySet());
        for (TrackingClient tracker : prefix.trackers) {
            List<Bytes> keys =
                    tracker.skipsOwnWrites || tracker.client.is(Client.Mode.RESTRICTED)
                            ? all.stream()
                                    .filter(key -> tracker.acceptsWriter(prefix.changed.get(key)))
                                    .filter(tracker::mayReadKey)
                                    .toList()
                            : all;
            if (!keys.isEmpty()) {
                tracker.invalidate(keys);
            }
        }
        prefix.changed.clear();
    }
}
