package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Link;

/**
 * Opens links. Their messages go to {@link ClusterProtocol#receive}, and their ends to {@link
 * ClusterProtocol#onClosed}.
 */
@FunctionalInterface
public interface Network {
    Link connect(String ip, int busPort);
}
