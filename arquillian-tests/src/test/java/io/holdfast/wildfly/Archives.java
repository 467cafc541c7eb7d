package io.holdfast.wildfly;

import io.holdfast.dialect.Dialect;
import io.holdfast.wildfly.features.FeatureResource;
import io.holdfast.wildfly.features.StoreResource;
import io.holdfast.wildfly.probe.BeanManagedSender;
import io.holdfast.wildfly.probe.BeanManagedWorker;
import io.holdfast.wildfly.probe.Colleague;
import io.holdfast.wildfly.probe.Ending;
import io.holdfast.wildfly.probe.Hang;
import io.holdfast.wildfly.probe.HouseDialect;
import io.holdfast.wildfly.probe.Ledger;
import io.holdfast.wildfly.probe.Meeting;
import io.holdfast.wildfly.probe.ProbeApplication;
import io.holdfast.wildfly.probe.ProbeResource;
import io.holdfast.wildfly.probe.Sender;
import io.holdfast.wildfly.probe.Subscriber;
import io.holdfast.wildfly.probe.Worker;
import java.nio.file.Path;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.Filters;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** What the suites deploy. The MDBs are apart from the senders, so that each can be tested without the other. */
final class Archives {
    private static final StringAsset SEES_THE_ADAPTER =
            new StringAsset("Manifest-Version: 1.0\nDependencies: deployment.holdfast.rar\n");

    private Archives() {}

    static WebArchive probe() {
        return war("probe.war")
                .addClasses(ProbeApplication.class, ProbeResource.class, Sender.class, BeanManagedSender.class)
                .addAsWebInfResource(
                        new StringAsset("<jboss-web><context-root>/probe</context-root></jboss-web>"), "jboss-web.xml");
    }

    static WebArchive mdbs() {
        return war("mdbs.war").addClasses(Worker.class, BeanManagedWorker.class, Meeting.class);
    }

    static WebArchive mdbsOfAPair() {
        return mdbs().addClasses(Colleague.class, Subscriber.class);
    }

    static WebArchive features() {
        return only("features.war", ProbeApplication.class)
                .addAsLibrary(
                        ShrinkWrap.create(JavaArchive.class, "library.jar").addClass(Ending.class))
                .addPackages(false, Filters.exclude(StoreResource.class), FeatureResource.class.getPackage())
                .addAsWebInfResource("features-web.xml", "web.xml")
                .setManifest(SEES_THE_ADAPTER);
    }

    static WebArchive store() {
        return storeInEar().setManifest(SEES_THE_ADAPTER);
    }

    /** Inside an .ear the adapter's classes are seen with no declaration. */
    private static WebArchive storeInEar() {
        return only("store.war", ProbeApplication.class, StoreResource.class);
    }

    static EnterpriseArchive earWithAdapter() {
        return ShrinkWrap.create(EnterpriseArchive.class, "app.ear")
                .addAsModule(Build.adapter().toFile())
                .addAsModules(probe(), mdbs(), storeInEar());
    }

    static EnterpriseArchive sample() {
        return ShrinkWrap.createFromZipFile(
                EnterpriseArchive.class, Build.sample().toFile());
    }

    static JavaArchive dialect() {
        return ShrinkWrap.create(JavaArchive.class, "house-dialect.jar")
                .addClass(HouseDialect.class)
                .addAsServiceProvider(Dialect.class, HouseDialect.class);
    }

    static WebArchive only(String name, Class<?>... beans) {
        return ShrinkWrap.create(WebArchive.class, name).addClasses(beans);
    }

    static Path export(Archive<?> archive, Path folder) {
        Path file = folder.resolve(archive.getName());
        archive.as(ZipExporter.class).exportTo(file.toFile());
        return file;
    }

    private static WebArchive war(String name) {
        return ShrinkWrap.create(WebArchive.class, name)
                .addClasses(Ledger.class, Ending.class, Hang.class)
                .setManifest(new StringAsset("Manifest-Version: 1.0\nDependencies: org.jboss.jboss-transaction-spi\n"));
    }
}
