package io.holdfast.wildfly;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * Checks where a server will connect, before it boots. A CLI script that leaves a variable unsubstituted still
 * succeeds, and the driver may then fall back to its default port, where somebody else's database may listen.
 */
final class DatabaseUrls {
    /** Every XA property counts, since ServerName or PortNumber would overrule the URL. So does a URL's property. */
    private static final String ADDRESSES = "//datasource[@pool-name != 'ExampleDS']/connection-url"
            + " | //connection-property"
            + " | //xa-datasource[driver != 'derby']/xa-datasource-property"
            + " | //config-property[@name = 'storeUrl']";

    private DatabaseUrls() {}

    /** The keys are OWNER/ELEMENT or OWNER/PROPERTY. A failure shows only addresses, as the file holds passwords. */
    static void assertExactly(Path configuration, Map<String, String> expected) throws IOException {
        NodeList nodes = addressesIn(configuration);
        List<Map.Entry<String, String>> found = new ArrayList<>();
        for (int i = 0; i < nodes.getLength(); i++) {
            Element address = (Element) nodes.item(i);
            Element owner = (Element) address.getParentNode();
            String key = owner.getAttribute(owner.hasAttribute("pool-name") ? "pool-name" : "id") + "/"
                    + (address.hasAttribute("name") ? address.getAttribute("name") : address.getTagName());
            found.add(Map.entry(key, address.getTextContent().strip()));
        }
        if (found.size() != expected.size() || !found.containsAll(expected.entrySet())) {
            throw new AssertionError(
                    "The database addresses in %s are %s, but should be %s".formatted(configuration, found, expected));
        }
    }

    private static NodeList addressesIn(Path configuration) throws IOException {
        try {
            return (NodeList) XPathFactory.newInstance()
                    .newXPath()
                    .evaluate(
                            ADDRESSES,
                            DocumentBuilderFactory.newInstance()
                                    .newDocumentBuilder()
                                    .parse(configuration.toFile()),
                            XPathConstants.NODESET);
        } catch (ParserConfigurationException | SAXException | XPathExpressionException e) {
            throw new IOException("Cannot read " + configuration, e);
        }
    }
}
