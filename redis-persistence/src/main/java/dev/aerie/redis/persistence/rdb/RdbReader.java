package dev.aerie.redis.persistence.rdb;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.RdbDecoders;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.RdbVersions;
import dev.aerie.redis.store.rdb.ValueDecoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes an RDB file into databases incrementally, from input that may arrive in any fragments.
 * Errors are {@link RdbException}s that name the offset and the key.
 */
public final class RdbReader {
    /** The state after a slice. */
    public enum Progress {
        /** Another slice can follow at once. */
        IN_PROGRESS,
        /** More bytes are needed. */
        NEEDS_INPUT,
        DONE
    }

    /** Receives the loaded keys. */
    public interface Destination {
        Database getDatabase(int index);

        /** Returns whether to skip {@code key}, given its {@code expirationTime}. */
        boolean shouldDropKey(int database, Bytes key, long expirationTime);

        /** Returns whether a key may overwrite an existing one. Otherwise that is an error. */
        boolean allowsOverwrite();

        /**
         * Runs the RESP command at the start of {@code input} and returns its length, or throws
         * {@link RdbException#INCOMPLETE}. {@link #getDatabase} may change its results.
         */
        int runCommand(int database, Bytes input);
    }

    private enum State {
        HEADER,
        RECORD,
        VALUE,
        AUXILIARY_RECORD,
        CHECKSUM,
        DONE
    }

    /** Strings are stored in batches, so that their cache misses overlap. */
    private static final int BATCH_SIZE = 16;

    /** The most keys that the index is presized for when the input's length is unknown. */
    private static final int MAX_HINTED_KEYS = 1 << 23;

    private static final int STRING_TYPE = 0;
    private static final int MIN_KEY_BYTES = 8;

    private static final int FIRST_VERSION_WITH_CHECKSUM = 5;
    private static final int MAX_SHOWN_KEY_BYTES = 200;

    private final Store store;
    private final Destination destination;
    private final RdbInput in = new RdbInput();
    private final RdbInput.StringHolder firstString = new RdbInput.StringHolder();
    private final RdbInput.StringHolder secondString = new RdbInput.StringHolder();
    private final RdbDecoders decoders;
    private final BytesBuilder keyCopy = new BytesBuilder();
    private final PendingKey[] pendingKeys = new PendingKey[BATCH_SIZE + 1];
    private final Map<String, String> aux = new LinkedHashMap<>();
    private final List<Bytes> libraries = new ArrayList<>();
    private final ImportingSlots importingSlots = new ImportingSlots();
    private State state = State.HEADER;
    private int version;
    private Database database;
    private int batchedCount;
    private long remainingHintedKeys = MAX_HINTED_KEYS;
    private long loadedKeys;
    private long droppedKeys;
    private int remainingSteps;
    private boolean hidesUserData;
    private IntPredicate acceptsVersion = _ -> true;

    // The key that is being read.
    private @Nullable Bytes key;
    private boolean isFirstStep;
    private Type<?> type = Type.ANY;
    private Type<?> replacedType = Type.ANY;
    private @Nullable ValueDecoder valueDecoder;
    private ValueDecoder.RecordDecoder recordDecoder = _ -> true;

    public RdbReader(Store store, Destination destination) {
        this.store = store;
        this.destination = destination;
        decoders = store.createDecoders();
        database = destination.getDatabase(0);
        Arrays.setAll(pendingKeys, _ -> new PendingKey());
    }

    /** Limits presizing to the number of keys that {@code totalBytes} of input can hold. */
    public void limitSizeHints(long totalBytes) {
        remainingHintedKeys = Math.min(totalBytes / MIN_KEY_BYTES, 1 << 30);
    }

    public void limitVersions(IntPredicate accepted) {
        acceptsVersion = accepted;
    }

    /** Omits key names and modules' messages from errors. */
    public void hideUserData() {
        hidesUserData = true;
    }

    /** Reads from {@code source} once, and returns its result. */
    public int fill(RdbInput.Source source) throws IOException {
        return in.fill(source);
    }

    /** Decodes at most {@code steps} short records or elements of longer ones. */
    public Progress readSlice(int steps) {
        store.setLoadingKeys(true);
        try {
            Progress progress = runSteps(steps);
            storeStrings();
            return progress;
        } catch (RdbException e) {
            throw addLocation(e);
        } finally {
            store.setLoadingKeys(false);
        }
    }

    /** Deletes the key that a failed load has left incomplete, if there is one. */
    public void deleteIncompleteKey() {
        if (state == State.VALUE && !isFirstStep) {
            state = State.DONE;
            try (Value value = database.forOverwrite(keyCopy, Type.ANY)) {
                value.delete();
                store.reportLoaded(value, replacedType);
            }
        }
    }

    private Progress runSteps(int steps) {
        try {
            for (remainingSteps = steps;
                    remainingSteps > 0 && state != State.DONE;
                    remainingSteps--) {
                runStep();
                in.commit();
            }
            return state == State.DONE ? Progress.DONE : Progress.IN_PROGRESS;
        } catch (RdbException e) {
            if (e != RdbException.INCOMPLETE) {
                throw e;
            }
            in.rewind();
            return Progress.NEEDS_INPUT;
        }
    }

    /** Returns the exception for input that ends in the state {@link Progress#NEEDS_INPUT}. */
    public RdbException createEofException() {
        return addLocation(RdbException.INCOMPLETE);
    }

    /** Returns the number of bytes consumed. */
    public long offset() {
        return in.offset();
    }

    /** Returns the bytes that were read past the end of the RDB data. */
    public Bytes getTrailingBytes() {
        return in.getRemainingBytes();
    }

    public Map<String, String> aux() {
        return Collections.unmodifiableMap(aux);
    }

    /** Returns the source code of each function library. */
    public List<Bytes> libraries() {
        return Collections.unmodifiableList(libraries);
    }

    /** Releases the hash templates that no loaded key uses. No slice may follow. */
    public void endLoad() {
        decoders.endLoad();
    }

    public long loadedKeys() {
        return loadedKeys;
    }

    public long droppedKeys() {
        return droppedKeys;
    }

    private RdbException addLocation(RdbException cause) {
        String location =
                key != null && !hidesUserData
                        ? ", in the key '"
                                + key.prefix(MAX_SHOWN_KEY_BYTES)
                                + "' of database "
                                + database.index()
                        : "";
        String detail = hidesUserData || cause.getCause() == null ? "" : ": " + cause.getCause();
        return new RdbException(
                cause.getMessage() + detail + " (at offset " + in.offset() + location + ")");
    }

    private void runStep() {
        switch (state) {
            case HEADER -> readHeader();
            case RECORD -> readRecord();
            case VALUE -> readValue(Objects.requireNonNull(valueDecoder));
            case AUXILIARY_RECORD -> state = recordDecoder.decodeStep(in) ? State.RECORD : state;
            default -> {
                long computedChecksum = in.checksum();
                long storedChecksum = in.readFixed(Long.BYTES);
                RdbException.check(
                        storedChecksum == 0 || storedChecksum == computedChecksum,
                        "RDB CRC error: the checksum does not match the content");
                state = State.DONE;
            }
        }
    }

    private void readHeader() {
        version = RdbHeader.readVersion(in);
        RdbException.check(
                acceptsVersion.test(version),
                "RDB version " + version + " is too new for rdb-version-check strict");
        state = State.RECORD;
    }

    private void readRecord() {
        int code = in.readByte();
        if (code < RdbDecoders.FIRST_OPCODE) {
            beginKey(code);
            return;
        }
        PendingKey pendingKey = pendingKeys[batchedCount];
        switch (code) {
            case RdbOpcodes.EXPIRE_TIME_MILLIS ->
                    pendingKey.expirationTime = Math.max(in.readFixed(Long.BYTES), 0);
            case RdbOpcodes.EXPIRE_TIME_SECONDS ->
                    pendingKey.expirationTime = Math.max(in.readFixed(Integer.BYTES), 0) * 1_000;
            case RdbOpcodes.IDLE -> pendingKey.idleSeconds = in.readCount();
            case RdbOpcodes.FREQUENCY -> pendingKey.frequency = in.readByte();
            case RdbOpcodes.KEY_NO_EVICT -> pendingKey.isNoEvict = true;
            case RdbOpcodes.SELECT_DB -> selectDatabase(in.readCount());
            case RdbOpcodes.RESIZE_DB -> presizeIndex(in.readCount(), in.readCount());
            case RdbOpcodes.SLOT_INFO -> IntStream.range(0, 3).forEach(_ -> in.readLength());
            case RdbOpcodes.AUX ->
                    aux.put(
                            in.readString(firstString).toString(),
                            in.readString(secondString).toString());
            case RdbOpcodes.FUNCTION -> libraries.add(in.readString(firstString).copy());

            case RdbOpcodes.EOF ->
                    state = version < FIRST_VERSION_WITH_CHECKSUM ? State.DONE : State.CHECKSUM;
            default -> beginAuxiliaryRecord(code);
        }
    }

    private void beginAuxiliaryRecord(int opcode) {
        storeStrings();
        RdbFlavour flavour = RdbFlavour.ofVersion(version);
        if (opcode == RdbOpcodes.VALKEY_INLINE_COMMAND && mayHaveInlineCommands()) {
            runInlineCommand();
            return;
        }
        recordDecoder =
                opcode == RdbOpcodes.VALKEY_SLOT_IMPORT && flavour == RdbFlavour.VALKEY
                        ? importingSlots.beginRecord(in)
                        : decoders.getRecordDecoder(opcode, flavour)
                                .beginRecord(opcode, in, database.dataset());
        state = State.AUXILIARY_RECORD;
    }

    private boolean mayHaveInlineCommands() {
        return version >= RdbVersions.VALKEY_INLINE_COMMAND;
    }

    private void runInlineCommand() {
        store.setLoadingKeys(false);
        try {
            in.seek(
                    in.position()
                            + destination.runCommand(database.index(), in.getRemainingBytes()));
        } finally {
            store.setLoadingKeys(true);
            database = destination.getDatabase(database.index());
        }
        RdbException.check(!store.isExhausted(), "Out of memory");
    }

    /** Keys with a TTL are not counted, since they may be skipped. */
    private void presizeIndex(long keys, long expiringKeyCount) {
        int acceptedCount = (int) Math.clamp(keys - expiringKeyCount, 0L, remainingHintedKeys);
        remainingHintedKeys -= acceptedCount;
        database.presizeIndex(acceptedCount);
    }

    private void selectDatabase(long index) {
        if (index >= store.databaseCount()) {
            throw new RdbException(
                    "The file uses database "
                            + index
                            + ", but 'databases' is "
                            + store.databaseCount());
        }
        storeStrings();
        database = destination.getDatabase((int) index);
    }

    private void beginKey(int code) {
        if (code != STRING_TYPE) {
            storeStrings();
            key = keyCopy.clear().append(in.readString(firstString));
            RdbFlavour flavour = RdbFlavour.ofVersion(version);
            valueDecoder = decoders.getValueDecoder(code, flavour);
            type = valueDecoder.beginValue(code, flavour, in);
            isFirstStep = true;
            state = State.VALUE;
            return;
        }
        PendingKey pendingKey = pendingKeys[batchedCount];
        Bytes name = in.readString(pendingKey.nameText);
        pendingKey.name.wrap(name.array(), name.offset(), name.length());
        key = pendingKey.name;
        pendingKey.content = in.readString(pendingKey.contentText);
        key = null;
        if (++batchedCount == BATCH_SIZE) {
            storeStrings();
        }
    }

    private void storeStrings() {
        for (int i = 0; i < batchedCount; i++) {
            store.prefetcher().addKey(database, pendingKeys[i].name);
        }
        store.prefetcher().prefetch();
        Bytes unfinished = key;
        for (int i = 0; i < batchedCount; i++) {
            PendingKey pendingKey = pendingKeys[i];
            key = pendingKey.name;
            if (!isDropped(pendingKey.name, pendingKey)) {
                try (var string = database.forOverwrite(pendingKey.name, Type.STRING)) {
                    Type<?> previousType = deleteExisting(string);
                    string.set(pendingKey.content, pendingKey.expirationTime);
                    finishKey(string, pendingKey);
                    store.reportLoaded(string, previousType);
                }
            }
            pendingKey.clear();
        }
        key = unfinished;
        PendingKey next = pendingKeys[batchedCount]; // it may already have an expiration time
        pendingKeys[batchedCount] = pendingKeys[0];
        pendingKeys[0] = next;
        batchedCount = 0;
    }

    private void readValue(ValueDecoder decoder) {
        PendingKey pendingKey = pendingKeys[0];
        try (Value value = database.forOverwrite(keyCopy, type)) {
            if (isFirstStep) {
                replacedType = deleteExisting(value);
                isFirstStep = false;
            }
            while (!decoder.decodeStep(in, value)) {
                in.commit();
                if (--remainingSteps <= 0) {
                    return;
                }
            }
            if (isDropped(keyCopy, pendingKey)) {
                value.delete();
            } else if (value.exists()) { // old versions could save an empty collection
                if (pendingKey.expirationTime != NO_DEADLINE) {
                    value.setDeadline(pendingKey.expirationTime);
                }
                finishKey(value, pendingKey);
            }
            store.reportLoaded(value, replacedType);
        }
        pendingKey.clear();
        key = null;
        state = State.RECORD;
    }

    /** Returns the type that the key had, or {@link Type#ANY}. */
    private Type<?> deleteExisting(Value value) {
        Type<?> previousType = value.type();
        RdbException.check(!value.exists() || destination.allowsOverwrite(), "Duplicate key");
        RdbException.check(!store.isExhausted(), "Out of memory");
        value.delete();
        return previousType;
    }

    private boolean isDropped(Bytes name, PendingKey pendingKey) {
        // An inline command may yet extend a TTL. A key of an unfinished import counts as expired.
        long expirationTime = mayHaveInlineCommands() ? NO_DEADLINE : pendingKey.expirationTime;
        if (importingSlots.containsKey(name)) {
            expirationTime = 0;
        }
        boolean dropped =
                expirationTime != NO_DEADLINE
                        && destination.shouldDropKey(database.index(), name, expirationTime);
        droppedKeys += dropped ? 1 : 0;
        return dropped;
    }

    private void finishKey(Value value, PendingKey pendingKey) {
        loadedKeys++;
        if (pendingKey.isNoEvict) {
            Store.setNoEvict(value, true);
        }
        if (pendingKey.idleSeconds >= 0 || pendingKey.frequency >= 0) {
            store.restoreAccessStats(value, pendingKey.idleSeconds, pendingKey.frequency);
        }
    }
}
