package dev.aerie.ae.epoll;

import dev.aerie.ae.testkit.BackendContract;

final class EpollContractTest extends BackendContract {
    EpollContractTest() {
        super("epoll");
    }
}
