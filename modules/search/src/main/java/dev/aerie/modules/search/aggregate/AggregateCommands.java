package dev.aerie.modules.search.aggregate;

import static dev.aerie.modules.search.syntax.SearchCommands.declareQuery;

import dev.aerie.modules.search.commands.SearchArguments;
import dev.aerie.modules.search.commands.SearchTask;
import dev.aerie.modules.search.execution.ResumableTask;
import dev.aerie.modules.search.execution.SearchContext;
import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** FT.AGGREGATE, FT.HYBRID and FT.PROFILE. */
public final class AggregateCommands {
    private static final String STEPS_SYNTAX =
            " [LOAD count:integer field ...] [GROUPBY nargs:integer property ... [REDUCE function nargs:integer arg ... [AS name]] ...]"
                    + " [APPLY expression AS name] [FILTER expression] [SORTBY nargs:integer property ... [MAX num:integer]] [LIMIT offset:integer num:integer]"
                    + " [PARAMS nargs:integer (name value) ...] [TIMEOUT timeout:integer]";

    private final SearchContext context;
    private final MemoryPool memoryPool;
    private final Cursors cursors;

    private AggregateCommands(SearchContext context) {
        this.context = context;
        cursors = new Cursors(context);
        memoryPool = new MemoryPool(context.getSettings(), context.getHost().getMemoryAccount());
    }

    public static AggregateCommands install(Registrar registrar, SearchContext context) {
        var commands = new AggregateCommands(context);
        commands.cursors.install(registrar);
        registrar.addInCategory(
                "search",
                declareQuery(
                                "ft.aggregate",
                                -3,
                                "1.1.0",
                                "Groups, transforms and sorts the matches of a query.")
                        .syntax(
                                "index query [VERBATIM] [ADDSCORES] [WITHCOUNT]"
                                        + STEPS_SYNTAX
                                        + " [WITHCURSOR [COUNT count:integer] [MAXIDLE milliseconds:integer]] [DIALECT dialect:integer]")
                        .handler((call, db, reply) ->
                                commands.runAggregate(
                                        new ArgumentCursor(call, 2), null, call, db, reply)),
                declareQuery(
                                "ft.hybrid",
                                -4,
                                "8.4.0",
                                "Fuses the results of a text query and a vector query.")
                        .syntax(
                                "index SEARCH query [SCORER scorer] VSIM field vector [KNN count:integer arg ...] [RANGE count:integer arg ...] [COMBINE method count:integer arg ...] [NOSORT]"
                                        + STEPS_SYNTAX)
                        .handler((call, db, reply) ->
                                commands.runHybrid(
                                        new ArgumentCursor(call, 2), null, call, db, reply)),
                declareQuery(
                                "ft.profile",
                                -5,
                                "2.2.0",
                                "Runs a query, and reports its plan and timings.")
                        .syntax("index (SEARCH|AGGREGATE|HYBRID) [LIMITED] QUERY query")
                        .handler(commands::runProfile));
        return commands;
    }

    /** Returns the {@code cursor_stats} entry of FT.INFO. */
    public Map<String, Object> getCursorStatistics(SearchIndex index) {
        return Map.of("cursor_stats", cursors.getStatistics(index));
    }

    private void runProfile(Call call, Db db, Reply reply) {
        if (Stream.of("SEARCH", "AGGREGATE", "HYBRID").noneMatch(call.arg(2)::is)) {
            throw new CommandException("No `SEARCH`, `AGGREGATE`, or `HYBRID` provided");
        }
        var options = new ArgumentCursor(call, 3);
        var profile = new Profile(context.getHost().getClock(), options.accept("LIMITED"));
        if (!options.accept("QUERY")) {
            throw new CommandException("The QUERY keyword is expected");
        }
        ArgumentCursor arguments = options.nextSlice("QUERY", options.getRemainingCount());
        if (call.is(2, "SEARCH")) {
            profileSearch(arguments, profile, call, db, reply);
        } else if (call.is(2, "AGGREGATE")) {
            runAggregate(arguments, profile, call, db, reply);
        } else {
            runHybrid(arguments, profile, call, db, reply);
        }
    }

    private void profileSearch(
            ArgumentCursor arguments, Profile profile, Call call, Db db, Reply reply) {
        SearchIndex index = context.openIndex(call, call.arg(1));
        var request = new SearchArguments(arguments, index.getDefinition(), context.getSettings());
        var search = new SearchTask(index, request, reply.isResp3());
        profile.endParsing();
        context.run(
                call,
                db,
                reply,
                index,
                request.getOptions().getTimeoutMillis(),
                new ResumableTask() {
                    @Override
                    public boolean runSlice(Db documents, WorkBudget budget) {
                        return search.runSlice(documents, budget);
                    }

                    @Override
                    public void writeReply(Db documents, Reply out, boolean hasTimedOut) {
                        var measurement =
                                new Profile.Measurement(
                                        "Index",
                                        profile.getExecutionNanos(),
                                        search.getMatchCount());
                        Profile.writeWithResults(
                                out,
                                () -> search.writeReply(documents, out, hasTimedOut),
                                () ->
                                        profile.write(
                                                request.getQuery(),
                                                List.of(measurement),
                                                search.listWarnings(hasTimedOut),
                                                out));
                    }
                });
    }

    private void runAggregate(
            ArgumentCursor arguments, @Nullable Profile profile, Call call, Db db, Reply reply) {
        SearchIndex index = context.openIndex(call, call.arg(1));
        var request = new AggregateRequest(arguments, index.getDefinition(), context.getSettings());
        Pipeline pipeline = buildPipeline(index, request, profile, db, reply);
        if (request.withCursor && profile != null) {
            throw SearchError.OPTION_BAD.create("FT.PROFILE does not support WITHCURSOR");
        } else if (request.withCursor) {
            cursors.open(pipeline, request, call, db, reply);
            return;
        }
        run(
                pipeline,
                request.options,
                call,
                db,
                reply,
                (page, out) -> {
                    Runnable resultWriter =
                            () -> PageWriter.writeAggregate(page, request.isExpanded, out);
                    if (profile == null) {
                        resultWriter.run();
                    } else {
                        Profile.writeWithResults(
                                out,
                                resultWriter,
                                () -> profile.write(pipeline, page.warnings(), out));
                    }
                });
    }

    private void runHybrid(
            ArgumentCursor arguments, @Nullable Profile profile, Call call, Db db, Reply reply) {
        Clock clock = context.getHost().getClock();
        long startNanos = clock.nanoTime();
        SearchIndex index = context.openIndex(call, call.arg(1));
        var request = new HybridRequest(arguments, index.getDefinition(), context.getSettings());
        Pipeline pipeline = buildPipeline(index, request, profile, db, reply);
        run(
                pipeline,
                request.options,
                call,
                db,
                reply,
                (page, out) -> {
                    if (profile != null && !out.isResp3()) {
                        out.array(
                                2 * PageWriter.HYBRID_ENTRY_COUNT
                                        + 1); // here the profile has no name
                    } else {
                        out.map(PageWriter.HYBRID_ENTRY_COUNT + (profile == null ? 0 : 1));
                    }
                    PageWriter.writeHybridEntries(
                            page, request.isExpanded, (clock.nanoTime() - startNanos) / 1e6, out);
                    if (profile != null) {
                        if (out.isResp3()) {
                            out.status("Profile");
                        }
                        profile.write(pipeline, page.warnings(), out);
                    }
                });
    }

    /** Runs all of {@code pipeline} for one reply. */
    private void run(
            Pipeline pipeline,
            QueryOptions options,
            Call call,
            Db db,
            Reply reply,
            BiConsumer<PipelineTask.Page, Reply> replyWriter) {
        Execution execution = pipeline.getExecution();
        var task =
                new PipelineTask(
                        pipeline,
                        context.getSettings().maxAggregateResults(),
                        replyWriter.andThen((_, _) -> execution.memory.releaseAll()));
        context.run(call, db, reply, execution.index, options.getTimeoutMillis(), task);
    }

    private Pipeline buildPipeline(
            SearchIndex index,
            PipelineRequest request,
            @Nullable Profile profile,
            Db db,
            Reply reply) {
        var execution =
                new Execution(
                        index,
                        DocumentField.Format.select(
                                request.isExpanded, request.options.getDialect(), reply.isResp3()),
                        memoryPool.new Reservation(),
                        profile == null ? null : context.getHost().getClock());
        Pipeline pipeline =
                request.buildPipeline(
                        new PipelineBuilder(
                                execution,
                                request.plan,
                                context.getSettings().maxAggregateGroups(),
                                db.random()));
        if (profile != null) {
            profile.endParsing();
        }
        return pipeline;
    }
}
