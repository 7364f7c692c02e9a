package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.protocol.ArgumentSink;
import dev.aerie.redis.protocol.RequestParser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The key names that a growing buffer of RESP commands writes, in any database. */
final class WrittenKeys implements ArgumentSink, Args {
    private final CommandTable commands;
    private final RequestParser parser = new RequestParser();
    private final List<Bytes> arguments = new ArrayList<>();
    private final Set<Bytes> keys = new HashSet<>();
    private boolean writesAllKeys;
    private boolean foundKey;
    private int scannedBytes;

    WrittenKeys(CommandTable commands) {
        this.commands = commands;
        parser.setLimits(Integer.MAX_VALUE, true);
    }

    boolean contains(Bytes key) {
        return writesAllKeys || keys.contains(key);
    }

    void scanCommands(byte[] resp, int size) {
        while (scannedBytes < size && !writesAllKeys) {
            scannedBytes = parser.parse(resp, scannedBytes, size, this);
            if (arg(0).byteAt(0) != '#' && !isFraming(commands.findDeclared(arg(0)))) {
                addKeys(commands.resolveReplayed(this));
            }
        }
    }

    /** Whether {@code entry} is one of the commands that propagation adds around writes. */
    private static boolean isFraming(@Nullable CommandEntry entry) {
        return entry != null
                && (entry.has(InternalFlag.SELECTS_DATABASE)
                        || entry.has(InternalFlag.BEGINS_TRANSACTION)
                        || entry.has(InternalFlag.EXECUTES_TRANSACTION));
    }

    private void addKeys(@Nullable CommandEntry entry) {
        foundKey = false;
        if (entry != null) {
            entry.command()
                    .keyFinder()
                    .findKeys(
                            this,
                            (index, _) -> {
                                keys.add(arg(index).copy());
                                foundKey = true;
                            });
        }
        writesAllKeys |= !foundKey; // such as FLUSHALL
    }

    @Override
    public void clear() {
        arguments.clear();
    }

    @Override
    public void add(byte[] array, int offset, int length) {
        arguments.add(Bytes.of(array).slice(offset, offset + length));
    }

    @Override
    public int count() {
        return arguments.size();
    }

    @Override
    public Bytes arg(int index) {
        return arguments.get(index);
    }
}
