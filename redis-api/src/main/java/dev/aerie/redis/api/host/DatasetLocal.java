package dev.aerie.redis.api.host;

/**
 * Module state with one instance for each dataset, which is the content of all databases.
 *
 * <p>An RDB file is loaded into a new dataset beside the one being served. If the load succeeds,
 * the new dataset replaces the old one together with its state; if not, it is discarded. So state
 * that is derived from keys, such as an index, always matches the keys that commands see.
 */
public interface DatasetLocal<S> {
    /** Returns the state of the dataset being served. Call it on the server's thread. */
    S get();
}
