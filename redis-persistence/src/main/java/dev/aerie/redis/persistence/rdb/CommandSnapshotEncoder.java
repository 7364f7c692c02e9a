package dev.aerie.redis.persistence.rdb;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a snapshot as the commands that rebuild it, for {@code aof-use-rdb-preamble no} and for
 * slot migration.
 */
public final class CommandSnapshotEncoder implements SnapshotEncoder, ValueSink, CommandOutput {
    private static final int ITEMS_PER_COMMAND = 64;

    /** The longest argument that Redis accepts by default. */
    private static final int MAX_PAYLOAD_BYTES = 512 << 20;

    private static final int CRLF = '\r' | '\n' << Byte.SIZE;

    private final RdbOutput out;
    private final RdbFlavour flavour;
    private final boolean writesTimestamp;
    private final BytesBuilder key = new BytesBuilder();
    private final BytesBuilder digits = new BytesBuilder();

    private RdbOutput payload = new RdbOutput(0);
    private @Nullable RdbValueWriter payloadWriter;
    private boolean isPayloadTooLarge;
    private boolean usesRestore;
    private boolean isInsideValue;
    private boolean hasKey;
    private boolean isNoEvict;
    private int database = -1;
    private long expirationTime;
    private int rdbVersion;
    private long remainingItems;
    private long remainingItemsInCommand;
    private long remainingArgumentBytes;

    public CommandSnapshotEncoder(RdbOutput out, RdbFlavour flavour, boolean writesTimestamp) {
        this.out = out;
        this.flavour = flavour;
        this.writesTimestamp = writesTimestamp;
    }

    @Override
    public void begin(Store store, Map<String, String> aux, List<Bytes> libraries) {
        if (writesTimestamp) {
            out.putRaw(Bytes.of("#TS:" + aux.get("ctime") + "\r\n"));
        }
        for (Bytes source : libraries) {
            beginCommand("FUNCTION", 2);
            writeArgument(Bytes.of("LOAD"));
            writeArgument(source);
        }
    }

    @Override
    public ValueSink beginKey(SavedKey savedKey) {
        isInsideValue = true;
        if (savedKey.database() != database) {
            select(savedKey.database());
        }
        hasKey = true;
        key.clear().append(savedKey.name());
        expirationTime = savedKey.expirationTime();
        isNoEvict = savedKey.isNoEvict();
        rdbVersion = savedKey.getRdbVersion(flavour);
        return this;
    }

    /**
     * As {@link #beginKey}, but the value becomes one RESTORE command, which keeps its encoding.
     */
    public ValueSink beginRestoredKey(SavedKey savedKey) {
        usesRestore = true;
        return beginKey(savedKey);
    }

    @Override
    public ValueSink beginAuxiliaryRecord() {
        isInsideValue = true;
        select(0);
        resetSelectedDatabase(); // the record may have a SELECT of its own
        expirationTime = NO_DEADLINE;
        return this;
    }

    private void select(int index) {
        database = index;
        hasKey = false;
        beginCommand("SELECT", 1);
        writeArgument(index);
    }

    @Override
    public boolean isInsideValue() {
        return isInsideValue;
    }

    @Override
    public void resetSelectedDatabase() {
        database = -1;
    }

    @Override
    public boolean finish() {
        return false;
    }

    @Override
    public void write(ValuePart part) {
        if (!isPayloadTooLarge) {
            if (usesRestore) {
                part.writeRdb(getRestorePayload());
            } else {
                part.writeCommands(this);
            }
            isPayloadTooLarge = payload.size() > MAX_PAYLOAD_BYTES - DumpPayloads.FOOTER_BYTES;
        }
    }

    @Override
    public void end() {
        if (isPayloadTooLarge) {
            return; // the value stays incomplete, which fails the snapshot
        }
        if (payloadWriter != null) {
            writeRestore();
        }
        usesRestore = false;
        if (expirationTime != NO_DEADLINE) {
            beginCommand("PEXPIREAT", 1);
            writeArgument(expirationTime);
        }
        if (isNoEvict) {
            isNoEvict = false;
            writeLine('*', 4); // the key is not the first argument
            List.of(Bytes.of("BLESS"), Bytes.of("SET"), key, Bytes.of("NO-EVICT"))
                    .forEach(this::writeArgument);
        }
        isInsideValue = false;
    }

    @Override
    public @Nullable Bytes getKey() {
        return hasKey ? key : null;
    }

    @Override
    public boolean hasRdbTarget() {
        return usesRestore;
    }

    @Override
    public boolean hasCommandTarget() {
        return !usesRestore;
    }

    @Override
    public void beginCommand(String name, long argumentCount) {
        writeLine('*', (hasKey ? 2 : 1) + argumentCount);
        writeArgument(Bytes.of(name));
        if (hasKey) {
            writeArgument(key);
        }
    }

    @Override
    public void expectItems(long itemCount) {
        remainingItems = itemCount;
    }

    @Override
    public void beginItem(String name, int argumentCount) {
        if (remainingItemsInCommand == 0) {
            remainingItemsInCommand = Math.min(remainingItems, ITEMS_PER_COMMAND);
            remainingItems -= remainingItemsInCommand;
            beginCommand(name, remainingItemsInCommand * argumentCount);
        }
        remainingItemsInCommand--;
    }

    @Override
    public void writeArgument(ByteSource argument) {
        beginArgument(argument.length());
        writeArgumentPiece(argument);
    }

    @Override
    public void writeArgument(long number) {
        writeArgument(digits.clear().appendLong(number));
    }

    @Override
    public void writeScore(double score) {
        writeArgument(digits.clear().appendDouble(score));
    }

    @Override
    public void beginArgument(long length) {
        writeLine('$', length);
        remainingArgumentBytes = length;
    }

    @Override
    public void writeArgumentPiece(ByteSource piece) {
        out.putRaw(piece);
        remainingArgumentBytes -= piece.length();
        if (remainingArgumentBytes == 0) {
            out.putFixed(CRLF, 2);
        }
    }

    @Override
    public RdbValueOutput getRestorePayload() {
        if (payloadWriter == null) {
            payloadWriter = new RdbValueWriter(payload, rdbVersion);
        }
        return payloadWriter;
    }

    @Override
    public void writeRestore() {
        DumpPayloads.appendFooter(payload, rdbVersion);
        beginCommand("RESTORE", 2);
        writeArgument(0);
        writeArgument(Bytes.of(payload.array()).slice(0, payload.size()));
        payload = payload.size() > RdbOutput.CHUNK_BYTES ? new RdbOutput(0) : payload;
        payload.clear();
        payloadWriter = null;
    }

    private void writeLine(char marker, long number) {
        out.putByte(marker);
        out.putDecimal(number);
        out.putFixed(CRLF, 2);
    }
}
