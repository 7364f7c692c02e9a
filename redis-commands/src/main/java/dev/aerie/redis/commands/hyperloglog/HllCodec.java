package dev.aerie.redis.commands.hyperloglog;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.value.StringValue;

/**
 * Reads and updates HyperLogLog strings in either encoding, with buffers that one server reuses.
 *
 * <p>The low 14 bits of an element's hash select a register. The register stores the maximum rank,
 * which is one more than the number of trailing zeros of the remaining bits.
 */
final class HllCodec {
    private final Setting<Long> maxSparseBytes;
    private final SparseEncoding sparse = new SparseEncoding();
    private final HllRegisters union = new HllRegisters();
    private final RankHistogram histogram = new RankHistogram();

    /** Whether additions go to the sparse working copy rather than directly to the key. */
    private boolean addingToSparse;

    HllCodec(Setting<Long> maxSparseBytes) {
        this.maxSparseBytes = maxSparseBytes;
    }

    /** Prepares for {@link #addElement}, and returns whether the key had to be created. */
    boolean beginAdding(StringValue value) {
        if (!value.exists()) {
            sparse.clear();
            value.write(0, sparse.getContent());
            addingToSparse = true;
            return true;
        }
        HllHeader.validate(value);
        addingToSparse = !HllHeader.isDense(value);
        if (addingToSparse) {
            sparse.load(value);
        }
        return false;
    }

    /** Returns whether a register changed. If so, {@link #finishAdding} must follow. */
    boolean addElement(StringValue value, Bytes element) {
        long hash = MurmurHash64A.hash(element);
        int register = HllRegisters.selectRegister(hash);
        int rank = HllRegisters.computeRank(hash);
        if (addingToSparse) {
            SparseEncoding.UpdateResult result =
                    sparse.updateRegister(register, rank, maxSparseBytes.get());
            if (result != SparseEncoding.UpdateResult.NEEDS_DENSE) {
                return result == SparseEncoding.UpdateResult.UPDATED;
            }
            union.clear();
            sparse.forEachRun(union);
            replaceContent(value, union.toDense(value));
            addingToSparse = false;
        }
        return DenseEncoding.updateRegister(value, register, rank);
    }

    void finishAdding(StringValue value) {
        if (addingToSparse) {
            replaceContent(value, sparse.getContent());
        }
        HllHeader.invalidateCachedCount(value);
    }

    long estimateCardinality(StringValue value) {
        if (HllHeader.isDense(value)) {
            loadRegisters(value);
            return estimateUnion();
        }
        histogram.clear();
        sparse.load(value);
        sparse.forEachRun(histogram);
        return histogram.estimateCardinality();
    }

    void clearUnion() {
        union.clear();
    }

    void addToUnion(StringValue value) {
        if (HllHeader.isDense(value)) {
            union.addDense(value);
        } else {
            sparse.load(value);
            sparse.forEachRun(union);
        }
    }

    long estimateUnion() {
        histogram.clear();
        union.countInto(histogram);
        return histogram.estimateCardinality();
    }

    /**
     * Stores the union, which includes {@code target}. It stays sparse unless {@code dense} is set
     * or it exceeds the size limit.
     */
    void storeUnion(StringValue target, boolean dense) {
        beginAdding(target);
        if (dense || !mergeUnionIntoSparse()) {
            replaceContent(target, union.toDense(target));
            addingToSparse = false;
        }
        finishAdding(target);
    }

    private boolean mergeUnionIntoSparse() {
        long maxBytes = maxSparseBytes.get();
        for (int i = union.findNextNonZero(0);
                i < HllRegisters.COUNT;
                i = union.findNextNonZero(i + 1)) {
            if (sparse.updateRegister(i, union.getRank(i), maxBytes)
                    == SparseEncoding.UpdateResult.NEEDS_DENSE) {
                return false;
            }
        }
        return true;
    }

    /** Loads the registers of {@code value}, replacing the union. */
    HllRegisters loadRegisters(StringValue value) {
        union.clear();
        addToUnion(value);
        return union;
    }

    /** Converts {@code value} to the dense encoding, and returns whether it was sparse. */
    boolean convertToDense(StringValue value) {
        if (HllHeader.isDense(value)) {
            return false;
        }
        replaceContent(value, loadRegisters(value).toDense(value));
        return true;
    }

    String describeSparse(StringValue value) {
        sparse.load(value);
        return sparse.formatRuns();
    }

    /** Writes in place if possible, so that a growing string keeps its spare capacity. */
    private static void replaceContent(StringValue value, Bytes content) {
        if (content.length() < value.length()) {
            value.set(content);
        } else {
            value.write(0, content);
        }
    }
}
