package dev.rondel.vnode.shell;

import akka.actor.ActorRef;
import akka.actor.Props;
import akka.actor.UntypedAbstractActor;
import dev.rondel.ring.shell.Actors;
import dev.rondel.ring.shell.NettyLoop;
import dev.rondel.vnode.VnodeHost;
import java.util.ArrayList;
import java.util.List;

/** The {@link VnodeHost} as one Akka actor for each vnode, all on the loop. */
public final class VnodeActors implements VnodeHost {
    private final Actors actors;
    private final List<ActorRef> byPartition = new ArrayList<>();

    public VnodeActors(Actors actors) {
        this.actors = actors;
    }

    @Override
    public void tell(int partition, Message message) {
        while (byPartition.size() <= partition) {
            byPartition.add(actors.spawn(Props.create(Vnode.class, Vnode::new), "vnode-" + byPartition.size()));
        }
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
