package dev.aerie.redis.core.keyspace;

import dev.aerie.redis.api.bytes.Bytes;

/** A key with the index of its database. */
public record DatabaseKey(int database, Bytes key) {}
