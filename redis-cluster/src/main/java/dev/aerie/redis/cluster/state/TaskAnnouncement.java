package dev.aerie.redis.cluster.state;

import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state of a primary's slot migration task, as its replicas receive it. */
public record TaskAnnouncement(SlotTransfer transfer, boolean isImport, TaskState state) {
    private static final int FIELD_COUNT = 6;

    /** Parses {@code id:source:target:operation:state:ranges}, or returns null if it is invalid. */
    public static @Nullable TaskAnnouncement parse(String text) {
        String[] fields = text.split(":", FIELD_COUNT + 1); // a later version may add fields
        if (fields.length < FIELD_COUNT
                || !Stream.of(fields).limit(3).allMatch(NodeNames::isId)
                || !fields[3].matches("(?i)import|migrate")) {
            return null;
        }
        Slots slots = Slots.parse(fields[5], ' ');
        return slots == null
                ? null
                : new TaskAnnouncement(
                        new SlotTransfer(fields[0], fields[1], fields[2], slots),
                        fields[3].equalsIgnoreCase("import"),
                        Objects.requireNonNullElse(TaskState.parse(fields[4]), TaskState.NONE));
    }

    public String getOperation() {
        return isImport ? "import" : "migrate";
    }

    public String format() {
        return String.join(
                ":",
                transfer.id(),
                transfer.sourceId(),
                transfer.targetId(),
                getOperation(),
                state.toString(),
                transfer.slots().format(' '));
    }
}
