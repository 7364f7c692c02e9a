package dev.aerie.fuzz;

import com.sun.management.ThreadMXBean;
import dev.aerie.fuzz.harness.FixedEntropy;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.fuzz.targets.Targets;
import dev.aerie.redis.store.memory.Memory;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Jazzer's entry point. Jazzer fuzzes one method in a JVM, and instrumenting a server takes
 * seconds, so the first byte of the data selects one of the named targets.
 *
 * <p>The rest is the target's input or, if that byte is negative, the random seed for mutating a
 * few bytes of a seed input. A corpus soon fills with rejected inputs, and this keeps runs near
 * valid ones.
 */
public final class Fuzzer {
    /** Inputs are a few kilobytes, and a server takes some megabytes to start. */
    private static final long MAX_ALLOCATED_BYTES = 128 << 20;

    private static final int[] BOUNDARY_BYTES = {0, 1, 0x7f, 0x80, 0xff, '0', '9', '-'};
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final List<Fuzzer> CHOICES = new ArrayList<>();

    private final String name;
    private final Target target;
    private final List<byte[]> seeds;
    private long runs;
    private long accepted;

    private Fuzzer(String name) throws IOException {
        this.name = name;
        target = Targets.open(name);
        seeds = target.seeds();
    }

    /** Takes the corpus directory, and then names of targets or of their groups. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {
        Target.check(Memory.CHECKED, "Memory must be checked");
        FixedEntropy.install();
        for (String name : Targets.expand(List.of(arguments).subList(1, arguments.length))) {
            var fuzzer = new Fuzzer(name);
            fuzzer.writeSeeds(CHOICES.size(), Path.of(arguments[0]));
            CHOICES.add(fuzzer);
        }
    }

    public static void fuzzerTestOneInput(byte[] data) throws IOException {
        if (data.length > 0) {
            Fuzzer chosen = CHOICES.get((data[0] & Byte.MAX_VALUE) % CHOICES.size());
            byte[] rest = Arrays.copyOfRange(data, 1, data.length);
            chosen.test(
                    data[0] < 0
                            ? chosen.mutateSeed(new SplittableRandom(Arrays.hashCode(rest)))
                            : rest);
        }
    }

    public static void fuzzerTearDown() {
        for (Fuzzer fuzzer : CHOICES) {
            System.err.printf(
                    "Target %-9s %,10d runs %,10d accepted%n",
                    fuzzer.name, fuzzer.runs, fuzzer.accepted);
        }
    }

    /**
     * Fails if the target rejects all its seeds, since it would then pass while testing almost
     * nothing.
     */
    private void writeSeeds(int choice, Path corpus) throws IOException {
        boolean anyAccepted = false;
        for (int i = 0; i < seeds.size(); i++) {
            byte[] seed = seeds.get(i);
            Files.write(
                    corpus.resolve(name + "-" + i),
                    ByteBuffer.allocate(1 + seed.length).put((byte) choice).put(seed).array());
            anyAccepted = anyAccepted || target.run(seed);
        }
        Files.write(
                corpus.resolve(name + "-mutation"),
                new byte[] {(byte) (Byte.MIN_VALUE | choice), 0, 0, 0});
        Target.check(anyAccepted, "The target '" + name + "' accepts none of its seeds");
    }

    private byte[] mutateSeed(SplittableRandom random) {
        byte[] seed = seeds.get(random.nextInt(seeds.size())).clone();
        do {
            int index = random.nextInt(seed.length);
            seed[index] =
                    (byte)
                            switch (random.nextInt(5)) {
                                case 0 -> seed[index] + random.nextInt(-3, 4);
                                case 1 -> seed[index] ^ (1 << random.nextInt(Byte.SIZE));
                                case 2 -> seed[random.nextInt(seed.length)];
                                case 3 -> BOUNDARY_BYTES[random.nextInt(BOUNDARY_BYTES.length)];
                                default -> random.nextInt();
                            };
        } while (random.nextInt(3) == 0);
        return seed;
    }

    private void test(byte[] input) throws IOException {
        try {
            // A second run separates the input's allocation from that of class loading.
            if (runAndMeasureAllocation(input) > MAX_ALLOCATED_BYTES && !target.runsPrograms()) {
                long bytes = runAndMeasureAllocation(input);
                Target.check(bytes <= MAX_ALLOCATED_BYTES, (bytes >> 20) + " MB were allocated");
            }
        } catch (IOException | RuntimeException | Error finding) {
            System.err.println("The input to " + name + ": " + Inputs.escape(input));
            throw finding;
        }
    }

    private long runAndMeasureAllocation(byte[] input) throws IOException {
        long before = THREADS.getTotalThreadAllocatedBytes();
        FixedEntropy.reset();
        runs++;
        accepted += target.run(input) ? 1 : 0;
        return THREADS.getTotalThreadAllocatedBytes() - before;
    }
}
