package dev.aerie.ae.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.LoopOptions;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
final class SelectLimitTest {
    private static final LoopOptions SELECT = LoopOptions.defaults().withBackend("select");

    private final List<SocketChannel> extraChannels = new ArrayList<>();

    @AfterEach
    void closeExtraChannels() throws IOException {
        for (SocketChannel channel : extraChannels) {
            channel.close();
        }
    }

    @Test
    void descriptorsThatAreAlreadyOpenLowerTheLimit() throws IOException {
        openDescriptors(500);
        try (var loop = EventLoop.open(SELECT)) {
            assertThat(loop.maxSetSize()).isBetween(400, FdSet.FD_SETSIZE - 500);
        }
        openDescriptors(FdSet.FD_SETSIZE - 500);
        assertThatIOException()
                .isThrownBy(() -> EventLoop.open(SELECT))
                .withMessageContaining("FD_SETSIZE");
    }

    @Test
    void pollsADescriptorAboveFdSetSize() throws IOException {
        try (var loop = EventLoop.open(SELECT)) {
            openDescriptors(FdSet.FD_SETSIZE);
            int listener = loop.listen("127.0.0.1", 0);
            loop.createFileEvent(listener, EventLoop.READABLE, (_, _) -> {});
            extraChannels.add(SocketChannel.open(loop.localAddress(listener)));
            assertThat(loop.processEvents(EventLoop.FILE_EVENTS)).isEqualTo(1);
        }
    }

    private void openDescriptors(int descriptors) throws IOException {
        for (int i = 0; i < descriptors; i++) {
            extraChannels.add(SocketChannel.open());
        }
    }
}
