package dev.aerie.bench.measurement;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Seeded vectors from a mixture of Gaussian clusters. */
final class ClusteredVectors {
    private static final int CLUSTER_COUNT = 100;

    /** The standard deviation within a cluster. That of the centers is 1. */
    private static final double CLUSTER_DEVIATION = 0.7;

    private final RandomGenerator random;
    private final double[][] centers;

    ClusteredVectors(int dimension, RandomGenerator random) {
        this.random = random;
        centers =
                Stream.generate(() ->
                                DoubleStream.generate(random::nextGaussian)
                                        .limit(dimension)
                                        .toArray())
                        .limit(CLUSTER_COUNT)
                        .toArray(double[][]::new);
    }

    /** Returns the next vector as an FP32 blob, with one character for each byte. */
    String createBlob() {
        double[] center = centers[random.nextInt(CLUSTER_COUNT)];
        var blob = new byte[center.length * Float.BYTES];
        ByteBuffer buffer = ByteBuffer.wrap(blob).order(ByteOrder.LITTLE_ENDIAN);
        for (double mean : center) {
            buffer.putFloat((float) random.nextGaussian(mean, CLUSTER_DEVIATION));
        }
        return new String(blob, ISO_8859_1);
    }
}
