package dev.aerie.redis.server.inprocess;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientConnector;
import dev.aerie.redis.core.net.Endpoints;
import dev.aerie.redis.core.processor.BusyEventProcessor;
import dev.aerie.redis.core.runtime.Lifecycle;
import java.net.UnixDomainSocketAddress;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Opens the in-process connections of one server, and runs their tasks on its thread. */
public final class InProcessConnector {
    private static final UnixDomainSocketAddress ADDRESS = UnixDomainSocketAddress.of("in-process");

    private final Thread serverThread = Thread.currentThread();
    private final EventLoop loop;
    private final ClientConnector clients;
    private final AccessControl access;

    /** Apart from the loop's own queue, which is not served while a script is busy. */
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    private final Runnable nextTaskRunner = this::runNextTask;
    private final Set<InProcessConnection> openConnections = ConcurrentHashMap.newKeySet();
    private volatile boolean stopped;

    /** Must be called on the server's thread. */
    public InProcessConnector(
            EventLoop loop,
            ClientConnector clients,
            AccessControl access,
            BusyEventProcessor busyEvents,
            Lifecycle lifecycle) {
        this.loop = loop;
        this.clients = clients;
        this.access = access;
        busyEvents.addTransportTask(this::serveDuringBusyScript);
        lifecycle.onStop(this::failAllConnections);
    }

    /**
     * Opens a connection that is authenticated as the default user. Thread-safe.
     *
     * @throws IllegalStateException if the server has stopped
     */
    public InProcessConnection connect() {
        return open(null, null);
    }

    /** Opens a connection that has the user of {@code parent}, and receives {@code messages}. */
    InProcessConnection open(
            @Nullable InProcessConnection parent, @Nullable MessageQueue messages) {
        var connection = new InProcessConnection(this, messages);
        openConnections.add(connection);
        if (stopped) {
            throw new IllegalStateException("The server has stopped");
        }
        submit(() -> attachClient(connection, parent == null ? null : parent.getClient()));
        return connection;
    }

    private void attachClient(InProcessConnection connection, @Nullable Client parent) {
        Client client = clients.connect(connection, new Endpoints(ADDRESS, ADDRESS));
        connection.setClient(client);
        if (parent == null) {
            access.logInAsDefaultUser(client);
        } else {
            access.copyAuthentication(client, parent);
        }
    }

    void removeConnection(InProcessConnection connection) {
        openConnections.remove(connection);
    }

    boolean isServerThread() {
        return Thread.currentThread() == serverThread;
    }

    /** Runs {@code task} on the server's thread, unless it stops first. Thread-safe. */
    void submit(Runnable task) {
        tasks.add(task);
        submitToLoop(nextTaskRunner);
    }

    /** As {@link #submit}, but cheaper, and not during a busy script. */
    void submitToLoop(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException _) {
            // failAllConnections notifies the callers.
        }
    }

    private void runNextTask() {
        Runnable task = tasks.poll();
        if (task != null) {
            task.run();
        }
    }

    private void serveDuringBusyScript() {
        for (int remainingCount = tasks.size(); remainingCount > 0; remainingCount--) {
            runNextTask();
        }
        openConnections.forEach(InProcessConnection::notifyIfReadable);
    }

    private void failAllConnections() {
        stopped = true;
        openConnections.forEach(connection -> connection.fail("The server has stopped"));
    }
}
