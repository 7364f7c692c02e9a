package dev.aerie.redis.core.propagation;

import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import java.util.Arrays;

/** Commands in RESP, one after another in a reused array. As an effect it extends the last one. */
public final class CommandBuffer implements Effect {
    private static final int INITIAL_BYTES = 1024;
    private static final int MAX_RETAINED_BYTES = 256 * 1024;
    private static final int MAX_RETAINED_COMMANDS = 4096;
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

    /** A marker, the digits of an int, and two line ends. */
    private static final int MAX_FRAME_BYTES = 15;

    private final Runnable onOutOfMemory;
    private byte[] bytes = new byte[INITIAL_BYTES];
    private int[] starts = new int[8];
    private int[] argumentCounts = new int[8];
    private int size;
    private int count;

    public CommandBuffer() {
        this(() -> {});
    }

    /** Calls {@code onOutOfMemory} before it throws for lack of memory. */
    CommandBuffer(Runnable onOutOfMemory) {
        this.onOutOfMemory = onOutOfMemory;
    }

    public byte[] array() {
        return bytes;
    }

    /** How many bytes all commands take. */
    public int size() {
        return size;
    }

    int count() {
        return count;
    }

    int getStartOffset(int command) {
        return command == count ? size : starts[command];
    }

    /** Starts a command, to which the effect's methods add. */
    public Effect begin(String name) {
        reserve(MAX_FRAME_BYTES);
        openCommand(0);
        putLine('*', 0);
        return add(name);
    }

    /**
     * Adds a whole command, unless it may take more than {@code maxBytes}. Returns whether it did.
     */
    boolean tryPut(PropagatedCall call, int maxBytes) {
        int arguments = call.count();
        long encodedBytes = call.argumentBytes() + (arguments + 1L) * MAX_FRAME_BYTES;
        if (encodedBytes > maxBytes) {
            return false;
        }
        reserve(encodedBytes);
        openCommand(arguments);
        putLine('*', arguments);
        for (int i = 0; i < arguments; i++) {
            Bytes argument = call.arg(i);
            putLine('$', argument.length());
            System.arraycopy(argument.array(), argument.offset(), bytes, size, argument.length());
            endLine(size + argument.length());
        }
        return true;
    }

    /** Adds a whole command of another buffer. */
    void put(CommandBuffer source, int command) {
        int length = source.getStartOffset(command + 1) - source.getStartOffset(command);
        reserve(length);
        openCommand(source.argumentCounts[command]);
        System.arraycopy(source.bytes, source.getStartOffset(command), bytes, size, length);
        size += length;
    }

    @Override
    public Effect add(ByteSource argument) {
        int length = argument.length();
        beginArgument(length);
        argument.copyTo(0, bytes, size, length);
        endLine(size + length);
        return this;
    }

    @Override
    public Effect add(String argument) {
        int length = argument.length();
        for (int i = 0; i < length; i++) {
            if (argument.charAt(i) > Byte.MAX_VALUE) {
                return add(Bytes.of(argument));
            }
        }
        beginArgument(length);
        for (int i = 0; i < length; i++) {
            bytes[size + i] = (byte) argument.charAt(i);
        }
        endLine(size + length);
        return this;
    }

    @Override
    public Effect add(long argument) {
        beginArgument(Longs.length(argument));
        endLine(Longs.format(argument, bytes, size));
        return this;
    }

    public void clear() {
        size = 0;
        count = 0;
        if (bytes.length > MAX_RETAINED_BYTES) {
            bytes = new byte[INITIAL_BYTES];
            starts = Arrays.copyOf(starts, Math.min(starts.length, MAX_RETAINED_COMMANDS));
            argumentCounts = Arrays.copyOf(argumentCounts, starts.length);
        }
    }

    private void openCommand(int arguments) {
        if (count == starts.length) {
            argumentCounts = Arrays.copyOf(argumentCounts, 2 * count);
            starts = Arrays.copyOf(starts, 2 * count);
        }
        argumentCounts[count] = arguments;
        starts[count++] = size;
    }

    private void beginArgument(int length) {
        reserve(length + MAX_FRAME_BYTES + 1L);
        incrementArgumentCount();
        putLine('$', length);
    }

    /** Counts an argument of the last command that the caller keeps outside this buffer. */
    void countArgument() {
        reserve(1);
        incrementArgumentCount();
    }

    /** Updates the last command's header, which may need another digit. */
    private void incrementArgumentCount() {
        int arguments = ++argumentCounts[count - 1];
        int digits = starts[count - 1] + 1;
        if (arguments >= 10 && Longs.length(arguments) > Longs.length(arguments - 1)) {
            System.arraycopy(bytes, digits, bytes, digits + 1, size++ - digits);
        }
        Longs.format(arguments, bytes, digits);
    }

    private void putLine(char marker, int number) {
        int position = size;
        bytes[position] = (byte) marker;
        if (number < 10) {
            bytes[position + 1] = (byte) ('0' + number);
            endLine(position + 2);
        } else if (number < 100) {
            bytes[position + 1] = (byte) ('0' + number / 10);
            bytes[position + 2] = (byte) ('0' + number % 10);
            endLine(position + 3);
        } else {
            endLine(Longs.format(number, bytes, position + 1));
        }
    }

    private void endLine(int position) {
        bytes[position] = '\r';
        bytes[position + 1] = '\n';
        size = position + 2;
    }

    private void reserve(long extraBytes) {
        if (extraBytes > bytes.length - size) {
            grow(extraBytes);
        }
    }

    private void grow(long extraBytes) {
        try {
            if (extraBytes > MAX_BYTES - size) {
                throw new OutOfMemoryError("A command is too long to be propagated");
            }
            bytes = Arrays.copyOf(bytes, Math.clamp(size + size / 2L + extraBytes, 0, MAX_BYTES));
        } catch (OutOfMemoryError e) {
            onOutOfMemory.run();
            throw e;
        }
    }
}
