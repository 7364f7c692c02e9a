package dev.aerie.bench.soak;

/** The resource usage of a process at one point in time. */
record ResourceSample(long residentBytes, long descriptorCount, long threadCount) {}
