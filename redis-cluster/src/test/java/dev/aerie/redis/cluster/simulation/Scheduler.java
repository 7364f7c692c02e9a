package dev.aerie.redis.cluster.simulation;

import dev.aerie.redis.api.Clock;
import java.util.PriorityQueue;

/** A discrete-event scheduler, whose clock advances to the time of the next event. */
final class Scheduler implements Clock {
    private static final long START_MILLIS = 1_800_000_000_000L;

    private record Event(long at, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long now;
    private long count;

    long now() {
        return now;
    }

    @Override
    public long nanoTime() {
        return now * 1_000_000;
    }

    @Override
    public long unixMillis() {
        return START_MILLIS + now;
    }

    void after(long millis, Runnable action) {
        events.add(new Event(now + millis, count++, action));
    }

    void runFor(long millis) {
        long end = now + millis;
        while (!events.isEmpty() && events.peek().at <= end) {
            Event next = events.poll();
            now = next.at;
            next.action.run();
        }
        now = end;
    }
}
