package io.holdfast.internal.wildfly;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jboss.as.controller.PathAddress;
import org.jboss.dmr.ModelNode;

/**
 * What the installer found and replaced. It is kept in the subsystem, so that it goes wherever the configuration goes.
 *
 * @param model has {@code found}, the server's former defaults; {@code artemis}, the operations that make the built-in broker
 *     again; and {@code notes}
 */
record Installation(ModelNode model) {
    static final String ARCHIVE = "holdfast.rar";

    /** One of the server's defaults that the installer changes. */
    record Default(String name, List<String> address, String attribute, String installed) {
        PathAddress in(Profile profile) {
            return profile.address(
                    address.get(0), address.subList(1, address.size()).toArray(String[]::new));
        }

        ModelNode read(Profile profile) {
            return profile.read(in(profile)).get(attribute);
        }
    }

    static final Default FACTORY = new Default(
            "factory", List.of("ee", "service", "default-bindings"), "jms-connection-factory", Adapter.FACTORY);
    static final Default ADAPTER =
            new Default("adapter", List.of("ejb3"), "default-resource-adapter-name", HoldfastExtension.NAME);
    static final Default POOL =
            new Default("pool", List.of("ejb3"), "default-mdb-instance-pool", "mdb-strict-max-pool");
    static final List<Default> DEFAULTS = List.of(FACTORY, ADAPTER, POOL);

    static PathAddress adapterIn(Profile profile) {
        return profile.address("resource-adapters", "resource-adapter", HoldfastExtension.NAME);
    }

    /** Reads the record, or makes it of the server as it is. */
    static Installation of(Profile profile) {
        ModelNode kept = profile.read(HoldfastExtension.NAME).get(SubsystemDefinition.INSTALLATION.getName());
        if (kept.isDefined()) {
            try (InputStream in = new GZIPInputStream(
                    new ByteArrayInputStream(Base64.getDecoder().decode(kept.asString())))) {
                return new Installation(ModelNode.fromString(new String(in.readAllBytes(), StandardCharsets.UTF_8)));
            } catch (IOException e) {
                throw new UncheckedIOException("The subsystem's attribute 'installation' is damaged", e);
            }
        }
        Installation fresh = new Installation(new ModelNode());
        DEFAULTS.forEach(each -> fresh.found(each.name()).set(each.read(profile)));
        fresh.found("messaging").set(profile.has(profile.address(Profile.MESSAGING)) ? "present" : "absent");
        // The installer of 1.0.0 kept the same values in system properties.
        for (String name : List.copyOf(fresh.model.get("found").keys())) {
            PathAddress property = PathAddress.pathAddress("system-property", "holdfast-found-" + name);
            if (profile.has(property)) {
                fresh.found(name).set(profile.read(property).get("value"));
                profile.remove(property);
            }
        }
        return fresh;
    }

    ModelNode found(String name) {
        return model.get("found", name);
    }

    ModelNode artemis() {
        return model.get("artemis");
    }

    ModelNode notes() {
        return model.get("notes");
    }

    void save(Profile profile) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(model.toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        profile.write(
                profile.address(HoldfastExtension.NAME),
                SubsystemDefinition.INSTALLATION.getName(),
                new ModelNode(Base64.getEncoder().encodeToString(packed.toByteArray())));
    }
}
