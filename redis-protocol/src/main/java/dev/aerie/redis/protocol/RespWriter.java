package dev.aerie.redis.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.ae.net.buffer.SendBuffer;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBatch;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Writes replies as RESP2 or RESP3. */
public final class RespWriter implements Reply {
    /** A type byte, a number and a line break. */
    private static final int MAX_HEADER_BYTES = Longs.MAX_BYTES + 3;

    private static final Bytes LINE_BREAK = Bytes.of("\r\n");

    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** The header and the line break around a string of a {@link BytesBatch}. */
    private static final int MAX_BATCH_FRAME_BYTES = 8;

    private static final int HEADER_LENGTH_SHIFT = Long.SIZE - Byte.SIZE;
    private static final long[] BULK_HEADERS =
            IntStream.rangeClosed(0, BytesBatch.MAX_LENGTH)
                    .mapToLong(RespWriter::encodeBulkHeader)
                    .toArray();

    private final OutputBuffer out;
    private final Consumer<String> errorObserver;
    private final ArrayDeque<SendBuffer.Gap> openAggregates = new ArrayDeque<>(1);
    private final byte[] scratch = new byte[Math.max(Doubles.MAX_BYTES, MAX_HEADER_BYTES)];
    private final BytesView scratchView = new BytesView();
    private boolean resp3;

    /** Passes the text of each error reply to {@code errorObserver}. */
    public RespWriter(OutputBuffer out, Consumer<String> errorObserver) {
        this.out = out;
        this.errorObserver = errorObserver;
    }

    public void setResp3(boolean resp3) {
        this.resp3 = resp3;
    }

    @Override
    public boolean isResp3() {
        return resp3;
    }

    /** Truncates the output to {@code size} bytes, and drops the aggregates opened since. */
    public void rollBack(long size) {
        while (!openAggregates.isEmpty() && out.isAtOrAfter(openAggregates.getLast(), size)) {
            openAggregates.removeLast();
        }
        out.truncate(size);
    }

    @Override
    public void ok() {
        out.reserve(5);
        byte[] array = out.array();
        int position = out.position();
        array[position] = '+';
        array[position + 1] = 'O';
        array[position + 2] = 'K';
        out.advanceTo(endLine(array, position + 3));
    }

    @Override
    public void status(String text) {
        writeLine('+', text);
    }

    @Override
    public void status(Bytes text) {
        int length = text.length();
        if (length > Doubles.MAX_BYTES) {
            status(text.toLatin1());
            return;
        }
        out.reserve(length + 3);
        byte[] source = text.array();
        byte[] array = out.array();
        int position = out.position();
        array[position++] = '+';
        for (int i = text.offset(), end = i + length; i < end; i++) {
            byte symbol = source[i];
            array[position++] = symbol == '\r' || symbol == '\n' ? (byte) ' ' : symbol;
        }
        out.advanceTo(endLine(array, position));
    }

    @Override
    public void error(String text) {
        errorObserver.accept(text);
        writeLine('-', text);
    }

    /** Writes an error that has been counted already. */
    public void uncountedError(String text) {
        writeLine('-', text);
    }

    @Override
    public void integer(long number) {
        writeHeader(':', number);
    }

    @Override
    public void bool(boolean value) {
        if (resp3) {
            writeLine('#', value ? "t" : "f");
        } else {
            oneIf(value);
        }
    }

    @Override
    public void number(double number) {
        number(scratchView.wrap(scratch, 0, Doubles.format(number, scratch, 0)));
    }

    @Override
    public void number(ByteSource digits) {
        writeNumeral(',', digits);
    }

    @Override
    public void bigNumber(ByteSource digits) {
        writeNumeral('(', digits);
    }

    private void writeNumeral(char type, ByteSource digits) {
        if (resp3) {
            out.reserve(1);
            out.array()[out.position()] = (byte) type;
            out.advanceTo(out.position() + 1);
            out.append(digits);
            out.append(LINE_BREAK);
        } else {
            bulk(digits);
        }
    }

    @Override
    public void bulk(ByteSource bytes) {
        int length = bytes.length();
        byte[] array = out.array();
        if (length <= array.length - out.position() - MAX_HEADER_BYTES) {
            int position = writeHeader(array, out.position(), '$', length);
            bytes.copyTo(0, array, position, length);
            out.advanceTo(endLine(array, position + length));
        } else {
            writeHeader('$', length);
            out.append(bytes);
            out.append(LINE_BREAK);
        }
    }

    /** Copies whole words. What a word writes beyond a string is overwritten by what follows. */
    @Override
    public void bulks(BytesBatch batch) {
        int count = batch.getCount();
        out.reserve(batch.getTotalBytes() + count * MAX_BATCH_FRAME_BYTES + 2 * Long.BYTES);
        byte[] source = batch.getArray();
        byte[] array = out.array();
        int position = out.position();
        for (int i = 0; i < count; i++) {
            int length = batch.getLength(i);
            int offset = batch.getOffset(i);
            long header = BULK_HEADERS[length];
            WORDS.set(array, position, header);
            position += (int) (header >>> HEADER_LENGTH_SHIFT);
            WORDS.set(array, position, (long) WORDS.get(source, offset));
            WORDS.set(array, position + Long.BYTES, (long) WORDS.get(source, offset + Long.BYTES));
            if (length > 4 * Long.BYTES) {
                System.arraycopy(source, offset, array, position, length);
            } else if (length > 2 * Long.BYTES) {
                WORDS.set(
                        array,
                        position + length - 2 * Long.BYTES,
                        (long) WORDS.get(source, offset + length - 2 * Long.BYTES));
                WORDS.set(
                        array,
                        position + length - Long.BYTES,
                        (long) WORDS.get(source, offset + length - Long.BYTES));
            }
            position = endLine(array, position + length);
        }
        out.advanceTo(position);
    }

    /** Returns the header of a bulk string as a word, whose last byte is the header's length. */
    private static long encodeBulkHeader(int length) {
        var word = new byte[Long.BYTES];
        word[Long.BYTES - 1] = (byte) writeHeader(word, 0, '$', length);
        return (long) WORDS.get(word, 0);
    }

    @Override
    public void bulk(String text) {
        bulk(Bytes.of(text));
    }

    @Override
    public void bulk(long number) {
        bulk(scratchView.wrap(scratch, 0, Longs.format(number, scratch, 0)));
    }

    @Override
    public void verbatim(String format, ByteSource text) {
        if (resp3) {
            Bytes prefix = Bytes.of(format + ":");
            writeHeader('=', (long) prefix.length() + text.length());
            out.append(prefix);
            out.append(text);
            out.append(LINE_BREAK);
        } else {
            bulk(text);
        }
    }

    @Override
    public void nullValue() {
        writeNull('$');
    }

    @Override
    public void nullArray() {
        writeNull('*');
    }

    private void writeNull(char resp2Type) {
        if (resp3) {
            writeLine('_', "");
        } else {
            writeHeader(resp2Type, -1);
        }
    }

    @Override
    public void array(long size) {
        writeHeader('*', size);
    }

    @Override
    public void set(long size) {
        writeHeader(resp3 ? '~' : '*', size);
    }

    @Override
    public void map(long pairs) {
        writeHeader(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
    }

    /** A RESP3 push; an array in RESP2. */
    public void push(int size) {
        writeHeader(resp3 ? '>' : '*', size);
    }

    /** Pairs that describe the reply that follows. RESP2 has no such thing. */
    public void attribute(int pairs) {
        writeHeader('|', pairs);
    }

    /** Bytes that are RESP already, such as one message for many subscribers. */
    public void raw(ByteSource resp) {
        out.append(resp);
    }

    @Override
    public void begin() {
        openAggregates.addLast(out.openGap(MAX_HEADER_BYTES));
    }

    @Override
    public void endArray(long size) {
        endAggregate('*', size);
    }

    @Override
    public void endSet(long size) {
        endAggregate(resp3 ? '~' : '*', size);
    }

    @Override
    public void endMap(long pairs) {
        endAggregate(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
    }

    private void endAggregate(char type, long size) {
        out.fillGap(openAggregates.removeLast(), scratch, writeHeader(scratch, 0, type, size));
    }

    private void writeLine(char type, String text) {
        int length = text.length();
        if (length > MAX_HEADER_BYTES) {
            out.append(
                    Bytes.of(
                            (type + text.replace('\r', ' ').replace('\n', ' ') + "\r\n")
                                    .getBytes(ISO_8859_1)));
            return;
        }
        out.reserve(length + 3);
        byte[] array = out.array();
        int position = out.position();
        array[position++] = (byte) type;
        for (int i = 0; i < length; i++) {
            char symbol = text.charAt(i);
            array[position++] =
                    (byte) (symbol == '\r' || symbol == '\n' ? ' ' : symbol > 0xff ? '?' : symbol);
        }
        out.advanceTo(endLine(array, position));
    }

    private void writeHeader(char type, long number) {
        out.reserve(MAX_HEADER_BYTES);
        out.advanceTo(writeHeader(out.array(), out.position(), type, number));
    }

    private static int writeHeader(byte[] array, int start, char type, long number) {
        int position = start;
        array[position++] = (byte) type;
        if (number >= 0 && number < 100) {
            int tens = (int) number / 10;
            if (tens > 0) {
                array[position++] = (byte) ('0' + tens);
            }
            array[position++] = (byte) ('0' + number - 10L * tens);
        } else {
            position = Longs.format(number, array, position);
        }
        return endLine(array, position);
    }

    private static int endLine(byte[] array, int position) {
        array[position] = '\r';
        array[position + 1] = '\n';
        return position + 2;
    }
}
