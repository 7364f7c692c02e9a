package dev.aerie.fuzz.harness;

import java.security.Provider;
import java.security.SecureRandomSpi;
import java.security.Security;
import java.util.Map;
import java.util.Random;

/** Makes every {@code SecureRandom} predictable, so that hash seeds and ids repeat in each run. */
public final class FixedEntropy extends SecureRandomSpi {
    private static final Random RANDOM = new Random(0);

    public FixedEntropy() {}

    public static void install() {
        var provider = new Provider("fixed", "1", "For fuzzing") {};
        provider.putAll(Map.of("SecureRandom.fixed", FixedEntropy.class.getName()));
        Security.insertProviderAt(provider, 1);
    }

    public static void reset() {
        RANDOM.setSeed(0);
    }

    @Override
    protected void engineSetSeed(byte[] seed) {}

    @Override
    protected void engineNextBytes(byte[] bytes) {
        RANDOM.nextBytes(bytes);
    }

    @Override
    protected byte[] engineGenerateSeed(int length) {
        var seed = new byte[length];
        engineNextBytes(seed);
        return seed;
    }
}
