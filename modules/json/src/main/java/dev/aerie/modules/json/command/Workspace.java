package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Cursor;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.Evaluation;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.modules.json.path.Target;
import dev.aerie.modules.json.query.JsonDocuments;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BlockValue;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The open document of the running command, and the buffers that all commands reuse. A static path
 * is followed by one cursor, without the evaluator and its copies of pages.
 */
final class Workspace {
    static final Bytes ROOT_PATH = Bytes.of(".");

    private final BooleanSupplier createsParents;
    private final Cursor cursor = new Cursor();
    private final Location staticLocation = new Location();
    private final OperandParser operands = new OperandParser(this::getDb);
    private final Replies replies = new Replies(bytes -> getDb().reserveMemory(bytes));
    private @Nullable Call call;
    private @Nullable Db db;
    private @Nullable BlockValue document;
    private boolean hasMissingTargets;

    Workspace(BooleanSupplier createsParents) {
        this.createsParents = createsParents;
    }

    void begin(Call call, Db db) {
        this.call = call;
        this.db = db;
    }

    void end() {
        try {
            closeDocument();
        } finally {
            operands.close();
            replies.release();
            cursor.close();
        }
    }

    Db getDb() {
        return Objects.requireNonNull(db);
    }

    OperandParser getOperands() {
        return operands;
    }

    Replies getReplies() {
        return replies;
    }

    Cursor getCursor() {
        return cursor;
    }

    BlockValue getDocument() {
        return Objects.requireNonNull(document);
    }

    /** Returns the value of {@code json-auto-create-deep-paths}. */
    boolean createsParents() {
        return createsParents.getAsBoolean();
    }

    /** Opens {@code key} in place of any open document, and returns whether it exists. */
    boolean open(Bytes key, Db.Access access) {
        closeDocument();
        BlockValue opened;
        try {
            opened = getDb().open(key, JsonDocuments.TYPE, access);
        } catch (CommandException _) {
            throw new CommandException("Existing key has wrong Redis type");
        }
        document = opened;
        cursor.open(opened);
        return opened.exists();
    }

    void openExisting(Bytes key, Db.Access access) {
        if (!open(key, access)) {
            throw JsonErrors.missingKey();
        }
    }

    private void closeDocument() {
        BlockValue closed = document;
        if (closed != null) {
            document = null;
            closed.close();
        }
    }

    /** Returns the argument at {@code index}, or the legacy root path if there is none. */
    static Bytes getPathArgument(Call call, int index) {
        return index < call.count() ? call.arg(index) : ROOT_PATH;
    }

    /** Compiles a path, which is valid until the next call. */
    JsonPath compile(Bytes text) {
        cursor.forgetPosition();
        return JsonPath.compile(text, staticLocation, getDb().isReplaying());
    }

    /** Returns the results of {@code path}, which are valid until the cursor moves or edits. */
    List<JsonValue> evaluate(JsonPath path) {
        Location location = path.getLocation();
        if (location == null) {
            return path.evaluate(Node.readRoot(getDocument()), createEvaluation());
        }
        return cursor.seek(location) ? List.of(cursor.getValue()) : List.of();
    }

    /** As {@link #evaluate}, for a command that rejects projections. */
    List<JsonValue> select(Bytes pathText) {
        JsonPath path = compile(pathText);
        path.requireSelection();
        return evaluate(path);
    }

    /**
     * As {@link JsonPath#locate}. The targets' values are valid until the cursor moves or edits.
     */
    List<Target> locate(JsonPath path, boolean includesMissing) {
        hasMissingTargets = false;
        Location location = path.getLocation();
        if (location != null && cursor.seek(location)) {
            return List.of(new Target(location, cursor.getValue()));
        }
        return location != null && !includesMissing
                ? List.of()
                : path.locate(
                        Node.readRoot(getDocument()),
                        () -> {
                            hasMissingTargets = true;
                            return includesMissing;
                        },
                        createEvaluation());
    }

    /**
     * Returns whether the last {@link #locate} has met a missing target. What the call does to that
     * depends on {@code json-auto-create-deep-paths}, so it must be propagated as its effects.
     */
    boolean hasMissingTargets() {
        return hasMissingTargets;
    }

    /**
     * A replayed command has succeeded before, on a document that may have been stored differently.
     */
    Evaluation createEvaluation() {
        return new Evaluation(
                getDb().isReplaying() ? 1L << 48 : getDocument().memoryUsage(),
                getDb()::reserveMemory);
    }

    /**
     * Charges the memory budget for writing the call's arguments to {@code targetCount} locations.
     */
    void reserveForTargets(int targetCount) {
        Call current = Objects.requireNonNull(call);
        for (int i = 3; targetCount > 1 && i < current.count(); i++) {
            getDb().reserveMemory((long) targetCount * current.arg(i).length());
        }
    }

    /** Starts an effect on one location of the open document, in place of the call. */
    Effect propagate(String commandName, Location location) {
        return Objects.requireNonNull(call)
                .propagate(commandName)
                .add(getDocument().key())
                .add(location.toPath());
    }
}
