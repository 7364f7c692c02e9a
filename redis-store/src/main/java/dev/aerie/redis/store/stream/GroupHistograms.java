package dev.aerie.redis.store.stream;

import static dev.aerie.redis.store.spi.HistogramKind.STREAM_GROUPS;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.store.keyspace.Histograms;
import dev.aerie.redis.store.keyspace.KeyStatistics;
import dev.aerie.redis.store.keyspace.StoreContext;

/**
 * The histograms of INFO's Streams section. A stream is counted from its first change under {@code
 * stream-stats} to its first change without, so switching the setting scans no keys.
 */
final class GroupHistograms {
    private final Setting<Boolean> isEnabled;
    private final int groupCountRow;
    private final int pendingCountRow;
    private final int consumerCountRow;

    GroupHistograms(StoreContext context) {
        isEnabled =
                Setting.ofBoolean("stream-stats", false)
                        .summary("Whether INFO streams shows histograms of consumer groups.")
                        .declareIn(context.settings());
        KeyStatistics statistics = context.statistics();
        groupCountRow =
                statistics.addDetailRow(
                        STREAM_GROUPS, "stream_distrib_streams_cgroups", isEnabled::get);
        pendingCountRow =
                statistics.addDetailRow(
                        STREAM_GROUPS, "stream_distrib_cgroups_pel", isEnabled::get);
        consumerCountRow =
                statistics.addDetailRow(
                        STREAM_GROUPS, "stream_distrib_cgroups_consumers", isEnabled::get);
    }

    void prepare(StreamData stream) {
        stream.isInHistograms = isEnabled.get();
    }

    void count(StreamData stream, Histograms histograms, int delta) {
        if (stream.isInHistograms) {
            histograms.add(groupCountRow, stream.groups.size(), delta);
            for (StreamGroup group : stream.groups.values()) {
                histograms.add(pendingCountRow, group.pendingCount(), delta);
                histograms.add(consumerCountRow, group.consumersByName().size(), delta);
            }
        }
    }
}
