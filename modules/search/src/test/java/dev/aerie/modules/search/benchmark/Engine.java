package dev.aerie.modules.search.benchmark;

import java.time.Duration;

/** What the benchmark measures. Operations may be pipelined until {@link #finish}. */
interface Engine {
    /** Adds or replaces a document. Every later search must see it. */
    void write(Corpus.Product product) throws Exception;

    /** Finds the keys of the ten best matches, and the exact number of matches. */
    void search(Corpus.Search search) throws Exception;

    /** Completes all operations, and returns the total number of matches since the last call. */
    long finish() throws Exception;

    /** Prepares for a phase without writes. */
    void optimize() throws Exception;

    /** Returns the CPU time of the engine's process, with all its threads. */
    Duration getCpuTime();
}
