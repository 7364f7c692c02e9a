package dev.aerie.redis.store.module;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.ChunkedInput;
import dev.aerie.redis.store.RecordedValue;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.spi.Dataset;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Module values and auxiliary records in Redis's module RDB encoding. */
class ModuleRdbTest {
    /** Type 7, then the id of "test-type" version 1, as a 64-bit length. */
    private static final String HEADER = "07 81 b5eb2dfadca97801";

    /** Unsigned 300, signed -2, float 1.5, double -2.5, the string "hi", and the end marker. */
    private static final String FIELDS =
            "02 412c 02 81fffffffffffffffe 03 0000c03f 04 00000000000004c0 05 026869 00";

    @AutoClose private final TestStore test = new TestStore();
    private Function<Blocks, RdbSaver> saverFactory;
    private BlockCodec.Loader loader;
    private Type<BlockValue> type;

    @BeforeEach
    void createValue() {
        type =
                Type.ofBlocks(
                        "test-type",
                        new BlockCodec() {
                            @Override
                            public int encodingVersion() {
                                return 1;
                            }

                            @Override
                            public RdbSaver createSaver(Blocks blocks) {
                                return saverFactory.apply(blocks);
                            }

                            @Override
                            public BlockCodec.Loader createLoader(int encodingVersion) {
                                return loader;
                            }
                        });
        test.store().moduleTypes().add("test", List.of(type));
        try (var value = test.write("k", type)) {
            value.create(8);
        }
    }

    @Test
    void savesTaggedFields() {
        saverFactory =
                _ ->
                        out -> {
                            out.writeUnsigned(300);
                            out.writeSigned(-2);
                            out.writeFloat(1.5f);
                            out.writeDouble(-2.5);
                            out.writeString(Bytes.of("hi"));
                            return true;
                        };
        assertThat(test.dump("k").encoded()).isEqualTo(parseHex(HEADER + FIELDS));
    }

    @Test
    void saverRunsOnceForAnRdbTargetAndARestorePayload() {
        var saverCount = new AtomicInteger();
        saverFactory =
                _ ->
                        out -> {
                            out.writeUnsigned(saverCount.incrementAndGet());
                            return true;
                        };
        var rdb = new RecordedValue();
        var payload = new RecordedValue();
        var commands =
                (CommandOutput)
                        Proxy.newProxyInstance(
                                getClass().getClassLoader(),
                                new Class<?>[] {CommandOutput.class},
                                (_, _, _) -> payload);
        try (var value = test.read("k", type)) {
            test.store()
                    .write(
                            value,
                            new ValueSink() {
                                @Override
                                public void write(ValuePart part) {
                                    part.writeRdb(rdb);
                                    part.writeCommands(commands);
                                }

                                @Override
                                public void end() {}

                                @Override
                                public boolean hasRdbTarget() {
                                    return true;
                                }

                                @Override
                                public boolean hasCommandTarget() {
                                    return true;
                                }
                            });
        }
        assertThat(rdb.encoded())
                .isEqualTo(payload.encoded())
                .isEqualTo(parseHex(HEADER + "02 01 00"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100})
    void loadsTaggedFieldsExactlyOnce(int chunkBytes) {
        var fields = new ArrayList<Object>();
        loader =
                (in, _) ->
                        in.request(Integer.MAX_VALUE)
                                && fields.addAll(
                                        List.of(
                                                in.readUnsigned(),
                                                in.readSigned(),
                                                in.readFloat(),
                                                in.readDouble(),
                                                in.readString().toString()));
        test.restore("restored", parseHex(HEADER + FIELDS), chunkBytes);
        assertThat(fields).containsExactly(300L, -2L, 1.5f, -2.5, "hi");
    }

    @ParameterizedTest
    @CsvSource({
        "00, ''",
        "05 6162636465, ab|cd|e",
        "c1 3930, 12|34|5", // an integer
        "c3 04 05 00614000, aa|aa|a" // LZF
    })
    void streamsAStringOfAnyEncoding(String string, String expectedPieces) {
        var pieces = new StringJoiner("|");
        loader = (in, _) -> in.readStringInPieces(2, (piece, _, _) -> pieces.add(piece.toString()));
        test.restore("restored", parseHex(HEADER + "05" + string + "00"), 1);
        assertThat(pieces).hasToString(expectedPieces);
    }

    @ParameterizedTest
    @CsvSource({
        HEADER + "05 0161 00, 'expected opcode 2 (integer), got 5 (string)'",
        HEADER + "00, 'expected opcode 2 (integer), got 0 (end)'",
        HEADER + "09 00, unknown opcode 9",
        HEADER + "02 01 02 01 00, 'expected opcode 0 (end), got 2 (integer)'",
        "07 81 b5eb2dfadca97802 02 01 00, encoding version 2 of the module type 'test-type'",
        "07 81 b5eb2dfadca97c01 02 01 00, the module type 'test-typf'"
    })
    void rejectsInvalidInputEvenIfTheLoaderCatchesTheError(String encoded, String message) {
        loader =
                (in, _) -> {
                    try {
                        return in.request(1) && in.readUnsigned() >= 0;
                    } catch (RuntimeException _) {
                        return true;
                    }
                };
        assertThatThrownBy(() -> test.restore("restored", parseHex(encoded), 100))
                .isInstanceOf(RdbException.class)
                .hasMessageContaining(message);
    }

    @Test
    void rejectsALoaderThatReadsWithoutARequestOrMakesNoProgress() {
        for (BlockCodec.Loader faulty :
                List.<BlockCodec.Loader>of((in, _) -> in.readUnsigned() > 0, (_, _) -> false)) {
            loader = faulty;
            assertThatThrownBy(() -> test.restore("restored", parseHex(HEADER + FIELDS), 100))
                    .hasMessage("The module 'test' cannot load a 'test-type'")
                    .hasCauseInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void rejectsAStreamedStringOfTheWrongLength() {
        for (String piece : List.of("a", "abc")) {
            saverFactory =
                    _ ->
                            out -> {
                                out.beginString(2);
                                out.writeStringPiece(Bytes.of(piece));
                                return true;
                            };
            assertThatThrownBy(() -> test.dump("k"))
                    .hasMessageContaining("failed to save a 'test-type'")
                    .hasMessageContaining("needs exactly");
        }
    }

    @Test
    void objectsGivenToACodecExpireWithItsCall() {
        var uses = new ArrayList<Executable>();
        saverFactory =
                blocks ->
                        out -> {
                            MemorySegment segment = blocks.asSegment(Blocks.ROOT);
                            assertThat(test.store().isInCallback()).isTrue();
                            assertThat(
                                            CompletableFuture.runAsync(
                                                    () -> blocks.getSize(Blocks.ROOT)))
                                    .failsWithin(Duration.ofMinutes(1));
                            return uses.addAll(
                                    List.of(
                                            () -> blocks.getByte(Blocks.ROOT, 0),
                                            () -> out.writeUnsigned(1),
                                            () -> segment.get(ValueLayout.JAVA_BYTE, 0)));
                        };
        loader =
                (in, blocks) -> uses.addAll(List.of(() -> blocks.allocate(1), () -> in.request(1)));
        test.restore("restored", test.dump("k").encoded(), 100);

        assertThat(uses)
                .hasSize(5)
                .allSatisfy(use -> assertThrows(IllegalStateException.class, use));
        assertThat(test.store().isInCallback()).isFalse();
    }

    @Test
    void saverThatFailsInALaterSliceFailsTheSnapshotAndLeaksNothing() {
        saverFactory =
                blocks ->
                        out -> {
                            out.writeUnsigned(blocks.getByte(Blocks.ROOT, -1));
                            return true;
                        };
        try (var value = test.write("k", type)) {
            value.allocate(100_000);
        }
        test.beginSnapshot();
        try (var value = test.write("k", type)) {
            value.putByte(1, 0, (byte) 1);
        }
        assertThatThrownBy(test::finishSnapshot).hasMessageContaining("failed to save");
        test.store().cancelSnapshot();
        test.assertNoLeak();
    }

    @Test
    void auxiliaryRecordsSurroundTheKeysAndLoadIntoTheirDataset() {
        saverFactory = _ -> _ -> true;
        test.store()
                .moduleTypes()
                .addAuxiliaryType(new AuxiliaryType("test", "test-type", 1, this::getCounter));
        getCounter(test.store().dataset()).count = 7;
        RecordingSink sink = test.beginSnapshot();
        getCounter(test.store().dataset()).count = 8;
        test.finishSnapshot();

        assertThat(sink.auxiliaryRecords())
                .map(RecordingSink.AuxiliaryRecord::precedingKeyCount)
                .containsExactly(0, 1);
        assertThat(sink.auxiliaryRecords())
                .map(record -> record.value().encoded())
                .containsExactly(
                        parseHex("f7 81b5eb2dfadca97801 0201 0207 00"),
                        parseHex("f7 81b5eb2dfadca97801 0202 0207 00"));

        var loaded = new Dataset();
        var in = new ChunkedInput(sink.auxiliaryRecords().getLast().value().encoded(), 1);
        int opcode = in.retry(RdbInput::readByte);
        ValueDecoder decoder =
                test.store().createDecoders().getRecordDecoder(opcode, RdbFlavour.REDIS);
        in.decodeAll(in.retry(input -> decoder.beginRecord(opcode, input, loaded))::decodeStep);
        assertThat(getCounter(loaded).count).isEqualTo(7);
        assertThat(getCounter(test.store().dataset()).count).isEqualTo(8);
    }

    private Counter getCounter(Dataset dataset) {
        if (dataset.find(this) == null) {
            dataset.attach(this, new Counter(), () -> {});
        }
        return dataset.find(this);
    }

    private static Bytes parseHex(String hex) {
        return Bytes.of(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    private static final class Counter implements AuxiliaryData {
        private long count;

        @Override
        public RdbSaver createSaver(Position position) {
            long frozenCount = count;
            return out -> {
                out.writeUnsigned(frozenCount);
                return true;
            };
        }

        @Override
        public AuxiliaryData.Loader createLoader(Position position, int encodingVersion) {
            return in -> {
                boolean hasArrived = in.request(1);
                if (hasArrived) {
                    count = in.readUnsigned();
                }
                return hasArrived;
            };
        }

        @Override
        public AofRewriter createRewriter() {
            return _ -> true;
        }
    }
}
