package dev.aerie.ae.tls;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Moves the records of one connection between its socket and its engine. It works in the loop's
 * shared buffers, and retains only what the socket or the reader could not take.
 */
@SuppressWarnings("ByteBufferBackingArray") // the shared buffers are whole arrays
final class TlsRecordLayer {
    private static final int MAX_RECORD_BYTES = 17 * 1024;

    /** Only a peer that requests key updates and never reads can leave more than this unsent. */
    private static final int MAX_UNSENT_BYTES = 256 * 1024;

    /** Bounds the time of one write to a fast peer. */
    private static final int MAX_BYTES_PER_WRITE = 1 << 20;

    private static final byte[] EMPTY = {};

    private final Transport socket;
    private final SSLEngine engine;
    private final TlsSharedResources resources;
    private byte[] undecryptedBytes = EMPTY;
    private byte[] unsentBytes = EMPTY;

    /** The plaintext of a record that was larger than the reader's buffer. */
    private @Nullable ByteBuffer unreadPlaintext;

    /** Whether {@link #undecryptedBytes} may start with a complete record. */
    private boolean mayHaveRecord;

    private boolean socketEnded;
    private boolean closeNotifyReceived;

    TlsRecordLayer(Transport socket, SSLEngine engine, TlsSharedResources resources) {
        this.socket = socket;
        this.engine = engine;
        this.resources = resources;
    }

    /** Returns whether a read would have a result without further input on the socket. */
    boolean hasBufferedInput() {
        return mayHaveRecord || unreadPlaintext != null || closeNotifyReceived || socketEnded;
    }

    /** Returns whether {@code close_notify} has arrived, and all data before it has been read. */
    boolean isInputEnded() {
        return closeNotifyReceived && unreadPlaintext == null;
    }

    boolean isSocketEnded() {
        return socketEnded;
    }

    boolean hasUnsentBytes() {
        return unsentBytes.length > 0;
    }

    /** Proceeds until the engine needs input or a task, or has finished, and returns its status. */
    HandshakeStatus advanceHandshake() throws IOException {
        ByteBuffer input = receiveRecords(MAX_RECORD_BYTES);
        HandshakeStatus status;
        for (boolean hasProgressed = true;
                (status = engine.getHandshakeStatus()) == HandshakeStatus.NEED_WRAP
                        || (status == HandshakeStatus.NEED_UNWRAP && hasProgressed); ) {
            if (status == HandshakeStatus.NEED_WRAP) {
                sendControlRecord();
            } else {
                hasProgressed =
                        engine.unwrap(input, resources.getOutputBuffer()).getStatus() == Status.OK;
            }
            if (engine.isInboundDone() || engine.isOutboundDone()) {
                throw new SSLHandshakeException("The peer ended the TLS handshake");
            }
        }
        retainInput(input);
        mayHaveRecord = input.hasRemaining();
        if (status == HandshakeStatus.NEED_UNWRAP && socketEnded) {
            throw createEofError("during the TLS handshake");
        }
        return status;
    }

    /** Reads from the socket at most once, and decrypts as many records as {@code target} holds. */
    void decrypt(ByteBuffer target) throws IOException {
        if (unreadPlaintext == null && !closeNotifyReceived) {
            decryptRecords(target);
        }
        ByteBuffer plaintext = unreadPlaintext;
        if (plaintext != null) {
            int count = Math.min(plaintext.remaining(), target.remaining());
            target.put(plaintext.slice(plaintext.position(), count));
            unreadPlaintext =
                    plaintext.position(plaintext.position() + count).hasRemaining()
                            ? plaintext
                            : null;
        }
    }

    private void decryptRecords(ByteBuffer target) throws IOException {
        ByteBuffer input = receiveRecords(target.remaining());
        Status status = Status.OK;
        while (status == Status.OK && input.hasRemaining()) {
            status = unwrapRecord(input, target);
        }
        mayHaveRecord = status == Status.BUFFER_OVERFLOW;
        if (mayHaveRecord && target.position() == 0) {
            ByteBuffer plaintext =
                    ByteBuffer.allocate(engine.getSession().getApplicationBufferSize());
            status = unwrapRecord(input, plaintext);
            unreadPlaintext = plaintext.flip();
        }
        retainInput(input);
        closeNotifyReceived = status == Status.CLOSED;
        // The data of this read is returned first, and the next read throws.
        if (socketEnded && !closeNotifyReceived && !mayHaveRecord && target.position() == 0) {
            throw createEofError("without a TLS close_notify alert");
        }
    }

    private Status unwrapRecord(ByteBuffer input, ByteBuffer target) throws IOException {
        SSLEngineResult result = engine.unwrap(input, target);
        switch (result.getHandshakeStatus()) {
            case NEED_WRAP -> sendControlRecord();
            case NEED_TASK -> throw new SSLException("TLS renegotiation is not supported");
            default -> {}
        }
        return result.getStatus();
    }

    void discardInput() {
        var _ = receiveRecords(Integer.MAX_VALUE);
    }

    /**
     * Returns the shared input buffer with the retained bytes and at most {@code maxBytes} new
     * ones.
     */
    private ByteBuffer receiveRecords(int maxBytes) {
        ByteBuffer buffer = resources.getInputBuffer().put(undecryptedBytes);
        if (!socketEnded) {
            int count =
                    socket.read(
                            resources.inputSegment,
                            buffer.position(),
                            Math.min(buffer.remaining(), maxBytes));
            socketEnded = count == EventLoop.CLOSED;
            buffer.position(buffer.position() + Math.max(count, 0));
        }
        undecryptedBytes = EMPTY;
        return buffer.flip();
    }

    private void retainInput(ByteBuffer input) {
        undecryptedBytes = copyRange(input.array(), input.position(), input.limit());
    }

    /**
     * Encrypts and sends {@code sources} until the socket is full, and returns the bytes consumed.
     */
    int encrypt(ByteBuffer[] sources) throws IOException {
        ByteBuffer last = sources[sources.length - 1];
        int consumedBytes = 0;
        for (boolean isFlushed = flush();
                isFlushed && last.hasRemaining() && consumedBytes < MAX_BYTES_PER_WRITE;
                isFlushed = !hasUnsentBytes()) {
            ByteBuffer output = resources.getOutputBuffer();
            SSLEngineResult result;
            do {
                result = engine.wrap(sources, output);
                consumedBytes += result.bytesConsumed();
            } while (result.getStatus() == Status.OK && last.hasRemaining());
            if (result.getStatus() == Status.CLOSED) {
                throw new SocketException("The peer has closed the TLS session");
            }
            sendRecords(output);
        }
        return consumedBytes;
    }

    void sendCloseNotify() throws IOException {
        engine.closeOutbound();
        sendControlRecord();
    }

    /** Sends the alert that a failed engine has queued, and returns whether there was one. */
    boolean sendFatalAlert() {
        try {
            return engine.isInboundDone() && sendControlRecord();
        } catch (IOException _) {
            return false; // The original failure is the one to report.
        }
    }

    /** Sends a handshake message or an alert, and returns whether the engine had one. */
    private boolean sendControlRecord() throws IOException {
        ByteBuffer output = resources.getOutputBuffer();
        boolean hasRecord = engine.wrap(ByteBuffer.wrap(EMPTY), output).bytesProduced() > 0;
        if (hasRecord) {
            sendRecords(output);
        }
        return hasRecord;
    }

    private void sendRecords(ByteBuffer output) throws IOException {
        if (!hasUnsentBytes()) {
            writeToSocket(resources.outputSegment, output.array(), output.position());
        } else if (unsentBytes.length > MAX_UNSENT_BYTES) {
            throw new SocketException(
                    "The peer has left more than "
                            + MAX_UNSENT_BYTES
                            + " bytes of TLS records unread");
        } else {
            unsentBytes =
                    ByteBuffer.allocate(unsentBytes.length + output.position())
                            .put(unsentBytes)
                            .put(output.flip())
                            .array();
        }
    }

    /** Sends the retained records, and returns whether none is left. */
    boolean flush() throws IOException {
        if (hasUnsentBytes()) {
            writeToSocket(MemorySegment.ofArray(unsentBytes), unsentBytes, unsentBytes.length);
        }
        return !hasUnsentBytes();
    }

    /** {@code segment} is a view of {@code bytes}. */
    private void writeToSocket(MemorySegment segment, byte[] bytes, int length) throws IOException {
        int count = socket.write(segment, 0, length);
        if (count == EventLoop.CLOSED) {
            throw createEofError("during a write");
        }
        unsentBytes = copyRange(bytes, count, length);
    }

    private IOException createEofError(String circumstance) {
        IOException socketError = socket.getError();
        return socketError != null
                ? socketError
                : new EOFException("The peer closed the connection " + circumstance);
    }

    private static byte[] copyRange(byte[] bytes, int from, int to) {
        return from == to ? EMPTY : Arrays.copyOfRange(bytes, from, to);
    }
}
