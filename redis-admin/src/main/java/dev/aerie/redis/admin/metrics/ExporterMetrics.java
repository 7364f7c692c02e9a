package dev.aerie.redis.admin.metrics;

import static dev.aerie.redis.admin.metrics.Exposition.Kind.COUNTER;
import static dev.aerie.redis.admin.metrics.Exposition.Kind.GAUGE;
import static dev.aerie.redis.admin.metrics.Exposition.Kind.SUMMARY;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Converts a snapshot to the metrics of the Prometheus Redis exporter. Only known fields are
 * converted, so nothing that a module adds to INFO is exposed.
 */
final class ExporterMetrics {
    static final String DOWN = "# TYPE redis_up gauge\nredis_up 0\n";

    private static final List<String> INSTANCE_LABELS =
            List.of(
                    "role",
                    "redis_version",
                    "redis_mode",
                    "os",
                    "maxmemory_policy",
                    "tcp_port",
                    "run_id",
                    "process_id",
                    "master_replid");

    private final Exposition page = new Exposition();
    private final Map<String, String> fields;

    private ExporterMetrics(Map<String, String> fields) {
        this.fields = fields;
    }

    static String format(ServerSnapshot snapshot) {
        var metrics = new ExporterMetrics(snapshot.parseFields());
        metrics.addServerMetrics();
        metrics.addDatabases(snapshot.databaseCount());
        metrics.fields.forEach(metrics::addCompoundField);
        if (metrics.fields.containsKey("master_host")) {
            metrics.addPrimaryLink();
        }
        for (ServerSnapshot.Gauge gauge : snapshot.gauges()) {
            metrics.page.add(
                    GAUGE,
                    "redis_" + MetricNames.GAUGES.getOrDefault(gauge.name(), gauge.name()),
                    gauge.value(),
                    gauge.labels().toArray(String[]::new));
        }
        return metrics.page.format();
    }

    private void addServerMetrics() {
        addTable(GAUGE, "redis_", MetricNames.GAUGES);
        addTable(COUNTER, "redis_", MetricNames.COUNTERS);
        addTable(GAUGE, "aerie_", MetricNames.AERIE_GAUGES);
        addTable(COUNTER, "aerie_", MetricNames.AERIE_COUNTERS);
        page.add(GAUGE, "redis_up", 1);
        page.add(
                GAUGE,
                "redis_start_time_seconds",
                Math.floor(getNumber(fields, "server_time_usec") / 1e6)
                        - getNumber(fields, "uptime_in_seconds"));
        page.add(
                GAUGE,
                "redis_slowlog_commands_duration_seconds_max",
                getNumber(fields, "slowlog_commands_time_ms_max") / 1e3);
        page.add(
                COUNTER,
                "redis_slowlog_commands_duration_seconds_total",
                getNumber(fields, "slowlog_commands_time_ms_sum") / 1e3);
        page.add(
                GAUGE,
                "redis_instance_info",
                1,
                INSTANCE_LABELS.stream()
                        .flatMap(name -> Stream.of(name, getText(fields, name)))
                        .toArray(String[]::new));
    }

    private void addTable(Exposition.Kind kind, String prefix, Map<String, String> namesByField) {
        namesByField.forEach(
                (field, name) -> page.add(kind, prefix + name, getNumber(fields, field)));
    }

    private void addDatabases(int databaseCount) {
        for (int index = 0; index < databaseCount; index++) {
            String name = "db" + index;
            var parts = ServerSnapshot.parseParts(fields.getOrDefault(name, "keys=0,expires=0"));
            page.add(GAUGE, "redis_db_keys", getNumber(parts, "keys"), "db", name);
            page.add(GAUGE, "redis_db_keys_expiring", getNumber(parts, "expires"), "db", name);
            page.add(
                    GAUGE,
                    "redis_db_keys_with_expiring_items",
                    getNumber(parts, "subexpiry"),
                    "db",
                    name);
            page.add(
                    GAUGE,
                    "redis_db_avg_ttl_seconds",
                    getNumber(parts, "avg_ttl") / 1e3,
                    "db",
                    name);
        }
    }

    private void addCompoundField(String field, String value) {
        if (field.startsWith("cmdstat_")) {
            addCommand(field.substring("cmdstat_".length()), ServerSnapshot.parseParts(value));
        } else if (field.startsWith("errorstat_")) {
            page.add(
                    COUNTER,
                    "redis_errors_total",
                    getNumber(ServerSnapshot.parseParts(value), "count"),
                    "err",
                    field.substring("errorstat_".length()));
        } else if (field.startsWith("slave") && field.matches("slave[0-9]+")) {
            var parts = ServerSnapshot.parseParts(value);
            String[] labels = {
                "slave_ip",
                getText(parts, "ip"),
                "slave_port",
                getText(parts, "port"),
                "slave_state",
                getText(parts, "state")
            };
            page.add(
                    GAUGE,
                    "redis_connected_slave_offset_bytes",
                    getNumber(parts, "offset"),
                    labels);
            page.add(GAUGE, "redis_connected_slave_lag_seconds", getNumber(parts, "lag"), labels);
        }
    }

    private void addCommand(String name, Map<String, String> parts) {
        double callCount = getNumber(parts, "calls");
        double totalMicros = getNumber(parts, "usec");
        page.add(COUNTER, "redis_commands_total", callCount, "cmd", name);
        page.add(COUNTER, "redis_commands_duration_seconds_total", totalMicros / 1e6, "cmd", name);
        page.add(
                COUNTER,
                "redis_commands_rejected_calls_total",
                getNumber(parts, "rejected_calls"),
                "cmd",
                name);
        page.add(
                COUNTER,
                "redis_commands_failed_calls_total",
                getNumber(parts, "failed_calls"),
                "cmd",
                name);

        String latencies = fields.get("latency_percentiles_usec_" + name);
        if (latencies != null) {
            String summary = "redis_latency_percentiles_usec";
            var percentiles = ServerSnapshot.parseParts(latencies);
            for (String percentile : percentiles.keySet()) { // such as p99.9
                page.add(
                        SUMMARY,
                        summary,
                        getNumber(percentiles, percentile),
                        "cmd",
                        name,
                        "quantile",
                        percentile.substring(1));
            }
            page.addWithSuffix(SUMMARY, summary, "_sum", totalMicros, "cmd", name);
            page.addWithSuffix(SUMMARY, summary, "_count", callCount, "cmd", name);
        }
    }

    private void addPrimaryLink() {
        String host = getText(fields, "master_host");
        String port = getText(fields, "master_port");
        String[] labels = {"master_host", host, "master_port", port};
        page.add(GAUGE, "redis_master_link_up", getNumber(fields, "master_link_status"), labels);
        for (String field :
                List.of(
                        "master_last_io_seconds_ago",
                        "master_sync_in_progress",
                        "slave_repl_offset")) {
            page.add(GAUGE, "redis_" + field, getNumber(fields, field), labels);
        }
        page.add(
                GAUGE,
                "redis_slave_info",
                1,
                "master_host",
                host,
                "master_port",
                port,
                "read_only",
                getText(fields, "slave_read_only"));
    }

    private static String getText(Map<String, String> values, String name) {
        return values.getOrDefault(name, "");
    }

    /** Returns NaN if the value is missing, or is neither a number nor a status. */
    private static double getNumber(Map<String, String> values, String name) {
        try {
            return switch (values.getOrDefault(name, "NaN")) {
                case "ok", "up" -> 1;
                case "err", "down" -> 0;
                case String text -> Double.parseDouble(text);
            };
        } catch (NumberFormatException _) {
            return Double.NaN;
        }
    }
}
