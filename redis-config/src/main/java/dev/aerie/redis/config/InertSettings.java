package dev.aerie.redis.config;

import static dev.aerie.redis.api.setting.Setting.Trait.HIDDEN;
import static dev.aerie.redis.api.setting.Setting.Trait.IMMUTABLE;
import static dev.aerie.redis.api.setting.Setting.ofBoolean;
import static dev.aerie.redis.api.setting.Setting.ofChoice;
import static dev.aerie.redis.api.setting.Setting.ofInt;
import static dev.aerie.redis.api.setting.Setting.ofLong;
import static dev.aerie.redis.api.setting.Setting.ofMemory;
import static dev.aerie.redis.api.setting.Setting.ofText;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.api.setting.Syntaxes;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Settings that tune internals of Redis or Valkey which Aerie implements differently. They are
 * validated, shown and rewritten, so that existing files and tools work, but have no effect. None
 * of them protects data or access.
 */
final class InertSettings {
    /** Deprecated directives, which Redis or Valkey also ignores. */
    static final List<String> DEPRECATED_DIRECTIVES =
            List.of(
                    "list-max-ziplist-entries",
                    "list-max-ziplist-value",
                    "lua-replicate-commands",
                    "io-threads-do-reads",
                    "events-per-io-thread");

    private enum OomScore {
        NO,
        YES,
        RELATIVE,
        ABSOLUTE
    }

    private enum DisklessLoad {
        DISABLED,
        ON_EMPTY_DB,
        SWAPDB,
        FLUSHDB,
        FLUSH_BEFORE_LOAD
    }

    private enum ForklessPolicy {
        REQUIRE_FORK,
        PREFER_FORKLESS
    }

    private enum ClusterConfigSaveBehavior {
        SYNC,
        BEST_EFFORT
    }

    private InertSettings() {}

    static void declareIn(Settings settings) {
        Stream.of(
                        createMemorySettings(),
                        createNetworkSettings(),
                        createPersistenceSettings(),
                        createReplicationSettings(),
                        createClusterSettings(),
                        createMonitoringSettings(),
                        createProcessSettings())
                .flatMap(List::stream)
                .forEach(settings::declare);
    }

    private static List<Setting<?>> createMemorySettings() {
        return List.of(
                ofBoolean("jemalloc-bg-thread", true),
                ofBoolean("disable-thp", true).with(IMMUTABLE),
                ofBoolean("activedefrag", false),
                ofInt("active-defrag-cycle-min", 1, 1, 99),
                ofInt("active-defrag-cycle-max", 25, 1, 99),
                ofInt("active-defrag-threshold-lower", 10, 0, 1_000),
                ofInt("active-defrag-threshold-upper", 100, 0, 1_000),
                ofMemory("active-defrag-ignore-bytes", 100 << 20, 1, Long.MAX_VALUE),
                ofLong("active-defrag-max-scan-fields", 1_000, 1, Long.MAX_VALUE),
                ofBoolean("activerehashing", true),
                ofInt("active-expire-effort", 1, 1, 10),
                ofBoolean("lazyfree-lazy-user-del", false),
                ofBoolean("lazyfree-lazy-user-flush", false),
                ofInt("active-defrag-cycle-us", 500, 0, 100_000),
                ofBoolean("lazyexpire-nested-arbitrary-keys", true).with(HIDDEN));
    }

    private static List<Setting<?>> createNetworkSettings() {
        return List.of(
                ofBoolean("dynamic-hz", true),
                ofInt("max-new-connections-per-cycle", 10, 1, 1_000),
                ofInt("max-new-tls-connections-per-cycle", 1, 1, 1_000),
                ofInt("lookahead", 16, 1, Integer.MAX_VALUE),
                Setting.of(
                                "io-threads-client-types",
                                "all",
                                new WordSetSyntax(
                                        "all",
                                        "replication-compressed",
                                        "master-compressed",
                                        "replica-compressed",
                                        "replication",
                                        "master",
                                        "replica",
                                        "normal"))
                        .with(IMMUTABLE),
                ofBoolean("io-threads-always-active", false).with(HIDDEN),
                ofInt("min-io-threads-avoid-copy-reply", 7, 0, Integer.MAX_VALUE).with(HIDDEN),
                ofInt("min-string-size-avoid-copy-reply", 16_384, 0, Integer.MAX_VALUE)
                        .with(HIDDEN),
                ofInt("min-string-size-avoid-copy-reply-threaded", 65_536, 0, Integer.MAX_VALUE)
                        .with(HIDDEN),
                ofInt("priority-preemptive-poll-interval-us", 2_000, 0, Integer.MAX_VALUE),
                ofBoolean("mptcp", false).with(IMMUTABLE),
                ofInt("rdma-rx-size", 1 << 20, 64 << 10, 16 << 20).with(IMMUTABLE),
                ofInt("rdma-completion-vector", -1, -1, 1_024).with(IMMUTABLE));
    }

    private static List<Setting<?>> createPersistenceSettings() {
        return List.of(
                ofBoolean("rdb-del-sync-files", false),
                ofBoolean("aof-disable-auto-gc", false).with(HIDDEN),
                ofBoolean("forkless-infrastructure-enabled", false).with(IMMUTABLE),
                ofChoice("forkless-policy", ForklessPolicy.REQUIRE_FORK));
    }

    private static List<Setting<?>> createReplicationSettings() {
        return List.of(
                ofBoolean("replica-lazy-flush", false).alias("slave-lazy-flush"),
                ofBoolean("repl-disable-tcp-nodelay", false),
                ofChoice("repl-diskless-load", DisklessLoad.DISABLED),
                ofBoolean("dual-channel-replication-enabled", false),
                ofBoolean("repl-rdb-channel", true).with(HIDDEN),
                Setting.of("repl-compression", "0", InertSettings::parseCompression),
                ofInt("repl-compression-max-latency", 100, 0, Integer.MAX_VALUE),
                ofBoolean("repl-mptcp", false).with(IMMUTABLE),
                ofBoolean("repl-throttling-enabled", false));
    }

    private static List<Setting<?>> createClusterSettings() {
        return List.of(
                ofLong("cluster-slot-migration-log-max-len", 1_000, 0, Long.MAX_VALUE),
                Setting.of(
                        "slot-migration-max-failover-repl-bytes",
                        0L,
                        (text, _) ->
                                text.equals("-1")
                                        ? -1
                                        : Syntaxes.parseMemory(text, 0, Long.MAX_VALUE)),
                ofChoice("cluster-config-save-behavior", ClusterConfigSaveBehavior.SYNC),
                ofInt("cluster-message-gossip-perc", 10, 1, 100).with(HIDDEN),
                ofInt("cluster-replica-priority", 0, 0, Integer.MAX_VALUE),
                ofLong("cluster-blacklist-ttl", 60, 0, Long.MAX_VALUE),
                ofInt("cluster-manual-failover-timeout", 5_000, 1, Integer.MAX_VALUE));
    }

    private static List<Setting<?>> createMonitoringSettings() {
        return List.of(
                ofInt("hotkeys-sampling-percentage", 1, 1, 100),
                ofInt("hotkeys-top-k", 0, 0, 1_000),
                ofInt("hotkeys-window-seconds", 1, 1, 300),
                ofInt("watchdog-period", 0, 0, Integer.MAX_VALUE).with(HIDDEN),
                ofText("req-res-logfile", "").with(HIDDEN, IMMUTABLE),
                ofText("debug-context", "").with(HIDDEN));
    }

    private static List<Setting<?>> createProcessSettings() {
        return List.of(
                createCpuList("server-cpulist"),
                createCpuList("bio-cpulist"),
                createCpuList("aof-rewrite-cpulist"),
                createCpuList("bgsave-cpulist"),
                ofChoice("oom-score-adj", OomScore.NO),
                Setting.of("oom-score-adj-values", "0 200 800", new OomScores()),
                ofBoolean("always-show-logo", false).with(IMMUTABLE),
                ofBoolean("set-proc-title", true).with(IMMUTABLE),
                ofText("proc-title-template", "{title} {listen-addr} {server-mode}"),
                ofText("locale-collate", ""),
                ofText("ignore-warnings", ""),
                ofBoolean("crash-log-enabled", true),
                ofBoolean("crash-memcheck-enabled", true),
                ofBoolean("vset-force-single-threaded-execution", false),
                ofBoolean("use-exit-on-panic", false).with(HIDDEN),
                ofBoolean("enable-debug-assert", false).with(HIDDEN, IMMUTABLE),
                ofBoolean("extended-redis-compatibility", false));
    }

    /** Accepts Redis's zstd level (0 to 22) and Valkey's codec names. */
    private static String parseCompression(String text, String current) {
        String name = text.toLowerCase(Locale.ROOT);
        return switch (name) {
            case "no" -> "0";
            case "yes", "lz4", "zstd" -> name;
            default -> Long.toString(Syntaxes.parseInteger(text, 0, 22));
        };
    }

    private static Setting<String> createCpuList(String name) {
        return ofText(name, "").alias(name.replace('-', '_')).with(IMMUTABLE);
    }

    /** One score each for a primary, a replica and a child process. */
    private static final class OomScores implements Syntax<String> {
        @Override
        public String parse(String text, String current) {
            String[] scores = text.split(" ", -1);
            if (scores.length != 3) {
                throw new SettingException("wrong number of arguments");
            }
            try {
                for (String score : scores) {
                    Syntaxes.parseInteger(score, -2_000, 2_000);
                }
            } catch (SettingException _) {
                throw new SettingException(
                        "Invalid oom-score-adj-values, elements must be between -2000 and 2000.");
            }
            return text;
        }

        @Override
        public boolean takesSeveralWords() {
            return true;
        }
    }
}
