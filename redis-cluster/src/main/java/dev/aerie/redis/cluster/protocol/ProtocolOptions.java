package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.wire.Address;

/**
 * The settings that the protocol follows.
 *
 * @param address with an empty IP if that is to be learned from other nodes
 * @param maxDataAgeMillis how far behind a replica may be, and still start an election
 * @param migrationBarrier how many working replicas a primary keeps when one leaves for another
 */
public record ProtocolOptions(
        Address address,
        String hostname,
        String nodeName,
        long nodeTimeoutMillis,
        long pingIntervalMillis,
        long maxDataAgeMillis,
        int migrationBarrier,
        boolean allowsReplicaMigration,
        boolean requiresFullCoverage,
        boolean neverFailsOver) {}
