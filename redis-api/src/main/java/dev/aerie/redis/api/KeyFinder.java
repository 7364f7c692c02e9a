package dev.aerie.redis.api;

import java.util.Set;

/** Finds the keys among a command's arguments, which may not be valid. */
@FunctionalInterface
public interface KeyFinder {
    /** Receives each key's index among the arguments. */
    @FunctionalInterface
    interface Found {
        void key(int index, Set<KeyFlag> flags);
    }

    /** Returns false if {@code args} are too malformed to locate the keys. */
    boolean findKeys(Args args, Found found);
}
