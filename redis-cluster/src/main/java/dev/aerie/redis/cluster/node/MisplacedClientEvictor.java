package dev.aerie.redis.cluster.node;

import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.pubsub.PubSub;
import dev.aerie.redis.store.key.HashSlots;

/** Ends the blocked calls and shard subscriptions whose slots this node no longer serves. */
final class MisplacedClientEvictor {
    private final ClusterProtocol protocol;
    private final SlotRouter router;
    private final BlockedClients blockedClients;
    private final PubSub pubSub;
    private final ClientRegistry clients;

    /** The slots of this node's shard when its subscribers were last checked. */
    private Slots lastShardSlots = Slots.NONE;

    MisplacedClientEvictor(
            ClusterProtocol protocol,
            SlotRouter router,
            BlockedClients blockedClients,
            PubSub pubSub,
            ClientRegistry clients) {
        this.protocol = protocol;
        this.router = router;
        this.blockedClients = blockedClients;
        this.pubSub = pubSub;
        this.clients = clients;
    }

    void evictMisplacedClients() {
        for (Invocation call : blockedClients.getBlockedCalls()) {
            String error = router.route(call, call.client());
            // During a slot migration, clients stay blocked: the key may still be written here.
            if (error != null && !error.startsWith("ASK") && !error.equals(SlotRouter.TRY_AGAIN)) {
                blockedClients.unblock(call.client(), error);
            }
        }
        Slots shardSlots = protocol.myself().primaryOrSelf().slots();
        if (!lastShardSlots.minus(shardSlots).isEmpty()) {
            pubSub.dropShardChannels(
                    clients.all(), channel -> !shardSlots.contains(HashSlots.of(channel)));
        }
        lastShardSlots = shardSlots;
    }
}
