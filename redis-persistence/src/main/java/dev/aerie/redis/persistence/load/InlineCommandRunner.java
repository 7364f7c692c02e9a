package dev.aerie.redis.persistence.load;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.protocol.RequestParser;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.rdb.RdbException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the RESP commands between the keys of RDB data. Valkey's forkless full sync inserts them for
 * the writes to keys that it has already sent.
 */
public final class InlineCommandRunner implements AutoCloseable {
    private static final int MAX_SHOWN_NAME_BYTES = 128;

    private final CommandReplayer replayer;
    private final ReplayState replayState;
    private final Propagation propagation;
    private final ReplayErrorPolicy errorPolicy;
    private final Log log;
    private final RequestParser parser = new RequestParser();

    public InlineCommandRunner(
            CommandReplayer replayer,
            ReplayState replayState,
            Propagation propagation,
            ReplayErrorPolicy errorPolicy,
            Log log) {
        this.replayer = replayer;
        this.replayState = replayState;
        this.propagation = propagation;
        this.errorPolicy = errorPolicy;
        this.log = log;
        parser.setLimits(Integer.MAX_VALUE, true);
    }

    /**
     * Runs the command at the start of {@code input} in {@code database}, and returns its length.
     *
     * @throws RdbException {@link RdbException#INCOMPLETE} if {@code input} ends within it
     */
    int runCommand(Database database, Bytes input) {
        if (input.length() == 0) {
            throw RdbException.INCOMPLETE;
        }
        RdbException.check(input.byteAt(0) == '*', "An inline command is not a RESP array");
        int end =
                parser.parse(
                        input.array(),
                        input.offset(),
                        input.offset() + input.length(),
                        replayer.arguments());
        if (end == RequestParser.INCOMPLETE) {
            throw RdbException.INCOMPLETE;
        }
        RdbException.check(end != RequestParser.MALFORMED, "An inline command is malformed");
        Invocation call = replayer.bind();
        CommandEntry entry = resolveCommand(call);
        if (!entry.has(InternalFlag.BEGINS_TRANSACTION)
                && !entry.has(InternalFlag.EXECUTES_TRANSACTION)) {
            // A replay bypasses ACL, so a file must not reach commands such as CONFIG.
            if (!entry.has(Flag.WRITE) && !entry.has(Flag.MAY_REPLICATE)) {
                throw new RdbException("The inline command '" + entry.name() + "' is not a write");
            }
            call.client().selectDatabase(database);
            checkResult(entry, replay(call));
        }
        return end - input.offset();
    }

    private CommandEntry resolveCommand(Invocation call) {
        RdbException.check(call.count() > 0, "An inline command is empty");
        CommandEntry entry = call.entryIfKnown();
        if (entry == null) {
            Bytes name = call.arg(0).prefix(MAX_SHOWN_NAME_BYTES);
            throw new RdbException(
                    "Unknown inline command '" + log.userData(name.toString()) + "'");
        }
        if (!entry.acceptsArgumentCount(call.count())) {
            throw new RdbException(
                    "Wrong number of arguments for the inline command '" + entry.name() + "'");
        }
        return entry;
    }

    private @Nullable String replay(Invocation call) {
        replayState.begin(ReplayState.Source.LOG_FILE);
        propagation.setMuted(true);
        try {
            return replayer.run(call);
        } finally {
            propagation.setMuted(false);
            replayState.end();
        }
    }

    private void checkResult(CommandEntry entry, @Nullable String error) {
        if (error == null) {
            return;
        }
        String message =
                "The inline command '"
                        + entry.name()
                        + "' failed with '"
                        + log.userData(error)
                        + "'";
        if (errorPolicy.getBehavior() != ReplayErrorBehavior.IGNORE) {
            throw new RdbException(message);
        }
        log.warning(message);
    }

    @Override
    public void close() {
        replayer.close();
    }
}
