/* The profiler that CoreCLR loads. Its work is done by parts, each of which asks for the callbacks
 * that it needs. To add a part, declare it here and add a row to the table in hw-clr-startup.c, and
 * to that in attach/hw-clr-attach.c if it can work there. */
#pragma once

#include "agent/core/hw-link.h"
#include "agent/coreclr/hw-clr-api.h"
#include "agent/coreclr/hw-clr-pipe.h"

#include <pthread.h>

/* The one failure that the runtime does not log. */
#define HW_CLR_CANCEL_ACTIVATION ((HwClrResult) 0x80131375)
#define HW_CLR_CALLBACK(function) ((void (*) (void)) (function))

/* X (slot in ICorProfilerCallback9, member, (parameters), (arguments)). To use another, add a line.
 */
/* clang-format off */
#define HW_CLR_CALLBACKS(X)                                                                        \
  X (5, domain_creation_started, (HwClrId id), (id))                                               \
  X (6, domain_creation_finished, (HwClrId id, HwClrResult status), (id, status))                  \
  X (9, assembly_load_started, (HwClrId id), (id))                                                 \
  X (10, assembly_load_finished, (HwClrId id, HwClrResult status), (id, status))                   \
  X (11, assembly_unload_started, (HwClrId id), (id))                                              \
  X (13, module_load_started, (HwClrId id), (id))                                                  \
  X (14, module_load_finished, (HwClrId id, HwClrResult status), (id, status))                     \
  X (15, module_unload_started, (HwClrId id), (id))                                                \
  X (16, module_unload_finished, (HwClrId id, HwClrResult status), (id, status))                   \
  X (18, class_load_started, (HwClrId id), (id))                                                   \
  X (19, class_load_finished, (HwClrId id, HwClrResult status), (id, status))                      \
  X (20, class_unload_started, (HwClrId id), (id))                                                 \
  X (23, jit_started, (HwClrId id), (id))                                                          \
  X (24, jit_finished, (HwClrId id, HwClrResult status), (id, status))                             \
  X (25, cache_search_started, (HwClrId id, int32_t *use_it), (id, use_it))                        \
  X (26, cache_search_finished, (HwClrId id, uint32_t result), (id, result))                       \
  X (28, inlining, (HwClrId caller, HwClrId callee, int32_t *allow), (caller, callee, allow))      \
  X (30, thread_destroyed, (HwClrId id), (id))                                                     \
  X (31, thread_assigned, (HwClrId id, uint32_t tid), (id, tid))                                   \
  X (40, unmanaged_to_managed, (HwClrId id, uint32_t reason), (id, reason))                        \
  X (41, managed_to_unmanaged, (HwClrId id, uint32_t reason), (id, reason))                        \
  X (42, suspend_started, (uint32_t reason), (reason))                                             \
  X (45, resume_started, (uintptr_t unused), (unused))                                             \
  X (46, resume_finished, (uintptr_t unused), (unused))                                            \
  X (50, object_allocated, (HwClrId object, HwClrId class), (object, class))                       \
  X (54, exception_thrown, (HwClrId object), (object))                                             \
  X (62, unwind_started, (HwClrId id), (id))                                                       \
  X (63, unwind_finished, (uintptr_t unused), (unused))                                            \
  X (66, catch_started, (HwClrId id), (id))                                                        \
  X (72, thread_name_changed, (HwClrId id, uint32_t length, const HwClrChar *name),                \
     (id, length, name))                                                                           \
  X (73, gc_started, (int n_generations, const int32_t *collected, uint32_t reason),               \
     (n_generations, collected, reason))                                                           \
  X (75, gc_finished, (uintptr_t unused), (unused))                                                \
  X (92, dynamic_jit_started, (HwClrId id), (id))                                                  \
  X (93, dynamic_jit_finished, (HwClrId id, HwClrResult status), (id, status))                     \
  X (94, dynamic_method_unloaded, (HwClrId id), (id))
/* clang-format on */

/* A callback may be NULL. It can also be called because another part asked for it. After an attach
 * none comes once the recording is over, though other threads may still be inside. */
typedef struct {
  /* Called during Initialize. Adds to @mask, and returns whether this recording needs the part. */
  bool (*start) (const HwSettings *settings, uint64_t *mask);
  /* Once the runtime has taken the mask. */
  void (*started) (void);
  /* Before a detach, once the recording is over. Waits for the part's threads. */
  void (*stop) (void);
  /* Gets what any part has asked hw_clr_pipe_ask() for. */
  void (*pipe_event) (const HwClrPipeEvent *event);

#define HW_CLR_MEMBER(slot, member, parameters, arguments) void (*member) parameters;
  HW_CLR_CALLBACKS (HW_CLR_MEMBER)
#undef HW_CLR_MEMBER
} HwClrPart;

/* How the profiler gets into the runtime. Each library has one. */
typedef struct {
  const HwClrPart *const *parts; /* in the order in which they get each callback; ends with NULL */
  void (*fill_slots) (void (**slots) (void));
  bool is_attached; /* callbacks then enter and leave, as our threads do */
} HwClrWay;

extern const HwClrWay hw_clr_way;

extern const HwClrPart hw_clr_alloc_part;
extern const HwClrPart hw_clr_alloc_samples_part;
extern const HwClrPart hw_clr_async_part;
extern const HwClrPart hw_clr_code_part;
extern const HwClrPart hw_clr_calls_part;
extern const HwClrPart hw_clr_barrier_part;
extern const HwClrPart hw_clr_collections_part;
extern const HwClrPart hw_clr_events_part;
extern const HwClrPart hw_clr_heap_part;
extern const HwClrPart hw_clr_pipe_part;
extern const HwClrPart hw_clr_inlining_part;
extern const HwClrPart hw_clr_lines_part;
extern const HwClrPart hw_clr_locks_part;
extern const HwClrPart hw_clr_polls_part;
extern const HwClrPart hw_clr_pool_part;
extern const HwClrPart hw_clr_precompiled_part;
extern const HwClrPart hw_clr_threads_part;
extern const HwClrPart hw_clr_wall_part;

/* Chooses the parts, asks for their callbacks and says hello. */
bool hw_clr_prepare (HwClrObject *unknown);
void hw_clr_start_parts (void);
void hw_clr_stop_parts (void);

/* Starts a thread that is not sampled and takes no signals. */
bool hw_clr_start_thread (void *(*routine) (void *), pthread_t *thread);
/* Such a thread calls this before it runs managed code, which then is no part of the profile. */
void hw_clr_prepare_managed_thread (void);
bool hw_clr_is_own_thread (uint32_t tid);
/* Such a thread may call the runtime only between these two. Returns false, and needs no leaving,
 * once the runtime has shut down or the recording is over. */
bool hw_clr_enter (void);
void hw_clr_leave (void);
/* Lets no more threads enter, and waits up to @patience nanoseconds for those inside. */
void hw_clr_close (uint64_t patience);
bool hw_clr_has_shut_down (void);
/* Sleeps until CLOCK_MONOTONIC reads @time. */
void hw_clr_sleep_until (uint64_t time);
