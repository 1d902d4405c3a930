package dev.rondel.vnode.shell;

import akka.actor.ActorRef;
import akka.actor.Props;
import akka.actor.UntypedAbstractActor;
import dev.rondel.ring.shell.Actors;
import dev.rondel.ring.shell.NettyLoop;
import dev.rondel.vnode.VnodeHost;
import java.util.List;
import java.util.stream.IntStream;

/** The {@link VnodeHost} as one Akka actor for each vnode, all on the loop. */
public final class VnodeActors implements VnodeHost {
    private final List<ActorRef> byPartition;

    public VnodeActors(Actors actors, int ringSize) {
        Props vnode = Props.create(Vnode.class, Vnode::new);
        byPartition = IntStream.range(0, ringSize)
                .mapToObj(partition -> actors.spawn(vnode, "vnode-" + partition))
                .toList();
    }

    @Override
    public void tell(int partition, Message message) {
        byPartition.get(partition).tell(message, ActorRef.noSender());
    }

    private static final class Vnode extends UntypedAbstractActor {
        @Override
        public void onReceive(Object message) {
            // Akka would end the process on an Error, and suspend the mailbox while it restarts the actor.
            NettyLoop.runGuarded(((Message) message)::handle);
        }
    }
}
