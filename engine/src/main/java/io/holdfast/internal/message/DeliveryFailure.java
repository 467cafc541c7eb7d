package io.holdfast.internal.message;

import org.jspecify.annotations.Nullable;

/**
 * Where and when a delivery was rolled back.
 *
 * @param at milliseconds since 1970, by that node's clock
 * @param thrown null if Holdfast has seen no exception, as when the application called {@code rollback}
 */
public record DeliveryFailure(
        String node, long at, @Nullable Thrown thrown) {}
