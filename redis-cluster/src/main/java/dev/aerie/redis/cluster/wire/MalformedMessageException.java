package dev.aerie.redis.cluster.wire;

/** The bytes received on a cluster bus link are not a valid message. */
public final class MalformedMessageException extends Exception {
    MalformedMessageException(String cause) {
        super(cause, null, false, false);
    }
}
