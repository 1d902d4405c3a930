package dev.rondel.storage;

/** The rows of a cursor or snapshot have been given up. That says nothing of the rows which the store holds now. */
public final class ClosedRowsException extends DamagedException {
    private static final long serialVersionUID = 1;

    ClosedRowsException() {
        super("these rows were closed, or set aside as damaged");
    }
}
