package org.example.comparisons;

import dev.aerie.ae.tls.TlsIdentity;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.uring.IoUringBufferRingConfig;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringFixedBufferRingAllocator;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ResourceLeakDetector;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;

/**
 * The echo server and the proxy on Netty, each on one loop. They are written for speed: void
 * promises, one flush per read batch, and no leak detection.
 */
final class NettyServers {
    private static final short BUFFER_GROUP_ID = 1;

    private final String transport;

    /** {@code transport} is netty-epoll, netty-io_uring or netty-buffer-ring. */
    NettyServers(String transport) {
        this.transport = transport;
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }

    /** Returns the port. */
    int startEcho() {
        return startServer(channel -> channel.pipeline().addLast(new Echo()));
    }

    /** Uses the JDK's engine, as ae-tls does. Returns the port. */
    int startTlsEcho(TlsIdentity identity) throws SSLException {
        SslContext context =
                SslContextBuilder.forServer(identity.key(), identity.chain())
                        .sslProvider(SslProvider.JDK)
                        .build();
        return startServer(channel ->
                channel.pipeline().addLast(context.newHandler(channel.alloc()), new Echo()));
    }

    /** Returns the port. */
    int startProxy(int upstreamPort) {
        return startServer(client -> {
            client.config().setAutoRead(false);
            var connect =
                    new Bootstrap()
                            .group(client.eventLoop())
                            .channel(client.getClass())
                            .handler(
                                    newInitializer(upstream ->
                                            upstream.pipeline().addLast(new Forwarder(client))))
                            .connect("127.0.0.1", upstreamPort);
            client.pipeline().addLast(new Forwarder(connect.channel()));
            connect.addListener(_ -> {
                if (connect.isSuccess()) {
                    client.config().setAutoRead(true);
                } else {
                    client.close();
                }
            });
        });
    }

    private int startServer(Consumer<Channel> initializer) {
        var listener =
                new ServerBootstrap()
                        .group(new MultiThreadIoEventLoopGroup(1, newIoHandlerFactory()))
                        .channel(
                                transport.equals("netty-epoll")
                                        ? EpollServerSocketChannel.class
                                        : IoUringServerSocketChannel.class)
                        .childHandler(newInitializer(initializer))
                        .bind("127.0.0.1", 0)
                        .syncUninterruptibly();
        return ((InetSocketAddress) listener.channel().localAddress()).getPort();
    }

    private ChannelHandler newInitializer(Consumer<Channel> initializer) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.config().setOption(ChannelOption.TCP_NODELAY, true);
                channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
                if (transport.equals("netty-buffer-ring")) {
                    channel.config()
                            .setOption(
                                    IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, BUFFER_GROUP_ID);
                }
                initializer.accept(channel);
            }
        };
    }

    private IoHandlerFactory newIoHandlerFactory() {
        return switch (transport) {
            case "netty-epoll" -> EpollIoHandler.newFactory();
            case "netty-io_uring" -> IoUringIoHandler.newFactory();
            case "netty-buffer-ring" ->
                    IoUringIoHandler.newFactory(
                            new IoUringIoHandlerConfig()
                                    .setBufferRingConfig(
                                            IoUringBufferRingConfig.builder()
                                                    .bufferGroupId(BUFFER_GROUP_ID)
                                                    .bufferRingSize((short) 256)
                                                    .batchSize(128)
                                                    .allocator(
                                                            new IoUringFixedBufferRingAllocator(
                                                                    8 * 1024))
                                                    .build()));
            default -> throw new IllegalArgumentException("Unknown transport: " + transport);
        };
    }

    private static final class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.write(message, context.voidPromise());
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            context.flush();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }

    /** The equivalent of the example's forwarder, with back-pressure and half-close. */
    private static final class Forwarder extends ChannelInboundHandlerAdapter {
        private final Channel peer;

        Forwarder(Channel peer) {
            this.peer = peer;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            peer.write(message, peer.voidPromise());
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            peer.flush();
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            peer.config().setAutoRead(context.channel().isWritable());
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                peer.writeAndFlush(Unpooled.EMPTY_BUFFER)
                        .addListener(_ -> ((DuplexChannel) peer).shutdownOutput());
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            peer.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
