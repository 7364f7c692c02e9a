package dev.aerie.modules.search.config;

import static dev.aerie.redis.api.setting.Setting.ofInt;
import static dev.aerie.redis.api.setting.Setting.ofLong;

import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntaxes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** The settings of the query engine, each with its name in FT.CONFIG. */
public final class SearchSettings {
    private static final List<String> SCORERS =
            List.of(
                    "BM25STD",
                    "BM25STD.NORM",
                    "BM25STD.TANH",
                    "BM25",
                    "TFIDF",
                    "TFIDF.DOCNORM",
                    "DISMAX",
                    "DOCSCORE",
                    "HAMMING");

    private enum TimeoutPolicy {
        RETURN,
        FAIL,
        RETURN_STRICT
    }

    private final Settings settings;
    private final SequencedMap<String, Setting<?>> settingsByLegacyName = new LinkedHashMap<>();

    private final Setting<Long> timeoutMillis;
    private final Setting<TimeoutPolicy> timeoutPolicy;
    private final Setting<Long> maxTimeoutMillis;
    private final Setting<Integer> defaultDialect;
    private final Setting<String> defaultScorer;
    private final Setting<Integer> tanhFactor;
    private final Setting<Integer> minPrefix;
    private final Setting<Integer> minStemLength;
    private final Setting<Integer> minPhoneticTermLength;
    private final Setting<Integer> multiTextSlop;
    private final Setting<Long> maxPrefixExpansions;
    private final Setting<Long> maxSearchResults;
    private final Setting<Long> maxAggregateResults;
    private final Setting<Long> maxAggregateGroups;
    private final Setting<Long> maxAggregateBytes;
    private final Setting<Long> cursorMaxIdleMillis;
    private final Setting<Long> indexCursorLimit;

    /** Declares the settings, applies the module's arguments to them, and adds FT.CONFIG. */
    public SearchSettings(Registrar registrar) {
        settings = registrar.settings();
        timeoutMillis =
                declare(
                        "TIMEOUT",
                        ofLong("search-timeout", 500, 0, Long.MAX_VALUE)
                                .summary(
                                        "The default timeout of a query in milliseconds, or 0 for none."));
        timeoutPolicy =
                declare(
                        "ON_TIMEOUT",
                        Setting.ofChoice("search-on-timeout", TimeoutPolicy.FAIL)
                                .summary(
                                        "Whether a query that times out fails, or returns partial results."));
        maxTimeoutMillis =
                declare(
                        "_MAX_FOREGROUND_TIMEOUT_LIMIT",
                        ofLong("search-_max-foreground-timeout-limit", 60_000, 0, Long.MAX_VALUE)
                                .summary(
                                        "The maximum timeout of a query in milliseconds, or 0 for none."));
        defaultDialect =
                declare(
                        "DEFAULT_DIALECT",
                        ofInt("search-default-dialect", 1, 1, 4)
                                .summary("The query dialect when DIALECT is absent."));
        defaultScorer =
                declare(
                        "DEFAULT_SCORER",
                        Setting.of("search-default-scorer", "BM25STD", SearchSettings::parseScorer)
                                .summary("The scoring function when SCORER is absent."));
        tanhFactor =
                declare(
                        "BM25STD_TANH_FACTOR",
                        ofInt("search-bm25std-tanh-factor", 4, 1, 10_000)
                                .summary("The divisor of a score in the scorer BM25STD.TANH."));
        minPrefix =
                declare(
                        "MINPREFIX",
                        ofInt("search-min-prefix", 2, 1, Integer.MAX_VALUE)
                                .summary("The minimum length of a prefix in a query."));
        minStemLength =
                declare(
                        "MINSTEMLEN",
                        ofInt("search-min-stem-len", 4, 2, Integer.MAX_VALUE)
                                .summary("The minimum length of a word that is stemmed."));
        minPhoneticTermLength =
                declare(
                        "MIN_PHONETIC_TERM_LEN",
                        ofInt("search-min-phonetic-term-len", 3, 1, Integer.MAX_VALUE)
                                .summary(
                                        "The minimum length of a word that is matched phonetically."));
        multiTextSlop =
                declare(
                        "MULTI_TEXT_SLOP",
                        ofInt("search-multi-text-slop", 100, 0, 65_535)
                                .with(Setting.Trait.IMMUTABLE)
                                .summary(
                                        "The gap in token positions between the values of a multi-value TEXT field."));
        maxPrefixExpansions =
                declare(
                        "MAXPREFIXEXPANSIONS",
                        ofLong("search-max-prefix-expansions", 10_000, 1, Long.MAX_VALUE)
                                .summary(
                                        "The maximum number of terms to which a prefix, wildcard or fuzzy term expands."));
        settingsByLegacyName.put("MAXEXPANSIONS", maxPrefixExpansions);
        maxSearchResults =
                declare(
                        "MAXSEARCHRESULTS",
                        Setting.of(
                                        "search-max-search-results",
                                        1_000_000L,
                                        SearchSettings::parseResultLimit)
                                .summary("The maximum LIMIT of FT.SEARCH and FT.HYBRID."));
        maxAggregateResults =
                declare(
                        "MAXAGGREGATERESULTS",
                        Setting.of(
                                        "search-max-aggregate-results",
                                        1L << 31,
                                        SearchSettings::parseResultLimit)
                                .summary("The maximum LIMIT of FT.AGGREGATE."));
        maxAggregateGroups =
                declare(
                        "MAX_AGGREGATE_GROUPS",
                        ofLong("search-max-aggregate-groups", 1_000_000, 1, 1 << 26)
                                .summary("The maximum number of groups of one GROUPBY."));
        maxAggregateBytes =
                declare(
                        "MAX_AGGREGATE_MEMORY",
                        Setting.ofMemory(
                                        "search-max-aggregate-memory",
                                        512 << 20,
                                        1 << 10,
                                        Long.MAX_VALUE)
                                .summary(
                                        "The memory that all running aggregations and open cursors may retain together."));
        cursorMaxIdleMillis =
                declare(
                        "CURSOR_MAX_IDLE",
                        ofLong("search-cursor-max-idle", 300_000, 1, Long.MAX_VALUE)
                                .summary("The maximum idle time of a cursor in milliseconds."));
        indexCursorLimit =
                declare(
                        "INDEX_CURSOR_LIMIT",
                        ofLong("search-index-cursor-limit", 128, 0, Long.MAX_VALUE)
                                .summary("The maximum number of open cursors of one index."));
        InertSearchSettings.declareAll(this);

        var commands = new ConfigCommands(settingsByLegacyName);
        commands.applyModuleArguments(registrar.arguments());
        commands.install(registrar);
    }

    /** Returns the default timeout of a query, or 0 for none. */
    public long timeoutMillis() {
        return timeoutMillis.get();
    }

    /**
     * Returns {@code requestedMillis} within the configured maximum. In both, 0 means no timeout.
     */
    public long limitTimeout(long requestedMillis) {
        long maxMillis = maxTimeoutMillis.get();
        return maxMillis > 0 && (requestedMillis == 0 || requestedMillis > maxMillis)
                ? maxMillis
                : requestedMillis;
    }

    /** Returns whether a query that times out fails, instead of returning partial results. */
    public boolean failsOnTimeout() {
        return timeoutPolicy.get() == TimeoutPolicy.FAIL;
    }

    public int defaultDialect() {
        return defaultDialect.get();
    }

    public String defaultScorer() {
        return defaultScorer.get();
    }

    public int tanhFactor() {
        return tanhFactor.get();
    }

    public int minPrefix() {
        return minPrefix.get();
    }

    public int minStemLength() {
        return minStemLength.get();
    }

    public int minPhoneticTermLength() {
        return minPhoneticTermLength.get();
    }

    public int multiTextSlop() {
        return multiTextSlop.get();
    }

    public long maxPrefixExpansions() {
        return maxPrefixExpansions.get();
    }

    public long maxSearchResults() {
        return maxSearchResults.get();
    }

    public long maxAggregateResults() {
        return maxAggregateResults.get();
    }

    public long maxAggregateGroups() {
        return maxAggregateGroups.get();
    }

    public long maxAggregateBytes() {
        return maxAggregateBytes.get();
    }

    public long cursorMaxIdleMillis() {
        return cursorMaxIdleMillis.get();
    }

    public long indexCursorLimit() {
        return indexCursorLimit.get();
    }

    <T> Setting<T> declare(String legacyName, Setting<T> setting) {
        settingsByLegacyName.put(legacyName, setting);
        return setting.declareIn(settings);
    }

    private static String parseScorer(String text, String current) {
        if (!SCORERS.contains(text)) {
            throw new SettingException("argument must be one of " + String.join(", ", SCORERS));
        }
        return text;
    }

    /** A limit of -1 means the highest one. */
    private static Long parseResultLimit(String text, Long current) {
        long limit = Syntaxes.parseInteger(text, -1, Long.MAX_VALUE);
        return limit < 0 ? 1L << 31 : Math.min(limit, 1L << 31);
    }
}
