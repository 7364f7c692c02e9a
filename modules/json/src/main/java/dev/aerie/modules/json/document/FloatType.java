package dev.aerie.modules.json.document;

import java.math.BigDecimal;
import java.math.MathContext;

/** The precisions to which JSON.SET's FPHA option rounds the elements of number arrays. */
public enum FloatType {
    BF16("BF16"),
    FP16("F16"),
    FP32("F32"),
    FP64("F64");

    private static final int MAX_HALF_DIGITS = 5;

    private final String nameInErrors;

    FloatType(String nameInErrors) {
        this.nameInErrors = nameInErrors;
    }

    String getNameInErrors() {
        return nameInErrors;
    }

    /**
     * Rounds {@code number} to this precision, and returns the double with the fewest decimal
     * digits that rounds to the same value, or an infinity.
     */
    public double round(double number) {
        double rounded = narrow(number);
        if (this == FP64 || !Double.isFinite(rounded)) {
            return rounded;
        }
        if (this == FP32) {
            return Double.parseDouble(Float.toString((float) rounded));
        }
        for (int digits = 1; digits <= MAX_HALF_DIGITS && rounded != Math.rint(rounded); digits++) {
            double candidate = new BigDecimal(rounded).round(new MathContext(digits)).doubleValue();
            if (narrow(candidate) == rounded) {
                return candidate;
            }
        }
        return rounded;
    }

    private double narrow(double number) {
        return switch (this) {
            case BF16 -> {
                int bits = Float.floatToIntBits((float) number);
                yield Float.intBitsToFloat((bits + 0x7FFF + ((bits >> 16) & 1)) & 0xFFFF0000);
            }
            case FP16 -> Float.float16ToFloat(Float.floatToFloat16((float) number));
            case FP32 -> (float) number;
            case FP64 -> number;
        };
    }
}
