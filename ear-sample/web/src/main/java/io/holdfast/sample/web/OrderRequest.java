package io.holdfast.sample.web;

import io.holdfast.sample.orders.Order;
import jakarta.json.Json;
import jakarta.json.JsonException;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonReader;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;

/** The body of a POST. It is read strictly, so that a misspelt {@code rollBack} cannot commit an order. */
record OrderRequest(Order order, boolean rollBack, boolean oneCommit) {
    private static final int MAX_BYTES = 1000;
    private static final Set<String> FIELDS = Set.of("item", "quantity", "rollBack", "oneCommit");

    static OrderRequest read(InputStream body) throws IOException {
        byte[] bytes = body.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new WebApplicationException(Failures.response(
                    Status.REQUEST_ENTITY_TOO_LARGE, "the body must be at most " + MAX_BYTES + " bytes"));
        }
        try {
            JsonObject json = parse(bytes);
            if (!FIELDS.containsAll(json.keySet())) {
                throw new IllegalArgumentException("the only fields are item, quantity, rollBack and oneCommit");
            }
            return new OrderRequest(
                    new Order(item(json), quantity(json)), flag(json, "rollBack"), flag(json, "oneCommit"));
        } catch (IllegalArgumentException e) {
            throw new WebApplicationException(e, Failures.response(Status.BAD_REQUEST, String.valueOf(e.getMessage())));
        }
    }

    private static JsonObject parse(byte[] bytes) {
        try (JsonReader reader = Json.createReader(new ByteArrayInputStream(bytes))) {
            return reader.readObject();
        } catch (JsonException | NumberFormatException e) {
            throw new IllegalArgumentException("the body must be a JSON object", e);
        }
    }

    private static String item(JsonObject json) {
        if (json.get("item") instanceof JsonString item) {
            return item.getString();
        }
        throw new IllegalArgumentException("item must be a string");
    }

    private static int quantity(JsonObject json) {
        if (!(json.get("quantity") instanceof JsonNumber quantity)) {
            throw new IllegalArgumentException("quantity must be a number");
        }
        try {
            return quantity.intValueExact();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("quantity must be a small whole number", e);
        }
    }

    private static boolean flag(JsonObject json, String field) {
        return switch (json.getOrDefault(field, JsonValue.FALSE).getValueType()) {
            case TRUE -> true;
            case FALSE -> false;
            default -> throw new IllegalArgumentException(field + " must be true or false");
        };
    }
}
