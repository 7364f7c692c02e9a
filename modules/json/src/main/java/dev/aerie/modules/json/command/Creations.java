package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Cursor;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.Target;
import dev.aerie.modules.json.text.JsonWriter;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Creates missing members and the objects above them, for {@code json-auto-create-deep-paths}. What
 * it creates is propagated member by member, so that the replay does not depend on that setting.
 */
final class Creations {
    private Creations() {}

    /**
     * Returns the locations at which to create {@code leaf}, the shallowest first, or throws if one
     * cannot be.
     *
     * @param replacesExisting whether the existing targets will be replaced, with all below them
     * @param isTooDeep tests the number of containers above a leaf
     */
    static List<Location> plan(
            List<Target> targets,
            JsonValue leaf,
            boolean replacesExisting,
            IntPredicate isTooDeep) {
        Set<Location> planned = Collections.newSetFromMap(new IdentityHashMap<>());
        var ancestors = new ArrayDeque<Target>();
        for (Target target : targets.stream().sorted(Targets.EDITING_ORDER.reversed()).toList()) {
            Location location = target.location();
            while (!ancestors.isEmpty() && !location.startsWith(ancestors.getFirst().location())) {
                ancestors.removeFirst();
            }
            Target ancestor = ancestors.peekFirst();
            if (ancestor != null
                    && (ancestor.value() != null
                            || ancestor.location().size() == location.size())) {
                continue;
            }
            if (target.value() == null) {
                if (isTooDeep.test(location.size())) {
                    throw JsonErrors.tooDeep();
                }
                if (ancestor != null) {
                    requireObjectsAlong(leaf, location, ancestor.location().size());
                }
                planned.add(location);
            }
            if (target.value() == null || replacesExisting) {
                ancestors.addFirst(target);
            }
        }
        return targets.stream()
                .map(Target::location)
                .filter(planned::contains)
                .sorted(Comparator.comparingInt(Location::size))
                .toList();
    }

    /**
     * Checks that a new {@code leaf}, at the first {@code leafDepth} steps of {@code location}, can
     * hold another there.
     */
    private static void requireObjectsAlong(JsonValue leaf, Location location, int leafDepth) {
        JsonValue value = leaf;
        for (int step = leafDepth; step < location.size() && value != null; step++) {
            if (value.getKind() != Kind.OBJECT) {
                throw Errors.of("bad object type");
            }
            value = value.getMember(location.getName(step));
        }
    }

    static void apply(List<Location> locations, Node leaf, Workspace workspace) {
        if (locations.isEmpty()) {
            return;
        }
        Cursor cursor = workspace.getCursor();
        if (!workspace.getDocument().exists()) {
            cursor.replaceDocument(workspace.getDocument(), Node.EMPTY_OBJECT);
            workspace.propagate("JSON.SET", new Location()).add("{}");
        }
        Bytes leafText = JsonWriter.toText(leaf);
        for (Location location : locations) {
            int lastStep = location.size() - 1;
            for (int step = 0; step < lastStep; step++) {
                if (!cursor.seek(location, step + 1) && cursor.seek(location, step)) {
                    cursor.addMember(location.getName(step), Node.EMPTY_OBJECT);
                    workspace.propagate("JSON.SET", location.copyPrefix(step + 1)).add("{}");
                }
            }
            if (cursor.seek(location, location.size())) {
                cursor.replace(leaf);
            } else if (cursor.seek(location, lastStep)) {
                cursor.addMember(location.getName(lastStep), leaf);
            }
            workspace.propagate("JSON.SET", location).add(leafText);
        }
    }
}
