package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Cursor;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.document.Node;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Objects;

/**
 * Applies a JSON merge patch (RFC 7396) member by member, so it touches only what the patch names.
 */
final class MergePatch {
    private MergePatch() {}

    /**
     * Merges {@code patch} into the value at {@code location}, which exists, and is used as a
     * stack.
     */
    static void apply(Node patch, Location location, Cursor cursor) {
        int depth = location.size();
        cursor.seek(location, depth);
        if (patch.getKind() != Kind.OBJECT) {
            cursor.replace(patch);
            return;
        }
        if (cursor.getKind() != Kind.OBJECT) {
            cursor.replace(Node.EMPTY_OBJECT);
        }
        for (Node.NodeChildren members = patch.iterate(0); members.advance(); ) {
            Bytes name = Objects.requireNonNull(members.getName());
            Node value = members.getValue();
            location.addName(name);
            if (value.getKind() == Kind.NULL) {
                cursor.seek(location, depth);
                cursor.removeMember(name);
            } else {
                if (!cursor.seek(location, depth + 1)) {
                    cursor.seek(location, depth);
                    cursor.addMember(name, Node.NULL);
                }
                apply(value, location, cursor);
            }
            location.removeLast();
        }
    }
}
