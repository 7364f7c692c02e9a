package dev.aerie.modules.search.config;

import static dev.aerie.redis.api.setting.Setting.ofBoolean;

import dev.aerie.redis.api.setting.Setting;

/**
 * Settings that tune RediSearch's garbage collector, thread pools and encodings, none of which
 * exist here. They are accepted so that existing files work, and have no effect.
 */
final class InertSearchSettings {
    private static final String SUMMARY = "Has no effect.";

    private InertSearchSettings() {}

    static void declareAll(SearchSettings settings) {
        declareNumber(settings, "WORKERS", "workers", 0);
        declareNumber(settings, "MIN_OPERATION_WORKERS", "min-operation-workers", 4);
        declareNumber(
                settings, "WORKERS_PRIORITY_BIAS_THRESHOLD", "workers-priority-bias-threshold", 1);
        declareNumber(settings, "SEARCH_THREADS", "threads", 20);
        declareNumber(settings, "SEARCH_IO_THREADS", "io-threads", 1);
        declareNumber(settings, "GCSCANSIZE", "gc-scan-size", 100);
        declareNumber(settings, "FORK_GC_RUN_INTERVAL", "fork-gc-run-interval", 30);
        declareNumber(settings, "FORK_GC_RETRY_INTERVAL", "fork-gc-retry-interval", 5);
        declareNumber(settings, "FORK_GC_CLEAN_THRESHOLD", "fork-gc-clean-threshold", 100);
        declareNumber(settings, "MAXDOCTABLESIZE", "max-doctablesize", 1_000_000);
        declareNumber(settings, "UNION_ITERATOR_HEAP", "union-iterator-heap", 20);
        declareNumber(settings, "TIERED_HNSW_BUFFER_LIMIT", "tiered-hnsw-buffer-limit", 1_024);
        declareNumber(settings, "VSS_MAX_RESIZE", "vss-max-resize", 0);
        declareNumber(settings, "BG_INDEX_SLEEP_GAP", "bg-index-sleep-gap", 100);
        declareNumber(settings, "INDEXER_YIELD_EVERY_OPS", "indexer-yield-every-ops", 1_000);
        declareFlag(settings, "NOGC", "no-gc");
        declareFlag(settings, "NO_MEM_POOLS", "no-mem-pools");
        declareFlag(settings, "RAW_DOCID_ENCODING", "raw-docid-encoding");
        declareFlag(settings, "PARTIAL_INDEXED_DOCS", "partial-indexed-docs");
        declareFlag(settings, "ENABLE_UNSTABLE_FEATURES", "enable-unstable-features");
    }

    private static void declareFlag(SearchSettings settings, String legacyName, String name) {
        settings.declare(legacyName, ofBoolean("search-" + name, false).summary(SUMMARY));
    }

    private static void declareNumber(
            SearchSettings settings, String legacyName, String name, long defaultValue) {
        settings.declare(
                legacyName,
                Setting.ofLong("search-" + name, defaultValue, 0, Long.MAX_VALUE).summary(SUMMARY));
    }
}
