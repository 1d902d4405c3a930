package dev.rondel.client;

import dev.rondel.pb.Frame;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbErrorResp;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Takes one request from node to node until it is answered. This alone decides whether a request is sent again. */
final class Delivery<M> implements Pipeline.Exchange {
    private static final int MAX_SENDS = 3;

    private final Request<M> request;
    private final Iterator<Node> plan;
    private final CompletableFuture<M> result = new CompletableFuture<>();
    private final List<String> failures = new ArrayList<>(0);
    private Node node;
    private int sends;

    /** Whether some send may have taken effect. */
    private boolean inDoubt;

    private Delivery(Request<M> request, List<Node> plan) {
        this.request = request;
        this.plan = plan.iterator();
        this.node = this.plan.next();
    }

    static <M> CompletableFuture<M> start(Request<M> request, List<Node> plan) {
        Delivery<M> delivery = new Delivery<>(request, plan);
        delivery.node.submit(delivery);
        return delivery.result;
    }

    @Override
    public Request<M> request() {
        return request;
    }

    @Override
    public void answered(Frame reply) {
        node.markUp();
        try {
            if (reply.code() != MessageCode.ERROR_RESP.number()) {
                result.complete(reply.expect(request.replyCode()).parse(request.parser()));
                return;
            }
            RpbErrorResp error = reply.parse(RpbErrorResp.parser());
            RondelException refusal = Refusals.of(error);
            if (refusal instanceof UnavailableException) failOver(refusal, true, !Refusals.didNothing(error));
            else if (!inDoubt || request.effect() == Request.Effect.READ) result.completeExceptionally(refusal);
            else {
                // The refusal of a second send says nothing of the first.
                failures.add(node + ": " + refusal.getMessage());
                result.completeExceptionally(failure(refusal));
            }
        } catch (IOException e) {
            failOver(e, true, true);
        }
    }

    @Override
    public void lost(IOException cause, boolean sent) {
        failOver(cause, sent, sent);
    }

    private void failOver(Exception cause, boolean sent, boolean mayHaveApplied) {
        failures.add(node + ": " + describe(cause));
        if (sent) sends++;
        inDoubt |= mayHaveApplied;
        boolean mayResend = sends < MAX_SENDS && !(inDoubt && request.effect() == Request.Effect.ONCE);
        if (mayResend && plan.hasNext() && !result.isDone()) {
            node = plan.next();
            node.submit(this);
        } else result.completeExceptionally(failure(cause));
    }

    private RondelException failure(Exception last) {
        String causes = String.join("; ", failures);
        if (inDoubt && request.effect() != Request.Effect.READ) {
            String resent =
                    request.effect() == Request.Effect.ONCE ? ", and was not resent as it is not idempotent" : "";
            return new UnknownOutcomeException(
                    "the update may or may not have been applied%s (%s)".formatted(resent, causes), last);
        }
        if (Refusals.isOfLogin(last)) return new AccessDeniedException("could not log in (" + causes + ")", last);
        String problem = sends == 0 ? "no node could be reached" : "no node could serve the request";
        return new UnavailableException(problem + " (" + causes + ")", last);
    }

    private static String describe(Exception cause) {
        if (cause instanceof EOFException) return "the node closed the connection";
        if (cause instanceof UnknownHostException) return "unknown host";
        return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }
}
