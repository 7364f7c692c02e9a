package dev.aerie.redis.cluster.wire;

/** The message types of the cluster bus. Each ordinal is the type's number on the wire. */
public enum MessageType {
    PING("ping"),
    PONG("pong"),
    MEET("meet"),
    FAIL("fail"),
    PUBLISH("publish"),
    VOTE_REQUEST("auth-req"),
    VOTE("auth-ack"),
    UPDATE("update"),
    PAUSE_REQUEST("mfstart"),
    MODULE("module"),
    SHARD_PUBLISH("publishshard");

    private final String label;

    MessageType(String label) {
        this.label = label;
    }

    /** As CLUSTER INFO names it. */
    public String label() {
        return label;
    }
}
