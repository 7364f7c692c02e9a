package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Client;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The suspended clients that may continue. Their requests run later in the same iteration. */
public final class ResumeQueue {
    private final ReplyModes replyModes;
    private final ArrayDeque<Client> clients = new ArrayDeque<>();

    public ResumeQueue(ReplyModes replyModes) {
        this.replyModes = replyModes;
    }

    /** Continues {@code client}, whose command has now been answered, with its next request. */
    public void resume(Client client) {
        replyModes.afterWait(client);
        retry(client);
    }

    /** Continues {@code client} with the request that was deferred. */
    public void retry(Client client) {
        client.set(Client.Mode.SUSPENDED, false);
        clients.add(client);
    }

    boolean contains(Client client) {
        return clients.contains(client);
    }

    @Nullable Client poll() {
        return clients.poll();
    }
}
