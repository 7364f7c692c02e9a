package dev.aerie.bench.client;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;

/** TLS over a non-blocking socket. Reads and writes advance the handshake. */
public final class TlsChannel implements ByteChannel {
    private final ByteChannel socket;
    private final SSLEngine engine;
    private final ByteBuffer inboundRecords;
    private final ByteBuffer outboundRecords;

    public TlsChannel(ByteChannel socket, SSLEngine engine) {
        this.socket = socket;
        this.engine = engine;
        int recordBytes = engine.getSession().getPacketBufferSize();
        inboundRecords = ByteBuffer.allocate(4 * recordBytes);
        outboundRecords = ByteBuffer.allocate(recordBytes).flip();
    }

    @Override
    public int write(ByteBuffer plaintext) throws IOException {
        if (!flush()) {
            return 0;
        }
        int consumedBytes = engine.wrap(plaintext, outboundRecords.clear()).bytesConsumed();
        outboundRecords.flip();
        flush();
        return consumedBytes;
    }

    /** {@code plaintext} must have capacity for four TLS records. */
    @Override
    public int read(ByteBuffer plaintext) throws IOException {
        flush();
        if (socket.read(inboundRecords) < 0) {
            return -1;
        }
        int start = plaintext.position();
        inboundRecords.flip();
        while (inboundRecords.hasRemaining()) {
            SSLEngineResult result = engine.unwrap(inboundRecords, plaintext);
            if (result.getHandshakeStatus() == HandshakeStatus.NEED_TASK) {
                engine.getDelegatedTask().run();
            } else if (result.bytesConsumed() == 0) {
                break;
            }
        }
        inboundRecords.compact();
        return plaintext.position() - start;
    }

    @Override
    public boolean isOpen() {
        return socket.isOpen();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    /** Writes pending records, and returns whether none remain. */
    private boolean flush() throws IOException {
        if (outboundRecords.hasRemaining()) {
            socket.write(outboundRecords);
        }
        return !outboundRecords.hasRemaining();
    }
}
