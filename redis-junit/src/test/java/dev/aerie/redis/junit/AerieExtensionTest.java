package dev.aerie.redis.junit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.server.Fault;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(AerieExtension.class)
class AerieExtensionTest {
    private static final String LIBRARY =
            "#!lua name=%1$s\nredis.register_function('%1$s', function() return 1 end)";

    private static int port;
    private static Socket shared;
    private static BufferedReader replies;
    private static String users;
    private static boolean leftBlocked;

    @BeforeAll
    static void prepare(AerieServer server) throws IOException {
        port = server.port();
        server.invoke("CONFIG", "SET", "maxmemory", "1gb");
        server.invoke("ACL", "SETUSER", "app", "on", ">secret", "+get", "(+set ~app:*)");
        server.invoke("FUNCTION", "LOAD", LIBRARY.formatted("kept"));
        users = server.invoke("ACL", "LIST").toString();
        shared = new Socket(InetAddress.ofLiteral("127.0.0.1"), port);
        shared.setSoTimeout(20_000);
        replies = new BufferedReader(new InputStreamReader(shared.getInputStream(), UTF_8));
    }

    @AfterAll
    static void disconnect() throws IOException {
        shared.close();
    }

    @RepeatedTest(2)
    void findsNothingOfAnEarlierTest(AerieServer server) throws IOException {
        if (leftBlocked) {
            assertThat(replies.readLine()).startsWith("-UNBLOCKED");
        }
        assertThat(send("DBSIZE")).isEqualTo(":0");
        assertThat(server.invoke("CONFIG", "GET", "maxmemory").asList().getLast().asLong())
                .isEqualTo(1 << 30);
        assertThat(server.invoke("ACL", "LIST")).hasToString(users);
        assertThat(server.invoke("FUNCTION", "LIST").toString())
                .contains("kept")
                .doesNotContain("added");

        assertThat(send("PING\r\nBLPOP queue 0")).isEqualTo("+PONG");
        leftBlocked = true;
        server.invoke("SET", "k", "v");
        server.invoke("FUNCTION", "LOAD", LIBRARY.formatted("added"));
        server.invoke("ACL", "SETUSER", "app", "off", "clearselectors");
        server.invoke("ACL", "SETUSER", "added");
        server.invoke("CONFIG", "SET", "maxmemory", 1, "requirepass", "changed");
        server.invoke("CLIENT", "PAUSE", 1_000_000);
        server.inject("dbsize", Fault.disconnect());
    }

    private static String send(String request) throws IOException {
        shared.getOutputStream().write((request + "\r\n").getBytes(UTF_8));
        return replies.readLine();
    }

    @Nested
    class Inner {
        @Test
        void sharesTheServer(AerieServer server) {
            assertThat(server.port()).isEqualTo(port);
        }
    }
}
