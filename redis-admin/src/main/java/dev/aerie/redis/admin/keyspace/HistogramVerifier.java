package dev.aerie.redis.admin.keyspace;

import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.monitoring.CallObservers;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.spi.HistogramKind;
import java.util.List;
import java.util.Map;

/**
 * For tests: recomputes histograms from all keys after each command. A mismatch is logged, and
 * closes the connection of that command's client.
 */
public final class HistogramVerifier implements CallObservers.Observer {
    private final Store store;
    private final Log log;
    private final List<HistogramKind> kinds;

    private HistogramVerifier(Store store, Log log, HistogramKind... kinds) {
        this.store = store;
        this.log = log;
        this.kinds = List.of(kinds);
    }

    public static void register(
            DebugSubcommands debug, CallObservers observers, Store store, Log log) {
        new HistogramVerifier(store, log, HistogramKind.SIZE, HistogramKind.MEMORY)
                .addSubcommand("KEYSIZES-HIST-ASSERT", "keysizes", debug, observers);
        new HistogramVerifier(store, log, HistogramKind.MEMORY)
                .addSubcommand("ALLOCSIZE-SLOTS-ASSERT", "keysizes' memory rows", debug, observers);
        new HistogramVerifier(store, log, HistogramKind.STREAM_GROUPS)
                .addSubcommand("STREAM-STATS-ASSERT", "streams", debug, observers);
    }

    private void addSubcommand(
            String name, String section, DebugSubcommands debug, CallObservers observers) {
        debug.add(
                name + " <0|1>",
                3,
                "Checks INFO " + section + " against all keys after each command.",
                (call, _, reply) -> {
                    observers.setEnabled(this, call.asLong(2) != 0);
                    reply.ok();
                });
    }

    @Override
    public void onCall(Invocation call, long nanos, long replyBytes) {
        for (int index = 0; index < store.databaseCount() && !call.isNested(); index++) {
            Database database = store.database(index);
            for (HistogramKind kind : kinds) {
                Map<String, String> expected = database.recomputeHistograms(kind);
                Map<String, String> actual = database.formatHistograms(kind);
                if (!actual.equals(expected)) {
                    log.warning(
                            "After '%s', database %d has the histograms %s, expected %s"
                                    .formatted(call.entry().name(), index, actual, expected));
                    call.client().closeAfterReply();
                }
            }
        }
    }
}
