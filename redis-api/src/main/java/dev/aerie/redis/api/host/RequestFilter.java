package dev.aerie.redis.api.host;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;

/**
 * Inspects, rewrites or rejects the commands of clients and scripts, before the server looks them
 * up and checks permissions. It does not see replayed commands or those of {@link Host#invoke}.
 */
@FunctionalInterface
public interface RequestFilter {
    /** A command that is being filtered. Its arguments are copies, and may be retained. */
    interface Request extends Args {
        Caller getCaller();

        /** Returns a modifiable copy of all arguments, starting with the command's name. */
        List<Bytes> getArguments();

        /**
         * Replaces all arguments, including the command's name, for later filters and the server.
         */
        void setArguments(List<Bytes> arguments);
    }

    /**
     * Filters {@code request}, which is valid only during this call. It must not call the server,
     * except through {@link Host#execute}. A command that the server postpones, as during CLIENT
     * PAUSE, is filtered again from its original arguments.
     *
     * @throws dev.aerie.redis.api.CommandException to reject the command. Any other exception also
     *     rejects it, and is logged.
     */
    void filter(Request request);
}
