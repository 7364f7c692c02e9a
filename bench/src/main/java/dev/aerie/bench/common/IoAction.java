package dev.aerie.bench.common;

import java.io.IOException;

/** A {@link Runnable} that may throw {@link IOException}. */
@FunctionalInterface
public interface IoAction {
    void run() throws IOException;
}
