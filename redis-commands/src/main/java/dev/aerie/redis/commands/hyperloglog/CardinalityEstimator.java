package dev.aerie.redis.commands.hyperloglog;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.Arrays;

/**
 * A HyperLogLog on the heap, for SUNIONCARD APPROX. Its estimate equals that of PFCOUNT for the
 * same elements. The histogram is updated with each register, so an estimate does not scan the
 * registers.
 */
public final class CardinalityEstimator {
    private final byte[] registers = new byte[HllRegisters.COUNT];
    private final RankHistogram histogram = new RankHistogram();

    public CardinalityEstimator() {
        clear();
    }

    public void clear() {
        Arrays.fill(registers, (byte) 0);
        histogram.clear();
        histogram.accept(0, HllRegisters.COUNT, 0);
    }

    public void add(Bytes element) {
        long hash = MurmurHash64A.hash(element);
        int register = HllRegisters.selectRegister(hash);
        int rank = HllRegisters.computeRank(hash);
        if (rank > registers[register]) {
            histogram.moveRegister(registers[register], rank);
            registers[register] = (byte) rank;
        }
    }

    public long estimateCardinality() {
        return histogram.estimateCardinality();
    }
}
