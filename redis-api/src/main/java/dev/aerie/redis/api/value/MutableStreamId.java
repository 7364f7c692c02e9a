package dev.aerie.redis.api.value;

/** A reusable id, initially 0-0, for commands that must not allocate. */
public final class MutableStreamId extends StreamId {
    public MutableStreamId() {}

    public void set(long newMillis, long newSequence) {
        millis = newMillis;
        sequence = newSequence;
    }

    public void set(StreamId other) {
        set(other.millis, other.sequence);
    }

    /** Sets this to the successor of {@code other}, or returns false if there is none. */
    public boolean setAfter(StreamId other) {
        if (other.equals(MAX)) {
            return false;
        }
        set(other.sequence == -1 ? other.millis + 1 : other.millis, other.sequence + 1);
        return true;
    }

    /** Sets this to the predecessor of {@code other}, or returns false if there is none. */
    public boolean setBefore(StreamId other) {
        if (other.equals(MIN)) {
            return false;
        }
        set(other.sequence == 0 ? other.millis - 1 : other.millis, other.sequence - 1);
        return true;
    }
}
