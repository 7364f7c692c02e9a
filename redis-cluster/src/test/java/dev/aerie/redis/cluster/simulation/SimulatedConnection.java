package dev.aerie.redis.cluster.simulation;

import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.wire.Message;
import java.util.ArrayDeque;

/**
 * One end of a simulated TCP connection. Delivery is ordered and delayed, and a partition stalls
 * it.
 */
final class SimulatedConnection extends Link {
    private static final Object END = new Object();

    private final Simulation simulation;
    private final SimulatedNode localNode;
    private final SimulatedNode remoteNode;
    private final ArrayDeque<Object> inFlight = new ArrayDeque<>();
    private SimulatedConnection remoteEnd;
    private boolean closed;

    SimulatedConnection(Simulation simulation, SimulatedNode localNode, SimulatedNode remoteNode) {
        this.simulation = simulation;
        this.localNode = localNode;
        this.remoteNode = remoteNode;
        localNode.connections.add(this);
    }

    @Override
    public void send(Message message) {
        if (!closed) {
            enqueue(simulation.observe(localNode, message));
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            localNode.connections.remove(this);
            if (remoteEnd == null) {
                inFlight.clear();
            } else {
                enqueue(END);
            }
        }
    }

    @Override
    public String localIp() {
        return localNode.address.ip();
    }

    @Override
    public String remoteIp() {
        return remoteNode.address.ip();
    }

    private void enqueue(Object item) {
        inFlight.add(item);
        simulation.scheduler.after(simulation.delay(), this::deliver);
    }

    /** Delivers the oldest item, whichever item's delay has passed. */
    private void deliver() {
        if (inFlight.isEmpty()) {
            return;
        }
        if (localNode.partitionId != remoteNode.partitionId) {
            simulation.stalled.add(this::deliver);
            return;
        }
        Object item = inFlight.poll();
        if (remoteEnd == null && remoteNode.isRunning()) {
            remoteEnd =
                    new SimulatedConnection(
                            simulation, /* localNode= */ remoteNode, /* remoteNode= */ localNode);
            remoteEnd.remoteEnd = this;
        }
        if (remoteEnd == null) {
            reset(); // refused
        } else if (item == END) {
            remoteEnd.reset();
        } else if (!remoteEnd.closed) {
            remoteNode.run(member -> member.receive(remoteEnd, (Message) item));
        }
    }

    private void reset() {
        if (!closed) {
            close();
            localNode.run(member -> member.onClosed(this));
        }
    }
}
