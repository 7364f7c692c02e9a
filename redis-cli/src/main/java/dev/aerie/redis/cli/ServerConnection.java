package dev.aerie.redis.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.aerie.redis.api.bytes.Bytes;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Objects;

/** A blocking connection to one server. Closing it from another thread ends a read. */
final class ServerConnection implements Closeable {
    private final Closeable socket;
    private final ReplyParser replies;
    private final OutputStream requests;

    ServerConnection(Closeable socket, InputStream input, OutputStream output) {
        this.socket = socket;
        replies = new ReplyParser(input);
        requests = new BufferedOutputStream(output);
    }

    static ServerConnection open(SocketAddress address, Options options) throws IOException {
        if (!(address instanceof InetSocketAddress endpoint)) {
            var channel = SocketChannel.open(address);
            return new ServerConnection(
                    channel, Channels.newInputStream(channel), Channels.newOutputStream(channel));
        }
        Socket socket = connectToAnyAddress(endpoint, options.connectTimeoutMillis);
        try {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            Socket stream =
                    options.usesTls
                            ? TlsConnector.startTls(socket, endpoint.getHostString(), options)
                            : socket;
            return new ServerConnection(socket, stream.getInputStream(), stream.getOutputStream());
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** A name such as localhost has several addresses, and a server may listen on only one. */
    private static Socket connectToAnyAddress(InetSocketAddress endpoint, int timeoutMillis)
            throws IOException {
        IOException failure = null;
        for (InetAddress address : InetAddress.getAllByName(endpoint.getHostString())) {
            var socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.connect(new InetSocketAddress(address, endpoint.getPort()), timeoutMillis);
                return socket;
            } catch (IOException e) {
                socket.close();
                failure = e;
            }
        }
        throw Objects.requireNonNull(failure);
    }

    void send(List<Bytes> command) throws IOException {
        writeHeader('*', command.size());
        for (Bytes argument : command) {
            writeHeader('$', argument.length());
            requests.write(argument.array(), argument.offset(), argument.length());
            requests.write('\r');
            requests.write('\n');
        }
        requests.flush();
    }

    private void writeHeader(char type, int length) throws IOException {
        requests.write((type + Integer.toString(length) + "\r\n").getBytes(US_ASCII));
    }

    ServerReply readReply() throws IOException {
        return replies.readReply();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
