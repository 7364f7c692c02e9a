package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AofOutput;
import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates what a module's saver and rewriter write, and passes it to a {@link ValueSink}. */
final class ModuleOutput implements RdbFieldOutput, AofOutput {
    private static final int SLICE_BYTES = 256 * 1024;

    /** The fixed cost of one field or argument, as an equivalent number of bytes. */
    private static final int FIELD_COST_BYTES = 16;

    /** A field, or a piece of one. It is reused, so that writing a field allocates nothing. */
    private final class Field implements ValuePart {
        private static final int STRING_HEADER = -1;
        private static final int STRING_PIECE = -2;

        private int tag;
        private long number;
        private ByteSource bytes = Bytes.EMPTY;

        @Override
        public void writeRdb(RdbValueOutput out) {
            if (tag != STRING_PIECE) {
                out.writeLength(tag == STRING_HEADER ? ModuleRdbCodes.STRING : tag);
            }
            switch (tag) {
                case ModuleRdbCodes.UNSIGNED -> out.writeLength(number);
                case ModuleRdbCodes.FLOAT -> out.writeFixed(number, Float.BYTES);
                case ModuleRdbCodes.DOUBLE -> out.writeFixed(number, Double.BYTES);
                case ModuleRdbCodes.STRING -> out.writeString(bytes);
                case STRING_HEADER -> out.beginString(number);
                case STRING_PIECE -> out.writeRaw(bytes);
                default -> {}
            }
        }

        @Override
        public void writeCommands(CommandOutput out) {
            if (usesRestore) {
                writeRdb(out.getRestorePayload());
            }
        }
    }

    private final CallbackScope scope;
    private final ValueSink sink;
    private final boolean usesRestore;
    private final Field field = new Field();
    private long sliceBytes;
    private long remainingStringBytes;

    /** What interrupted a write, after which the output has a partial field. */
    private @Nullable Throwable sinkFailure;

    /** If {@code usesRestore}, command targets get the fields as a RESTORE payload. */
    ModuleOutput(CallbackScope scope, ValueSink sink, boolean usesRestore) {
        this.scope = scope;
        this.sink = sink;
        this.usesRestore = usesRestore;
    }

    void beginSlice() {
        sliceBytes = 0;
    }

    void endFields() {
        writeField(ModuleRdbCodes.END, 0, Bytes.EMPTY);
    }

    void writeRdbPart(ValuePart part) {
        writePart(usesRestore ? part : ValuePart.of(part::writeRdb, _ -> {}));
    }

    void rethrowSinkFailure() {
        if (sinkFailure instanceof RuntimeException exception) {
            throw exception;
        }
        if (sinkFailure instanceof Error error) {
            throw error;
        }
    }

    @Override
    public boolean isFull() {
        return sliceBytes >= SLICE_BYTES;
    }

    @Override
    public @Nullable Bytes getKey() {
        Bytes key = sink.getKey();
        return key == null ? null : key.copy();
    }

    @Override
    public void writeUnsigned(long value) {
        writeField(ModuleRdbCodes.UNSIGNED, value, Bytes.EMPTY);
    }

    @Override
    public void writeFloat(float value) {
        writeField(ModuleRdbCodes.FLOAT, Float.floatToRawIntBits(value), Bytes.EMPTY);
    }

    @Override
    public void writeDouble(double value) {
        writeField(ModuleRdbCodes.DOUBLE, Double.doubleToRawLongBits(value), Bytes.EMPTY);
    }

    @Override
    public void writeString(ByteSource string) {
        writeField(ModuleRdbCodes.STRING, 0, string);
    }

    @Override
    public void beginString(long length) {
        if (length < 0) {
            throw new IllegalArgumentException("The string's length is negative: " + length);
        }
        writeField(Field.STRING_HEADER, length, Bytes.EMPTY);
        remainingStringBytes = length;
    }

    @Override
    public void writeStringPiece(ByteSource piece) {
        writeField(Field.STRING_PIECE, 0, piece);
        remainingStringBytes -= piece.length();
    }

    private void writeField(int tag, long number, ByteSource bytes) {
        scope.checkEntered();
        int length = bytes.length();
        if (tag == Field.STRING_PIECE ? length > remainingStringBytes : remainingStringBytes > 0) {
            throw new IllegalStateException(
                    "The current string needs exactly %d more bytes, but got %s"
                            .formatted(
                                    remainingStringBytes,
                                    tag == Field.STRING_PIECE ? length : "none"));
        }
        field.tag = tag;
        field.number = number;
        field.bytes = bytes;
        sliceBytes += FIELD_COST_BYTES + (long) length;
        writePart(field);
    }

    @Override
    public void writeCommand(String name, Object... arguments) {
        scope.checkEntered();
        List<ByteSource> words = Stream.of(arguments).map(ModuleOutput::toByteSource).toList();
        words.forEach(word -> sliceBytes += FIELD_COST_BYTES + (long) word.length());
        sliceBytes += FIELD_COST_BYTES;
        writePart(
                ValuePart.of(
                        _ -> {},
                        out -> {
                            out.beginCommand(name, words.size());
                            words.forEach(out::writeArgument);
                        }));
    }

    private static ByteSource toByteSource(Object argument) {
        return switch (argument) {
            case ByteSource bytes -> bytes;
            case byte[] bytes -> Bytes.of(bytes);
            case String text -> Bytes.of(text);
            case Number number -> Bytes.of(number.toString());
            default ->
                    throw new IllegalArgumentException(
                            "An argument cannot be a " + argument.getClass().getName());
        };
    }

    private void writePart(ValuePart part) {
        try {
            sink.write(part);
        } catch (RuntimeException | Error failure) {
            sinkFailure = failure;
            throw failure;
        }
    }
}
