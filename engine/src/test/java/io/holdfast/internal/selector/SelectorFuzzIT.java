package io.holdfast.internal.selector;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import jakarta.jms.JMSException;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** An input is a selector in UTF-8. CONTRIBUTING.md has the command. */
class SelectorFuzzIT {
    static Stream<byte[]> seeds() {
        return Stream.of(
                        "JMSType = 'car' AND s <> 'it''s' OR NOT (yes AND u IS NOT NULL)",
                        "-i * (b + 0x7fL) / 017 - 0b1_0 NOT BETWEEN -9223372036854775808 AND .5e+3f",
                        "s LIKE 'i%!__%s' ESCAPE '!' OR two NOT IN ('1', '\ud83d\ude00') OR s LIKE '%t_%'",
                        "l / 0 >= d OR 0x1.8p1 < f OR JMSDeliveryMode = 'PERSISTENT'",
                        "i = \u0000'")
                .map(text -> text.getBytes(UTF_8));
    }

    @MethodSource("seeds")
    @DictionaryEntries({" AND ", " OR ", " NOT ", " BETWEEN ", " LIKE ", " ESCAPE ", " IN ", " IS ", " NULL ", "TRUE"})
    @FuzzTest(maxDuration = "2m")
    void textIsRefusedOrEvaluates(byte[] input) throws JMSException {
        Examples.assertRefusedOrConsistent(new String(input, UTF_8));
    }
}
