package dev.aerie.lua.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class NumberFormatterTest {
    @Test
    void roundsTheExactValue() {
        var random = new SplittableRandom(1);
        for (int i = 0; i < 30_000; i++) {
            // Short decimals ending in 5 produce many near ties.
            double magnitude =
                    Double.parseDouble(
                            random.nextLong(1, 1L << random.nextInt(1, 56))
                                    + "5e"
                                    + random.nextInt(-25, 5));
            int digits = random.nextInt(1, 20);
            var exact = new BigDecimal(magnitude);
            assertThat(new BigDecimal(NumberFormatter.formatGeneral(magnitude, digits, false)))
                    .isEqualByComparingTo(
                            exact.round(new MathContext(digits, RoundingMode.HALF_EVEN)));
            assertThat(NumberFormatter.formatFixed(magnitude, digits, false))
                    .isEqualTo(exact.setScale(digits, RoundingMode.HALF_EVEN).toPlainString());
        }
    }
}
