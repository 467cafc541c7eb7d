/** Spring Boot's configuration of Holdfast. Applications need no class of this package. Spring's and the application's threads run it. */
@NullMarked
package io.holdfast.spring;

import org.jspecify.annotations.NullMarked;
