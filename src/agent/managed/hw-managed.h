/* Tells the recorder what a .NET or Mono runtime's code, types and threads are called.
 *
 * A key is the runtime's own pointer for a thing. Announcing it gives the number that records use,
 * or 0 if the recorder could not be told, and it may then be announced again. Write a method in a
 * stack with hw_method_word(). Any thread; nothing here takes a lock, so all of it is safe in a
 * signal handler. */
#pragma once

#include "agent/core/hw-link.h"
#include "wire/hw-managed-records.h"

#include <pthread.h>

typedef enum {
  HW_MANAGED_ASSEMBLY,
  HW_MANAGED_METHOD,
  HW_MANAGED_TYPE,
  HW_MANAGED_TRANSITION, /* a method whose calls are events; see hw_numbers_keep() */
  /* These are only notes that an agent keeps for itself, with hw_numbers_keep(). */
  HW_MANAGED_CODE,      /* by address: the method that was announced there */
  HW_MANAGED_FILE,      /* by assembly: whether it has a file */
  HW_MANAGED_LINES,     /* by assembly: whether it has debug information */
  HW_MANAGED_OWN,       /* by assembly: whether it is the user's */
  HW_MANAGED_LOADED,    /* by type: the number that it had when it was loaded */
  HW_MANAGED_COUNTED,   /* by method: its number, if its calls are counted */
  HW_MANAGED_COVERED,   /* by method: not 0 if its lines are counted; on Mono, its row plus one */
  HW_MANAGED_INCREMENT, /* by an assembly's number: its token for what adds to a counter */
  HW_MANAGED_THREAD,    /* by the runtime's thread: the kernel's id for it */
  HW_MANAGED_STACK,     /* by that id: a hash of the last wall-clock sample or poll */
  HW_N_MANAGED_KINDS
} HwManagedKind;

/* A type: @token in @assembly with @arguments; or an array of @rank, of its one argument; or a
 * @name. What is not used is left zero. */
typedef struct {
  uint32_t assembly;
  uint32_t token;
  uint32_t rank;
  uint32_t n_arguments;
  const uint32_t *arguments;
  const char *name;
} HwManagedType;

/* The runtime has loaded its agent. */
void hw_managed_say_hello (HwRuntimeId runtime, const char *version);

/* Returns the number that @key was last announced with, or 0. */
uint32_t hw_managed_find (HwManagedKind kind, uintptr_t key);
/* For when the runtime frees things, and may use their pointers again. */
void hw_managed_forget (HwManagedKind kind, uintptr_t key);
void hw_managed_forget_all (HwManagedKind kind);

/* Each of these four gives a new number, so try hw_managed_find() first. A @key of 0 is not kept.
 */

/* With no @mvid it has no file, @path is only a name, and its methods need names of their own. */
uint32_t hw_managed_announce_assembly (uintptr_t key, const char *path, const uint8_t *mvid);
/* Give a MethodDef's @token and a NULL @name. A dynamic method, a stub, a wrapper or a method of an
 * assembly with no file has a @name and a @token of 0. With an @assembly of 0 it is the runtime's.
 */
uint32_t hw_managed_announce_method (uintptr_t key, uint32_t assembly, uint32_t token,
                                     const char *name);
/* The same for a MethodDef with type @arguments, as HwMethodRecord has them. */
uint32_t hw_managed_announce_instance (uintptr_t key, uint32_t assembly, uint32_t token,
                                       const uint32_t *arguments, uint32_t n_arguments);
uint32_t hw_managed_announce_type (uintptr_t key, const HwManagedType *type);

/* From now on these addresses hold @method. Samples that were taken there before anything was known
 * of them get its name too. @map may be NULL. */
bool hw_managed_announce_code (uint32_t method, uintptr_t start, size_t size,
                               const HwIlMapEntry *map, size_t n_entries);

/* The name outranks the kernel's, which is cut to 15 bytes. */
void hw_managed_name_thread (uint32_t tid, const char *name);

/* Starts a thread that is not sampled and takes no signals. This alone is not for a signal handler.
 */
bool hw_managed_start_thread (void *(*routine) (void *), void *argument, pthread_t *thread);
