package dev.aerie.modules.search.highlight;

/**
 * A token of a field's text that a query has matched.
 *
 * @param start the offset of its first byte
 * @param end the offset after its last byte
 * @param position its index among the field's indexed tokens
 * @param termId identifies the query term; a fragment's score counts each term once
 * @param weight the term's inverse document frequency
 */
public record MatchedToken(int start, int end, int position, int termId, double weight) {}
