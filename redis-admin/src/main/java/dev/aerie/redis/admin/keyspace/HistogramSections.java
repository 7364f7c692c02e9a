package dev.aerie.redis.admin.keyspace;

import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.spi.HistogramKind;

/** INFO's Keysizes and Streams sections. */
public final class HistogramSections {
    private HistogramSections() {}

    public static void register(InfoRegistry info, Store store) {
        info.section(
                "keysizes",
                fields -> addRows(fields, store, HistogramKind.SIZE, HistogramKind.MEMORY));
        info.section("streams", fields -> addRows(fields, store, HistogramKind.STREAM_GROUPS));
    }

    private static void addRows(InfoFields fields, Store store, HistogramKind... kinds) {
        for (int index = 0; index < store.databaseCount(); index++) {
            if (store.database(index).getStoredKeyCount() > 0) {
                String prefix = "db" + index + "_";
                for (HistogramKind kind : kinds) {
                    store.database(index)
                            .formatHistograms(kind)
                            .forEach((name, bins) -> fields.add(prefix + name, bins));
                }
            }
        }
    }
}
