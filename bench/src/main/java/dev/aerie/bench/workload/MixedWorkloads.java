package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.data.Scale;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** GET/SET mixes whose parameters are derived from {@code --seed} and encoded in their names. */
final class MixedWorkloads {
    private static final int MIX_COUNT = 3;
    private static final int KEY_COUNT = 250_000;

    private MixedWorkloads() {}

    static List<Workload> createAll(Scale scale) {
        return IntStream.rangeClosed(1, MIX_COUNT)
                .mapToObj(mixNumber ->
                        createRandomMix(
                                mixNumber, scale.applyTo(KEY_COUNT), scale.createRandom(mixNumber)))
                .toList();
    }

    private static Workload createRandomMix(int mixNumber, int keyCount, SplittableRandom random) {
        int readPercent = 5 * random.nextInt(2, 20);
        int maxValueBytes = (int) Math.pow(2, random.nextDouble(4, 10));
        int depth = random.nextInt(8, 65);
        boolean isZipfian = random.nextBoolean();
        boolean hasTtl = random.nextBoolean();

        DataGenerator.ItemRenderer write =
                (out, index) -> {
                    String value =
                            generateValue(index, maxValueBytes - index / 7 % (maxValueBytes / 2));
                    if (hasTtl) {
                        out.add(
                                "SET",
                                formatKey(index % keyCount),
                                value,
                                "EX",
                                86_400 + index % 3600);
                    } else {
                        out.add("SET", formatKey(index % keyCount), value);
                    }
                };
        RenderedWorkload.StepRenderer step =
                (out, sampler) -> {
                    int index =
                            isZipfian ? sampler.nextZipf(keyCount) : sampler.nextUniform(keyCount);
                    if (sampler.nextUniform(100) < readPercent) {
                        out.add("GET", formatKey(index));
                    } else {
                        // Overwrites the same key with a value of a different length.
                        write.render(out, index + keyCount * sampler.nextUniform(100));
                    }
                };
        String name =
                "mixes/%d-%dget-%db%s%s-%d"
                        .formatted(
                                mixNumber,
                                readPercent,
                                maxValueBytes,
                                isZipfian ? "-zipf" : "",
                                hasTtl ? "-ex" : "",
                                depth);
        return new Workload(name, new Dataset(keyCount, DataGenerator.perItem(write)), step)
                .withStepCount(2 * keyCount)
                .withDepth(depth);
    }
}
