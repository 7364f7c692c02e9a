package dev.aerie.bench.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.ServerTimeout;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A blocking client for control commands, such as INFO, FLUSHALL and BGSAVE. */
public final class BlockingClient implements AutoCloseable {
    private final Socket socket;
    private final BufferedInputStream input;

    public BlockingClient(InetSocketAddress address) throws IOException {
        socket = new Socket(address.getAddress(), address.getPort());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(Math.toIntExact(ServerTimeout.DURATION.toMillis()));
        input = new BufferedInputStream(socket.getInputStream());
    }

    /**
     * Sends an inline {@code command} and returns its simple string, integer or bulk string reply.
     */
    public String call(String command) throws IOException {
        send(command);
        return readValue(command);
    }

    /** Sends an inline {@code command} and returns the strings of its array reply. */
    public List<String> callForList(String command) throws IOException {
        send(command);
        return readList(command);
    }

    private List<String> readList(String command) throws IOException {
        String header = readLine();
        if (!header.startsWith("*")) {
            throw new BenchException(command + ": expected an array reply, got " + header);
        }
        var values = new ArrayList<String>();
        for (int remaining = Integer.parseInt(header.substring(1)); remaining > 0; remaining--) {
            values.add(readValue(command));
        }
        return values;
    }

    /** Pipelines inline {@code commands}, whose replies must be single lines, and returns those. */
    public List<String> callForLines(List<String> commands) throws IOException {
        send(String.join("\r\n", commands));
        var lines = new ArrayList<String>();
        while (lines.size() < commands.size()) {
            lines.add(readLine());
        }
        return lines;
    }

    /** Sends {@code requests}, and returns the strings of each reply, which may be a flat array. */
    public List<List<String>> callPipelined(RequestBuffer requests) throws IOException {
        var bytes = new byte[requests.getSizeBytes()];
        requests.createView().get(bytes);
        socket.getOutputStream().write(bytes);
        var replies = new ArrayList<List<String>>();
        while (replies.size() < requests.getCommandCount()) {
            input.mark(1);
            boolean isArray = input.read() == '*';
            input.reset();
            replies.add(isArray ? readList("pipeline") : List.of(readValue("pipeline")));
        }
        return replies;
    }

    private void send(String command) throws IOException {
        socket.getOutputStream().write((command + "\r\n").getBytes(ISO_8859_1));
    }

    private String readValue(String command) throws IOException {
        String line = readLine();
        return switch (line.charAt(0)) {
            case '+', ':' -> line.substring(1);
            case '$' -> {
                byte[] payload = input.readNBytes(Integer.parseInt(line.substring(1)));
                input.skipNBytes(2);
                yield new String(payload, ISO_8859_1);
            }
            default ->
                    throw new BenchException(
                            command + ": expected a string or integer reply, got " + line);
        };
    }

    public String getInfoField(String section, String field) throws IOException {
        return findInfoField(section, field)
                .orElseThrow(
                        () -> new BenchException("INFO " + section + " has no field " + field));
    }

    public Optional<String> findInfoField(String section, String field) throws IOException {
        return call("INFO " + section)
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst();
    }

    private String readLine() throws IOException {
        var line = new StringBuilder();
        for (int next = input.read(); next != '\n'; next = input.read()) {
            if (next < 0) {
                throw new BenchException("the server closed a connection");
            }
            line.append((char) next);
        }
        return line.toString().stripTrailing();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
