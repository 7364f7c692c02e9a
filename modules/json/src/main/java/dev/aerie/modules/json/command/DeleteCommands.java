package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Cursor;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.path.Target;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Reply;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;

/** The commands that discard values: JSON.DEL, JSON.FORGET and JSON.CLEAR. */
final class DeleteCommands {
    private DeleteCommands() {}

    static void install(JsonCommands commands) {
        for (String name : List.of("json.del", "json.forget")) {
            commands.add(
                    JsonCommands.declareWrite(name, -2)
                            .notifies(KeyEvent.module("json.del"))
                            .summary(
                                    "Deletes the values at a path, and the key if that leaves an empty root.")
                            .syntax("key [path]"),
                    DeleteCommands::delete);
        }
        commands.add(
                JsonCommands.declareWrite("json.clear", -2)
                        .since("2.0.0")
                        .summary("Empties the containers at a path, and sets its numbers to 0.")
                        .syntax("key [path]"),
                DeleteCommands::clear);
    }

    private static void delete(Call call, Workspace workspace, Reply reply) {
        if (!workspace.open(call.arg(1), Db.Access.WRITE)) {
            reply.integer(0);
            return;
        }
        List<Location> locations =
                Targets.listOutermost(
                        workspace.locate(
                                workspace.compile(Workspace.getPathArgument(call, 2)), false));
        reply.integer(locations.size());
        if (!locations.isEmpty()
                && (locations.getFirst().size() == 0
                        || removeAll(locations, workspace.getCursor()))) {
            workspace.getDocument().delete();
        }
    }

    /**
     * Removes {@code locations}, which are in the order for editing, and returns whether the root
     * is now empty.
     */
    private static boolean removeAll(List<Location> locations, Cursor cursor) {
        for (int i = 0; i < locations.size(); ) {
            Location location = locations.get(i);
            int lastStep = location.size() - 1;
            cursor.seek(location, lastStep);
            if (location.isName(lastStep)) {
                cursor.removeMember(location.getName(lastStep));
                i++;
            } else {
                int size = cursor.getValue().getSize();
                var indexes = new TreeSet<Integer>();
                for (; i < locations.size() && isSibling(locations.get(i), location); i++) {
                    indexes.add(
                            ArrayCommands.clampIndex(locations.get(i).getIndex(lastStep), size));
                }
                cursor.removeElements(
                        index -> Objects.requireNonNullElse(indexes.ceiling(index), -1));
            }
        }
        return cursor.seek(locations.getFirst(), 0) && cursor.getValue().getSize() == 0;
    }

    private static boolean isSibling(Location location, Location other) {
        return location.size() == other.size()
                && location.countCommonSteps(other) >= other.size() - 1;
    }

    private static void clear(Call call, Workspace workspace, Reply reply) {
        if (call.count() > 3) {
            throw Errors.wrongArity(call.command());
        }
        workspace.openExisting(call.arg(1), Db.Access.WRITE);
        List<Target> targets =
                workspace.locate(workspace.compile(Workspace.getPathArgument(call, 2)), false);
        List<Location> locations =
                Targets.listOutermost(
                        targets.stream()
                                .filter(target ->
                                        isClearable(Objects.requireNonNull(target.value())))
                                .toList());
        reply.integer(locations.size());
        Cursor cursor = workspace.getCursor();
        for (Location location : locations) {
            cursor.seek(location);
            Node cleared =
                    cursor.getKind() == Kind.ARRAY
                            ? Node.EMPTY_ARRAY
                            : cursor.getKind() == Kind.OBJECT ? Node.EMPTY_OBJECT : Node.ZERO;
            if (location.size() == 0) {
                cursor.replaceDocument(workspace.getDocument(), cleared);
            } else {
                cursor.replace(cleared);
            }
        }
    }

    private static boolean isClearable(JsonValue value) {
        return value.getKind().isContainer()
                ? value.getSize() > 0
                : value.getKind().isNumber() && value.getDouble() != 0;
    }
}
