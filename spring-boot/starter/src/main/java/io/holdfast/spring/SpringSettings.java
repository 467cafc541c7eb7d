package io.holdfast.spring;

import io.holdfast.internal.settings.Setting;
import io.holdfast.internal.settings.SettingException;
import io.holdfast.internal.settings.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reads the properties {@code holdfast.*}, in any of Spring Boot's spellings, as Holdfast's settings. */
record SpringSettings(ConfigurableEnvironment environment) {
    private static final String ONE_COMMIT = "onecommit";
    private static final Pattern WITH_NAME =
            Pattern.compile("((?:policies|stores)\\.[^.]+\\.(?:statements\\.)?|statements\\.)(.+)");
    private static final Pattern INDEX = Pattern.compile("\\.\\d+$");

    /** @param dataSource holds the store, unless a property names another place */
    Settings settings(@Nullable DataSource dataSource) {
        Properties properties = properties();
        Settings settings = Settings.of(properties);
        if (settings.find(Setting.JOIN_DATA_SOURCE).isPresent()) {
            throw new SettingException(
                    "Setting joinDataSource is for the resource adapter. In Spring, Holdfast joins the application's DataSource by itself.");
        }
        if (dataSource == null && !settings.namesStore()) {
            throw new SettingException(
                    "Holdfast needs one DataSource bean, or a primary one among several, or the property holdfast.store-url.");
        }
        return dataSource != null
                        && settings.find(Setting.STORE_URL).isEmpty()
                        && settings.find(Setting.DATA_SOURCE_JNDI_NAME).isEmpty()
                ? Settings.of(properties, dataSource)
                : settings;
    }

    Properties properties() {
        Set<String> written = bind(environment.getPropertySources().stream()
                        .filter(source -> !(source instanceof SystemEnvironmentPropertySource)
                                && !source.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME)
                                && !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                        .toList())
                .keySet();
        Properties properties = new Properties();
        Map<String, String> all = Binder.get(environment)
                .bind("holdfast", Bindable.mapOf(String.class, String.class))
                .orElse(Map.of());
        Set<String> lists = new HashSet<>();
        all.forEach((name, value) -> {
            String key = keyOf(INDEX.matcher(name).replaceFirst(""));
            // A variable or a system property such as HOLDFAST_HOME is no setting, but a misspelt property must not
            // pass.
            if (key.equalsIgnoreCase(ONE_COMMIT) || (!written.contains(name) && !isSetting(key))) {
                return;
            }
            // The refusal of an unknown name must show it as it was written.
            String setting = Settings.key(isSetting(key) ? key : name);
            boolean listed = INDEX.matcher(name).find();
            // The first spelling is that of the source that wins.
            if (!properties.containsKey(setting)) {
                properties.setProperty(setting, value);
                if (listed) {
                    lists.add(setting);
                }
            } else if (listed && lists.contains(setting)) {
                properties.setProperty(setting, properties.getProperty(setting) + "," + value);
            }
        });
        return properties;
    }

    private static Map<String, String> bind(List<PropertySource<?>> sources) {
        return new Binder(ConfigurationPropertySources.from(sources))
                .bind("holdfast", Bindable.mapOf(String.class, String.class))
                .orElse(Map.of());
    }

    /** Dashes go, and so do the dots that a variable's underscores have become. A policy's or a store's own name stays. */
    private static String keyOf(String name) {
        Matcher named = WITH_NAME.matcher(name);
        return named.matches() ? named.group(1) + named.group(2).replaceAll("[-_.]", "") : name.replaceAll("[-_.]", "");
    }

    private static boolean isSetting(String key) {
        try {
            return !Settings.key(key).isEmpty();
        } catch (SettingException unknown) {
            return false;
        }
    }
}
