package dev.aerie.modules.search.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.testkit.Frame;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Objects;

/** An empty server on this machine, on one connection with a pipeline depth of 16. */
final class ServerEngine implements Engine {
    private static final int PIPELINE_DEPTH = 16;

    private final InputStream in;
    private final OutputStream out;
    private final ProcessHandle process;
    private int pendingCount;
    private long matchCount;

    ServerEngine(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
        out = new BufferedOutputStream(socket.getOutputStream());
        send("INFO", "server");
        out.flush();
        pendingCount = 0;
        process =
                ProcessHandle.of(
                                Long.parseLong(
                                        Frame.read(in)
                                                .text()
                                                .replaceAll("(?s).*process_id:(\\d+).*", "$1")))
                        .orElseThrow();
        send("FT.CREATE idx PREFIX 1 doc: SCHEMA tag TAG price NUMERIC text TEXT".split(" ", -1));
    }

    static ServerEngine connect(int port) throws IOException {
        return new ServerEngine(new Socket(InetAddress.getLoopbackAddress(), port));
    }

    @Override
    public void write(Corpus.Product product) throws IOException {
        send(
                "HSET",
                product.getKey(),
                "tag",
                product.tag(),
                "price",
                String.valueOf(product.price()),
                "text",
                product.text());
    }

    @Override
    public void search(Corpus.Search search) throws IOException {
        String query =
                (search.tag() == null ? "" : "@tag:{" + search.tag() + "} ")
                        + (search.maxPrice() < 0
                                ? ""
                                : "@price:[" + search.minPrice() + " " + search.maxPrice() + "] ")
                        + Objects.requireNonNullElse(search.word(), "");
        send("FT.SEARCH", "idx", query, "NOCONTENT");
    }

    @Override
    public long finish() throws IOException {
        readReplies();
        long count = matchCount;
        matchCount = 0;
        return count;
    }

    @Override
    public void optimize() {}

    @Override
    public Duration getCpuTime() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    private void send(String... arguments) throws IOException {
        var request = new StringBuilder("*").append(arguments.length).append("\r\n");
        for (String argument : arguments) {
            request.append('$')
                    .append(argument.length())
                    .append("\r\n")
                    .append(argument)
                    .append("\r\n");
        }
        out.write(request.toString().getBytes(UTF_8));
        if (++pendingCount == PIPELINE_DEPTH) {
            readReplies();
        }
    }

    private void readReplies() throws IOException {
        out.flush();
        for (; pendingCount > 0; pendingCount--) {
            Frame reply = Frame.read(in);
            if (reply.isError()) {
                throw new IOException("The server replied " + reply.text());
            }
            matchCount += reply.isAggregate() ? Long.parseLong(reply.items().getFirst().text()) : 0;
        }
    }
}
