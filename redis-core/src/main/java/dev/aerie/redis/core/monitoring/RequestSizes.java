package dev.aerie.redis.core.monitoring;

import dev.aerie.redis.core.client.Invocation;
import org.agrona.AsciiEncoding;

/** The size of a request as a RESP array, which is how every client library sends it. */
public final class RequestSizes {
    /** A type byte, ten digits and two line ends. */
    private static final int MAX_FRAMING_BYTES = 15;

    private RequestSizes() {}

    public static long getRespBytes(Invocation call) {
        long bytes = getHeaderBytes(call.count());
        for (int i = 0; i < call.count(); i++) {
            bytes += getHeaderBytes(call.arg(i).length()) + call.arg(i).length() + 2L;
        }
        return bytes;
    }

    /** Returns at least {@link #getRespBytes}, without counting digits. */
    static long getUpperBound(Invocation call) {
        return call.argumentBytes() + (call.count() + 1L) * MAX_FRAMING_BYTES;
    }

    private static int getHeaderBytes(int length) {
        return AsciiEncoding.digitCount(length) + 3;
    }
}
