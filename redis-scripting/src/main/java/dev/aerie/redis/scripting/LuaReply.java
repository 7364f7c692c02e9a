package dev.aerie.redis.scripting;

import static java.util.Objects.requireNonNull;

import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.store.spi.AllocationBudget;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts a command's reply to Lua values. Types that only RESP3 has are wrapped in a table. */
final class LuaReply implements Reply {
    static final String STATUS = "ok";
    static final String DOUBLE = "double";
    static final String BIG_NUMBER = "big_number";
    static final String VERBATIM = "verbatim_string";
    static final String VERBATIM_FORMAT = "format";
    static final String VERBATIM_TEXT = "string";
    static final String MAP = "map";
    static final String SET = "set";

    private static final long UNKNOWN_SIZE = -1;
    private static final int BYTES_PER_VALUE = 48;

    private enum Kind {
        ARRAY,
        SET,
        MAP
    }

    /** An aggregate that is still being written, inside the one before it. */
    private record OpenAggregate(
            Kind kind, long size, List<@Nullable Object> items, @Nullable OpenAggregate outer) {}

    private final ServerStats statistics;
    private final AllocationBudget budget;

    private @Nullable OpenAggregate open;
    private @Nullable Object result;
    private long bytes;
    private boolean error;
    private boolean resp3;

    LuaReply(ServerStats statistics, AllocationBudget budget) {
        this.budget = budget;
        this.statistics = statistics;
    }

    void setResp3(boolean on) {
        resp3 = on;
    }

    void start() {
        error = false;
        bytes = 0;
    }

    /** About how much memory the reply takes. */
    long bytes() {
        return bytes;
    }

    @Nullable Object takeResult() {
        Object taken = result;
        result = null;
        return taken;
    }

    /** Whether the whole reply is an error. */
    boolean isError() {
        return error;
    }

    /** Replaces what has been written with an error. */
    void fail(String text) {
        open = null;
        error(text);
    }

    /** Sets an error that the error statistics do not count, since no command ran. */
    void failUncounted(String text) {
        error = true;
        result = ErrorTables.of(text);
    }

    private void add(@Nullable Object value) {
        bytes += BYTES_PER_VALUE;
        OpenAggregate aggregate = open;
        if (aggregate == null) {
            result = value;
            return;
        }
        budget.reserve(BYTES_PER_VALUE);
        aggregate.items.add(value);
        if (aggregate.items.size() == aggregate.size) {
            close(aggregate.kind);
        }
    }

    private void open(Kind kind, long size) {
        open = new OpenAggregate(kind, size, new ArrayList<>(), open);
        if (size == 0) {
            close(kind);
        }
    }

    private void close(Kind kind) {
        List<@Nullable Object> items = requireNonNull(open).items;
        budget.reserve((long) Long.BYTES * items.size());
        open = open.outer;
        if (kind == Kind.ARRAY || !resp3) {
            add(LuaTable.ofList(items.toArray()));
            return;
        }
        var fields = new LuaTable();
        for (int i = 0; i < items.size(); i++) {
            fields.set(items.get(i), kind == Kind.MAP ? items.get(++i) : true);
        }
        add(LuaTable.of(kind == Kind.MAP ? MAP : SET, fields));
    }

    private String toLuaString(ByteSource source) {
        budget.reserve(2L * source.length()); // an array, and the string that copies it
        bytes += source.length();
        return (source instanceof Bytes bytes ? bytes : Bytes.copyOf(source)).toLatin1();
    }

    static String replaceLineBreaks(String text) {
        return text.replace('\r', ' ').replace('\n', ' ');
    }

    @Override
    public boolean isResp3() {
        return resp3;
    }

    @Override
    public void ok() {
        add(LuaTable.of(STATUS, "OK"));
    }

    @Override
    public void status(String text) {
        add(LuaTable.of(STATUS, replaceLineBreaks(text)));
    }

    @Override
    public void error(String text) {
        statistics.countError(text);
        error = open == null;
        add(ErrorTables.createCounted(replaceLineBreaks(text)));
    }

    @Override
    public void integer(long number) {
        add((double) number);
    }

    @Override
    public void bool(boolean value) {
        if (resp3) {
            add(value);
        } else {
            oneIf(value);
        }
    }

    @Override
    public void number(double number) {
        add(
                resp3
                        ? LuaTable.of(DOUBLE, number)
                        : toLuaString(new BytesBuilder().appendDouble(number)));
    }

    @Override
    public void number(ByteSource digits) {
        add(
                resp3
                        ? LuaTable.of(DOUBLE, Values.coerceToNumber(toLuaString(digits)))
                        : toLuaString(digits));
    }

    @Override
    public void bigNumber(ByteSource digits) {
        add(resp3 ? LuaTable.of(BIG_NUMBER, toLuaString(digits)) : toLuaString(digits));
    }

    @Override
    public void bulk(ByteSource source) {
        add(toLuaString(source));
    }

    @Override
    public void bulk(String text) {
        bulk(Bytes.of(text));
    }

    @Override
    public void bulk(long number) {
        add(Long.toString(number));
    }

    @Override
    public void verbatim(String format, ByteSource text) {
        if (resp3) {
            LuaTable parts = LuaTable.of(VERBATIM_TEXT, toLuaString(text));
            parts.set(VERBATIM_FORMAT, format);
            add(LuaTable.of(VERBATIM, parts));
        } else {
            bulk(text);
        }
    }

    @Override
    public void nullValue() {
        add(resp3 ? null : false);
    }

    @Override
    public void nullArray() {
        nullValue();
    }

    @Override
    public void array(long size) {
        open(Kind.ARRAY, size);
    }

    @Override
    public void set(long size) {
        open(Kind.SET, size);
    }

    @Override
    public void map(long pairs) {
        open(Kind.MAP, 2 * pairs);
    }

    @Override
    public void begin() {
        open(Kind.ARRAY, UNKNOWN_SIZE);
    }

    @Override
    public void endArray(long size) {
        close(Kind.ARRAY);
    }

    @Override
    public void endSet(long size) {
        close(Kind.SET);
    }

    @Override
    public void endMap(long pairs) {
        close(Kind.MAP);
    }
}
