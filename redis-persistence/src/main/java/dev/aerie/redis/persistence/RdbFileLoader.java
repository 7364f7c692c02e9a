package dev.aerie.redis.persistence;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.load.RdbLoad;
import dev.aerie.redis.persistence.load.RdbLoadJob;
import dev.aerie.redis.persistence.load.RdbLoader;
import dev.aerie.redis.persistence.save.RdbSaver;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Loads the server's own RDB file. */
final class RdbFileLoader {
    private final RdbLoader loader;
    private final RdbSaver saver;
    private final Disk disk;

    RdbFileLoader(RdbLoader loader, RdbSaver saver, Disk disk) {
        this.loader = loader;
        this.saver = saver;
        this.disk = disk;
    }

    boolean hasFile() {
        return disk.exists(saver.getPath());
    }

    /** Opens the file. The parameters are those of {@link RdbLoader#startLoad}. */
    RdbLoadJob openFile(RdbLoad.Mode mode, RdbLoad.@Nullable ExpiredKeyListener expired)
            throws IOException {
        return new RdbLoadJob(disk, saver.getPath(), loader.startLoad(mode, expired));
    }
}
