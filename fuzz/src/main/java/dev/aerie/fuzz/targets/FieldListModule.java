package dev.aerie.fuzz.targets;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.Codec;
import dev.aerie.redis.api.value.Type;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Types whose input chooses what their loaders read: each field follows an unsigned {@link
 * Operation}. So any sequence of calls on an {@link RdbFieldInput} can be reached.
 */
final class FieldListModule implements CommandModule, BlockCodec {
    private enum Operation {
        END,
        UNSIGNED,
        FLOAT,
        DOUBLE,
        STRING,
        STREAMED_STRING
    }

    private static final int PIECE_BYTES = 5;

    /** The ids of "fuzz-list" and of the short form, as RDB lengths. */
    private static final String LIST_ID = "81 7eecf3fa58acb400";

    private static final String SHORT_FORM_ID = "81 01eae27896af6800";
    private static final String FIELDS =
            "0201 02412c  0202 030000c03f  0203 0400000000000004c0  0204 05c07b  0205 05c3040500614000  0205 050761626364656667  0200 00";

    /** Returns RDB files with a value of each type, and auxiliary records. */
    static List<byte[]> createSeeds() {
        String listValue = "07 016b" + LIST_ID + FIELDS;
        return Stream.of(
                        listValue,
                        "07 016b" + SHORT_FORM_ID + "050466757a7a 050474657874 0503000161 00",
                        "f7" + LIST_ID + "0201" + FIELDS + listValue + "f7" + LIST_ID + "0202"
                                + FIELDS)
                .map(records -> "524544495330303131" + records + "ff 0000000000000000")
                .map(file -> HexFormat.of().parseHex(file.replace(" ", "")))
                .toList();
    }

    @Override
    public String name() {
        return "fuzz";
    }

    @Override
    public void install(Registrar registrar) {
        registrar.add(Type.ofBlocks("fuzz-list", this));
        registrar.add(Type.of("text", new TextCodec()));
        registrar.addAuxiliaryData(
                "fuzz-list", 0, registrar.addDatasetLocal(SkippedData::new, _ -> {}));
    }

    @Override
    public int encodingVersion() {
        return 0;
    }

    /** Every piece that was loaded is a block, and is saved as a string. */
    @Override
    public RdbSaver createSaver(Blocks blocks) {
        return out -> {
            for (int block = 1; blocks.isAllocated(block); block++) {
                out.writeUnsigned(Operation.STRING.ordinal());
                out.writeString(blocks.slice(block, 0, blocks.getSize(block)));
            }
            out.writeUnsigned(Operation.END.ordinal());
            return true;
        };
    }

    @Override
    public Loader createLoader(int encodingVersion) {
        var reader = new FieldReader();
        return (in, blocks) ->
                reader.read(
                        in, piece -> blocks.putBytes(blocks.allocate(piece.length()), 0, piece));
    }

    private static final class FieldReader {
        private Operation pending;

        boolean read(RdbFieldInput in, Consumer<Bytes> pieces) {
            while (pending != Operation.END) {
                if (pending == Operation.STREAMED_STRING) {
                    if (!in.readStringInPieces(
                            PIECE_BYTES, (piece, _, _) -> pieces.accept(piece))) {
                        return false;
                    }
                    pending = null;
                } else if (!in.request(pending == null ? 2 : 1)) { // scans ahead of what it reads
                    return false;
                } else if (pending == null) {
                    pending = Operation.values()[Math.toIntExact(in.readUnsigned())];
                } else {
                    pieces.accept(
                            switch (pending) {
                                case UNSIGNED -> Bytes.of(in.readUnsigned());
                                case FLOAT -> Bytes.of(Float.toString(in.readFloat()));
                                case DOUBLE -> Bytes.of(Double.toString(in.readDouble()));
                                default -> in.readString();
                            });
                    pending = null;
                }
            }
            return true;
        }
    }

    private static final class SkippedData implements AuxiliaryData {
        @Override
        public RdbSaver createSaver(Position position) {
            return null;
        }

        @Override
        public AuxiliaryData.Loader createLoader(Position position, int encodingVersion) {
            var reader = new FieldReader();
            return in -> reader.read(in, _ -> {});
        }

        @Override
        public AofRewriter createRewriter() {
            return _ -> true;
        }
    }

    private static final class TextCodec implements Codec<String> {
        @Override
        public void save(String text, DataOutput out) throws IOException {
            out.writeUTF(text);
        }

        @Override
        public String load(DataInput in) throws IOException {
            return in.readUTF();
        }

        @Override
        public long memoryUsage(String text) {
            return text.length();
        }
    }
}
