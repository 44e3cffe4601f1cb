#include "config.h"

#include "agent/attach/hw-adopted.h"

#include "agent/attach/hw-holds.h"
#include "agent/attach/hw-unnamed-code.h"
#include "agent/core/hw-sampler.h"
#include "agent/core/hw-signal.h"
#include "wire/hw-digits.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The kernel's PID_MAX_LIMIT. Only the pages that are used take memory. */
#define MAX_TID (1u << 22)
#define TABLE_SIZE (MAX_TID * sizeof (HwThreadState *))
#define MAX_STACK ((uintptr_t) 256 * 1024 * 1024)

typedef struct {
  HwClockKind kind;
  const ucontext_t *context;
  HwThreadState *thread;
} Tick;

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier): glibc's */

const char hw_adopted_version[] = HW_VERSION;

static HwThreadState **by_tid;
static bool is_sampling;
static unsigned n_ticking;

/* Guards the rest, and changes to the table. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HwThreadState *adopted;
static size_t n_adopted;
static bool has_listed;
/* The process's CPU time from before the attach that belongs to no thread we know. */
static uint64_t forgotten_cpu;

static HwThreadState *
find_own_thread (void)
{
  return __atomic_load_n (&by_tid[hw_syscall (SYS_gettid) % MAX_TID], __ATOMIC_ACQUIRE);
}

/* Nobody has said where the stack ends. It is what can be read from the thread's descriptor down to
 * its guard page, and is explored only as far as it is used. */
static void
explore_stack (HwThreadState *thread, uintptr_t pointer)
{
  HwWalker *walker = &thread->walker;

  if (walker->stack_high == 0) {
    walker->stack_high = (uintptr_t) pthread_self ();
    walker->stack_low = walker->stack_high & ~(HW_PAGE_SIZE - 1);
  }
  while (thread->stack_size == 0 && walker->stack_low - pointer - 1 < MAX_STACK) {
    if (hw_can_read (walker->stack_low - 1))
      walker->stack_low -= HW_PAGE_SIZE;
    else
      thread->stack_size = walker->stack_high - walker->stack_low;
  }
}

static void
take_sample (void *data)
{
  Tick *tick = data;

  explore_stack (tick->thread, hw_context_get_stack_pointer (tick->context));
  hw_sampler_tick (tick->kind, tick->context);
}

/* The signal handler. */
static void
on_tick (HwClockKind kind, const ucontext_t *context)
{
  Tick tick = { kind, context };

  __atomic_fetch_add (&n_ticking, 1, __ATOMIC_SEQ_CST);
  if (__atomic_load_n (&is_sampling, __ATOMIC_SEQ_CST) &&
      (tick.thread = find_own_thread ()) != NULL)
    hw_call_on_stack (&tick, take_sample,
                      (char *) tick.thread->own_stack.ss_sp + tick.thread->own_stack.ss_size);
  __atomic_fetch_sub (&n_ticking, 1, __ATOMIC_SEQ_CST);
}

bool
hw_adopted_begin (void)
{
  by_tid = hw_map (NULL, TABLE_SIZE, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (by_tid == NULL)
    return false;
  madvise (by_tid, TABLE_SIZE, MADV_NOHUGEPAGE);

  if (!hw_signal_is_borrowed ()) {
    hw_modules_init ();
    hw_thread_set_finder (find_own_thread);
    hw_walker_set_observer (hw_unnamed_code_note);
    hw_signal_avoid_alternate_stack ();
  }
  hw_unnamed_code_forget ();
  hw_signal_init (on_tick);
  has_listed = false;
  forgotten_cpu = 0;
  __atomic_store_n (&is_sampling, true, __ATOMIC_SEQ_CST);
  return true;
}

static void
read_name (uint32_t tid, char name[HW_THREAD_NAME_SIZE])
{
  char path[64];
  ssize_t size = 0;
  int fd;

  snprintf (path, sizeof path, "/proc/self/task/%u/comm", tid);
  if ((fd = open (path, O_RDONLY | O_CLOEXEC)) >= 0) {
    size = read (fd, name, HW_THREAD_NAME_SIZE);
    close (fd);
  }
  /* In place of the newline. */
  name[size > 0 ? size - 1 : 0] = '\0';
}

/* Returns the CPU time that the thread has used so far, if that is to be left out. */
static uint64_t
adopt (const HwLink *link, uint32_t tid)
{
  bool is_first = tid == (uint32_t) getpid ();
  char name[HW_THREAD_NAME_SIZE] = { 0 };
  HwThreadState *thread;

  if (tid == 0 || tid >= MAX_TID || by_tid[tid] != NULL ||
      (!is_first && (link->settings.flags & HW_SETTING_THREADS) == 0))
    return 0;
  read_name (tid, name);
  if (strcmp (name, HW_OWN_THREAD_NAME) == 0 && !is_first)
    return hw_read_clock (hw_thread_clock (tid, HW_CPU_EXACT));
  if ((thread = hw_thread_acquire (link)) == NULL)
    return 0;

  thread->tid = tid;
  thread->n_previous = 0;
  thread->runtime_work = 0;
  thread->n_async_frames = 0;
  thread->stack_size = is_first ? hw_thread_get_main_stack_size () : 0;
  thread->walker.stack_high = is_first ? (uintptr_t) __libc_stack_end : 0;
  thread->walker.stack_low = thread->walker.stack_high - thread->stack_size;
  memcpy (thread->name, name, sizeof name);
  hw_link_send_text (link, HW_RECORD_THREAD_NAME, tid, 0, name);

  hw_clocks_start (&thread->clocks, link, tid, HW_SAMPLE_SIGNAL);
  /* What it used before the attach is no part of the profile. */
  if (!has_listed &&
      hw_link_send_thread (link, HW_RECORD_THREAD_CLOCK, tid, thread->clocks.charged, 0))
    forgotten_cpu -= thread->clocks.charged;
  hw_link_send_thread (link, HW_RECORD_THREAD_START, tid, thread->clocks.charged, 0);

  thread->next_adopted = adopted;
  adopted = thread;
  n_adopted++;
  __atomic_store_n (&by_tid[tid], thread, __ATOMIC_RELEASE);
  return 0;
}

void
hw_adopted_add (uint32_t tid)
{
  const HwLink *link = hw_link_get ();

  pthread_mutex_lock (&lock);
  if (link != NULL && has_listed)
    adopt (link, tid);
  pthread_mutex_unlock (&lock);
}

static void
drop_ended (const HwLink *link)
{
  for (HwThreadState **place = &adopted; *place != NULL;) {
    HwThreadState *thread = *place;

    if (hw_thread_exists (thread->tid)) {
      place = &thread->next_adopted;
      continue;
    }
    *place = thread->next_adopted;
    n_adopted--;
    __atomic_store_n (&by_tid[thread->tid], NULL, __ATOMIC_RELEASE);
    hw_clocks_stop (&thread->clocks);
    hw_link_send_thread (link, HW_RECORD_THREAD_END, thread->tid, thread->clocks.charged, 0);
    hw_thread_release (thread);
  }
}

/* Threads that end between two listings, or that block the signal, use time that no record tells
 * of. The recorder finds it from the total. */
static void
adopt_all (const HwLink *link)
{
  DIR *folder = opendir ("/proc/self/task");
  const struct dirent *entry;
  uint64_t own_cpu = link->shared->own_cpu, cpu;

  while (folder != NULL && (entry = readdir (folder)) != NULL)
    own_cpu += adopt (link, hw_digits_read (entry->d_name, NULL));
  if (folder == NULL)
    return;
  closedir (folder);

  cpu = hw_read_clock (CLOCK_PROCESS_CPUTIME_ID) - own_cpu;
  if (!has_listed)
    forgotten_cpu += cpu;
  has_listed = true;
  link->shared->exit_cpu = cpu - forgotten_cpu;
}

size_t
hw_adopted_update (void)
{
  const HwLink *link = hw_link_get ();
  size_t count;

  pthread_mutex_lock (&lock);
  if (link != NULL) {
    hw_signal_reclaim ();
    hw_holds_place ();
    drop_ended (link);
    adopt_all (link);
  }
  count = n_adopted;
  pthread_mutex_unlock (&lock);
  return count;
}

uint32_t *
hw_adopted_list (size_t *n_threads)
{
  uint32_t *tids;

  *n_threads = 0;
  pthread_mutex_lock (&lock);
  tids = calloc (n_adopted + 1, sizeof *tids);
  for (HwThreadState *thread = adopted; tids != NULL && thread != NULL;
       thread = thread->next_adopted)
    tids[(*n_threads)++] = thread->tid;
  pthread_mutex_unlock (&lock);
  return tids;
}

void
hw_adopted_end (void)
{
  __atomic_store_n (&is_sampling, false, __ATOMIC_SEQ_CST);
  while (__atomic_load_n (&n_ticking, __ATOMIC_SEQ_CST) > 0)
    usleep (1000);

  for (; adopted != NULL; adopted = adopted->next_adopted)
    hw_clocks_stop (&adopted->clocks);
  n_adopted = 0;
  hw_holds_remove ();
  hw_thread_unmap_all ();
  munmap (by_tid, TABLE_SIZE);
  by_tid = NULL;
}
