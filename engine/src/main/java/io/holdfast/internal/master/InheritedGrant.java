package io.holdfast.internal.master;

import io.holdfast.internal.model.Grant;
import io.holdfast.internal.model.StoredMessage;
import io.holdfast.internal.request.Notice;
import io.holdfast.internal.request.NoticeCodec;
import org.jspecify.annotations.Nullable;

/** What a new master keeps of a grant that an earlier master wrote: no message that the row carries. */
public record InheritedGrant(
        Grant grant, Grant.State state, @Nullable StoredMessage message, Notice notice) {
    public static InheritedGrant of(Grant.Row row) {
        StoredMessage message = row.message();
        Notice notice = NoticeCodec.decode(row.grant().content()).orElse(null);
        if (notice instanceof Notice.Lent lent) {
            notice = lent.withoutContent();
        } else if (!(notice instanceof Notice.Registered)) {
            // A message must stay out even if the terms of its grant cannot be read.
            notice = message == null ? new Notice.Done(0) : new Notice.Lent(0, 0, 0, message.deliveryCount() + 1, null);
        }
        return new InheritedGrant(row.grant().withoutContent(), row.state(), message, notice);
    }
}
