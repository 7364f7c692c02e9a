package dev.aerie.redis.api.value;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;

/**
 * A sequence of strings, indexed from 0 at the left. A returned element is a view, valid until the
 * next call on this handle or its cursor, so a pop is {@link #peek} followed by {@link #drop}.
 *
 * <p>An index outside the list throws {@link IndexOutOfBoundsException}.
 */
public interface ListValue extends Value {
    /** The head (left) or tail (right) of a list. */
    enum End {
        LEFT,
        RIGHT
    }

    /**
     * An iterator positioned before its first element. A handle has one at a time; any other call
     * on the handle, and any write to the key, invalidates it.
     */
    interface Cursor {
        /** Steps to the next element, and returns false if there is none. */
        boolean next();

        /** Steps to the next element that equals this one, and returns false if there is none. */
        boolean nextEqual(Bytes element);

        ByteSource element();

        /** Writes the remaining elements to {@code reply} as strings, faster than one by one. */
        void sendRemaining(Reply reply);

        /** Returns the element's index from the left, regardless of the direction of iteration. */
        long index();
    }

    long size();

    ByteSource get(long index);

    /** The element at one end of a list that is not empty. */
    ByteSource peek(End end);

    void push(End end, Bytes element);

    /** Removes {@code count} elements at one end, or all if there are no more. */
    void drop(End end, long count);

    /** Moves the element at one end of this list, which is not empty, to an end of the target. */
    void transfer(End from, ListValue target, End to);

    void set(long index, Bytes element);

    /** Adds an element so that it has this index, which may be the list's size. */
    void insert(long index, Bytes element);

    /** Removes up to {@code limit} equal elements, nearest to an end first, and counts them. */
    long remove(Bytes element, End from, long limit);

    /** Iterates over at most {@code count} elements, starting at the end {@code from}. */
    Cursor walk(End from, long count);

    /** Iterates over {@code count} elements from left to right, starting at index {@code first}. */
    Cursor range(long first, long count);
}
