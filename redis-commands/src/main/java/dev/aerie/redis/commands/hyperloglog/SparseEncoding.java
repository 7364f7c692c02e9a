package dev.aerie.redis.commands.hyperloglog;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.value.StringValue;
import java.util.StringJoiner;

/**
 * A working copy of a sparse HyperLogLog, so that corruption is detected before the key changes.
 *
 * <p>After the header come runs of equal registers: {@code 00llllll} for up to 64 empty ones,
 * {@code 01llllll llllllll} for up to all of them, and {@code 1rrrrrll} for up to four of a rank up
 * to 32. Lengths and ranks are stored minus one. The same registers can be written in many ways;
 * runs are split and merged exactly where Redis would, so that the strings are equal byte for byte.
 */
final class SparseEncoding {
    /** The result of updating a register. */
    enum UpdateResult {
        UPDATED,
        UNCHANGED,
        /** The result would need the dense encoding. Nothing has changed. */
        NEEDS_DENSE
    }

    private static final int MAX_RANK = 32;
    private static final int MAX_RANKED_RUN = 4;
    private static final int MAX_SHORT_RUN = 64;
    private static final int LONG_RUN = 0x40;
    private static final int RANKED_RUN = 0x80;
    private static final int MERGE_STEPS = 5;

    /** No valid string is longer, as each run covers a register. */
    private static final int MAX_BYTES = HllHeader.BYTES + 2 * HllRegisters.COUNT;

    private final byte[] bytes = new byte[MAX_BYTES + 1];
    private final BytesView view = new BytesView();
    private int length;

    /**
     * The offset and first register of a run near the last update, where the next search may
     * resume.
     */
    private int resumeOffset;

    private int resumeRegister;

    /** Resets the working copy so that every register is zero. */
    void clear() {
        LittleEndian.set(bytes, 0, HllHeader.MAGIC);
        LittleEndian.set(bytes, Long.BYTES, 0);
        bytes[HllHeader.ENCODING_INDEX] = HllHeader.SPARSE;
        length = putRun(HllHeader.BYTES, HllRegisters.COUNT, 0);
        resumeRegister = HllRegisters.COUNT;
    }

    void load(StringValue value) {
        if (value.length() > MAX_BYTES) {
            throw createCorruptionError();
        }
        length = value.length();
        value.copyTo(0, bytes, 0, length);
        bytes[length] = 0; // a truncated opcode must not read stale bytes
        resumeRegister = HllRegisters.COUNT;
    }

    Bytes getContent() {
        return view.wrap(bytes, 0, length);
    }

    /** Visits every run, and throws a corruption error unless they cover exactly all registers. */
    void forEachRun(RunConsumer runs) {
        int first = 0;
        for (int offset = HllHeader.BYTES; offset < length; offset += getOpcodeSizeAt(offset)) {
            int count = getRunLengthAt(offset);
            if (count > HllRegisters.COUNT - first || offset + getOpcodeSizeAt(offset) > length) {
                throw createCorruptionError();
            }
            runs.accept(first, count, getRankAt(offset));
            first += count;
        }
        if (first != HllRegisters.COUNT) {
            throw createCorruptionError();
        }
    }

    /** The runs in the notation of PFDEBUG DECODE. */
    String formatRuns() {
        var runs = new StringJoiner(" ");
        for (int offset = HllHeader.BYTES; offset < length; offset += getOpcodeSizeAt(offset)) {
            if (offset + getOpcodeSizeAt(offset) > length) {
                throw createCorruptionError();
            }
            String kind =
                    getRankAt(offset) > 0
                            ? "v:" + getRankAt(offset) + ","
                            : getOpcodeSizeAt(offset) == 1 ? "z:" : "Z:";
            runs.add(kind + getRunLengthAt(offset));
        }
        return runs.toString();
    }

    UpdateResult updateRegister(int register, int rank, long maxBytes) {
        if (rank > MAX_RANK) {
            return UpdateResult.NEEDS_DENSE;
        }
        boolean resumes =
                register > resumeRegister
                        && register >= resumeRegister + getRunLengthAt(resumeOffset);
        int offset = resumes ? resumeOffset : HllHeader.BYTES;
        int first = resumes ? resumeRegister : 0;
        int previous = offset;
        int previousFirst = first;
        while (offset + Long.BYTES < length) {
            long word = LittleEndian.get(bytes, offset);
            long longRuns = SparseWordScanner.maskLongRuns(word);
            int next = first + SparseWordScanner.countRegisters(word, longRuns);
            if (register < next) {
                break;
            }
            previous = offset;
            previousFirst = first;
            offset += SparseWordScanner.countBytes(longRuns);
            first = next;
        }
        if (register
                < first + getRunLengthAt(offset)) { // the preceding run is in the previous word
            offset = previous;
            first = previousFirst;
        }
        for (int count;
                offset < length && register >= first + (count = getRunLengthAt(offset));
                offset += getOpcodeSizeAt(offset)) {
            previous = offset;
            previousFirst = first;
            first += count;
        }
        if (offset >= length || offset + getOpcodeSizeAt(offset) > length) {
            throw createCorruptionError();
        }
        resumeOffset = previous;
        resumeRegister = previousFirst;
        if (getRankAt(offset) >= rank) {
            return UpdateResult.UNCHANGED;
        }
        if (!splitRun(offset, register - first, rank, Math.min(maxBytes, MAX_BYTES))) {
            return UpdateResult.NEEDS_DENSE;
        }
        mergeRunsFrom(previous);
        return UpdateResult.UPDATED;
    }

    /** Replaces a run with up to three, where the middle one is a single register of this rank. */
    private boolean splitRun(int offset, int before, int rank, long maxBytes) {
        int oldRank = getRankAt(offset);
        int oldSize = getOpcodeSizeAt(offset);
        int after = getRunLengthAt(offset) - before - 1;
        int growth = getOpcodeSize(before) + 1 + getOpcodeSize(after) - oldSize;
        if (growth > 0 && length + growth > maxBytes) {
            return false;
        }
        shiftTail(offset + oldSize, growth);
        putRun(putRun(putRun(offset, before, oldRank), 1, rank), after, oldRank);
        return true;
    }

    private void mergeRunsFrom(int start) {
        for (int offset = start, steps = 0; steps < MERGE_STEPS && offset + 1 < length; steps++) {
            int rank = getRankAt(offset);
            if (rank > 0
                    && getRankAt(offset + 1) == rank
                    && getRunLengthAt(offset) + getRunLengthAt(offset + 1) <= MAX_RANKED_RUN) {
                putRun(offset, getRunLengthAt(offset) + getRunLengthAt(offset + 1), rank);
                shiftTail(offset + 2, -1);
            } else {
                offset += getOpcodeSizeAt(offset);
            }
        }
    }

    private void shiftTail(int from, int distance) {
        System.arraycopy(bytes, from, bytes, from + distance, length - from);
        length += distance;
        bytes[length] = 0;
    }

    /** Writes a run unless it is empty, and returns the position after it. */
    private int putRun(int offset, int count, int rank) {
        if (count > MAX_SHORT_RUN) {
            bytes[offset] = (byte) (LONG_RUN | ((count - 1) >>> Byte.SIZE));
            bytes[offset + 1] = (byte) (count - 1);
        } else if (count > 0) {
            bytes[offset] = (byte) ((rank == 0 ? 0 : RANKED_RUN | ((rank - 1) << 2)) | (count - 1));
        }
        return offset + getOpcodeSize(count);
    }

    private static int getOpcodeSize(int count) {
        return count > MAX_SHORT_RUN ? 2 : Math.min(count, 1);
    }

    private int getOpcodeSizeAt(int offset) {
        return bytes[offset] >= LONG_RUN ? 2 : 1;
    }

    private int getRunLengthAt(int offset) {
        int code = bytes[offset];
        if (code >= LONG_RUN) {
            return (((code - LONG_RUN) << Byte.SIZE) | (bytes[offset + 1] & 0xff)) + 1;
        }
        return (code < 0 ? code & (MAX_RANKED_RUN - 1) : code) + 1;
    }

    private int getRankAt(int offset) {
        return bytes[offset] < 0 ? ((bytes[offset] >> 2) & (MAX_RANK - 1)) + 1 : 0;
    }

    private static CommandException createCorruptionError() {
        return new CommandException("INVALIDOBJ Corrupted HLL object detected");
    }
}
