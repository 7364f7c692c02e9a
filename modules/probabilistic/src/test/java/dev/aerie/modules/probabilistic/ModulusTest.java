package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.modules.probabilistic.common.Modulus;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ModulusTest {
    @Test
    void reducesAsDivisionDoes() {
        var random = new SplittableRandom(1);
        var modulus = new Modulus();
        for (int i = 0; i < 5_000; i++) {
            long divisor = 1 + (random.nextLong() >>> random.nextInt(2, Long.SIZE));
            modulus.set(divisor);
            for (long number :
                    new long[] {0, divisor - 1, divisor, -1, -divisor, random.nextLong()}) {
                assertThat(modulus.reduce(number))
                        .isEqualTo(Long.remainderUnsigned(number, divisor));
            }
        }
    }
}
