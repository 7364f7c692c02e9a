package dev.aerie.redis.testkit;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Starts an empty server with a manual clock for each test, and connects a RESP2 client. */
public abstract class ServerTest {
    protected final ManualClock clock = new ManualClock();
    protected TestServer server;
    protected Client client;

    /** Lines of configuration for the server of each test. */
    protected String[] getSettings() {
        return new String[0];
    }

    @BeforeEach
    protected final void startServer() {
        server = TestServer.start(clock, getSettings());
        client = server.connect();
    }

    @AfterEach
    protected final void stopServer() {
        if (server != null) {
            server.close();
        }
    }
}
