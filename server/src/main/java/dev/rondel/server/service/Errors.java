package dev.rondel.server.service;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException.Category;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Riak's errors. Applications match on them, so their wording is part of the interface. */
public final class Errors {
    static final String OVERLOAD = "overload";

    private static final int MOST_BYTES_SHOWN = 1024;

    private Errors() {}

    public static RequestException overload() {
        return failed(OVERLOAD);
    }

    /** Riak has no term for this, and its clients take {@code overload} as a reason to try another node. */
    public static RequestException stopping() {
        return new RequestException(Category.UNAVAILABLE, OVERLOAD, "the node is stopping");
    }

    public static RequestException tooManyConnections(int limit) {
        return new RequestException(
                Category.UNAVAILABLE, OVERLOAD, "overload: this node takes at most %d connections".formatted(limit));
    }

    public static RequestException tooLarge(long bytes) {
        return failed("{too_large," + bytes + "}");
    }

    public static RequestException tooDeep() {
        return RequestException.invalid(
                "maps nest more than %d deep, which is the limit".formatted(Operation.MAX_DEPTH));
    }

    public static RequestException tooManyParts() {
        return RequestException.invalid("a request may hold at most %d parts (members, fields and the like); split it"
                .formatted(Limits.MAX_PARTS));
    }

    public static RequestException unsupported(Unsupported feature) {
        return new RequestException(Category.UNSUPPORTED, feature.title() + " is not supported");
    }

    /** A failure that Riak's HTTP interface has no words for, and so shows as the term. */
    public static RequestException failed(String term) {
        return new RequestException(Category.FAILED, term, "Error:\n" + term);
    }

    static RequestException unknownType(Bytes type, String term) {
        return new RequestException(Category.NOT_FOUND, term, "Unknown bucket type: " + type);
    }

    static RequestException nValViolation(long n) {
        return new RequestException(
                Category.INVALID,
                "{n_val_violation," + n + "}",
                "Specified w/dw/pw/node_confirms values invalid for bucket n value of " + n);
    }

    public static RequestException wrongOperation(Kind sent, Kind taken) {
        return RequestException.invalid(
                "Operation type is `%s` but  bucket type is `%s`.".formatted(Kinds.word(sent), Kinds.word(taken)));
    }

    static RequestException of(Failure failure, Key key) {
        return failure.reason() == Failure.Reason.UNKNOWN_TYPE
                ? unknownType(key.bucket().type(), "no_type")
                : of(failure);
    }

    public static RequestException of(Failure failure) {
        return switch (failure.reason()) {
            case TIMEOUT -> new RequestException(Category.UNAVAILABLE, "timeout", "request timed out");
            case OVERLOAD -> overload();
            case UNKNOWN_TYPE -> new RequestException(Category.NOT_FOUND, failure.message());
            case R_UNSATISFIED -> unsatisfied("r", "R", failure);
            case PR_UNSATISFIED -> unsatisfied("pr", "PR", failure);
            case DW_UNSATISFIED -> unsatisfied("dw", "DW", failure);
            case PW_UNSATISFIED -> unsatisfied("pw", "PW", failure);
            case NODE_CONFIRMS_UNSATISFIED -> unsatisfied("node_confirms", "node_confirms", failure);
            case INSUFFICIENT_VNODES -> insufficient("vnodes", failure);
            case INSUFFICIENT_NODES -> insufficient("nodes", failure);
            case ALL_NODES_DOWN -> failed("all_nodes_down");
            case TOO_LARGE -> tooLarge(failure.got());
            case TOO_MANY_SIBLINGS -> failed("{too_many_siblings," + failure.got() + "}");
            case NOT_PRESENT ->
                failed("{precondition,{not_present," + term(requireNonNull(failure.notPresent())) + "}}");
            case BAD_CONTEXT -> undecodable(failure.message());
            case REFUSED -> RequestException.invalid(failure.message());
            case UNAVAILABLE -> new RequestException(Category.UNAVAILABLE, failure.message());
        };
    }

    public static RequestException undecodable(String problem) {
        return new RequestException(Category.INVALID, "Error processing incoming message: " + problem, problem);
    }

    private static RequestException unsatisfied(String option, String title, Failure failure) {
        return new RequestException(
                Category.UNAVAILABLE,
                "{" + option + "_val_unsatisfied," + failure.wanted() + "," + failure.got() + "}",
                title + "-value unsatisfied: " + failure.got() + "/" + failure.wanted());
    }

    private static RequestException insufficient(String what, Failure failure) {
        return failed("{insufficient_" + what + "," + failure.got() + ",need," + failure.wanted() + "}");
    }

    private static String term(Field child) {
        if (child.kind() == Kind.MEMBER) return binary(child.name());
        String module = switch (child.kind()) {
            case COUNTER -> "emcntr";
            case SET -> "orswot";
            case REGISTER -> "lwwreg";
            case FLAG -> "od_flag";
            default -> "map";
        };
        return "{" + binary(child.name()) + ",riak_dt_" + module + "}";
    }

    /** Bytes as Erlang prints them: quoted if they are printable, and otherwise as numbers. */
    static String binary(Bytes bytes) {
        Bytes shown = bytes.slice(0, Math.min(bytes.length(), MOST_BYTES_SHOWN));
        String text = shown.toUtf8();
        boolean printable = !text.isEmpty() && text.chars().noneMatch(c -> Character.isISOControl(c) || c == 0xfffd);
        String body = printable
                ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
                : IntStream.range(0, shown.length())
                        .mapToObj(i -> Integer.toString(shown.at(i)))
                        .collect(Collectors.joining(","));
        return "<<" + body + (shown.length() < bytes.length() ? "...>>" : ">>");
    }
}
