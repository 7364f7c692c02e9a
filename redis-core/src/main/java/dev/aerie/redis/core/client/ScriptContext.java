package dev.aerie.redis.core.client;

import dev.aerie.redis.api.Reply;

/** The script that makes a call, as the command processor uses it. */
public interface ScriptContext {
    /** Where the command's reply goes, in place of a client's output. */
    Reply reply();

    /** Replaces whatever the command has replied so far with an error. */
    void fail(String error);

    /** Returns the Unix time in microseconds, which is frozen during a script. */
    long unixMicros();

    /** Runs {@code action} once, when the running script ends. */
    void onEnd(Runnable action);
}
