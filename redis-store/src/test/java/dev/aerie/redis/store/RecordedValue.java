package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.rdb.RdbVersions;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.ArrayList;
import java.util.List;

/** Records one value in RDB format, and checks that it is begun and ended once. */
public final class RecordedValue implements ValueSink, RdbValueOutput {
    private static final int NO_HEADER = -1;

    private final List<Object> parts = new ArrayList<>();
    private final RdbOutput encoded = new RdbOutput(0);
    private final List<Integer> compressedIndexes = new ArrayList<>();
    private int rdbType = NO_HEADER;
    private long remainingStringBytes;
    private boolean ended;

    public int rdbType() {
        return rdbType;
    }

    public boolean isEnded() {
        return ended;
    }

    /** In order: {@link Bytes} for each string, and Long for each number. */
    public List<Object> parts() {
        return parts;
    }

    /** The bytes of the value, starting with its RDB type. */
    public Bytes encoded() {
        return Bytes.of(encoded.array()).slice(0, encoded.size());
    }

    /** The parts that are strings. */
    public List<Bytes> elements() {
        return parts.stream().filter(Bytes.class::isInstance).map(Bytes.class::cast).toList();
    }

    /** The indexes of the {@link #elements} that arrived compressed. */
    public List<Integer> compressedIndexes() {
        return compressedIndexes;
    }

    /** The elements joined, which is how a string arrives. */
    public Bytes joined() {
        var joined = new BytesBuilder();
        elements().forEach(joined::append);
        return joined;
    }

    /** The contents of the elements, each of which must be a listpack. */
    public List<Bytes> unpacked() {
        var memory = new Memory();
        var listpacks = new Listpacks(memory);
        var contents = new ArrayList<Bytes>();
        var content = new BytesBuilder();
        try (var allocator = new Allocator(memory)) {
            for (Bytes element : elements()) {
                long listpack = allocator.allocate(element.length());
                memory.write(listpack, element);
                assertThat(listpacks.bytes(listpack)).isEqualTo(element.length());
                int before = contents.size();
                for (int at = Listpacks.FIRST;
                        at < listpacks.end(listpack);
                        at = listpacks.next(listpack, at)) {
                    contents.add(listpacks.read(listpack, at, content).copy());
                }
                assertThat(listpacks.count(listpack)).isEqualTo(contents.size() - before);
            }
        }
        return contents;
    }

    @Override
    public void write(ValuePart part) {
        part.writeRdb(this);
    }

    @Override
    public boolean hasRdbTarget() {
        return true;
    }

    @Override
    public boolean hasCommandTarget() {
        return false;
    }

    @Override
    public int version() {
        return RdbVersions.SET_MEMBER_EXPIRATION;
    }

    @Override
    public void writeHeader(int code) {
        assertThat(rdbType).as("the type of a value that has begun already").isEqualTo(NO_HEADER);
        rdbType = code;
        encoded.putByte(code);
    }

    @Override
    public void writeLength(long length) {
        add(length);
        encoded.putLength(length);
    }

    @Override
    public void writeFixed(long number, int width) {
        if (remainingStringBytes > 0) {
            var bytes = new RdbOutput(width);
            bytes.putFixed(number, width);
            writeRaw(Bytes.of(bytes.array()));
        } else {
            add(number);
            encoded.putFixed(number, width);
        }
    }

    @Override
    public void writeString(ByteSource string) {
        add(Bytes.copyOf(string));
        encoded.putString(string);
    }

    @Override
    public void writeCompressedString(ByteSource lzf, int length) {
        compressedIndexes.add(elements().size());
        var string = new RdbOutput(0);
        string.putByte(0xc3);
        string.putLength(lzf.length());
        string.putLength(length);
        string.putRaw(lzf);
        var in = new RdbInput(Bytes.of(string.array()).slice(0, string.size()));
        writeString(in.readString(new RdbInput.StringHolder()));
    }

    @Override
    public void beginString(long length) {
        add(new BytesBuilder());
        remainingStringBytes = length;
        encoded.beginString(length);
    }

    @Override
    public void writeRaw(ByteSource bytes, int from, int to) {
        if (remainingStringBytes == 0) { // strings that are encoded already
            encoded.putRaw(bytes, from, to);
        } else if (from < to) {
            var string = (BytesBuilder) parts.getLast();
            int offset = string.extend(to - from);
            bytes.copyTo(from, string.array(), offset, to - from);
            remainingStringBytes -= to - from;
            encoded.putRaw(bytes, from, to);
        }
    }

    @Override
    public void end() {
        if (rdbType != NO_HEADER) { // an auxiliary record may be omitted
            requireOpen();
        }
        ended = true;
    }

    private void add(Object part) {
        requireOpen();
        parts.add(part);
    }

    private void requireOpen() {
        if (rdbType == NO_HEADER || ended || remainingStringBytes != 0) {
            throw new AssertionError("The value has not begun, has ended, or is inside a string");
        }
    }
}
