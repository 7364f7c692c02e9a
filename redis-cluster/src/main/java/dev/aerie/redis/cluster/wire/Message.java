package dev.aerie.redis.cluster.wire;

/** One message on the cluster bus. */
public record Message(MessageType type, Header header, Body body) {}
