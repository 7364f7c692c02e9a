package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Cursor;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.modules.json.path.Target;
import dev.aerie.modules.json.text.JsonWriter;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BlockValue;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The locations to which JSON.SET, JSON.MSET or JSON.MERGE writes one value.
 *
 * @param updates those that exist, or the root
 * @param addition one whose last name is added to its parent, if that is an object without it
 * @param creations those for {@link Creations}
 * @param dependsOnSetting whether {@code json-auto-create-deep-paths} decides which are written
 */
record Assignment(
        List<Location> updates,
        @Nullable Location addition,
        List<Location> creations,
        boolean dependsOnSetting) {
    static final Assignment NONE = new Assignment(List.of(), null, List.of(), false);

    enum Mode {
        SET,
        IF_MISSING,
        IF_PRESENT,
        MERGE
    }

    /**
     * Finds the locations in the open document for {@code value}, the last parsed operand. It
     * writes nothing.
     */
    static Assignment prepare(JsonPath path, Node value, Mode mode, Workspace workspace) {
        boolean exists = workspace.getDocument().exists();
        Location location = path.getLocation();
        if (!exists && mode == Mode.IF_PRESENT) {
            return NONE;
        }
        if (location != null && path.isRoot()) {
            return exists && mode == Mode.IF_MISSING
                    ? NONE
                    : new Assignment(List.of(location), null, List.of(), false);
        }
        if (!exists) {
            return prepareNewDocument(path, workspace);
        }
        boolean createsParents = workspace.createsParents() && mode != Mode.IF_PRESENT;
        List<Target> targets = workspace.locate(path, createsParents);
        workspace.reserveForTargets(targets.size());
        List<Location> updates =
                switch (mode) {
                    case IF_MISSING -> List.of();
                    case MERGE -> Targets.listExisting(targets);
                    case SET, IF_PRESENT -> Targets.listOutermost(targets);
                };
        if (targets.isEmpty()
                ? mode != Mode.IF_PRESENT
                : mode == Mode.IF_MISSING && !createsParents) {
            Location creatable = requireCreatable(path, !targets.isEmpty());
            return createsParents || !creatable.isName(creatable.size() - 1)
                    ? NONE
                    : new Assignment(List.of(), creatable, List.of(), false);
        }
        boolean dependsOnSetting = workspace.hasMissingTargets() && mode != Mode.IF_PRESENT;
        if (!createsParents) {
            return new Assignment(updates, null, List.of(), dependsOnSetting);
        }
        boolean replaces =
                mode == Mode.SET || (mode == Mode.MERGE && value.getKind() != Kind.OBJECT);
        return new Assignment(
                updates,
                null,
                Creations.plan(targets, value, replaces, workspace.getOperands()::isTooDeep),
                dependsOnSetting);
    }

    private static Assignment prepareNewDocument(JsonPath path, Workspace workspace) {
        Location location = path.getLocation();
        if (workspace.createsParents()) {
            path.requireSelection();
        }
        if (!workspace.createsParents()
                || location == null
                || !IntStream.range(0, location.size()).allMatch(location::isName)) {
            throw Errors.of("new objects must be created at the root");
        }
        if (workspace.getOperands().isTooDeep(location.size())) {
            throw JsonErrors.tooDeep();
        }
        return new Assignment(List.of(), null, List.of(location), true);
    }

    /**
     * Returns the location of a path that has nothing to update, or throws if no write could add
     * it.
     */
    static Location requireCreatable(JsonPath path, boolean hasMatch) {
        Location location = path.getLocation();
        if (location == null) {
            throw Errors.of("wrong static path");
        }
        if (!hasMatch && !location.isName(location.size() - 1)) {
            throw Errors.of("array index out of range");
        }
        return location;
    }

    /**
     * Writes {@code value}, and returns whether the reply is OK and not null. A location at which
     * it would nest too deeply is skipped.
     *
     * @param declaresEffects whether to propagate each write, whatever {@code dependsOnSetting} is
     */
    boolean apply(Node value, Mode mode, boolean declaresEffects, Workspace workspace) {
        Bytes effectText = declaresEffects || dependsOnSetting ? JsonWriter.toText(value) : null;
        if (addition != null) {
            boolean isAdded = add(addition, value, mode, workspace);
            if (isAdded && effectText != null) {
                workspace.propagate("JSON.SET", addition).add(effectText);
            }
            return isAdded;
        }
        Creations.apply(creations, value, workspace);
        int updateCount = 0;
        for (int i = 0; i < updates.size(); i++) {
            if (update(updates.get(i), value, mode, workspace)) {
                updateCount++;
                if (effectText != null) {
                    workspace
                            .propagate(
                                    mode == Mode.MERGE ? "JSON.MERGE" : "JSON.SET", updates.get(i))
                            .add(effectText);
                }
            }
        }
        return updateCount + creations.size() > 0
                && (mode == Mode.MERGE || updateCount == updates.size());
    }

    private static boolean update(Location location, Node value, Mode mode, Workspace workspace) {
        Cursor cursor = workspace.getCursor();
        BlockValue document = workspace.getDocument();
        if (location.size() == 0
                && (mode != Mode.MERGE || !document.exists() || value.getKind() != Kind.OBJECT)) {
            cursor.replaceDocument(document, value);
        } else if (workspace.getOperands().isTooDeep(location.size()) || !cursor.seek(location)) {
            return false;
        } else if (mode == Mode.MERGE) {
            MergePatch.apply(value, location.copyPrefix(location.size()), cursor);

        } else {
            cursor.replace(value);
        }
        return true;
    }

    private static boolean add(Location location, Node value, Mode mode, Workspace workspace) {
        Cursor cursor = workspace.getCursor();
        int lastStep = location.size() - 1;
        Bytes name = location.getName(lastStep);
        if (!cursor.seek(location, lastStep)) {
            return false;
        }
        boolean isTooDeep = workspace.getOperands().isTooDeep(location.size());
        if (isTooDeep && mode == Mode.MERGE) {
            throw JsonErrors.tooDeep();
        }
        if (isTooDeep
                || cursor.getKind() != Kind.OBJECT
                || cursor.getValue().getMember(name) != null) {
            return false;
        }
        cursor.addMember(name, value);
        return true;
    }
}
