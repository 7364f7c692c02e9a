package dev.aerie.redis.persistence.rdb;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.RdbDecoders;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.Crc64;
import dev.aerie.redis.store.rdb.LittleEndian;
import dev.aerie.redis.store.rdb.RdbCompressor;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes DUMP payloads: an RDB value, a 2-byte RDB version and a CRC-64. */
public final class DumpPayloads {
    static final int FOOTER_BYTES = Short.BYTES + Long.BYTES;
    private static final int INITIAL_BYTES = 256;
    private static final int MAX_RETAINED_BYTES = 64 * 1024;

    private final Store store;
    private final Supplier<RdbFlavour> flavour;
    private final BooleanSupplier compresses;
    private final RdbOutput smallPayload = new RdbOutput(INITIAL_BYTES);
    private final BytesView smallPayloadView = new BytesView();
    private @Nullable RdbCompressor compressor;

    public DumpPayloads(Store store, Supplier<RdbFlavour> flavour, BooleanSupplier compresses) {
        this.store = store;
        this.flavour = flavour;
        this.compresses = compresses;
    }

    /**
     * Returns the payload of {@code value}, which must exist. It is charged to the memory budget.
     */
    public ByteSource dump(Value value) {
        var payload = new ChunkedBytes(store.budget());
        encode(value, payload::append);
        return payload;
    }

    /**
     * As {@link #dump}, for a value of a few MB at most. The payload is not compressed, and is
     * valid until the next call.
     */
    public Bytes dumpSmall(Value value) {
        int version = store.getRdbVersion(value, flavour.get());
        smallPayload.clear();
        store.write(value, new RdbValueWriter(smallPayload, version));
        appendFooter(smallPayload, version);
        return smallPayloadView.wrap(smallPayload.array(), 0, smallPayload.size());
    }

    /** Returns the size of {@code value} in an RDB file, without its type byte and key. */
    public long getSerializedLength(Value value) {
        var length = new AtomicLong();
        encode(value, chunk -> length.addAndGet(chunk.length()));
        return length.get() - 1 - FOOTER_BYTES;
    }

    /** The payload of FUNCTION DUMP. */
    public ByteSource dumpLibraries(List<Bytes> sources) {
        var payload = new ChunkedBytes(store.budget());
        var writer = new PayloadWriter(payload::append);
        RdbSnapshotEncoder.putLibraries(sources, writer.out);
        writer.finish(RdbFlavour.COMMON_VERSION);
        return payload;
    }

    private void encode(Value value, Consumer<Bytes> target) {
        var writer = new PayloadWriter(target);
        int version = store.getRdbVersion(value, flavour.get());
        store.write(value, new RdbValueWriter(writer.out, version));
        writer.finish(version);
    }

    /** As {@link #hasValidFooter}, whatever the checksum is. */
    public static boolean hasFooter(Bytes payload) {
        return payload.length() >= FOOTER_BYTES && getVersion(payload) != 0;
    }

    /**
     * Whether the payload's version and checksum are valid, which the readers assume. A checksum of
     * zero means that the sender computed none.
     */
    public static boolean hasValidFooter(Bytes payload) {
        if (!hasFooter(payload)) {
            return false;
        }
        int checksumOffset = payload.offset() + payload.length() - Long.BYTES;
        long checksum = LittleEndian.getLong(payload.array(), checksumOffset);
        return checksum == 0
                || checksum == Crc64.update(0, payload.array(), payload.offset(), checksumOffset);
    }

    /**
     * Builds the payload's value as a {@linkplain Db#scratch scratch} value.
     *
     * @throws RdbException unless all of the payload is valid
     */
    public Value restore(Bytes payload, Db db) {
        RdbInput in = openContent(payload, db::reserveMemory);
        RdbFlavour payloadFlavour = RdbFlavour.ofVersion(getVersion(payload));
        RdbDecoders decoders = store.createDecoders();
        int rdbType = in.readByte();
        if (rdbType == RdbOpcodes.KEY_METADATA) {
            ValueDecoder.RecordDecoder metadata =
                    decoders.getRecordDecoder(rdbType, payloadFlavour)
                            .beginRecord(rdbType, in, store.database(0).dataset());
            for (boolean skipped = false; !skipped; ) {
                skipped = metadata.decodeStep(in);
            }
            rdbType = in.readByte();
        }
        ValueDecoder decoder = decoders.getValueDecoder(rdbType, payloadFlavour);
        Value value = db.scratch(decoder.beginValue(rdbType, payloadFlavour, in));
        try {
            boolean complete = false;
            while (!complete) {
                complete = decoder.decodeStep(in, value);
            }
            RdbException.check(
                    value.exists() && in.available() == 0,
                    "The value is empty, or bytes follow it");
            return value;
        } catch (RdbException e) {
            value.close();
            throw e;
        }
    }

    /**
     * The sources in a payload of FUNCTION DUMP.
     *
     * @throws RdbException if it holds anything else
     */
    public static List<Bytes> restoreLibraries(Bytes payload) {
        RdbInput in = openContent(payload, _ -> {});
        var text = new RdbInput.StringHolder();
        List<Bytes> sources = new ArrayList<>();
        while (in.available() > 0) {
            RdbException.check(
                    in.readByte() == RdbOpcodes.FUNCTION, "given type is not a function");
            sources.add(in.readString(text).copy());
        }
        return sources;
    }

    private static RdbInput openContent(Bytes payload, LongConsumer beforeDecompressing) {
        return new RdbInput(payload.slice(0, payload.length() - FOOTER_BYTES), beforeDecompressing);
    }

    /** The RDB version of an intact payload. */
    public static int getVersion(Bytes payload) {
        return (int)
                LittleEndian.unsigned(
                        payload.array(),
                        payload.offset() + payload.length() - FOOTER_BYTES,
                        Short.BYTES);
    }

    /**
     * Passes a payload on in compressed chunks, each valid for the one call, and then its footer.
     */
    private final class PayloadWriter {
        private final RdbOutput out = new RdbOutput(INITIAL_BYTES, this::writeChunk);
        private final Consumer<Bytes> target;
        private @Nullable RdbCompressor usedCompressor;
        private long checksum;

        PayloadWriter(Consumer<Bytes> target) {
            this.target = target;
        }

        void finish(int version) {
            out.putFixed(version, Short.BYTES);
            writeChunk(out);
            out.putFixed(checksum, Long.BYTES);
            writeChunk(out);
        }

        private void writeChunk(RdbOutput plain) {
            RdbOutput chunk =
                    compresses.getAsBoolean() && plain.markCount() > 0 ? compress(plain) : plain;
            checksum = Crc64.update(checksum, chunk.array(), 0, chunk.size());
            target.accept(Bytes.of(chunk.array()).slice(0, chunk.size()));
            plain.clear();
        }

        private RdbOutput compress(RdbOutput plain) {
            if (usedCompressor == null) {
                usedCompressor = compressor == null ? new RdbCompressor() : compressor;
                usedCompressor.reset();
                compressor = plain.size() > MAX_RETAINED_BYTES ? null : usedCompressor;
            }
            return usedCompressor.compress(plain);
        }
    }

    static void appendFooter(RdbOutput out, int version) {
        out.putFixed(version, Short.BYTES);
        out.putFixed(Crc64.update(0, out.array(), 0, out.size()), Long.BYTES);
    }
}
