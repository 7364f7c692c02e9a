package dev.aerie.redis.commands.array;

import static dev.aerie.redis.commands.array.ArrayArguments.parseIndex;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;
import java.math.BigDecimal;

/** AROP. The numeric operations skip the elements that are not numbers. */
final class AropCommand {
    private enum Operation {
        SUM,
        MIN,
        MAX,
        AND,
        OR,
        XOR,
        MATCH,
        USED
    }

    private static final Operation[] OPERATIONS = Operation.values();
    private static final BigDecimal MIN_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
    private static final BigDecimal MAX_LONG = BigDecimal.valueOf(Long.MAX_VALUE);

    /** The highest power of ten that a long can hold. */
    private static final int MAX_LONG_SCALE = 18;

    private final DecimalAggregate aggregate = new DecimalAggregate();

    void install(Registrar registrar) {
        registrar.add(
                ArrayFamily.declareRead("arop", -5)
                        .summary("Aggregates the elements in a range of an array.")
                        .syntax(
                                "key start:integer end:integer (SUM|MIN|MAX|AND|OR|XOR|MATCH value|USED)")
                        .complexity("O(N) for N slots in the slices of the range")
                        .member(2)
                        .handler(this::aggregateRange));
    }

    private void aggregateRange(Call call, Db db, Reply reply) {
        long start = parseIndex(call, 2);
        long end = parseIndex(call, 3);
        Operation operation = parseOperation(call);
        long first = ArrayArguments.getLower(start, end);
        long last = ArrayArguments.getHigher(start, end);
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            switch (operation) {
                case USED -> reply.integer(array.countRange(first, last));
                case MATCH -> reply.integer(countEqual(array.scan(start, end), call.arg(5), db));
                case SUM -> ArrayReplies.writeElement(reply, aggregate.sum(array.scan(start, end)));
                case MIN, MAX ->
                        ArrayReplies.writeElement(
                                reply,
                                aggregate.findExtreme(
                                        array.scan(start, end), operation == Operation.MAX));
                case AND, OR, XOR -> combineBits(array.scan(start, end), operation, reply);
            }
        }
    }

    private static Operation parseOperation(Call call) {
        for (Operation operation : OPERATIONS) {
            if (!call.is(4, operation.name())) {
                continue;
            }
            if (operation == Operation.MATCH && call.count() != 6) {
                throw Errors.of("MATCH requires a value argument");
            }
            if (operation != Operation.MATCH && call.count() != 5) {
                throw Errors.wrongArity(call.command());
            }
            return operation;
        }
        throw Errors.of("unknown operation");
    }

    private static long countEqual(ArrayValue.Cursor cursor, Bytes expected, Db db) {
        db.reserveMemory(expected.length());
        var text = new BytesBuilder();
        text.extend(expected.length());
        long count = 0;
        while (cursor.next()) {
            ByteSource element = cursor.element();
            if (element.length() == expected.length()) {
                element.copyTo(0, text.array(), 0, expected.length());
                count += text.equals(expected) ? 1 : 0;
            }
        }
        return count;
    }

    /** Truncates each number toward zero, and skips those outside the range of a long. */
    private void combineBits(ArrayValue.Cursor cursor, Operation operation, Reply reply) {
        long result = operation == Operation.AND ? -1 : 0;
        boolean hasOperand = false;
        while (cursor.next()) {
            int scale = cursor.getScale();
            long operand = cursor.getUnscaledValue();
            if (scale == ArrayValue.Cursor.NOT_A_NUMBER) {
                BigDecimal number = aggregate.parse(cursor.element());
                if (number == null
                        || number.compareTo(MIN_LONG) < 0
                        || number.compareTo(MAX_LONG) > 0) {
                    continue;
                }
                operand = number.longValue();
            } else if (scale > 0) {
                operand = scale > MAX_LONG_SCALE ? 0 : operand / Math.powExact(10L, scale);
            }
            hasOperand = true;
            result =
                    operation == Operation.AND
                            ? result & operand
                            : operation == Operation.OR ? result | operand : result ^ operand;
        }
        if (hasOperand) {
            reply.integer(result);
        } else {
            reply.nullValue();
        }
    }
}
