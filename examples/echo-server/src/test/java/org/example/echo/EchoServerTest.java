package org.example.echo;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.aerie.ae.BackendUnavailableException;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.Executors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EchoServerTest {
    @ParameterizedTest
    @ValueSource(strings = {"io_uring", "epoll", "select", "nio"})
    void echoesMoreThanTheSocketBuffersHoldOnEachLoop(String backend) throws Exception {
        var message = new byte[24 << 20];
        new Random(1).nextBytes(message);
        try (var server = EchoServer.start(0, backend, 2);
                var writers = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int loop = 0; loop < 2; loop++) {
                try (var socket = new Socket("127.0.0.1", server.port())) {
                    socket.setSoTimeout(20_000);
                    writers.submit(() -> {
                        socket.getOutputStream().write(message);
                        socket.shutdownOutput();
                        return null;
                    });
                    assertArrayEquals(message, socket.getInputStream().readAllBytes());
                }
            }
        } catch (BackendUnavailableException e) {
            abort(e.getMessage());
        }
    }
}
