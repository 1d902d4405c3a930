package dev.rondel.vnode;

/** Gives each vnode a mailbox. Messages to one vnode are handled in order, on the loop, never within {@code tell}. */
public interface VnodeHost {
    /** A piece of work for one vnode. If it throws, the host logs that and the vnode goes on. */
    @FunctionalInterface
    interface Message {
        void handle();
    }

    void tell(int partition, Message message);
}
