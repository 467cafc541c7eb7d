package io.holdfast.wildfly.shop;

import jakarta.enterprise.inject.spi.CDI;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Table;

/** An entity whose listener sends when its row is written, which JPA does in the transaction's last flush. */
@Entity
@Table(name = "steps")
public class Receipt {
    @Id
    String tag;

    int step = 1;

    @PostPersist
    void announce() {
        CDI.current().select(Checkout.class).get().sendByFactory(tag, "from the flush");
    }
}
