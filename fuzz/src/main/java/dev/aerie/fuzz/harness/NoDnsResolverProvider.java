package dev.aerie.fuzz.harness;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.net.spi.InetAddressResolver;
import java.net.spi.InetAddressResolverProvider;
import java.util.stream.Stream;

/** The JVM's resolver. It knows no host, so that no fuzzed name reaches a name server. */
public final class NoDnsResolverProvider extends InetAddressResolverProvider
        implements InetAddressResolver {
    public NoDnsResolverProvider() {}

    @Override
    public InetAddressResolver get(Configuration configuration) {
        return this;
    }

    @Override
    public String name() {
        return "none";
    }

    @Override
    public Stream<InetAddress> lookupByName(String host, LookupPolicy policy)
            throws UnknownHostException {
        throw new UnknownHostException(host);
    }

    @Override
    public String lookupByAddress(byte[] address) throws UnknownHostException {
        throw new UnknownHostException();
    }
}
