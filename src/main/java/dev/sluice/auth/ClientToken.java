package dev.sluice.auth;

import java.time.Instant;

/**
 * A token that has passed every check.
 *
 * @param userId the {@code sub} claim as text, so that 7 and "7" are one user
 * @param claimsJson the payload as its issuer wrote it, so that no digit of a number is lost
 * @param expiresAt may have passed, by no more than the allowance for clocks that differ
 */
public record ClientToken(String userId, String claimsJson, Instant expiresAt) {}
