package dev.aerie.modules.timeseries.storage;

import dev.aerie.modules.timeseries.storage.Series.Section;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A label of a series. Its name and its value are each stored after a 4-byte length. */
public record Label(Bytes name, Bytes value) {
    public static List<Label> readAll(Blocks series) {
        var stored = ByteBuffer.allocate(Series.getLength(series, Section.LABELS));
        series.getBytes(
                Blocks.ROOT,
                Series.getOffset(series, Section.LABELS),
                stored.array(),
                0,
                stored.capacity());
        var labels = new ArrayList<Label>();
        while (stored.hasRemaining()) {
            labels.add(new Label(readString(stored), readString(stored)));
        }
        return labels;
    }

    private static Bytes readString(ByteBuffer stored) {
        var string = new byte[stored.getInt()];
        stored.get(string);
        return Bytes.of(string);
    }

    /**
     * Returns the stored size of {@code labels}, to compare with {@link Series#MAX_SECTION_BYTES}.
     */
    public static long getStoredBytes(List<Label> labels) {
        return labels.stream().mapToLong(Label::getStoredBytes).sum();
    }

    public long getStoredBytes() {
        return 2L * Integer.BYTES + name.length() + value.length();
    }

    /** Replaces the labels of {@code series}. */
    public static void writeAll(MutableBlocks series, List<Label> labels) {
        var stored = ByteBuffer.allocate(Math.toIntExact(getStoredBytes(labels)));
        for (Label label : labels) {
            for (Bytes string : List.of(label.name, label.value)) {
                stored.putInt(string.length())
                        .put(string.array(), string.offset(), string.length());
            }
        }
        int offset =
                Series.spliceSection(
                        series,
                        Section.LABELS,
                        0,
                        Series.getLength(series, Section.LABELS),
                        stored.capacity());
        series.putBytes(Blocks.ROOT, offset, Bytes.of(stored.array()));
    }
}
