/*
 * What both models share: three replicas, quorums at one epoch (Round), and the recovery of replica 0 (Upkeep).
 *
 * A request and its answer are one step, at a moment of the checker's choosing. A late answer is the same as a slow
 * coordinator, and a coordinator that dies is one that takes no further step. Each WEAK_ macro drops one rule.
 */
#define NODES 3
#define BIT(i) (1 << (i))
#ifdef WEAK_QUORUM
#define IS_QUORUM(set) ((set) != 0)
#else
#define IS_QUORUM(set) (((set) & ((set) - 1)) != 0)
#endif

bit epoch;          /* of the metadata log */
bit adopted[NODES]; /* a node catches up with the epoch of any message, and then refuses older ones */
bool isWiped;       /* replica 0 is not whole */

#define ADMITS(n, e) ((e) >= adopted[n] && !((n) == 0 && isWiped))

inline fence() {
#ifndef WEAK_FENCE
  epoch = 1;
#endif
  adopted[0] = epoch
}

#ifdef WEAK_SOURCES
#define LAST_SOURCE 1
#else
#define LAST_SOURCE 2
#endif
