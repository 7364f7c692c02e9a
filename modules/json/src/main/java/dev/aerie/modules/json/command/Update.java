package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Cursor;
import dev.aerie.modules.json.document.Encoding;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.modules.json.path.Target;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A change to each value of one kind that a path matches. All are checked before the first is
 * changed.
 */
abstract class Update {
    /**
     * The results of an update.
     *
     * @param values one for each match, or null where it has another kind
     * @param last that of the last change, which is the reply to a legacy path
     */
    record Results(List<@Nullable JsonValue> values, @Nullable JsonValue last, int updateCount) {
        /**
         * Replies with the results, or throws if a legacy path has matched nothing of the right
         * kind.
         */
        void write(
                JsonPath path,
                String wrongKindText,
                Reply reply,
                BiConsumer<JsonValue, Reply> valueWriter) {
            if (!path.isLegacy()) {
                Replies.writeEach(values, reply, valueWriter);
            } else if (updateCount == 0) {
                throw JsonErrors.missingPathOr(wrongKindText);
            } else {
                Replies.writeOrNull(last, reply, valueWriter);
            }
        }
    }

    abstract boolean accepts(Kind kind);

    /**
     * Returns the initial value of a missing member under {@code json-auto-create-deep-paths}, or
     * null.
     */
    @Nullable Node getSeed() {
        return null;
    }

    /** Returns whether a change can move other targets, which then decides their order. */
    boolean shiftsElements() {
        return false;
    }

    /**
     * Throws if {@code value} cannot be changed. It is called for each target, in the order of the
     * matches.
     */
    void check(Location location, JsonValue value) {}

    /** Changes the value at the cursor, and returns the result for the reply. */
    abstract @Nullable JsonValue apply(Cursor cursor);

    /**
     * Runs the update on the open document. The arguments after the path start at {@code
     * firstOperandIndex}.
     */
    final Results run(JsonPath path, int firstOperandIndex, Call call, Workspace workspace) {
        Node seed = workspace.createsParents() ? getSeed() : null;
        List<Target> targets = workspace.locate(path, seed != null);
        List<Integer> accepted = new ArrayList<>(targets.size());
        for (int i = 0; i < targets.size(); i++) {
            JsonValue value = Objects.requireNonNullElse(targets.get(i).value(), seed);
            if (accepts(value.getKind())) {
                check(targets.get(i).location(), value);
                accepted.add(i);
            }
        }
        workspace.reserveForTargets(accepted.size());
        boolean declaresEffects = workspace.hasMissingTargets() && getSeed() != null;
        if (seed != null) {
            int seedDepth = seed.getKind().isContainer() ? 1 : 0;
            List<Location> creations =
                    Creations.plan(
                            targets,
                            seed,
                            false,
                            parentCount -> parentCount + seedDepth > Encoding.MAX_DEPTH);
            Creations.apply(creations, seed, workspace);
        }
        if (shiftsElements()) {
            accepted.sort(Comparator.comparing(targets::get, Targets.EDITING_ORDER));
        }
        List<@Nullable JsonValue> values =
                Arrays.<@Nullable JsonValue>asList(new @Nullable JsonValue[targets.size()]);
        JsonValue last = null;
        for (int index : accepted) {
            Location location = targets.get(index).location();
            workspace.getCursor().seek(location);
            last = apply(workspace.getCursor());
            values.set(index, last);
            if (declaresEffects) {
                workspace
                        .propagate(call.arg(0).toString(), location)
                        .add(call, firstOperandIndex, call.count());
            }
        }
        return new Results(values, last, accepted.size());
    }
}
