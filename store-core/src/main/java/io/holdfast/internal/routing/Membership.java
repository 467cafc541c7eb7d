package io.holdfast.internal.routing;

import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.store.Register;
import io.holdfast.internal.text.Text;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The Facts by which the stores of a group know themselves and each other. */
public final class Membership {
    /** The store's own name. It is empty or absent while the store is used alone. */
    static final String SELF = "self";

    static final String STORE = "store/";
    static final String LAYOUT = "layout/";
    /** Each relocation raises this Fact's version. */
    static final String MOVES = "moves";

    /** A destination's own journal that is to be opened, though no destination's record leads to it. */
    static final String JOURNAL = "journal/";

    static final String RETIRED = "retired";

    private Membership() {}

    /** Every store keeps a copy of the shared Facts. No pattern leads to a destination that has been moved. */
    static boolean isShared(Register.Fact fact) {
        return fact.key().startsWith(STORE)
                || fact.key().startsWith(LAYOUT)
                || (fact.version() > 1 && Placement.of(fact).isPresent());
    }

    /** Returns the journal of a single destination that the Fact says is in use. */
    public static Optional<String> journalIn(Register.Fact fact) {
        return fact.key().startsWith(JOURNAL) && !fact.value().equals(RETIRED)
                ? Optional.of(fact.key().substring(JOURNAL.length()))
                : Placement.of(fact).map(Placement::store).filter(store -> store.contains("/"));
    }

    /** Returns a number that differs after each relocation. */
    public static long movesIn(Register register) {
        return register.find(MOVES).map(Register.Fact::version).orElse(0L);
    }

    /** Returns the name of the store that the Fact says is in the group. */
    static Optional<String> memberIn(Register.Fact fact) {
        return fact.key().startsWith(STORE) && !fact.value().equals(RETIRED)
                ? Optional.of(fact.key().substring(STORE.length()))
                : Optional.empty();
    }

    static StoreException missing(Collection<String> stores) {
        return StoreException.misconfigured(
                "The settings leave out %s, which may hold messages. Put stores.NAME.* back, and empty a store with 'holdfast retire NAME' before you remove it."
                        .formatted(stores.stream()
                                .map(name -> "store '" + Text.printable(name) + "'")
                                .collect(Collectors.joining(" and "))));
    }

    /** For a node with no {@code stores.*}: refuses a store whose group has others, which it would strand. */
    public static void useAlone(Register register) {
        Register.Fact self =
                register.find(SELF).filter(fact -> !fact.value().isEmpty()).orElse(null);
        if (self == null) {
            return;
        }
        List<String> others = register.all().stream()
                .flatMap(fact -> memberIn(fact).stream())
                .filter(name -> !name.equals(self.value()))
                .sorted()
                .toList();
        if (!others.isEmpty()) {
            throw missing(others);
        }
        if (register.all().stream()
                .flatMap(fact -> journalIn(fact).stream())
                .anyMatch(journal -> journal.startsWith(self.value() + "/"))) {
            throw StoreException.misconfigured(
                    "Destinations of this store have journals of their own. Set it as stores.%s.storeUrl."
                            .formatted(Text.printable(self.value())));
        }
        register.offer(List.of(new Register.Fact(SELF, self.version() + 1, "")));
    }

    /** Tells the other stores that a store is gone. Its destinations are placed anew when they are next used. */
    public static void retireLost(String store, List<Register> others) {
        long version = others.stream()
                .flatMap(register -> register.find(STORE + store).stream())
                .mapToLong(Register.Fact::version)
                .max()
                .orElseThrow(() ->
                        new SettingException("No other store knows a store '%s'.".formatted(Text.printable(store))));
        others.forEach(register -> register.offer(List.of(new Register.Fact(STORE + store, version + 1, RETIRED))));
    }
}
