package dev.aerie.redis.testkit;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;

/** A loopback socket to a server. A read fails after {@link #TIMEOUT}. */
public final class Connection implements AutoCloseable {
    /**
     * Long enough for a loaded machine, since only a failing test reaches it. The system property
     * {@code aerie.timeout-seconds} raises it for an emulated one.
     */
    public static final Duration TIMEOUT =
            Duration.ofSeconds(Long.getLong("aerie.timeout-seconds", 30));

    private final Socket socket;
    private final InputStream input;

    public Connection(int port) {
        try {
            socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), port);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) TIMEOUT.toMillis());
            input = new BufferedInputStream(socket.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The commands as a client sends them. */
    public static Bytes encode(List<List<Bytes>> commands) {
        var request = new BytesBuilder();
        for (List<Bytes> command : commands) {
            request.append("*" + command.size() + "\r\n");
            for (Bytes argument : command) {
                request.append("$" + argument.length() + "\r\n").append(argument).append("\r\n");
            }
        }
        return request;
    }

    public void write(Bytes bytes) {
        try {
            socket.getOutputStream().write(bytes.array(), bytes.offset(), bytes.length());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Frame read() {
        try {
            return Frame.read(input);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The next bytes: fewer than asked for only if the server has closed the connection. */
    public Bytes readBytes(int count) {
        try {
            return Bytes.of(input.readNBytes(count));
        } catch (SocketException _) {
            return Bytes.EMPTY; // a close that leaves input unread arrives as a reset
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** How many bytes have arrived and are not yet read. */
    public int available() {
        try {
            return input.available();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
