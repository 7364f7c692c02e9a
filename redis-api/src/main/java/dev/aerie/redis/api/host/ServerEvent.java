package dev.aerie.redis.api.host;

/** A change in the server's state that a module can subscribe to. */
public enum ServerEvent {
    /** The server has started to load a file or its primary's snapshot. */
    LOADING_STARTED,
    /** The load has ended. If it succeeded, its dataset is being served. */
    LOADING_ENDED,
    BECAME_REPLICA,
    BECAME_PRIMARY,
    /** The server is stopping, and has not unloaded any module yet. */
    SHUTDOWN
}
