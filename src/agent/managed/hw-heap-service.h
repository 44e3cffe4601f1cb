/* The thread that takes a heap snapshot when the recorder asks for one, and as the program exits
 * or is interrupted. The program is paused only while its runtime walks the heap, and never waits
 * for the recorder. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t pause; /* nanoseconds */
  uint32_t error; /* the runtime's own code for a failure, or 0 */
} HwHeapWalk;

/* All are called on that thread. */
typedef struct {
  /* Returns the heap's size without a pause, or 0 if that is not known. */
  uint64_t (*measure) (void);
  /* Collects, and gives what is left to hw-heap-writer.h. */
  bool (*walk) (HwHeapWalk *outcome);
} HwHeapRuntime;

/* Once, before the other two. Tells the recorder that this program takes requests. */
void hw_heap_service_init (void);
/* The thread's work. Returns when the recording is over or the program is exiting. */
void hw_heap_service_run (const HwHeapRuntime *runtime);
/* On the thread that shuts the runtime down. Waits for the last snapshot, and meanwhile calls
 * @give_way, unless it is NULL, often. */
void hw_heap_service_finish (void (*give_way) (void));
