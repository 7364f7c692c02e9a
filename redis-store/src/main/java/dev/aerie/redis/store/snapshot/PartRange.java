package dev.aerie.redis.store.snapshot;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.store.rdb.RdbValueOutput;

/**
 * One range of a part that is too long for a slice. Writing consecutive ranges from 0 to beyond its
 * length writes the whole part. Offsets count the bytes of its strings; the other primitives go
 * with the range in which they occur.
 */
public record PartRange(ValuePart part, long from, long to) implements ValuePart {
    @Override
    public void writeRdb(RdbValueOutput out) {
        part.writeRdb(new RangeFilter(out));
    }

    /** Batching items into commands is stateful, so the first range writes all of them. */
    @Override
    public void writeCommands(CommandOutput out) {
        if (from == 0) {
            part.writeCommands(out);
        }
    }

    private final class RangeFilter implements RdbValueOutput {
        private final RdbValueOutput out;
        private long offset;

        RangeFilter(RdbValueOutput out) {
            this.out = out;
        }

        private boolean isInRange() {
            return offset >= from && offset < to;
        }

        @Override
        public int version() {
            return out.version();
        }

        @Override
        public void writeHeader(int code) {
            if (isInRange()) {
                out.writeHeader(code);
            }
        }

        @Override
        public void writeLength(long length) {
            if (isInRange()) {
                out.writeLength(length);
            }
        }

        @Override
        public void writeFixed(long number, int width) {
            if (isInRange()) {
                out.writeFixed(number, width);
            }
        }

        @Override
        public void writeString(ByteSource string) {
            if (isInRange() && offset + string.length() <= to) {
                out.writeString(string);
                offset += string.length();
            } else {
                beginString(string.length());
                writeRaw(string);
            }
        }

        @Override
        public void beginString(long length) {
            if (isInRange()) {
                out.beginString(length);
            }
        }

        @Override
        public void writeRaw(ByteSource bytes, int start, int end) {
            int length = end - start;
            out.writeRaw(
                    bytes,
                    start + Math.clamp(from - offset, 0, length),
                    start + Math.clamp(to - offset, 0, length));
            offset += length;
        }
    }
}
