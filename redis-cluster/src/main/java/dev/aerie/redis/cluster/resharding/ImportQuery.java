package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.protocol.ReplyReader;
import dev.aerie.redis.replication.replica.PrimaryInputBuffer;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks the target of a handoff for the state of its import, with CLUSTER MIGRATION STATUS. */
final class ImportQuery {
    private static final long TIMEOUT_MILLIS = 2_000;
    private static final int MAX_LINE_BYTES = 4096;

    private final NodeChannel channel;
    private final Consumer<Boolean> callback;
    private boolean isAuthenticated;

    ImportQuery(NodeChannel channel, String secret, String taskId, Consumer<Boolean> callback) {
        this.channel = channel;
        this.callback = callback;
        channel.sendAuth(secret);
        channel.sendCluster(List.of("MIGRATION", "STATUS", "ID", taskId));
    }

    /** Returns whether the query is over. It has then passed on whether the import has ended. */
    boolean poll() {
        boolean hasImportEnded = false;
        try {
            Result reply = readReply();
            if (reply == null) {
                channel.checkAlive(TIMEOUT_MILLIS);
                return false;
            }
            hasImportEnded =
                    reply instanceof Result.Array(List<Result> tasks)
                            && tasks.stream().allMatch(ImportQuery::hasEnded);
        } catch (IOException _) {
            // The handoff asks again.
        }
        close();
        callback.accept(hasImportEnded);
        return true;
    }

    private @Nullable Result readReply() throws IOException {
        isAuthenticated = isAuthenticated || channel.pollStatus("AUTH", "OK");
        PrimaryInputBuffer input = channel.input();
        return isAuthenticated
                ? new ReplyReader(
                                Bytes.of(input.array()).slice(input.start(), input.end()),
                                MAX_LINE_BYTES)
                        .readReply()
                : null;
    }

    private static boolean hasEnded(Result task) {
        if (!(task instanceof Result.Array(List<Result> fields))) {
            return false;
        }
        int index = fields.indexOf(new Result.Bulk(Bytes.of("state")));
        TaskState state =
                index >= 0
                                && index + 1 < fields.size()
                                && fields.get(index + 1) instanceof Result.Bulk(Bytes label)
                        ? TaskState.parse(label.toLatin1())
                        : null;
        return state != null && !state.mayTakeOver();
    }

    void close() {
        channel.close();
    }
}
