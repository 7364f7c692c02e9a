package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import dev.aerie.redis.store.spi.HistogramKind;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** A store with its own settings and time, and ways to drive its background work to the end. */
public final class TestStore implements AutoCloseable {
    public static final long START_MILLIS = 1_700_000_000_000L;

    private final Map<String, Setting<?>> settings = new HashMap<>();
    private final RecordingListener listener = new RecordingListener();
    private final Store store;
    private final long emptyBytes;

    /** Takes settings as alternating names and values. */
    public TestStore(String... settings) {
        this(1, false, settings);
    }

    public TestStore(long seed, boolean clusterMode, String... namesAndValues) {
        var given = new HashMap<String, String>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            given.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        store =
                new Store(
                        setting -> declare(setting, given.remove(setting.name())),
                        listener,
                        new SplittableRandom(seed),
                        clusterMode);
        assertThat(given).as("unknown settings").isEmpty();
        store.setTime(START_MILLIS);
        store.setMonotonicTime(START_MILLIS);
        emptyBytes = store.usedBytes();
    }

    private void declare(Setting<?> setting, String text) {
        settings.put(setting.name(), setting);
        if (text != null) {
            assign(setting, text);
        }
    }

    private static <T> void assign(Setting<T> setting, String text) {
        setting.assign(setting.syntax().parse(text, setting.get()), true);
    }

    /** Changes a setting as CONFIG SET does. */
    public void configure(String name, String text) {
        assign(settings.get(name), text);
        settings.get(name).publish();
    }

    public Store store() {
        return store;
    }

    public RecordingListener listener() {
        return listener;
    }

    /** Database 0. */
    public Database db() {
        return store.database(0);
    }

    public <V extends Value> V read(String key, Type<V> type) {
        return db().forRead(Bytes.of(key), type);
    }

    public <V extends Value> V write(String key, Type<V> type) {
        return db().forWrite(Bytes.of(key), type);
    }

    public void set(String key, String text) {
        set(key, text, Value.NO_DEADLINE);
    }

    public void set(String key, String text, long expirationTime) {
        try (var value = db().forOverwrite(Bytes.of(key), Type.STRING)) {
            value.set(Bytes.of(text), expirationTime);
        }
    }

    /** Null if the key is missing. */
    public String get(String key) {
        try (var value = read(key, Type.STRING)) {
            return value.exists() ? value.bytes().toString() : null;
        }
    }

    public boolean delete(String key) {
        try (var value = write(key, Type.ANY)) {
            return value.delete();
        }
    }

    public long now() {
        return db().now();
    }

    public void advance(long millis) {
        store.setTime(now() + millis);
        store.setMonotonicTime(now());
    }

    /** Runs one slice of active expiry, in which no key may fail. */
    public boolean expireSlice() {
        return store.runActiveExpirySlice(failure -> {
            throw new AssertionError(failure);
        });
    }

    /** Runs active expiry until it has nothing more to say. */
    public void expireFully() {
        int events;
        do {
            events = listener.count();
        } while (expireSlice() || listener.count() != events);
    }

    public void finishLazyFree() {
        while (store.hasLazyFreeWork()) {
            store.runLazyFreeSlice();
        }
    }

    /** Runs compaction to the end of its pass. */
    public void compactFully() {
        while (store.runCompactionSlice()) {}
    }

    /** Starts a snapshot, for the test to drive with {@link Store#runSnapshotSlice}. */
    public RecordingSink beginSnapshot() {
        var sink = new RecordingSink();
        store.beginSnapshot(sink);
        return sink;
    }

    public void finishSnapshot() {
        while (store.runSnapshotSlice()) {}
        assertThat(store.isSnapshotting()).as("stalled snapshot").isFalse();
    }

    /** A key of database 0, as DUMP would get it. */
    public RecordedValue dump(String key) {
        var recorded = new RecordedValue();
        try (var value = db().peek(Bytes.of(key))) {
            store.write(value, recorded);
        }
        return recorded;
    }

    /**
     * Loads an encoded value into {@code key} of database 0, from input that arrives at most {@code
     * chunkBytes} at a time, and reopens the key for each step as a load does.
     */
    public void restore(String key, Bytes encoded, int chunkBytes) {
        var in = new ChunkedInput(encoded, chunkBytes);
        int rdbType = in.retry(RdbInput::readByte);
        ValueDecoder decoder = store.createDecoders().getValueDecoder(rdbType, RdbFlavour.REDIS);
        Type<?> type = in.retry(input -> decoder.beginValue(rdbType, RdbFlavour.REDIS, input));
        in.decodeAll(input -> {
            try (Value value = write(key, type)) {
                return decoder.decodeStep(input, value);
            }
        });
    }

    public static void assertHistogramsMatchKeys(Database database) {
        for (HistogramKind kind : HistogramKind.values()) {
            assertThat(database.formatHistograms(kind))
                    .isEqualTo(database.recomputeHistograms(kind));
        }
    }

    /** Checks the histograms, flushes every database, and checks that all memory has come back. */
    public void assertNoLeak() {
        assertThat(store.getOpenHandleCount()).as("open handles").isZero();
        finishSnapshot();
        for (int database = 0; database < store.databaseCount(); database++) {
            assertHistogramsMatchKeys(store.database(database));
            store.flush(database);
        }
        finishLazyFree();
        assertThat(store.usedBytes() - emptyBytes).as("leaked bytes").isZero();
    }

    @Override
    public void close() {
        store.close();
    }
}
