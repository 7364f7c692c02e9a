package dev.aerie.modules.search.commands;

import static dev.aerie.modules.search.syntax.SearchCommands.declare;

import dev.aerie.modules.search.execution.SearchContext;
import dev.aerie.modules.search.index.IndexCatalog;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.schema.DefinitionParser;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldParser;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.schema.IndexOption;
import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.List;
import java.util.Locale;

/**
 * The commands that create, change and drop indexes and aliases. Those with an underscore are the
 * idempotent forms that a Redis primary sends to its replicas.
 */
public final class IndexCommands {
    /** A handler of a command and its idempotent form. */
    @FunctionalInterface
    private interface Change {
        /** With {@code isIdempotent}, a change that has already been made is no error. */
        void apply(Call call, Db db, boolean isIdempotent);
    }

    private static final String CREATE_SYNTAX =
            "index [ON (HASH|JSON)] [PREFIX count:integer prefix ...] [FILTER filter] [LANGUAGE language]"
                    + " [LANGUAGE_FIELD field] [SCORE score:double] [SCORE_FIELD field] [PAYLOAD_FIELD field] [MAXTEXTFIELDS]"
                    + " [TEMPORARY seconds:integer] [NOOFFSETS] [NOHL] [NOFIELDS] [NOFREQS] [STOPWORDS count:integer [word ...]]"
                    + " [SKIPINITIALSCAN] SCHEMA (field [AS alias] (TEXT|TAG|NUMERIC|GEO|GEOSHAPE|VECTOR) [option ...]) ...";

    private final Registrar registrar;
    private final SearchContext context;
    private final IndexMaintenance maintenance;

    private IndexCommands(
            Registrar registrar, SearchContext context, IndexMaintenance maintenance) {
        this.registrar = registrar;
        this.context = context;
        this.maintenance = maintenance;
    }

    public static void install(
            Registrar registrar, SearchContext context, IndexMaintenance maintenance) {
        new IndexCommands(registrar, context, maintenance).addCommands();
    }

    private void addCommands() {
        add("ft.create", "ft._createifnx", -5, "Creates an index.", CREATE_SYNTAX, this::create);
        add(
                "ft.alter",
                "ft._alterifnx",
                -5,
                "Adds fields to an index.",
                "index [SKIPINITIALSCAN] SCHEMA ADD field option ...",
                this::alter);
        add(
                "ft.dropindex",
                "ft._dropindexifx",
                -2,
                "Drops an index, and with DD its keys.",
                "index [DD]",
                (call, db, isIdempotent) -> drop(call, db, isIdempotent, false));
        add(
                "ft.drop",
                "ft._dropifx",
                -2,
                "Drops an index, and without KEEPDOCS its keys.",
                "index [KEEPDOCS]",
                (call, db, isIdempotent) -> drop(call, db, isIdempotent, true));
        add(
                "ft.aliasadd",
                "ft._aliasaddifnx",
                3,
                "Adds an alias to an index.",
                "alias index",
                this::addAlias);
        add("ft.aliasdel", "ft._aliasdelifx", 2, "Deletes an alias.", "alias", this::deleteAlias);
        addCommand(
                "ft.aliasupdate",
                3,
                "Adds an alias, or points it at another index.",
                "alias index",
                (call, _, _) -> updateAlias(call),
                false);
    }

    private void add(
            String name,
            String idempotentName,
            int arity,
            String summary,
            String syntax,
            Change change) {
        addCommand(name, arity, summary, syntax, change, false);
        addCommand(
                idempotentName,
                arity,
                "As " + name.toUpperCase(Locale.ROOT) + ", but succeeds if there is nothing to do.",
                syntax,
                change,
                true);
    }

    private void addCommand(
            String name,
            int arity,
            String summary,
            String syntax,
            Change change,
            boolean isIdempotent) {
        CommandBuilder builder =
                declare(name, arity, "1.0.0", summary).syntax(syntax).flags(Flag.WRITE);
        if (name.contains("drop")) {
            builder.acl(Category.DANGEROUS);
        } else if (!name.contains("del")) {
            builder.flags(Flag.DENYOOM);
        }
        registrar.addInCategory(
                "search",
                builder.handler((call, db, reply) -> {
                    change.apply(call, db, isIdempotent);
                    reply.ok();
                }));
    }

    private void create(Call call, Db db, boolean isIdempotent) {
        if (db.index() != 0) {
            throw new CommandException("Cannot create index on db != 0");
        }
        if (!db.isReplaying()) {
            context.checkAllSlots();
        }
        if (isIdempotent && context.getCatalog().findByName(call.arg(1)) != null) {
            return;
        }
        IndexDefinition definition = DefinitionParser.parse(new ArgumentCursor(call, 1));
        // An index takes memory for every key, and a TEMPORARY one deletes its keys.
        boolean isPermitted =
                definition.rule().prefixes().stream()
                        .allMatch(prefix ->
                                call.mayReadKeysWithPrefix(prefix)
                                        && (definition.temporarySeconds() == 0
                                                || call.mayWriteKeysWithPrefix(prefix)));
        if (!isPermitted) {
            throw new CommandException(
                    "NOPERM User does not have the required permissions to create the index");
        }
        SearchIndex index = context.getCatalog().create(definition);
        index.getUsage().countUse(context.getHost().getClock().nanoTime());
        call.propagateAsIs();
        startScan(index, db, definition.has(IndexOption.SKIPINITIALSCAN));
    }

    private void alter(Call call, Db db, boolean isIdempotent) {
        SearchIndex index = context.findIndex(call, call.arg(1));
        var arguments = new ArgumentCursor(call, 2);
        boolean skipsScan = arguments.accept("SKIPINITIALSCAN");
        if (!arguments.accept("SCHEMA")) {
            throw new CommandException("ALTER must be followed by SCHEMA");
        }
        if (!arguments.accept("ADD")) {
            throw new CommandException("Unknown action passed to ALTER SCHEMA");
        }
        if (!arguments.hasNext()) {
            throw new CommandException("No fields provided");
        }
        List<Field> fields =
                FieldParser.parseFields(arguments, index.getDefinition().rule().type());
        if (isIdempotent && index.getDefinition().findField(fields.getFirst().name()) != null) {
            return;
        }
        index.addFields(fields);
        call.propagateAsIs();
        startScan(index, db.database(0), skipsScan);
    }

    /** The first slice runs at once, so the index of a small database is complete on return. */
    private void startScan(SearchIndex index, Db db, boolean isSkipped) {
        if (!isSkipped) {
            index.getSynchronizer().startScan();
            var _ =
                    index.getSynchronizer()
                            .continueScan(db, new WorkBudget(SearchContext.SLICE_NANOS));
        }
        maintenance.schedule();
    }

    private void drop(Call call, Db db, boolean isIdempotent, boolean deletesByDefault) {
        if (call.count() > 3) {
            throw Errors.wrongArity(call.command());
        }
        if (context.getCatalog().find(call.arg(1)) == null) {
            if (isIdempotent) {
                return;
            }
            // Object mappers compare this text, which Redis had before its error codes.
            throw new CommandException("Unknown index name");
        }
        SearchIndex index = context.findIndex(call, call.arg(1));
        boolean hasOption = call.count() == 3;
        if (hasOption
                && !call.is(2, "_FORCEKEEPDOCS")
                && !call.is(2, deletesByDefault ? "KEEPDOCS" : "DD")) {
            throw SearchError.ARG_UNRECOGNIZED.create("Unknown argument");
        }
        if (deletesByDefault ? !hasOption : call.is(2, "DD")) {
            dropWithKeys(call, db, index);
        } else {
            context.getCatalog().drop(index);
        }
        call.propagate("FT._DROPINDEXIFX").add(index.getDefinition().name()).add("_FORCEKEEPDOCS");
    }

    private void dropWithKeys(Call call, Db selected, SearchIndex index) {
        if (!index.getDefinition().rule().prefixes().stream()
                .allMatch(call::mayWriteKeysWithPrefix)) {
            throw new CommandException(
                    "NOPERM User does not have the required permissions to delete the keys of the index");
        }
        if (selected.index() != 0) {
            throw new CommandException("Cannot delete the keys of an index from db != 0");
        }
        var _ = index.getSynchronizer().continueScan(selected, new WorkBudget(Long.MAX_VALUE));
        context.getCatalog().drop(index);
        IdAllocator documents = index.getDocuments().getIds();
        for (int document = documents.findNext(0);
                document != IdAllocator.END;
                document = documents.findNext(document + 1)) {
            Bytes key = index.getKey(document);
            try (Value value = selected.forOverwrite(key, Type.ANY)) {
                if (value.delete()) {
                    value.announce(KeyEvent.generic("del"));
                    call.propagateDeletion(key);
                }
            }
        }
    }

    private void addAlias(Call call, Db db, boolean isIdempotent) {
        if (!context.getCatalog().hasAlias(call.arg(1))) {
            updateAlias(call);
        } else if (!isIdempotent) {
            throw SearchError.INDEX_EXISTS.create("Alias already exists");
        }
    }

    private void updateAlias(Call call) {
        IndexCatalog catalog = context.getCatalog();
        if (catalog.findByName(call.arg(2)) == null) {
            throw SearchError.INDEX_NOT_FOUND.create(
                    "Unknown index name (or name is an alias itself)");
        }
        if (catalog.findByName(call.arg(1)) != null) {
            throw SearchError.ALIAS_CONFLICT.create("Alias conflicts with an existing index name");
        }
        if (catalog.hasAlias(call.arg(1))) {
            var _ = context.findIndex(call, call.arg(1));
        }
        catalog.addAlias(call.arg(1), context.findIndex(call, call.arg(2)));
        call.propagateAsIs();
    }

    private void deleteAlias(Call call, Db db, boolean isIdempotent) {
        if (context.getCatalog().hasAlias(call.arg(1))) {
            var _ = context.findIndex(call, call.arg(1));
            context.getCatalog().removeAlias(call.arg(1));
            call.propagateAsIs();
        } else if (!isIdempotent) {
            throw new CommandException("Alias does not exist");
        }
    }
}
