package dev.aerie.redis.cluster.migrate;

import static dev.aerie.redis.cluster.wire.Address.MAX_PORT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.net.Dialer;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.protocol.ReplyReader;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection to MIGRATE's target. The timeout applies to each connect, read and write.
 */
final class MigrateConnection {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int MAX_REPLY_BYTES = 1024;

    private static final byte[] CRLF = {'\r', '\n'};

    private final Socket socket = new Socket(Proxy.NO_PROXY);
    private final byte[] input = new byte[8 * MAX_REPLY_BYTES];
    private int inputStart;
    private int inputEnd;
    private InputStream in = InputStream.nullInputStream();
    private OutputStream out = OutputStream.nullOutputStream();
    private @Nullable Long selected;
    private int timeoutMillis;
    private boolean hasReply;
    private boolean reading;
    private volatile boolean timedOut;

    void begin(int millis) throws IOException {
        timeoutMillis = millis;
        hasReply = false;
        reading = false;
        socket.setSoTimeout(millis);
    }

    void connect(MigrateConnectionCache.Endpoint endpoint, Dialer dialer, ServerTls tls)
            throws IOException {
        if (endpoint.port() < 1 || endpoint.port() > MAX_PORT) {
            throw new IOException("port " + endpoint.port() + " is not in 1.." + MAX_PORT);
        }
        dialer.connect(
                socket,
                new InetSocketAddress(endpoint.host(), (int) endpoint.port()),
                timeoutMillis);
        socket.setTcpNoDelay(true);
        Socket channel = tls.securesCluster() ? tls.connect(socket) : socket;
        in = channel.getInputStream();
        out = new BufferedOutputStream(new TimedOutput(channel.getOutputStream()), CHUNK_BYTES);
    }

    /** Returns the target's error, if any. */
    @Nullable String authenticate(List<Bytes> credentials) throws IOException {
        if (credentials.isEmpty()) {
            return null;
        }
        send(Stream.concat(Stream.of(Bytes.of("AUTH")), credentials.stream()).toList());
        return receive();
    }

    /** Waits for the reply, since a failed SELECT would restore the keys into another database. */
    @Nullable String select(long database) throws IOException {
        if (Objects.equals(selected, database)) {
            return null;
        }
        send(List.of(Bytes.of("SELECT"), Bytes.of(database)));
        String error = receive();
        selected = error == null ? database : null;
        return error;
    }

    void send(List<? extends ByteSource> arguments) throws IOException {
        reading = false;
        out.write(("*" + arguments.size() + "\r\n").getBytes(ISO_8859_1));
        for (ByteSource argument : arguments) {
            out.write(("$" + argument.length() + "\r\n").getBytes(ISO_8859_1));
            var part = new byte[Math.min(argument.length(), CHUNK_BYTES)];
            for (int offset = 0; offset < argument.length(); offset += part.length) {
                int length = Math.min(part.length, argument.length() - offset);
                argument.copyTo(offset, part, 0, length);
                out.write(part, 0, length);
            }
            out.write(CRLF);
        }
    }

    /** Reads the next reply. Returns null for OK, and the text of an error. */
    @Nullable String receive() throws IOException {
        out.flush();
        reading = true;
        ReplyReader.Header reply = readHeader();
        hasReply = true;
        if (!reply.isError() && !(reply.isStatus() && reply.text().equals("OK"))) {
            throw new IOException("the reply is neither OK nor an error");
        }
        return reply.isError() ? reply.text() : null;
    }

    private ReplyReader.Header readHeader() throws IOException {
        while (true) {
            var reader =
                    new ReplyReader(Bytes.of(input).slice(inputStart, inputEnd), MAX_REPLY_BYTES);
            ReplyReader.Header header = reader.readHeader();
            inputStart += reader.getPosition();
            if (header != null) {
                return header;
            }
            // Empty lines would otherwise restart the timeout without end.
            if (reader.getPosition() > 0) {
                throw new IOException("the reply is an empty line");
            }
            fillInput();
        }
    }

    private void fillInput() throws IOException {
        System.arraycopy(input, inputStart, input, 0, inputEnd - inputStart);
        inputEnd -= inputStart;
        inputStart = 0;
        int count = in.read(input, inputEnd, input.length - inputEnd);
        if (count < 0) {
            throw new EOFException("the target closed the connection before its reply ended");
        }
        inputEnd += count;
    }

    boolean isReading() {
        return reading;
    }

    boolean mayBeRetried(IOException failure) {
        return !hasReply && !timedOut && !(failure instanceof SocketTimeoutException);
    }

    void close() {
        try {
            socket.close();
        } catch (IOException _) {
            // It is not used again either way.
        }
    }

    /** A socket's timeout covers only reads, so a write that is stuck is ended by closing it. */
    private final class TimedOutput extends FilterOutputStream {
        TimedOutput(OutputStream stream) {
            super(stream);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int done = 0; done < length; done += CHUNK_BYTES) {
                var written =
                        new CompletableFuture<Boolean>()
                                .completeOnTimeout(false, timeoutMillis, TimeUnit.MILLISECONDS);
                var _ =
                        written.thenAccept(inTime -> {
                            if (!inTime) {
                                timedOut = true;
                                MigrateConnection.this.close();
                            }
                        });
                try {
                    this.out.write(bytes, offset + done, Math.min(CHUNK_BYTES, length - done));
                } finally {
                    written.complete(true);
                }
            }
        }
    }
}
