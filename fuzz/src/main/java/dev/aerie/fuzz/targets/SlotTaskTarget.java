package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * A slot migration task that a replica accepts from its primary can be formatted, and parsed again.
 */
final class SlotTaskTarget implements Target {
    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("slot-task");
    }

    @Override
    public boolean run(byte[] input) {
        TaskAnnouncement task = TaskAnnouncement.parse(Bytes.of(input).toLatin1());
        if (task != null) {
            checkEqual(
                    Optional.of(task),
                    Optional.ofNullable(TaskAnnouncement.parse(task.format())),
                    "the task changes in a round trip");
        }
        return task != null;
    }
}
