package dev.aerie.ae.nio;

import static dev.aerie.ae.EventLoop.CLOSED;

import dev.aerie.ae.DatagramAddress;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.IoVector;
import dev.aerie.ae.spi.ChannelFileSource;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;

/**
 * Moves bytes between segments and channels through one direct buffer. Given a heap buffer, a
 * channel would allocate and cache a direct one of the same size, however large; and viewing a
 * native segment as a buffer would allocate in every call.
 */
final class ChannelIo {
    private static final int BUFFER_BYTES = 128 * 1024;

    /** The limit of one read or write, so that a fast peer cannot starve other sockets. */
    private static final int MAX_BYTES_PER_CALL = 16 * BUFFER_BYTES;

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final MemorySegment bufferSegment = MemorySegment.ofBuffer(buffer);

    int read(ChannelState socket, MemorySegment target, long offset, int length) {
        int limit = Math.min(length, MAX_BYTES_PER_CALL);
        int total = 0;
        try {
            SocketChannel channel = socket.getConnectedChannel();
            while (channel != null && total < limit) {
                int count = channel.read(resetBuffer(limit - total));
                if (count < 0) {
                    return total > 0 ? total : CLOSED;
                }
                MemorySegment.copy(bufferSegment, 0, target, offset + total, count);
                total += count;
                if (buffer.hasRemaining()) {
                    break;
                }
            }
            return total;
        } catch (IOException e) {
            return socket.recordError(e, total);
        }
    }

    int write(ChannelState socket, MemorySegment source, long offset, int length) {
        int limit = Math.min(length, MAX_BYTES_PER_CALL);
        int total = 0;
        try {
            SocketChannel channel = socket.getConnectedChannel();
            while (channel != null && total < limit) {
                MemorySegment.copy(
                        source,
                        offset + total,
                        bufferSegment,
                        0,
                        resetBuffer(limit - total).limit());
                total += channel.write(buffer);
                if (buffer.hasRemaining()) {
                    break;
                }
            }
            return total;
        } catch (IOException e) {
            return socket.recordError(e, total);
        }
    }

    int write(ChannelState socket, IoVector vector) {
        int limit = (int) Math.min(vector.getRemainingBytes(), MAX_BYTES_PER_CALL);
        int total = 0;
        int rangeIndex = 0;
        int rangeOffset = 0;
        try {
            SocketChannel channel = socket.getConnectedChannel();
            while (channel != null && total < limit) {
                int batchBytes = resetBuffer(limit - total).limit();
                for (int copiedBytes = 0; copiedBytes < batchBytes; ) {
                    int count =
                            Math.min(
                                    vector.getLength(rangeIndex) - rangeOffset,
                                    batchBytes - copiedBytes);
                    MemorySegment.copy(
                            vector.getSegment(rangeIndex),
                            vector.getOffset(rangeIndex) + rangeOffset,
                            bufferSegment,
                            copiedBytes,
                            count);
                    copiedBytes += count;
                    rangeOffset += count;
                    if (rangeOffset == vector.getLength(rangeIndex)) {
                        rangeIndex++;
                        rangeOffset = 0;
                    }
                }
                total += channel.write(buffer);
                if (buffer.hasRemaining()) {
                    break;
                }
            }
            return total;
        } catch (IOException e) {
            return socket.recordError(e, total);
        }
    }

    int sendFile(ChannelState socket, ChannelFileSource file, long position, int length)
            throws IOException {
        try {
            SocketChannel channel = socket.getConnectedChannel();
            int count = channel == null ? 0 : file.transferTo(position, length, channel);
            if (count > 0) {
                return count;
            }
        } catch (IOException e) {
            file.read(position, 1); // Throws if the error is the file's rather than the socket's.
            return socket.recordError(e, 0);
        }
        file.read(position, 1); // Throws if nothing was sent because the file is truncated.
        return 0;
    }

    int receiveDatagram(
            DatagramChannel channel,
            MemorySegment target,
            long offset,
            int length,
            DatagramAddress sender)
            throws IOException {
        if (!(channel.receive(buffer.clear()) instanceof InetSocketAddress source)) {
            return EventLoop.NONE;
        }
        sender.set(source);
        MemorySegment.copy(bufferSegment, 0, target, offset, Math.min(length, buffer.position()));
        return buffer.position();
    }

    /** An empty datagram always counts as sent, since the channel returns 0 for both outcomes. */
    boolean sendDatagram(
            DatagramChannel channel,
            MemorySegment source,
            long offset,
            int length,
            DatagramAddress target)
            throws IOException {
        MemorySegment.copy(source, offset, bufferSegment, 0, length);
        try {
            return channel.send(resetBuffer(length), target.toSocketAddress()) == length;
        } catch (UnsupportedAddressTypeException e) {
            throw new SocketException(target + " is not in the socket's address family", e);
        }
    }

    private ByteBuffer resetBuffer(int requestedBytes) {
        return buffer.clear().limit(Math.min(requestedBytes, BUFFER_BYTES));
    }
}
