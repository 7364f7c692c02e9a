package dev.aerie.redis.cluster.node;

import dev.aerie.redis.cluster.state.Node;

/**
 * The values of {@code cluster-preferred-endpoint-type}: the host that redirections and slot maps
 * give.
 */
public enum EndpointType {
    IP,
    HOSTNAME,
    /** The host that they already use, as behind a load balancer. */
    UNKNOWN_ENDPOINT;

    public String getHost(Node node) {
        return switch (this) {
            case IP -> node.address().ip();
            case HOSTNAME -> node.hostname().isEmpty() ? "?" : node.hostname();
            case UNKNOWN_ENDPOINT -> "";
        };
    }
}
