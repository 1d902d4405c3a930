/*
 * Two transactions on one key (Replica, Commit, Read). Each reads with no time and a clock that may be wrong, then
 * commits on that condition: the first writes, and the second writes or holds. Registers are atomic here, as
 * decide.pml shows them to be. Replica 0 either restarts or loses its disk, once, at any moment.
 *
 * A reader visits its replicas one after the other. A prepare that waits is one that arrives later.
 */
#include "quorum.pml"

#define ABORTED 255
#define OTHER (1 - t)
#define IS_COMMITTED(t) (decision[t] != 0 && decision[t] != ABORTED)
#define MAX(a, b) ((a) > (b) -> (a) : (b))
/* The time of the node's version from a transaction, or 0. */
#define TIME(n, t) (versions[n] & BIT(t) -> decision[t] : 0)
/* Names the node's present run, as a request does not outlive that. */
#define RUN(n) (n == 0 && hasFailed -> BIT(NODES) : BIT(n))

byte locks[NODES], versions[NODES], floor[NODES];
byte decision[2]; /* 0, ABORTED or the commit's time */
byte writers;     /* the transactions that write, rather than hold */
byte readAt[2];   /* 0 until the read is answered */
bool sawOther[2];

/* What a restart of replica 0 goes back to. Ending a transaction needs no fsync. */
byte syncedLocks, syncedVersions, syncedFloor;
bool hasFailed;

inline sync(n) {
  if
  :: n == 0 && !hasFailed -> syncedLocks = locks[0]; syncedVersions = versions[0]; syncedFloor = floor[0]
  :: else
  fi
}

/* A read shows the other's write just if that is at or below its time, and no write falls inside a transaction. */
inline check(t) {
  if
  :: readAt[t] != 0 && IS_COMMITTED(1 - t) && (writers & BIT(1 - t)) ->
     assert(sawOther[t] == (decision[1 - t] <= readAt[t]));
     assert(!IS_COMMITTED(t) || sawOther[t] || decision[1 - t] > decision[t])
  :: else
  fi
}

inline beginRead(n) {
  adopted[n] = e;
#ifndef WEAK_READ_FLOOR
  floor[n] = MAX(floor[n], at);
#endif
#ifndef WEAK_DURABLE_FLOOR
  syncedFloor = (n == 0 && !hasFailed -> MAX(syncedFloor, at) : syncedFloor);
#endif
#ifndef WEAK_WAIT
  awaited = locks[n] & writers;
#endif
  asking = RUN(n)
}

#define CAN_ANSWER(n) (asking == RUN(n) && !(locks[n] & awaited) && ADMITS(n, e))

inline endRead(n) {
  highest = MAX(highest, TIME(n, OTHER));
  answered = answered | BIT(n);
  asking = 0;
  awaited = 0
}

/* Only to save states. */
inline forgetVotes() {
  answered = (decision[t] -> 0 : answered);
  at = (decision[t] -> 0 : at)
}

inline prepare(n) {
  adopted[n] = e;
  if
  :: TIME(n, OTHER) > readAt[t] -> skip
#ifndef WEAK_LOCK
  :: TIME(n, OTHER) <= readAt[t] && (locks[n] & BIT(OTHER)) -> skip
#endif
  :: else -> locks[n] = locks[n] | BIT(t); answered = answered | BIT(n); at = MAX(at, floor[n])
  fi;
  sync(n);
  forgetVotes()
}

/* The decision reaches a replica, with the value if that had no lock. */
inline finish(n) {
  if
  :: IS_COMMITTED(t) ->
     versions[n] = versions[n] | (writers & BIT(t));
#ifdef WEAK_HOLD_FLOOR
     floor[n] = (writers & BIT(t) -> MAX(floor[n], decision[t]) : floor[n])
#else
     floor[n] = MAX(floor[n], decision[t])
#endif
  :: else
  fi;
  locks[n] = locks[n] & BIT(OTHER)
}

inline copy(ours, theirs) {
  adopted[source] = epoch;
  ours = ours | theirs;
  floor[0] = MAX(floor[0], floor[source])
}

proctype Transaction(bit t; byte clock) {
  byte at, highest, answered, asking, awaited;
  bool mustSee, isGuess = true;
  bit e;
  d_step { at = clock; clock = 0; mustSee = IS_COMMITTED(OTHER) && (writers & BIT(OTHER)) };
  do
  :: d_step { !asking && !IS_QUORUM(answered) && !(answered & BIT(0)) && ADMITS(0, e) -> beginRead(0) }
  :: d_step { !asking && !IS_QUORUM(answered) && !(answered & BIT(1)) && ADMITS(1, e) -> beginRead(1) }
  :: d_step { !asking && !IS_QUORUM(answered) && !(answered & BIT(2)) && ADMITS(2, e) -> beginRead(2) }
  :: d_step { CAN_ANSWER(0) -> endRead(0) }
  :: d_step { CAN_ANSWER(1) -> endRead(1) }
  :: d_step { CAN_ANSWER(2) -> endRead(2) }
  :: d_step { e < epoch -> e = epoch; answered = 0; asking = 0; awaited = 0; highest = 0 }
  :: atomic {
       IS_QUORUM(answered);
       answered = 0;
       if
#ifndef WEAK_REREAD
       :: isGuess && highest > at -> at = highest; highest = 0; isGuess = false
#endif
       :: else ->
          readAt[t] = at;
          sawOther[t] = highest != 0 && highest <= at;
          assert(sawOther[t] || !mustSee);
          check(t);
          highest = 0; mustSee = false; isGuess = false;
          break
       fi
     }
  od;
  /* Prepares may still arrive after the decision. */
  do
  :: d_step { ADMITS(0, e) -> prepare(0) }
  :: d_step { ADMITS(1, e) -> prepare(1) }
  :: d_step { ADMITS(2, e) -> prepare(2) }
  :: d_step { e < epoch -> e = epoch; answered = 0; at = readAt[t]; forgetVotes() }
  :: d_step { !decision[t] && IS_QUORUM(answered) -> decision[t] = at + 1; check(t); check((1 - t)); forgetVotes() }
  /* A conflict, a stale condition, a deadline or a status request. */
  :: d_step { !decision[t] -> decision[t] = ABORTED; forgetVotes() }
  :: d_step { decision[t] -> finish(0) }
  :: d_step { decision[t] -> finish(1) }
  :: d_step { decision[t] -> finish(2) }
  od
}

active proctype Failure() {
  byte source = 1;
  if
  :: d_step {
       hasFailed = true;
       locks[0] = syncedLocks; versions[0] = syncedVersions; floor[0] = syncedFloor;
       syncedLocks = 0; syncedVersions = 0; syncedFloor = 0
     }
  :: d_step {
       hasFailed = true; isWiped = true;
       locks[0] = 0; versions[0] = 0; floor[0] = 0;
       syncedLocks = 0; syncedVersions = 0; syncedFloor = 0
     };
     d_step { fence() };
     do
     :: source <= LAST_SOURCE ->
#ifdef WEAK_COPY_ORDER
        d_step { copy(versions[0], versions[source]) }; d_step { copy(locks[0], locks[source]); source++ }
#else
        d_step { copy(locks[0], locks[source]) }; d_step { copy(versions[0], versions[source]); source++ }
#endif
     :: atomic { source > LAST_SOURCE -> isWiped = false; break }
     od
  fi
}

init {
  byte ahead;
  atomic {
    if
    :: writers = BIT(0)
    :: writers = BIT(0) | BIT(1)
    fi;
    select (ahead : 0 .. 1);
    run Transaction(0, (ahead == 0 -> 3 : 1));
    run Transaction(1, (ahead == 1 -> 3 : 1))
  }
}
