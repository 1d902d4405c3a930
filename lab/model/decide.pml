/*
 * One transaction's register (Decide, Registers): every outcome that is reported is the same one.
 *
 * Ballot 1 is the first send, which wants to commit. Ballot 2 is a resend, with either verdict. Ballot 3 is a status
 * request, or a replica past its deadline. Replica 0 may lose its disk at any moment.
 */
#include "quorum.pml"

#define FINAL 4
mtype = { COMMIT, ABORT };

byte promised[NODES], accepted[NODES];
mtype value[NODES];
mtype reported;

inline report(outcome) {
  assert(reported == 0 || reported == outcome);
  reported = outcome
}

/* Any node may hear the phase's request, and its answer may be lost. */
inline promise(n) {
  adopted[n] = e;
  if
  :: accepted[n] == FINAL -> report(value[n])
  :: promised[n] <= ballot ->
     promised[n] = ballot;
     if
     :: agreed = agreed | BIT(n);
#ifndef WEAK_ADOPT
        if
        :: accepted[n] > latest -> latest = accepted[n]; wanted = value[n]
        :: else
        fi
#endif
     :: skip
     fi
  :: else
  fi
}

inline accept(n) {
  adopted[n] = e;
  if
  :: promised[n] <= ballot -> promised[n] = ballot; accepted[n] = ballot; value[n] = wanted; agreed = agreed | BIT(n)
  :: else
  fi
}

proctype Proposer(byte ballot; mtype wanted) {
  byte agreed, latest;
  bit e;
  mtype verdict = wanted;
  do
  :: atomic { ADMITS(0, e) -> promise(0) }
  :: atomic { ADMITS(1, e) -> promise(1) }
  :: atomic { ADMITS(2, e) -> promise(2) }
  :: d_step { e < epoch -> e = epoch; agreed = 0; latest = 0; wanted = verdict }
#ifdef WEAK_EARLY_ABORT
  :: d_step { IS_QUORUM(agreed) && wanted == ABORT -> report(ABORT) }
#endif
  :: atomic { IS_QUORUM(agreed) -> agreed = 0; latest = 0; verdict = 0; break }
  od;
  do
  :: d_step { ADMITS(0, e) -> accept(0) }
  :: d_step { ADMITS(1, e) -> accept(1) }
  :: d_step { ADMITS(2, e) -> accept(2) }
  :: d_step { e < epoch -> e = epoch; agreed = 0 }
  :: d_step { IS_QUORUM(agreed) -> report(wanted) }
  od
}

inline finish(n) {
  promised[n] = FINAL; accepted[n] = FINAL; value[n] = reported
}

/* A decision is announced at any epoch, to whole nodes and others. */
active proctype Announcements() {
  do
  :: d_step { reported -> finish(0) }
  :: d_step { reported -> finish(1) }
  :: d_step { reported -> finish(2) }
  od
}

active proctype Recovery() {
  byte source = 1;
  d_step { isWiped = true; promised[0] = 0; accepted[0] = 0; value[0] = 0 };
  d_step { fence() };
  do
  :: d_step {
       source <= LAST_SOURCE;
       adopted[source] = epoch;
#ifndef WEAK_PROMISES
       promised[0] = (promised[source] > promised[0] -> promised[source] : promised[0]);
#endif
       if
       :: accepted[source] > accepted[0] -> accepted[0] = accepted[source]; value[0] = value[source]
       :: else
       fi;
       source++
     }
  :: atomic { source > LAST_SOURCE -> isWiped = false; break }
  od
}

init {
  atomic {
    run Proposer(1, COMMIT);
    if
    :: run Proposer(2, COMMIT)
    :: run Proposer(2, ABORT)
    fi;
    run Proposer(3, ABORT)
  }
}
