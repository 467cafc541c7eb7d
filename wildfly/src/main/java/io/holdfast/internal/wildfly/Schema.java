package io.holdfast.internal.wildfly;

import org.jboss.as.controller.ResourceRegistration;
import org.jboss.as.controller.SubsystemResourceRegistration;
import org.jboss.as.controller.SubsystemSchema;
import org.jboss.as.controller.persistence.xml.ResourceXMLChoice;
import org.jboss.as.controller.persistence.xml.ResourceXMLParticleFactory;
import org.jboss.as.controller.persistence.xml.SubsystemResourceRegistrationXMLElement;
import org.jboss.as.controller.persistence.xml.SubsystemResourceXMLSchema;
import org.jboss.as.controller.xml.VersionedNamespace;
import org.jboss.as.controller.xml.XMLCardinality;
import org.jboss.staxmapper.IntVersion;

/** The subsystem's form in the server's configuration file. */
enum Schema implements SubsystemResourceXMLSchema<Schema> {
    VERSION_1;

    @Override
    public VersionedNamespace<IntVersion, Schema> getNamespace() {
        return SubsystemSchema.createSubsystemURN(HoldfastExtension.NAME, new IntVersion(1));
    }

    @Override
    public SubsystemResourceRegistrationXMLElement getSubsystemXMLElement() {
        ResourceXMLParticleFactory xml = ResourceXMLParticleFactory.newInstance(this);
        ResourceXMLChoice.Builder children = xml.choice().withCardinality(XMLCardinality.Unbounded.OPTIONAL);
        for (Kind kind : Kind.values()) {
            children.addElement(xml.namedElement(ResourceRegistration.of(kind.path()))
                    .addAttribute(BoundDefinition.ENTRIES)
                    .build());
        }
        children.addElement(xml.namedElement(ResourceRegistration.of(FactoryDefinition.PATH))
                .addAttributes(FactoryDefinition.ATTRIBUTES)
                .build());
        return xml.subsystemElement(SubsystemResourceRegistration.of(HoldfastExtension.NAME))
                .addAttributes(SubsystemDefinition.ATTRIBUTES)
                .withContent(children.build())
                .build();
    }
}
