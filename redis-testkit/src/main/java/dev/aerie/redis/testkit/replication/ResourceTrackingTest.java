package dev.aerie.redis.testkit.replication;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a temporary directory, and closes its resources afterwards. */
public abstract class ResourceTrackingTest {
    private final List<AutoCloseable> opened = new ArrayList<>();
    @TempDir public Path temporaryDirectory;

    public final <T extends AutoCloseable> T closeAfterTest(T resource) {
        opened.add(resource);
        return resource;
    }

    @AfterEach
    final void closeAll() throws Exception {
        for (AutoCloseable resource : opened.reversed()) {
            resource.close();
        }
    }
}
