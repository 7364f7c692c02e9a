package dev.aerie.redis.junit;

import dev.aerie.redis.junit.internal.ServerBaseline;
import dev.aerie.redis.server.AerieClient;
import dev.aerie.redis.server.AerieServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * Runs a server for tests, and resolves parameters of the types {@link AerieServer} and {@link
 * AerieClient}. Each client is a new connection, which is closed with its test or class.
 *
 * {@snippet :
 * @ExtendWith(AerieExtension.class)
 * class SessionsTest {
 *     @Test
 *     void sessionsExpire(AerieServer server) {
 *         // ...
 *         server.advanceClock(Duration.ofMinutes(31));
 *     }
 * }
 * }
 *
 * <p>Before each test the server's keys, faults and scripts are cleared, and its settings, users
 * and functions are restored to their state before the first test of the class. Connections stay
 * open, so clients and application contexts can be shared. Tests that share a server must not run
 * in parallel. An extension in an instance field gives each test a server of its own.
 */
public final class AerieExtension
        implements BeforeAllCallback, BeforeEachCallback, ParameterResolver {
    /** How long a server runs. */
    public enum Scope {
        /**
         * Until the end of the test class, or of the test if the extension is in an instance field.
         * If a Spring test has called {@link #server()}, it runs as with {@link #JVM}, because
         * Spring caches application contexts with the server's address.
         */
        CLASS,

        /** Until the last test of the JVM has run, for every class that registers the instance. */
        JVM
    }

    private static final AerieExtension SHARED =
            new AerieExtension(AerieServer.builder(), Scope.JVM);

    private static final String SPRING_EXTENSION =
            "org.springframework.test.context.junit.jupiter.SpringExtension";

    /** The extensions of {@link Scope#CLASS} whose servers run only for Spring's context cache. */
    private static final Set<AerieExtension> retainedForSpring = ConcurrentHashMap.newKeySet();

    private final AerieServer.Builder builder;
    private final Scope scope;
    private volatile @Nullable AerieServer server;
    private volatile boolean serverAccessed;

    /** The state after start-up, to which a server returns between classes. */
    private @Nullable ServerBaseline initialState;

    private @Nullable ServerBaseline classState;
    private boolean inUse;

    /** Creates an extension whose server has the default settings. */
    public AerieExtension() {
        this(AerieServer.builder());
    }

    /** Creates an extension of {@link Scope#CLASS}, for {@code @RegisterExtension}. */
    public AerieExtension(AerieServer.Builder builder) {
        this(builder, Scope.CLASS);
    }

    public AerieExtension(AerieServer.Builder builder, Scope scope) {
        this.builder = builder;
        this.scope = scope;
    }

    /** Returns the one extension of {@link Scope#JVM} that has the default settings. */
    public static AerieExtension shared() {
        return SHARED;
    }

    /** Returns the server, which is running by the time of {@code @BeforeAll}. */
    public AerieServer server() {
        AerieServer current = server;
        if (current == null) {
            throw new IllegalStateException("The server runs only while its tests do");
        }
        serverAccessed = true;
        return current;
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        acquireServer(context);
    }

    @Override
    public synchronized void beforeEach(ExtensionContext context) throws IOException {
        AerieServer current = acquireServer(context);
        if (classState == null) {
            classState = new ServerBaseline(current);
        }
        classState.restore();
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == AerieServer.class || type == AerieClient.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        try {
            AerieServer current = acquireServer(context);
            if (parameter.getParameter().getType() == AerieServer.class) {
                return current;
            }
            AerieClient client = current.connect();
            closeWith(context, client);
            return client;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the running server, which the outermost {@code context} releases when it ends. */
    private synchronized AerieServer acquireServer(ExtensionContext context) throws IOException {
        retainedForSpring.remove(this);
        AerieServer current = server;
        if (current == null) {
            current = startServer();
            server = current;
        }
        if (!inUse) {
            inUse = true;
            boolean usesSpring = usesSpring(context);
            if (initialState == null && (scope == Scope.JVM || usesSpring)) {
                initialState = new ServerBaseline(current);
                closeWith(context.getRoot(), this::stopServer);
            }
            closeWith(context, () -> releaseServer(usesSpring));
        }
        return current;
    }

    /** A retained server may hold the fixed port or the directory that this one needs. */
    private AerieServer startServer() throws IOException {
        try {
            return builder.start();
        } catch (IOException e) {
            if (retainedForSpring.isEmpty()) {
                throw e;
            }
            retainedForSpring.forEach(AerieExtension::stopServer);
            return builder.start();
        }
    }

    private synchronized void releaseServer(boolean usesSpring) {
        inUse = false;
        classState = null;
        boolean isRetained = scope == Scope.JVM || (usesSpring && serverAccessed);
        if (!isRetained || initialState == null || server == null || !server.isRunning()) {
            stopServer();
            return;
        }
        initialState.restore();
        if (scope == Scope.CLASS) {
            retainedForSpring.add(this);
        }
    }

    private synchronized void stopServer() {
        retainedForSpring.remove(this);
        AerieServer current = server;
        server = null;
        initialState = null;
        if (current != null) {
            current.close();
        }
    }

    /** JUnit closes the values of a context's store when the context ends. */
    private void closeWith(ExtensionContext context, AutoCloseable resource) {
        context.getStore(Namespace.create(this)).put(new Object(), resource);
    }

    /** Whether Spring caches a context for the class, as it cannot for a server of one test. */
    private static boolean usesSpring(ExtensionContext context) {
        return context.getTestMethod().isEmpty()
                && AnnotationSupport.findRepeatableAnnotations(
                                context.getTestClass(), ExtendWith.class)
                        .stream()
                        .flatMap(annotation -> Stream.of(annotation.value()))
                        .anyMatch(extension -> extension.getName().equals(SPRING_EXTENSION));
    }
}
