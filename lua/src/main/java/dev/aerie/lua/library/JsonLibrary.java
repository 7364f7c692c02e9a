package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.text.NumberFormatter;
import java.util.Arrays;
import java.util.List;

/** An instance of the {@code cjson} library, with its own settings. */
final class JsonLibrary {
    /** A setting, which a library function gets and sets. */
    static final class Option {
        private final int min;
        private final int max;
        private final List<String> choices;
        private int value;

        private Option(int value, int min, int max, List<String> choices) {
            this.value = value;
            this.min = min;
            this.max = max;
            this.choices = choices;
        }

        static Option ofRange(int value, int min, int max) {
            return new Option(value, min, max, List.of());
        }

        /** The first two {@code choices} can also be given as false and true. */
        static Option ofChoices(int value, String... choices) {
            return new Option(value, 0, 0, List.of(choices));
        }

        int getValue() {
            return value;
        }

        private Object update(Arguments arguments, int position) {
            if (arguments.get(position) != null) {
                value =
                        choices.isEmpty()
                                ? readNumber(arguments.checkInt(position))
                                : readChoice(arguments, position);
            }
            return choices.isEmpty()
                    ? (Object) (double) value
                    : value <= ON ? (Object) (value == ON) : choices.get(value);
        }

        private int readNumber(int number) {
            if (number < min || number > max) {
                throw LuaError.badArgument(1, "expected integer between " + min + " and " + max);
            }
            return number;
        }

        private int readChoice(Arguments arguments, int position) {
            if (arguments.get(position) instanceof Boolean enabled) {
                return enabled ? ON : OFF;
            }
            String choice = arguments.checkString(position);
            if (!choices.contains(choice)) {
                throw LuaError.badArgument(position, "invalid option '" + choice + "'");
            }
            return choices.indexOf(choice);
        }
    }

    static final int OFF = 0;
    static final int ON = 1;

    /** The metatable field that makes a table encode as an array, even if it is empty. */
    static final String ARRAY_MARKER = "__is_cjson_array";

    final Option convertSparse = Option.ofChoices(OFF, "off", "on");
    final Option sparseRatio = Option.ofRange(2, 0, Integer.MAX_VALUE);
    final Option sparseSafe = Option.ofRange(10, 0, Integer.MAX_VALUE);
    final Option encodeDepth = Option.ofRange(1000, 1, Integer.MAX_VALUE);
    final Option decodeDepth = Option.ofRange(1000, 1, Integer.MAX_VALUE);
    final Option precision =
            Option.ofRange(NumberFormatter.LUA_PRECISION, 1, NumberFormatter.LUA_PRECISION);
    final Option encodeInvalid = Option.ofChoices(OFF, "off", "on", "null");
    final Option decodeInvalid = Option.ofChoices(ON, "off", "on");

    final Option marksArrays = Option.ofChoices(OFF, "off", "on");

    private final LuaState lua;

    JsonLibrary(LuaState lua) {
        this.lua = lua;
    }

    LuaTable createTable() {
        var table = new LuaTable();
        table.set("_NAME", "cjson");
        table.set("_VERSION", "2.1.0");
        table.set("null", Values.NULL_POINTER);
        table.set("new", new Builtin(_ -> new JsonLibrary(lua).createTable()));
        table.set(
                "encode",
                new Builtin(arguments ->
                        new JsonEncoder(lua, this).encode(checkSingleArgument(arguments).get(1))));
        table.set(
                "decode",
                new Builtin(arguments ->
                        new JsonDecoder(lua, this, checkSingleArgument(arguments).checkString(1))
                                .decode()));
        table.set("encode_sparse_array", createAccessor(convertSparse, sparseRatio, sparseSafe));
        table.set("encode_max_depth", createAccessor(encodeDepth));
        table.set("decode_max_depth", createAccessor(decodeDepth));
        table.set("encode_number_precision", createAccessor(precision));
        table.set("encode_invalid_numbers", createAccessor(encodeInvalid));
        table.set("decode_invalid_numbers", createAccessor(decodeInvalid));
        table.set("decode_array_with_array_mt", createAccessor(marksArrays));
        table.set("encode_keep_buffer", createAccessor(Option.ofChoices(ON, "off", "on")));
        return table;
    }

    private static Arguments checkSingleArgument(Arguments arguments) {
        if (arguments.getCount() != 1) {
            throw LuaError.badArgument(1, "expected 1 argument");
        }
        return arguments;
    }

    private static Builtin createAccessor(Option... options) {
        return new Builtin(arguments -> {
            if (arguments.getCount() > options.length) {
                throw LuaError.badArgument(options.length + 1, "found too many arguments");
            }
            var values = new Object[options.length];
            Arrays.setAll(values, i -> options[i].update(arguments, i + 1));
            return values;
        });
    }
}
