/* The call trees of one process, as its agent keeps them in shared memory.
 *
 * A node is one path of calls on one thread, and only that thread writes it. Nodes are never moved
 * or reused, so the recorder reads them whenever it likes and nobody waits. */
#pragma once

#include "wire/hw-frame-word.h"
#include "wire/hw-ring.h"

/* Words that are no function. */
#define HW_CALL_WORD_FULL ((HwFrameWord) 1)     /* every call that found no room for a node */
#define HW_CALL_WORD_TOO_DEEP ((HwFrameWord) 2) /* every call beyond the depth limit */
#define HW_CALL_WORD_PROBE ((HwFrameWord) 3)    /* the agent, timing its own hooks */
#define HW_CALL_WORD_ASSEMBLY ((HwFrameWord) 4) /* says that an assembly's lines are counted */

/* One part in this many of the nodes is kept for the threads' HW_CALL_WORD_FULL. */
#define HW_CALL_RESERVE_SHARE 16

typedef struct {
  HwU64 word; /* an HwFrameWord */
  HwU64 calls;
  union {
    HwU64 time; /* see hw_call_time_get_ticks() */
    /* Coverage has no times. A method's node with this counts a block of its IL, for all threads:
     * from where the node before ends, or from 0, up to this offset. */
    HwU64 il_end;
    HwU64 assembly; /* for HW_CALL_WORD_ASSEMBLY */
  };
  uint32_t parent; /* a lower-numbered node, or 0 */
  uint32_t tid;    /* 0 until the node is whole */
} HwCallNode;

typedef struct {
  _Alignas(64) uint32_t n_nodes; /* handed out from the front; some are not yet used */
  uint32_t n_reserved;           /* handed out from the reserve */
  uint32_t hook_cost;            /* the ticks that one hook takes, which are left out of times */
  _Alignas(64) HwCallNode nodes[];
} HwCallArea;

static inline uint32_t
hw_call_area_get_capacity (size_t size)
{
  return (uint32_t) ((size - sizeof (HwCallArea)) / sizeof (HwCallNode));
}

/* The number of the first node of the reserve. */
static inline uint32_t
hw_call_area_get_reserve (uint32_t capacity)
{
  return capacity - capacity / HW_CALL_RESERVE_SHARE;
}

/* A node's own time is a single word, so that it is never seen half changed: twice the ticks so
 * far. While its thread is in it, the word is odd and is short by the clock's reading on entry. */
static inline int64_t
hw_call_time_get_ticks (uint64_t time, uint64_t now)
{
  return (int64_t) ((time & 1) != 0 ? time - 1 + 2 * now : time) / 2;
}

static inline uint64_t
hw_read_cycles (void)
{
  return __builtin_ia32_rdtsc ();
}
