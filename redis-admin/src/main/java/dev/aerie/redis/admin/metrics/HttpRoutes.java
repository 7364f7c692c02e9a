package dev.aerie.redis.admin.metrics;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.admin.metrics.Response.Status;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Answers {@code /metrics}, {@code /healthz} and {@code /readyz}. Thread-safe. */
final class HttpRoutes {
    /** Below the default timeouts of Prometheus, 10 s, and of Kubernetes' probes, 1 s. */
    private static final long SCRAPE_TIMEOUT_MILLIS = 3_000;

    private static final long READINESS_TIMEOUT_MILLIS = 800;
    private static final Response HEALTHY = new Response(Status.OK, "ok\n");

    private final Sampler metrics;
    private final Sampler readiness;

    /** {@code snapshots} is called on {@code commandLoop}, with the names of INFO's sections. */
    HttpRoutes(EventLoop commandLoop, Function<Set<String>, ServerSnapshot> snapshots) {
        metrics =
                new Sampler(
                        commandLoop,
                        () ->
                                snapshots.apply(
                                        Set.of("default", "commandstats", "latencystats", "jvm")),
                        snapshot -> new Response(Status.OK, ExporterMetrics.format(snapshot)));
        readiness =
                new Sampler(
                        commandLoop,
                        () -> snapshots.apply(Set.of("server", "persistence", "replication")),
                        HttpRoutes::checkReadiness);
    }

    CompletableFuture<Response> respond(RequestHead request) {
        if (!request.method().equals("GET") && !request.method().equals("HEAD")) {
            return CompletableFuture.completedFuture(
                    new Response(Status.METHOD_NOT_ALLOWED, "Use GET or HEAD\n"));
        }
        return switch (request.path()) {
            case "/healthz" -> CompletableFuture.completedFuture(HEALTHY);
            case "/readyz" -> readiness.sample(READINESS_TIMEOUT_MILLIS, createUnavailable("busy"));
            case "/metrics" ->
                    metrics.sample(
                            SCRAPE_TIMEOUT_MILLIS, new Response(Status.OK, ExporterMetrics.DOWN));
            default ->
                    CompletableFuture.completedFuture(
                            new Response(Status.NOT_FOUND, "Try /metrics, /healthz or /readyz\n"));
        };
    }

    private static Response checkReadiness(ServerSnapshot snapshot) {
        Map<String, String> fields = snapshot.parseFields();
        if ("1".equals(fields.get("loading"))) {
            return createUnavailable("loading");
        }
        if (fields.containsKey("shutdown_in_milliseconds")) {
            return createUnavailable("shutting down");
        }
        // The field is -1 until the first sync, and absent while the link is up.
        String linkDownSeconds = fields.get("master_link_down_since_seconds");
        if (linkDownSeconds != null
                && (linkDownSeconds.equals("-1") || !snapshot.servesStaleData())) {
            return createUnavailable("not in sync with the primary");
        }
        return snapshot.gauges().contains(new ServerSnapshot.Gauge("cluster_state", 0, List.of()))
                ? createUnavailable("cluster down")
                : HEALTHY;
    }

    private static Response createUnavailable(String cause) {
        return new Response(Status.UNAVAILABLE, cause + "\n");
    }
}
