/** Decides who is calling: clients by their JWTs, operators by their admin tokens. */
@NullMarked
package dev.sluice.auth;

import org.jspecify.annotations.NullMarked;
