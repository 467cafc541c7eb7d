package io.holdfast.sample.orders;

import jakarta.ejb.ApplicationException;

/** The one-commit send was refused, since the orders' connection does not reach Holdfast's tables. */
@ApplicationException(rollback = true)
public class SeparateDatabasesException extends RuntimeException {
    private static final long serialVersionUID = 1;

    SeparateDatabasesException(Exception refusal) {
        super(
                "one commit needs the orders and Holdfast's store in the same database and schema, and here they are apart",
                refusal);
    }
}
