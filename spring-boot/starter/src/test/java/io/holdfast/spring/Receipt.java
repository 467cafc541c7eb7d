package io.holdfast.spring;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Table;
import java.io.Serializable;

/** An entity that runs something when its row is written, which JPA does during the commit. */
@Entity
@Table(name = "steps")
public class Receipt implements Serializable {
    private static final long serialVersionUID = 1;

    @Id
    String tag = "entity";

    int step = 1;
    transient Runnable onFlush = () -> {};

    @PostPersist
    void written() {
        onFlush.run();
    }
}
