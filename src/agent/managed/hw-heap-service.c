#include "agent/managed/hw-heap-service.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-link.h"
#include "agent/managed/hw-heap-writer.h"
#include "agent/managed/hw-interrupt.h"
#include "wire/hw-digits.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>

#define SECOND UINT64_C (1000000000)
#define POLL_INTERVAL (SECOND / 40)
/* In case the runtime can no longer collect. */
#define LONGEST_EXIT (120 * SECOND)

static sem_t exiting, finished;

static bool
wait_for (sem_t *semaphore, uint64_t patience)
{
  uint64_t time = hw_read_clock (CLOCK_MONOTONIC) + patience;
  struct timespec limit = { (time_t) (time / SECOND), (long) (time % SECOND) };
  int result;

  while ((result = sem_clockwait (semaphore, CLOCK_MONOTONIC, &limit)) != 0 && errno == EINTR)
    continue;
  return result == 0;
}

/* The heap lies within the process's resident memory. */
static uint64_t
measure_resident (void)
{
  long fd = hw_syscall (SYS_openat, AT_FDCWD, "/proc/self/statm", O_RDONLY | O_CLOEXEC);
  char text[64] = "";
  const char *rest = text;

  if (fd < 0)
    return 0;
  hw_syscall (SYS_read, fd, text, sizeof text - 1);
  hw_syscall (SYS_close, fd);
  hw_digits_read (text, &rest);
  return *rest == ' ' ? hw_digits_read (rest + 1, NULL) * HW_PAGE_SIZE : 0;
}

static void
take (const HwHeapRuntime *runtime, uint32_t request, uint64_t limit)
{
  uint64_t size = runtime->measure ();
  HwHeapWalk outcome = { 0 };

  if (size == 0)
    size = measure_resident ();
  if (size > limit) {
    hw_heap_write_step (HW_HEAP_STEP_TOO_LARGE, request, size);
    return;
  }

  hw_heap_write_step (HW_HEAP_STEP_BEGUN, request, 0);
  if (runtime->walk (&outcome))
    hw_heap_write_end (request, outcome.pause);
  else
    hw_heap_write_step (HW_HEAP_STEP_FAILED, request, outcome.error);
}

void
hw_heap_service_init (void)
{
  sem_init (&exiting, 0, 0);
  sem_init (&finished, 0, 0);
  hw_heap_write_step (HW_HEAP_STEP_READY, 0, 0);
}

void
hw_heap_service_run (const HwHeapRuntime *runtime)
{
  uint32_t answered = 0;
  bool is_exiting = false;

  while (!is_exiting) {
    const HwLink *link;
    uint32_t request;
    bool is_interrupted;

    is_exiting = wait_for (&exiting, POLL_INTERVAL);
    is_interrupted = hw_interrupt_is_held ();
    if ((link = hw_link_get ()) == NULL)
      break;
    request = (uint32_t) __atomic_load_n (&link->shared->heap_request, __ATOMIC_RELAXED);
    if (request != answered ||
        ((is_exiting || is_interrupted) && (answered & HW_HEAP_REQUEST_IS_LAST) == 0))
      take (runtime, request, (uint64_t) link->settings.heap_limit << 20);
    answered = request;
    if (is_interrupted)
      hw_interrupt_release ();
  }
  hw_interrupt_release ();
  sem_post (&finished);
}

void
hw_heap_service_finish (void (*give_way) (void))
{
  uint64_t deadline = hw_read_clock (CLOCK_MONOTONIC) + LONGEST_EXIT;

  sem_post (&exiting);
  while (!wait_for (&finished, SECOND / 1000)) {
    if (hw_read_clock (CLOCK_MONOTONIC) > deadline)
      break;
    if (give_way != NULL)
      give_way ();
  }
  sem_post (&finished);
}
