package dev.aerie.redis.cluster.wire;

import org.jspecify.annotations.Nullable;

/**
 * The header of a cluster bus message, which describes its sender. A replica gives its primary's
 * slots and config epoch.
 *
 * @param address with an empty IP unless the sender announces one
 * @param primary the id of the node that it follows, or null for a primary
 * @param flags {@link NodeFlags}
 * @param paused whether it has paused writes for a manual failover, so that its offset is final
 * @param forced whether it asks for votes although its primary has not failed
 */
public record Header(
        String sender,
        Address address,
        @Nullable String primary,
        int flags,
        long currentEpoch,
        long configEpoch,
        Slots slots,
        long offset,
        boolean clusterIsUp,
        boolean paused,
        boolean forced) {}
