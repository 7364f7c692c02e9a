package dev.aerie.redis.store.module;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Codec;
import dev.aerie.redis.api.value.ObjectValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModuleTypesTest {
    private static final Type<ObjectValue<String>> NOTE =
            Type.of(
                    "note",
                    new Codec<>() {
                        @Override
                        public void save(String note, DataOutput out) throws IOException {
                            out.writeUTF(note);
                        }

                        @Override
                        public String load(DataInput in) throws IOException {
                            return in.readUTF();
                        }

                        @Override
                        public long memoryUsage(String note) {
                            return note.length();
                        }
                    });

    @AutoClose private final TestStore test = new TestStore();

    @Test
    void holdsMoreTypesThanARecordHasEncodingIds() {
        List<Type<BlockValue>> types =
                IntStream.range(0, 300)
                        .mapToObj(
                                i -> Type.ofBlocks("type-%04d".formatted(i), new BlockListCodec()))
                        .toList();
        test.store().moduleTypes().add("many", List.copyOf(types));
        test.store().moduleTypes().add("notes", List.of(NOTE));
        for (Type<BlockValue> type : types) {
            try (var value = test.write(type.name(), type)) {
                value.create(types.indexOf(type) % 2 * 20_000);
            }
        }
        try (var note = test.write("note", NOTE)) {
            note.set("text");
            assertThat(note.type()).isSameAs(NOTE);
        }
        assertThat(types)
                .allSatisfy(type ->
                        assertThat(test.db().getStoredType(Bytes.of(type.name()))).isSameAs(type));
        test.assertNoLeak();
    }

    @ParameterizedTest
    @ValueSource(strings = {"too-short1", "short", "has space", "AerieJava", "TEST-blks"})
    void rejectsAnInvalidOrTakenNameAndAddsNothing(String name) {
        Type<BlockValue> valid = Type.ofBlocks("test-blks", new BlockListCodec());
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        test.store()
                                .moduleTypes()
                                .add(
                                        "test",
                                        List.of(valid, Type.ofBlocks(name, new BlockListCodec()))));
        test.store().moduleTypes().add("test", List.of(valid));
    }

    @Test
    void objectThatCanBeFrozenIsSavedInSlices() {
        Type<ObjectValue<List<Long>>> type = Type.ofObjects("test-nums", new NumberListCodec());
        test.store().moduleTypes().add("test", List.of(type));
        List<Long> numbers = LongStream.range(0, 50_000).boxed().toList();
        try (var value = test.write("k", type)) {
            value.set(new ArrayList<>(numbers));
        }
        RecordingSink sink = test.beginSnapshot();
        int sliceCount = 0;
        for (; test.store().runSnapshotSlice(); sliceCount++) {
            try (var value = test.write("k", type)) {
                value.edit(List::clear);
            }
        }
        assertThat(sliceCount).isGreaterThan(2);

        test.restore("restored", sink.get("k").value().encoded(), 1_000);
        try (var value = test.read("restored", type)) {
            assertThat(value.get()).isEqualTo(numbers);
        }
        test.assertNoLeak();
    }

    private static final class NumberListCodec implements ObjectCodec<List<Long>> {
        private static final long END = -1;

        @Override
        public int encodingVersion() {
            return 0;
        }

        @Override
        public RdbSaver createSaver(List<Long> numbers) {
            Iterator<Long> remaining = Stream.concat(numbers.stream(), Stream.of(END)).iterator();
            return out -> {
                while (remaining.hasNext() && !out.isFull()) {
                    out.writeSigned(remaining.next());
                }
                return !remaining.hasNext();
            };
        }

        @Override
        public Loader<List<Long>> createLoader(int encodingVersion) {
            var numbers = new ArrayList<Long>();
            return in -> {
                while (in.request(1)) {
                    long number = in.readSigned();
                    if (number == END) {
                        return numbers;
                    }
                    numbers.add(number);
                }
                return null;
            };
        }

        @Override
        public List<Long> copy(List<Long> numbers) {
            return new ArrayList<>(numbers);
        }

        @Override
        public List<Long> freeze(List<Long> numbers) {
            return List.copyOf(numbers);
        }

        @Override
        public long memoryUsage(List<Long> numbers) {
            return 24L * numbers.size();
        }
    }

    @Test
    void objectBodyDoesNotCollideWithAPinnedStreamBody() {
        test.store().moduleTypes().add("notes", List.of(NOTE));
        try (var note = test.write("note", NOTE);
                var stream = test.write("stream", Type.STREAM)) {
            note.set("text");
            stream.createGroup(Bytes.of(new byte[100_000])); // too large to be saved at once
        }
        test.beginSnapshot();
        test.delete("stream");
        long snapshotRetainedBytes = test.store().snapshotRetainedBytes();
        assertThat(snapshotRetainedBytes).isGreaterThan(100_000);

        test.delete("note");
        assertThat(test.store().snapshotRetainedBytes()).isEqualTo(snapshotRetainedBytes);
        test.assertNoLeak();
    }
}
