package dev.aerie.redis.core.propagation;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** The state of one sink's stream: its selected database, and whether a transaction is open. */
final class SinkState {
    private static final byte[] MULTI = "*1\r\n$5\r\nMULTI\r\n".getBytes(US_ASCII);
    private static final byte[] EXEC = "*1\r\n$4\r\nEXEC\r\n".getBytes(US_ASCII);
    private static final int UNKNOWN = -1;

    final PropagationSink.Target target;
    final PropagationSink sink;
    private final CommandBuffer selectCommand = new CommandBuffer();
    private int selectedDatabase = UNKNOWN;
    private boolean inUnit;
    private boolean inTransaction;

    SinkState(PropagationSink.Target target, PropagationSink sink) {
        this.target = target;
        this.sink = sink;
    }

    void reselect() {
        selectedDatabase = UNKNOWN;
    }

    /**
     * Starts a command, which the caller appends. The first of a unit says whether others may
     * follow.
     */
    void beginCommand(int database, boolean isSingleCommand) {
        if (!inUnit) {
            inUnit = true;
            inTransaction = !isSingleCommand;
            sink.beginUnit();
            if (inTransaction) {
                sink.append(MULTI, 0, MULTI.length);
            }
        }
        if (database != selectedDatabase) {
            selectedDatabase = database;
            selectCommand.clear();
            selectCommand.begin("SELECT").add(database);
            sink.append(selectCommand.array(), 0, selectCommand.size());
        }
    }

    /** Leaves an open transaction without its EXEC, so that a reader discards it. */
    void abandonUnit() {
        inUnit = false;
    }

    /** Returns whether the unit had anything for this sink. */
    boolean endUnit(boolean byCommand) {
        if (!inUnit) {
            return false;
        }
        inUnit = false;
        if (inTransaction) {
            sink.append(EXEC, 0, EXEC.length);
        }
        sink.endUnit(byCommand);
        return true;
    }
}
