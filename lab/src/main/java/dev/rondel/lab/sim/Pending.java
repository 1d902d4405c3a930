package dev.rondel.lab.sim;

import static java.util.Objects.requireNonNull;

import dev.rondel.ring.sim.SimLoop;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The answer to one request, which may not have come yet. A second answer fails the simulation. */
public final class Pending<T> implements Reply<T> {
    private final SimCluster sim;
    private final SimLoop loop;
    private final List<Reply<T>> followers = new ArrayList<>();
    private @Nullable T result;
    private @Nullable Failure failure;

    /** For a request made at this node, in its present run. */
    public Pending(SimCluster sim, SimNode node) {
        this.sim = sim;
        loop = node.loop();
    }

    public boolean isAnswered() {
        return result != null || failure != null;
    }

    /** Whether it is answered, or never will be because the node that was asked has crashed. */
    public boolean isOver() {
        return isAnswered() || !loop.isAlive();
    }

    /** Runs the simulation until the request is over, and says whether it succeeded. */
    public boolean succeeds() {
        sim.await("a request is answered", this::isOver);
        return result != null;
    }

    /** Runs the simulation until the request is over. It must succeed. */
    public T get() {
        if (!succeeds()) throw new AssertionError("the request failed: " + failure);
        return requireNonNull(result);
    }

    /** Runs the simulation until the request is over. It must fail. */
    public Failure failure() {
        if (succeeds()) throw new AssertionError("the request succeeded: " + result);
        return requireNonNull(failure, "the node crashed before it answered");
    }

    /** Passes the answer on when it comes. Ask before any time has passed. */
    public Pending<T> then(Consumer<T> onResult, Consumer<Failure> onFailure) {
        followers.add(Reply.of(onResult, onFailure));
        return this;
    }

    @Override
    public void ok(T answer) {
        checkIsFirst(answer);
        result = answer;
        followers.forEach(follower -> follower.ok(answer));
    }

    @Override
    public void failed(Failure answer) {
        checkIsFirst(answer);
        failure = answer;
        followers.forEach(follower -> follower.failed(answer));
    }

    private void checkIsFirst(Object answer) {
        if (isAnswered()) throw new AssertionError("a request was answered twice, the second time with " + answer);
    }
}
