package dev.aerie.modules.search.commands;

import static dev.aerie.modules.search.syntax.SearchCommands.declareQuery;

import dev.aerie.modules.search.execution.QueryExplainer;
import dev.aerie.modules.search.execution.ResumableTask;
import dev.aerie.modules.search.execution.SearchContext;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TagFieldIndex;
import dev.aerie.modules.search.index.TermDictionary;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import java.util.ArrayList;
import java.util.List;

/** The commands that read an index's content. */
public final class QueryCommands {
    private final SearchContext context;

    private QueryCommands(SearchContext context) {
        this.context = context;
    }

    public static void install(Registrar registrar, SearchContext context) {
        var commands = new QueryCommands(context);
        registrar.addInCategory(
                "search",
                declareQuery(
                                "ft.search",
                                -3,
                                "1.0.0",
                                "Returns the documents of an index that match a query.")
                        .syntax(
                                "index query [NOCONTENT] [VERBATIM] [NOSTOPWORDS] [WITHSCORES] [WITHPAYLOADS] [WITHSORTKEYS]"
                                        + " [INKEYS count:integer key-name ...] [INFIELDS count:integer field ...] [RETURN count:integer identifier ...]"
                                        + " [SUMMARIZE] [HIGHLIGHT] [SLOP slop:integer] [TIMEOUT timeout:integer] [INORDER] [LANGUAGE language]"
                                        + " [SCORER scorer] [PAYLOAD payload] [SORTBY field [ASC|DESC]] [LIMIT offset:integer num:integer]"
                                        + " [PARAMS nargs:integer (name value) ...] [DIALECT dialect:integer]")
                        .handler(commands::search),
                declareQuery("ft.explain", -3, "1.0.0", "Returns the plan of a query.")
                        .syntax("index query [DIALECT dialect:integer]")
                        .handler((call, _, reply) ->
                                reply.bulk(Bytes.ofLatin1(commands.explain(call)))),
                declareQuery(
                                "ft.explaincli",
                                -3,
                                "1.0.0",
                                "Returns the plan of a query, line by line.")
                        .syntax("index query [DIALECT dialect:integer]")
                        .handler(commands::explainLines),
                declareQuery(
                                "ft.tagvals",
                                3,
                                "1.0.0",
                                "Returns the distinct values of a TAG field.")
                        .acl(Category.DANGEROUS)
                        .syntax("index field")
                        .handler(commands::listTags));
    }

    private void search(Call call, Db db, Reply reply) {
        SearchIndex index = context.openIndex(call, call.arg(1));
        SearchArguments arguments = parseArguments(call, index);
        context.run(
                call,
                db,
                reply,
                index,
                arguments.options.getTimeoutMillis(),
                new SearchTask(index, arguments, reply.isResp3()));
    }

    private String explain(Call call) {
        SearchIndex index = context.findIndex(call, call.arg(1));
        SearchArguments arguments = parseArguments(call, index);
        return QueryExplainer.explain(index, arguments.query, arguments.options);
    }

    private void explainLines(Call call, Db db, Reply reply) {
        String[] lines = explain(call).split("\n", -1);
        reply.array(lines.length);
        for (String line : lines) {
            reply.status(line);
        }
    }

    private SearchArguments parseArguments(Call call, SearchIndex index) {
        return new SearchArguments(
                new ArgumentCursor(call, 2), index.getDefinition(), context.getSettings());
    }

    private void listTags(Call call, Db db, Reply reply) {
        SearchIndex index = context.openIndex(call, call.arg(1));
        Field field = index.getDefinition().findField(call.arg(2));
        if (field == null || !(index.getFieldIndex(field) instanceof TagFieldIndex tags)) {
            throw SearchError.ATTR_BAD.create(field == null ? "No such field" : "Not a tag field");
        }
        context.run(
                call,
                db,
                reply,
                index,
                context.getSettings().limitTimeout(0),
                new TagListing(tags.getTags()));
    }

    /** Copies all tags of a field, in ascending order. */
    private static final class TagListing implements ResumableTask {
        private final TermDictionary dictionary;
        private final TermDictionary.Scan scan;
        private final List<Bytes> tags = new ArrayList<>();

        TagListing(TermDictionary dictionary) {
            this.dictionary = dictionary;
            scan = dictionary.scanPrefix(Bytes.EMPTY);
        }

        @Override
        public boolean runSlice(Db db, WorkBudget budget) {
            var view = new BytesView();
            while (budget.spend(10)) {
                int id = scan.next();
                if (id == IdAllocator.END) {
                    return true;
                }
                db.reserveMemory(64L + dictionary.getTerm(id, view).length());
                tags.add(view.copy());
            }
            return false;
        }

        @Override
        public void writeReply(Db db, Reply reply, boolean hasTimedOut) {
            reply.set(tags.size());
            tags.forEach(reply::bulk);
        }
    }
}
