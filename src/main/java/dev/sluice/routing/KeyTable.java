package dev.sluice.routing;

import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * A multimap from hashes to owners. It keeps no values: a collision only costs a candidate.
 *
 * <p>Each pair is a posting in a doubly linked chain, so adding and removing never search, however
 * many share a key. All of it is in two arrays of ints. With millions of postings the cost lies in
 * cache misses, and here those of one list overlap, where a map of sets would wait for each in
 * turn. The arrays double when full, as a hash map's does.
 */
final class KeyTable {
  // The fields of a posting, which is named by its offset. The one at NONE only absorbs writes.
  private static final int HASH = 0;
  private static final int OWNER = 1;
  private static final int PREVIOUS = 2;
  private static final int NEXT = 3;
  private static final int POSTING_SIZE = 4;
  private static final int NONE = 0;
  private static final int FREE = -1;

  // The fields of a chain.
  private static final int FIRST = 0;
  private static final int LENGTH = 1;
  private static final int CHAIN_SIZE = 2;

  private static final int INITIAL_CAPACITY = 4;

  private final Steps steps;
  private int[] postings = new int[INITIAL_CAPACITY * POSTING_SIZE];
  private int[] chains = new int[INITIAL_CAPACITY * CHAIN_SIZE];
  private int firstUnused = POSTING_SIZE;
  private int firstFree = NONE;
  private int size;

  KeyTable(Steps steps) {
    this.steps = steps;
  }

  /** Returns the postings, which {@link #remove} takes. */
  int[] add(int[] hashes, int owner) {
    steps.take(hashes.length);
    while (size + hashes.length >= postings.length / POSTING_SIZE) {
      grow();
    }
    // A pass of its own fetches all the chains at once, which linking would do one by one.
    for (int hash : hashes) {
      chains[chainOf(hash) + LENGTH]++;
    }
    var added = new int[hashes.length];
    for (int i = 0; i < hashes.length; i++) {
      int posting = allocate();
      postings[posting + HASH] = hashes[i];
      postings[posting + OWNER] = owner;
      link(posting);
      added[i] = posting;
    }
    size += hashes.length;
    return added;
  }

  void remove(int[] added) {
    steps.take(added.length);
    for (int posting : added) {
      chains[chainOf(postings[posting + HASH]) + LENGTH]--;
    }
    for (int posting : added) {
      int previous = postings[posting + PREVIOUS];
      int next = postings[posting + NEXT];
      if (previous == NONE) {
        chains[chainOf(postings[posting + HASH]) + FIRST] = next;
      }
      postings[previous + NEXT] = next;
      postings[next + PREVIOUS] = previous;
      postings[posting + PREVIOUS] = FREE;
      postings[posting + NEXT] = firstFree;
      firstFree = posting;
    }
    size -= added.length;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** The mean number of postings with each of these hashes, or slightly more. */
  double crowd(int[] hashes) {
    steps.take(hashes.length);
    long total = 0;
    for (int hash : hashes) {
      total += chains[chainOf(hash) + LENGTH];
    }
    return (double) total / Math.max(1, hashes.length);
  }

  void find(int hash, IntConsumer owners) {
    for (int at = chains[chainOf(hash) + FIRST]; at != NONE; at = postings[at + NEXT]) {
      steps.take(1);
      if (postings[at + HASH] == hash) {
        owners.accept(postings[at + OWNER]);
      }
    }
  }

  void findAll(IntConsumer owners) {
    steps.take(chains.length / CHAIN_SIZE + size);
    for (int chain = 0; chain < chains.length; chain += CHAIN_SIZE) {
      for (int at = chains[chain + FIRST]; at != NONE; at = postings[at + NEXT]) {
        owners.accept(postings[at + OWNER]);
      }
    }
  }

  private int chainOf(int hash) {
    return (hash * CHAIN_SIZE) & (chains.length - 1);
  }

  private void link(int posting) {
    int chain = chainOf(postings[posting + HASH]);
    int next = chains[chain + FIRST];
    postings[posting + PREVIOUS] = NONE;
    postings[posting + NEXT] = next;
    postings[next + PREVIOUS] = posting;
    chains[chain + FIRST] = posting;
  }

  private int allocate() {
    int posting = firstFree;
    if (posting != NONE) {
      firstFree = postings[posting + NEXT];
      return posting;
    }

    firstUnused += POSTING_SIZE;
    return firstUnused - POSTING_SIZE;
  }

  private void grow() {
    steps.take(firstUnused / POSTING_SIZE);
    postings = Arrays.copyOf(postings, 2 * postings.length);
    chains = new int[2 * chains.length];
    for (int posting = POSTING_SIZE; posting < firstUnused; posting += POSTING_SIZE) {
      if (postings[posting + PREVIOUS] != FREE) {
        chains[chainOf(postings[posting + HASH]) + LENGTH]++;
        link(posting);
      }
    }
  }
}
