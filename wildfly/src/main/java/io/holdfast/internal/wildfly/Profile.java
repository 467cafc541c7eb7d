package io.holdfast.internal.wildfly;

import java.util.ArrayList;
import java.util.List;
import org.jboss.as.controller.CompositeOperationHandler;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.PathAddress;
import org.jboss.as.controller.operations.common.Util;
import org.jboss.as.controller.registry.Resource;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.Property;

/** Reads the subsystems beside Holdfast's, and collects changes to them. In a domain they are those of one profile. */
final class Profile {
    static final String MESSAGING = "messaging-activemq";

    private final OperationContext context;
    private final PathAddress base;
    private final List<ModelNode> changes = new ArrayList<>();

    /** The context's operation is one on Holdfast's subsystem. */
    Profile(OperationContext context) {
        this.context = context;
        this.base = context.getCurrentAddress().getParent();
    }

    boolean isInDomain() {
        return base.size() > 0;
    }

    /** Takes a subsystem's name, and then pairs of type and name. */
    PathAddress address(String subsystem, String... below) {
        PathAddress address = base.append("subsystem", subsystem);
        for (int i = 0; i < below.length; i += 2) {
            address = address.append(below[i], below[i + 1]);
        }
        return address;
    }

    /** Returns a copy with all its children, which is undefined if there is no such resource. */
    ModelNode read(String subsystem, String... below) {
        return read(address(subsystem, below));
    }

    ModelNode read(PathAddress address) {
        try {
            ModelNode model = Resource.Tools.readModel(context.readResourceFromRoot(address));
            return model.isDefined() ? model : new ModelNode().setEmptyObject();
        } catch (Resource.NoSuchResourceException absent) {
            return new ModelNode();
        }
    }

    boolean has(PathAddress address) {
        return read(address).isDefined();
    }

    /** Lists the children of that type, by name. */
    static List<Property> children(ModelNode model, String type) {
        return model.hasDefined(type) ? model.get(type).asPropertyList() : List.of();
    }

    /** Names the domain's server groups that use this profile. */
    List<String> serverGroups() {
        return context.readResourceFromRoot(PathAddress.EMPTY_ADDRESS).getChildren("server-group").stream()
                .filter(group -> group.getModel()
                        .get("profile")
                        .asString()
                        .equals(base.getLastElement().getValue()))
                .map(Resource.ResourceEntry::getName)
                .toList();
    }

    /** Returns the operation, for its parameters to be set. */
    ModelNode add(PathAddress address) {
        return run(Util.createAddOperation(address));
    }

    void remove(PathAddress address) {
        run(Util.createRemoveOperation(address));
    }

    void write(PathAddress address, String attribute, ModelNode value) {
        run(Util.getWriteAttributeOperation(address, attribute, value));
    }

    ModelNode run(ModelNode operation) {
        changes.add(operation);
        return operation;
    }

    /** Makes all the changes, or none. */
    void apply() {
        if (!changes.isEmpty()) {
            ModelNode composite = Util.createEmptyOperation("composite", PathAddress.EMPTY_ADDRESS);
            composite.get("steps").set(changes);
            context.addStep(composite, CompositeOperationHandler.INSTANCE, OperationContext.Stage.MODEL, true);
        }
    }
}
