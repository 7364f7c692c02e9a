package dev.aerie.redis.api.setting;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The common setting syntaxes, with Redis's error texts. */
public final class Syntaxes {
    private Syntaxes() {}

    /** Reads {@code yes} or {@code no}. */
    public static Syntax<Boolean> yesNo() {
        return new Syntax<>() {
            @Override
            public Boolean parse(String text, Boolean current) {
                if (!text.equalsIgnoreCase("yes") && !text.equalsIgnoreCase("no")) {
                    throw new SettingException("argument must be 'yes' or 'no'");
                }
                return text.equalsIgnoreCase("yes");
            }

            @Override
            public String format(Boolean value) {
                return value ? "yes" : "no";
            }
        };
    }

    /** Reads one of an enum's constants, spelled in lower case with hyphens. */
    public static <E extends Enum<E>> Syntax<E> choice(Class<E> type) {
        return new Syntax<>() {
            @Override
            public E parse(String text, E current) {
                for (E constant : type.getEnumConstants()) {
                    if (format(constant).equalsIgnoreCase(text)) {
                        return constant;
                    }
                }
                throw new SettingException(
                        Arrays.stream(type.getEnumConstants())
                                .map(this::format)
                                .collect(
                                        Collectors.joining(
                                                ", ",
                                                "argument(s) must be one of the following: ",
                                                "")));
            }

            @Override
            public String format(E value) {
                return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
            }
        };
    }

    /** Reads an amount of memory, and writes it to a file in the largest unit that divides it. */
    public static Syntax<Long> memory(long min, long max) {
        return new Syntax<>() {
            @Override
            public Long parse(String text, Long current) {
                return parseMemory(text, min, max);
            }

            @Override
            public List<List<String>> directives(Long bytes) {
                for (String unit : List.of("gb", "mb", "kb")) {
                    if (bytes != 0 && bytes % getUnitBytes(unit) == 0) {
                        return List.of(List.of(bytes / getUnitBytes(unit) + unit));
                    }
                }
                return Syntax.super.directives(bytes);
            }
        };
    }

    /** Reads a decimal integer within the bounds. */
    public static long parseInteger(String text, long min, long max) {
        Bytes bytes = Bytes.of(text);
        if (!Longs.isValid(bytes)) {
            throw new SettingException("argument couldn't be parsed into an integer");
        }
        return requireInRange(Longs.parse(bytes), min, max);
    }

    /** Reads an amount of memory, such as {@code 512mb}, within the bounds. */
    public static long parseMemory(String text, long min, long max) {
        int digits = 0;
        while (digits < text.length() && text.charAt(digits) >= '0' && text.charAt(digits) <= '9') {
            digits++;
        }
        long unitBytes = getUnitBytes(text.substring(digits));
        if (digits == 0 || unitBytes == 0) {
            throw new SettingException("argument must be a memory value");
        }
        try {
            long amount = Long.parseLong(text, 0, digits, 10);
            return requireInRange(Math.multiplyExact(amount, unitBytes), min, max);
        } catch (NumberFormatException | ArithmeticException _) {
            throw createRangeError(min, max);
        }
    }

    /** Returns 0 for an unknown {@code unit}. */
    private static long getUnitBytes(String unit) {
        return switch (unit.toLowerCase(Locale.ROOT)) {
            case "", "b" -> 1;
            case "k" -> 1_000;
            case "kb" -> 1 << 10;
            case "m" -> 1_000_000;
            case "mb" -> 1 << 20;
            case "g" -> 1_000_000_000;
            case "gb" -> 1 << 30;
            default -> 0;
        };
    }

    private static long requireInRange(long value, long min, long max) {
        if (value < min || value > max) {
            throw createRangeError(min, max);
        }
        return value;
    }

    private static SettingException createRangeError(long min, long max) {
        return new SettingException(
                "argument must be between " + min + " and " + max + " inclusive");
    }
}
