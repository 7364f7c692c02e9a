package dev.aerie.redis.commands.string;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A longest common subsequence of two strings, by bit-parallel dynamic programming.
 *
 * <p>Along a row of the table, the length increases by at most one per cell. So a row is stored as
 * one bit per cell, clear where the length increases, and the next row follows by one multi-word
 * addition (Crochemore, Iliopoulos, Pinzon and Reid). That computes 64 cells per step in 1/32 of
 * the memory, and the bits suffice for backtracking.
 */
final class CommonSubsequence {
    /** A common substring, with its start offset in each string. */
    record Run(int inFirst, int inSecond, int length) {}

    private final Bytes first;
    private final Bytes second;
    private final int rowWords;
    private final long[] rows;

    CommonSubsequence(Bytes first, Bytes second) {
        this.first = first;
        this.second = second;
        rowWords = Math.ceilDiv(second.length(), Long.SIZE);
        rows = new long[Math.multiplyExact(first.length() + 1, rowWords)];
        Arrays.fill(rows, 0, rowWords, -1L);
        long[][] positions = computeMatchMasks();
        for (int i = 0; i < first.length(); i++) {
            fillNextRow(i * rowWords, positions[first.byteAt(i) & 0xff]);
        }
    }

    /** Returns an upper bound on the memory of the table and the match masks. */
    static long estimateBytes(int firstLength, int secondLength) {
        long rowCount = firstLength + 1L + Math.min(firstLength, 256);
        return rowCount * Math.ceilDiv(secondLength, Long.SIZE) * Long.BYTES;
    }

    /** For each byte value of the first string, a bit mask of its offsets in the second. */
    private long[][] computeMatchMasks() {
        var positions = new long[256][];
        for (int i = 0; i < first.length(); i++) {
            if (positions[first.byteAt(i) & 0xff] == null) {
                positions[first.byteAt(i) & 0xff] = new long[rowWords];
            }
        }
        for (int j = 0; j < second.length(); j++) {
            long[] bits = positions[second.byteAt(j) & 0xff];
            if (bits != null) {
                bits[j / Long.SIZE] |= 1L << j;
            }
        }
        return positions;
    }

    private void fillNextRow(int row, long[] matches) {
        long carry = 0;
        for (int word = 0; word < rowWords; word++) {
            long above = rows[row + word];
            long matched = above & matches[word];
            long sum = above + matched + carry;
            carry = (matched | (above & ~sum)) >>> 63;
            rows[row + rowWords + word] = sum | (above & ~matched);
        }
    }

    int length() {
        int length = 0;
        for (int word = rows.length - rowWords; word < rows.length; word++) {
            length += Long.bitCount(~rows[word]);
        }
        return length;
    }

    /** The runs, last first. Ties are broken as Redis breaks them. */
    List<Run> findRuns() {
        var runs = new ArrayList<Run>();
        for (int i = first.length(), j = second.length(); i > 0 && j > 0; ) {
            int length = 0;
            for (; i > 0 && j > 0 && first.byteAt(i - 1) == second.byteAt(j - 1); i--, j--) {
                length++;
            }
            if (length > 0) {
                runs.add(new Run(i, j, length));
            } else if (increasesAt(i, j - 1)) {
                i--;
            } else {
                j--;
            }
        }
        return runs;
    }

    private boolean increasesAt(int row, int column) {
        return (rows[row * rowWords + column / Long.SIZE] & (1L << column)) == 0;
    }

    Bytes getBytes() {
        var text = new BytesBuilder();
        for (Run run : findRuns().reversed()) {
            text.append(first.slice(run.inFirst(), run.inFirst() + run.length()));
        }
        return text;
    }
}
