package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.READABLE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A layer that XORs every byte with a key, optionally after a handshake that exchanges one byte.
 */
class XorTransport implements Transport, Transport.Listener {
    private final Transport socket;
    private final byte key;
    private final MemorySegment scratch = MemorySegment.ofArray(new byte[4096]);
    private boolean handshaking;
    private Listener listener;

    XorTransport(Transport socket, byte key, boolean handshakes) {
        this.socket = socket;
        this.key = key;
        handshaking = handshakes;
    }

    @Override
    public void start(Listener listener) {
        this.listener = listener;
        socket.start(this);
    }

    @Override
    public void onOpen() {
        if (handshaking) {
            write(NetFixture.toSegment("H"), 0, 1);
            socket.setInterest(READABLE);
        } else {
            listener.onOpen();
        }
    }

    @Override
    public void onReadable() {
        if (!handshaking) {
            listener.onReadable();
        } else if (read(scratch.fill((byte) 0), 0, 1) != 0) {
            handshaking = false;
            if (scratch.get(JAVA_BYTE, 0) == 'H') {
                listener.onOpen();
            } else {
                listener.onFailure(new IOException("Invalid handshake"));
            }
        }
    }

    @Override
    public int read(MemorySegment buffer, long offset, int length) {
        int count = socket.read(buffer, offset, length);
        copyWithXor(buffer, offset, buffer, offset, count);
        return count;
    }

    @Override
    public int write(MemorySegment bytes, long offset, int length) {
        int count = (int) Math.min(length, scratch.byteSize());
        copyWithXor(bytes, offset, scratch, 0, count);
        return socket.write(scratch, 0, count);
    }

    @Override
    public void onWritable() {
        listener.onWritable();
    }

    @Override
    public void onFailure(IOException cause) {
        listener.onFailure(cause);
    }

    @Override
    public void setInterest(int mask) {
        socket.setInterest(mask);
    }

    @Override
    public @Nullable IOException getError() {
        return socket.getError();
    }

    @Override
    public void shutdownOutput() {
        socket.shutdownOutput();
    }

    @Override
    public void close() {
        socket.close();
    }

    @Override
    public void abort() {
        socket.abort();
    }

    private void copyWithXor(
            MemorySegment source,
            long sourceOffset,
            MemorySegment target,
            long targetOffset,
            int count) {
        for (int i = 0; i < count; i++) {
            target.set(
                    JAVA_BYTE,
                    targetOffset + i,
                    (byte) (source.get(JAVA_BYTE, sourceOffset + i) ^ key));
        }
    }
}
