package dev.aerie.modules.search.aggregate;

import static dev.aerie.modules.search.syntax.SearchCommands.declare;
import static dev.aerie.modules.search.syntax.SearchCommands.declareQuery;

import dev.aerie.modules.search.execution.SearchContext;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.host.Host;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The idle cursors of one server, and FT.CURSOR. A cursor is absent while a read of it runs. */
final class Cursors {
    /** Only the user {@code userName}, who has created it, can read or delete a cursor. */
    record Cursor(long id, @Nullable String userName, Pipeline pipeline, AggregateRequest request) {
        SearchIndex getIndex() {
            return pipeline.getExecution().index;
        }
    }

    private record IdleCursor(Cursor cursor, Host.Timer expiration) {}

    private final SearchContext context;
    private final Map<Long, IdleCursor> idleCursors = new HashMap<>();
    private final Map<SearchIndex, Integer> idleCounts = new HashMap<>();
    private long lastId;
    private Host.@Nullable Timer orphanTimer;

    Cursors(SearchContext context) {
        this.context = context;
    }

    void install(Registrar registrar) {
        registrar.addInCategory(
                "search",
                declare(
                                "ft.cursor",
                                -2,
                                "1.1.0",
                                "A container for the commands of aggregation cursors.")
                        .container(),
                declareQuery("ft.cursor|read", -4, "1.1.0", "Returns the next results of a cursor.")
                        .syntax("index cursor-id:integer [COUNT count:integer]")
                        .handler(this::read),
                declareQuery("ft.cursor|del", 4, "1.1.0", "Deletes a cursor.")
                        .syntax("index cursor-id:integer")
                        .handler(this::delete),
                declareQuery("ft.cursor|gc", -3, "1.1.0", "Deletes the cursors of dropped indexes.")
                        .syntax("index")
                        .handler((_, _, reply) -> reply.integer(deleteOrphans())));
    }

    /** Runs {@code pipeline} for its first page, and keeps it if rows remain. */
    void open(Pipeline pipeline, AggregateRequest request, Call call, Db db, Reply reply) {
        checkLimit(pipeline.getExecution().index);
        // JavaScript reads the id as a double, and some clients as an int.
        lastId =
                (lastId == 0 ? db.random().nextInt(Integer.MAX_VALUE) : lastId) % Integer.MAX_VALUE
                        + 1;
        runPage(
                new Cursor(lastId, context.getHost().getCaller(call).userName(), pipeline, request),
                call,
                db,
                reply);
    }

    Map<String, Object> getStatistics(SearchIndex index) {
        deleteOrphans();
        var statistics = new LinkedHashMap<String, Object>();
        statistics.put("global_idle", idleCursors.size());
        statistics.put("global_total", idleCursors.size());
        statistics.put("index_capacity", context.getSettings().indexCursorLimit());
        statistics.put("index_total", idleCounts.getOrDefault(index, 0));
        return statistics;
    }

    /**
     * Closes the cursors whose indexes have been dropped, which they retain, and returns their
     * count.
     */
    private int deleteOrphans() {
        if (idleCounts.keySet().stream().noneMatch(SearchIndex::isDropped)) {
            return 0;
        }
        List<Cursor> orphans =
                idleCursors.values().stream()
                        .map(IdleCursor::cursor)
                        .filter(cursor -> cursor.getIndex().isDropped())
                        .toList();
        orphans.forEach(this::close);
        return orphans.size();
    }

    private void read(Call call, Db db, Reply reply) {
        var arguments = new ArgumentCursor(call, 4);
        long count = arguments.accept("COUNT") ? arguments.nextLong("COUNT", 0, Long.MAX_VALUE) : 0;
        if (arguments.hasNext()) {
            throw new CommandException(
                    "Unknown argument `%.128s`".formatted(arguments.peek().toLatin1()));
        }
        Cursor cursor = find(call, "Cursor not found, id: " + call.arg(3).toLatin1());
        context.checkAccess(call, cursor.getIndex());
        remove(cursor);
        if (count > 0) {
            cursor.request().cursorCount = count;
        }
        if (!cursor.request().withCount) {
            cursor.pipeline().getExecution().totalCount = 0;
        }
        runPage(cursor, call, db, reply);
    }

    private void delete(Call call, Db db, Reply reply) {
        close(find(call, "Cursor does not exist"));
        reply.ok();
    }

    private Cursor find(Call call, String missingError) {
        if (!Longs.isValid(call.arg(3))) {
            throw new CommandException("Bad cursor ID");
        }
        SearchIndex index = context.findIndex(call, call.arg(2));
        IdleCursor idle = idleCursors.get(call.asLong(3));
        if (idle == null
                || idle.cursor().getIndex() != index
                || !Objects.equals(
                        idle.cursor().userName(), context.getHost().getCaller(call).userName())) {
            throw new CommandException(missingError);
        }
        return idle.cursor();
    }

    private void runPage(Cursor cursor, Call call, Db db, Reply reply) {
        AggregateRequest request = cursor.request();
        var task =
                new PipelineTask(
                        cursor.pipeline(),
                        request.cursorCount,
                        (page, pageReply) -> {
                            if (page.isLast()) {
                                cursor.pipeline().getExecution().memory.releaseAll();
                            } else {
                                addIdle(cursor);
                            }
                            pageReply.array(2);
                            PageWriter.writeAggregate(
                                    page, request.isExpanded && pageReply.isResp3(), pageReply);
                            pageReply.integer(page.isLast() ? 0 : cursor.id());
                        });
        context.run(call, db, reply, cursor.getIndex(), request.options.getTimeoutMillis(), task);
    }

    private void checkLimit(SearchIndex index) {
        long limit = context.getSettings().indexCursorLimit();
        if (idleCounts.getOrDefault(index, 0) >= limit) {
            throw SearchError.LIMIT_OVER.create(
                    "INDEX_CURSOR_LIMIT of " + limit + " has been reached for an index");
        }
    }

    private void addIdle(Cursor cursor) {
        Host.Timer expiration =
                context.getHost()
                        .after(
                                Duration.ofMillis(cursor.request().cursorMaxIdleMillis),
                                () -> close(cursor));
        idleCursors.put(cursor.id(), new IdleCursor(cursor, expiration));
        idleCounts.merge(cursor.getIndex(), 1, Integer::sum);
        if (orphanTimer == null) {
            orphanTimer = context.getHost().every(Duration.ofSeconds(1), this::deleteOrphans);
        }
    }

    private void remove(Cursor cursor) {
        Objects.requireNonNull(idleCursors.remove(cursor.id())).expiration().cancel();
        idleCounts.computeIfPresent(cursor.getIndex(), (_, count) -> count == 1 ? null : count - 1);
        if (idleCursors.isEmpty() && orphanTimer != null) {
            orphanTimer.cancel();
            orphanTimer = null;
        }
    }

    private void close(Cursor cursor) {
        remove(cursor);
        cursor.pipeline().getExecution().memory.releaseAll();
    }
}
