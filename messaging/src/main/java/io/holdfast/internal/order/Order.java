package io.holdfast.internal.order;

import io.holdfast.internal.store.Bytes;
import io.holdfast.internal.store.DestinationName;
import io.holdfast.internal.store.Encoding;
import io.holdfast.internal.store.Post;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * A Task for the master of one epoch. docs/storage.md describes its stored form.
 *
 * @param notAfter by the Store's clock; past it the operator has been told that nothing was done
 */
public record Order(String id, long epoch, long notAfter, Task task) {
    private static final int VERSION = 1;

    public Post toPost() {
        DestinationName destination = task.destination();
        return new Post.Order(Bytes.wrap(Encoding.of(out -> {
            out.writeByte(VERSION);
            Encoding.writeText(out, id);
            out.writeLong(epoch);
            out.writeLong(notAfter);
            for (String text : List.of(
                    task.verb().name(),
                    destination == null ? "" : destination.key(),
                    task.selector(),
                    task.messageId())) {
                Encoding.writeText(out, text);
            }
            out.writeLong(task.through());
            Encoding.writeText(out, task.target());
        })));
    }

    /** Returns nothing for one that this release cannot read. */
    public static Optional<Order> in(Post.Order post) {
        ByteBuffer in = ByteBuffer.wrap(post.content().array());
        try {
            return in.get() == VERSION
                    ? Optional.of(new Order(Encoding.readText(in), in.getLong(), in.getLong(), taskIn(in)))
                    : Optional.empty();
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            return Optional.empty();
        }
    }

    private static Task taskIn(ByteBuffer in) {
        Task.Verb verb = Task.Verb.valueOf(Encoding.readText(in));
        String destination = Encoding.readText(in);
        return new Task(
                verb,
                destination.isEmpty() ? null : DestinationName.ofKey(destination),
                Encoding.readText(in),
                Encoding.readText(in),
                in.getLong(),
                Encoding.readText(in));
    }
}
