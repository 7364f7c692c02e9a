package dev.aerie.redis.store.array;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.io.Reader;

/** Serializes arrays, in the format that {@link ArrayDecoder} reads or as ARMSET and ARSEEK. */
final class ArrayWriter implements ValuePart {
    private final ElementWords.Reader reader;
    private long index;
    private long word;

    ArrayWriter(ElementWords words) {
        reader = words.new Reader();
    }

    static void writeHeader(ValueSink sink, long elementCount, long insertIndex) {
        sink.write(
                ValuePart.of(
                        out -> {
                            out.writeHeader(ArrayDecoder.RDB_ARRAY);
                            out.writeLength(elementCount);
                            out.writeLength(insertIndex == 0 ? 0 : 1);
                            if (insertIndex != 0) {
                                out.writeLength(insertIndex - 1);
                            }
                        },
                        out -> out.expectItems(elementCount)));
    }

    static void end(ValueSink sink, long insertIndex) {
        if (insertIndex != 0) {
            sink.write(
                    ValuePart.of(
                            _ -> {},
                            out -> {
                                out.beginCommand("ARSEEK", 1);
                                writeIndex(out, insertIndex);
                            }));
        }
        sink.end();
    }

    /** Returns one element as a part, valid until the next call. */
    ValuePart wrap(long index, long word) {
        this.index = index;
        this.word = word;
        return this;
    }

    @Override
    public void writeRdb(RdbValueOutput out) {
        out.writeLength(index);
        if (ElementWords.getScale(word) == 0) {
            out.writeLength(ArrayDecoder.INTEGER_TAG);
            out.writeFixed(ElementWords.getUnscaledValue(word), Long.BYTES);
        } else {
            out.writeLength(
                    ElementWords.isShortString(word)
                            ? ArrayDecoder.SHORT_STRING_TAG
                            : ArrayDecoder.STRING_TAG);
            out.writeString(reader.read(word));
        }
    }

    @Override
    public void writeCommands(CommandOutput out) {
        out.beginItem("ARMSET", 2);
        writeIndex(out, index);
        out.writeArgument(reader.read(word));
    }

    private static void writeIndex(CommandOutput out, long index) {
        if (index >= 0) {
            out.writeArgument(index);
        } else {
            out.writeArgument(Bytes.of(Long.toUnsignedString(index)));
        }
    }
}
