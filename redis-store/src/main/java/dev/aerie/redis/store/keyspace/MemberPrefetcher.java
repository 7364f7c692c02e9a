package dev.aerie.redis.store.keyspace;

/** Prefetches members in values of an encoding whose lookups take steps of their own. */
public interface MemberPrefetcher {
    /** The most members that are added before {@link #prefetch}. */
    int CAPACITY = 64;

    void add(long body, long memberHash);

    /** Adds the position of {@code score}, unless that is NaN. */
    void addScore(long body, double score);

    /** Adds the position of {@code rank}, unless the value has no such rank. */
    void addRank(long body, long rank);

    /** Loads the added members into the CPU cache, and forgets them. */
    void prefetch();
}
