package io.holdfast.internal.jdbc;

import io.holdfast.dialect.Dialect;
import io.holdfast.dialect.Product;
import io.holdfast.internal.dialect.Dialects;
import io.holdfast.internal.model.StoreException;
import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import io.holdfast.internal.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Picks a store's Dialect: the one that the setting names, or else the one that recognises the database. */
final class DialectChoice {
    private final List<Dialect> candidates = Dialects.all();
    private final Optional<Dialect> named;
    private final Settings settings;

    /** Throws {@link SettingException} if the setting names no known Dialect. */
    DialectChoice(Settings settings) {
        this.settings = settings;
        this.named = settings.find(Setting.DIALECT)
                .map(name -> candidates.stream()
                        .filter(dialect -> dialect.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> new SettingException(
                                "Setting dialect is '%s'; it must be one of: %s.".formatted(name, names()))));
    }

    List<Dialect> candidates() {
        return candidates;
    }

    Optional<Dialect> named() {
        return named;
    }

    Dialect of(Product product) {
        return named.or(() -> candidates.stream()
                        .filter(dialect -> dialect.recognises(product))
                        .findFirst())
                .orElseThrow(() -> unrecognised(product));
    }

    private StoreException unrecognised(Product product) {
        String problem =
                "The database at %s calls itself '%s', version '%s', which no dialect recognises. Set dialect to the nearest of %s, and prove it with 'holdfast check-db'."
                        .formatted(settings.describeStore(), product.name(), product.version(), names());
        return StoreException.misconfigured(Text.printable(problem));
    }

    String names() {
        return candidates.stream().map(Dialect::name).sorted().collect(Collectors.joining(", "));
    }
}
