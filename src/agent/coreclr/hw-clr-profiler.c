#include "agent/coreclr/hw-clr-profiler.h"

#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/managed/hw-managed.h"

#define N_CALLBACK_SLOTS 97
#define PIPE_EVENT_SLOT 95
#define MAX_PARTS 24
#define MAX_OWN_THREADS 4
#define NO_INTERFACE ((HwClrResult) 0x80004002)
#define SECOND 1000000000

HwClrObject *hw_clr_info;

static const HwClrPart *parts[MAX_PARTS + 1];
static uint32_t own_tids[MAX_OWN_THREADS];
static unsigned n_own;
static unsigned n_inside;
static bool is_closed;
static bool has_shut_down;

#define UNWRAP(...) __VA_ARGS__
#define DEFINE_CALLBACK(slot, member, parameters, arguments)                                       \
  static HwClrResult on_##member (HwClrObject *self, UNWRAP parameters)                            \
  {                                                                                                \
    if (hw_clr_way.is_attached ? !hw_clr_enter () : hw_clr_has_shut_down ())                       \
      return 0;                                                                                    \
    for (const HwClrPart **part = parts; *part != NULL; part++) {                                  \
      if ((*part)->member != NULL)                                                                 \
        (*part)->member arguments;                                                                 \
    }                                                                                              \
    if (hw_clr_way.is_attached)                                                                    \
      hw_clr_leave ();                                                                             \
    return 0;                                                                                      \
  }
HW_CLR_CALLBACKS (DEFINE_CALLBACK)

static HwClrResult
on_pipe_event (HwClrObject *self, uintptr_t provider, uint32_t id, uint32_t version,
               uint32_t metadata_size, const uint8_t *metadata, uint32_t size, const uint8_t *data)
{
  HwClrPipeEvent event = { .id = id, .version = version, .size = size, .data = data };

  if (hw_clr_way.is_attached ? !hw_clr_enter () : hw_clr_has_shut_down ())
    return 0;
  if (!hw_clr_way.is_attached && hw_link_get () == NULL) {
    hw_clr_pipe_abandon ();
    return 0;
  }

  event.provider = hw_clr_pipe_identify (provider);
  for (const HwClrPart **part = parts; *part != NULL; part++) {
    if ((*part)->pipe_event != NULL)
      (*part)->pipe_event (&event);
  }
  if (hw_clr_way.is_attached)
    hw_clr_leave ();
  return 0;
}

bool
hw_clr_start_thread (void *(*routine) (void *), pthread_t *thread)
{
  return hw_managed_start_thread (routine, NULL, thread);
}

/* The runtime makes exceptions of faults, and stops a thread for a collection with a signal. */
void
hw_clr_prepare_managed_thread (void)
{
  hw_thread_mark_own ();
  __atomic_store_n (&own_tids[__atomic_fetch_add (&n_own, 1, __ATOMIC_RELAXED) % MAX_OWN_THREADS],
                    (uint32_t) hw_syscall (SYS_gettid), __ATOMIC_RELAXED);
  hw_change_mask (SIG_UNBLOCK, HW_SIGNAL_BIT (SIGSEGV) | HW_SIGNAL_BIT (SIGBUS) |
                                   HW_SIGNAL_BIT (SIGFPE) | HW_SIGNAL_BIT (SIGILL) |
                                   HW_SIGNAL_BIT (SIGTRAP) | HW_SIGNAL_BIT (SIGRTMIN));
}

bool
hw_clr_is_own_thread (uint32_t tid)
{
  for (size_t i = 0; i < MAX_OWN_THREADS; i++) {
    if (__atomic_load_n (&own_tids[i], __ATOMIC_RELAXED) == tid)
      return true;
  }
  return false;
}

bool
hw_clr_enter (void)
{
  __atomic_fetch_add (&n_inside, 1, __ATOMIC_SEQ_CST);
  if (!__atomic_load_n (&is_closed, __ATOMIC_SEQ_CST) && hw_link_get () != NULL)
    return true;
  hw_clr_leave ();
  return false;
}

void
hw_clr_leave (void)
{
  __atomic_fetch_sub (&n_inside, 1, __ATOMIC_SEQ_CST);
}

void
hw_clr_sleep_until (uint64_t time)
{
  struct timespec until = { (time_t) (time / SECOND), (long) (time % SECOND) };

  hw_syscall (SYS_clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &until);
}

void
hw_clr_close (uint64_t patience)
{
  uint64_t start = hw_read_clock (CLOCK_MONOTONIC);

  __atomic_store_n (&is_closed, true, __ATOMIC_SEQ_CST);
  for (uint64_t waited = 0; waited < patience && __atomic_load_n (&n_inside, __ATOMIC_SEQ_CST) > 0;)
    hw_clr_sleep_until (start + (waited += SECOND / 1000));
}

bool
hw_clr_has_shut_down (void)
{
  return __atomic_load_n (&has_shut_down, __ATOMIC_SEQ_CST);
}

/* The wait is bounded, since a thread inside may itself be waiting for the one that shuts down. */
static HwClrResult
shut_down (HwClrObject *self)
{
  __atomic_store_n (&has_shut_down, true, __ATOMIC_SEQ_CST);
  hw_clr_close (SECOND);
  return 0;
}

static void
say_hello (void)
{
  HwClrChar wide[HW_CLR_NAME_LENGTH] = { 0 };
  char version[HW_CLR_NAME_LENGTH];
  uint32_t length;

  HW_CLR (GetRuntimeInformation, NULL, NULL, NULL, NULL, NULL, NULL, HW_CLR_NAME_LENGTH - 1,
          &length, wide);
  hw_clr_convert_text (wide, HW_CLR_NAME_LENGTH, version, sizeof version);
  hw_managed_say_hello (HW_RUNTIME_DOTNET, version);
}

bool
hw_clr_prepare (HwClrObject *unknown)
{
  static const HwClrGuid info10 = {
    0x2f1b5152, 0xc869, 0x40c9, { 0xaa, 0x5f, 0x3a, 0xbe, 0x02, 0x6b, 0xd7, 0x20 }
  };
  const HwLink *link = hw_link_get ();
  size_t n_parts = 0;
  uint64_t mask = 0;

  if (link == NULL || HW_CLR_ON (unknown, QueryInterface, &info10, &hw_clr_info) < 0)
    return false;

  for (const HwClrPart *const *part = hw_clr_way.parts; *part != NULL; part++) {
    if ((*part)->start (&link->settings, &mask))
      parts[n_parts++] = *part;
  }
  parts[n_parts] = NULL;
  is_closed = false;
  if (HW_CLR (SetEventMask2, (uint32_t) mask, (uint32_t) (mask >> 32)) < 0)
    return false;

  say_hello ();
  return true;
}

void
hw_clr_start_parts (void)
{
  for (const HwClrPart **part = parts; *part != NULL; part++) {
    if ((*part)->started != NULL)
      (*part)->started ();
  }
}

void
hw_clr_stop_parts (void)
{
  for (const HwClrPart **part = parts; *part != NULL; part++) {
    if ((*part)->stop != NULL)
      (*part)->stop ();
  }
}

/* The runtime gives its out-parameters the values that change nothing. */
static HwClrResult
ignore (void)
{
  return 0;
}

/* The first word tells apart all that the runtime asks for. */
static HwClrResult
query_profiler (HwClrObject *self, const HwClrGuid *id, HwClrObject **result)
{
  static const uint32_t versions[] = { 0,          0x176fbed1, 0x8a8cc829, 0x4fd2ed52,
                                       0x7b63b2e3, 0x8dfba405, 0xfc13df4b, 0xf76a2dba,
                                       0x5bed9b15, 0x27583ec3, 0xcec5b60e };

  *result = NULL;
  for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
    if (id->first == versions[i])
      *result = self;
  }
  return *result != NULL ? 0 : NO_INTERFACE;
}

static HwClrResult
create_profiler (HwClrObject *factory, HwClrObject *outer, const HwClrGuid *id,
                 HwClrObject **result)
{
  static void (*slots[N_CALLBACK_SLOTS]) (void);
  static HwClrObject profiler = { slots };

  /* A second request to attach gets this far, while the first one's callbacks are coming. */
  if (slots[0] == NULL) {
    for (size_t i = 0; i < N_CALLBACK_SLOTS; i++)
      slots[i] = HW_CLR_CALLBACK (ignore);
    slots[0] = HW_CLR_CALLBACK (query_profiler);
    slots[4] = HW_CLR_CALLBACK (shut_down);
    slots[PIPE_EVENT_SLOT] = HW_CLR_CALLBACK (on_pipe_event);
#define FILL_SLOT(slot, member, parameters, arguments) slots[slot] = HW_CLR_CALLBACK (on_##member);
    HW_CLR_CALLBACKS (FILL_SLOT)
    hw_clr_way.fill_slots (slots);
  }

  return query_profiler (&profiler, id, result);
}

static HwClrResult
query_factory (HwClrObject *self, const HwClrGuid *id, HwClrObject **result)
{
  *result = self;
  return 0;
}

HW_EXPORT HwClrResult DllGetClassObject (const HwClrGuid *class, const HwClrGuid *id,
                                         HwClrObject **result);

/* Being preloaded, this must not answer for a profiler of somebody else's. */
HwClrResult
DllGetClassObject (const HwClrGuid *class, const HwClrGuid *id, HwClrObject **result)
{
  static void (*const slots[]) (void) = {
    HW_CLR_CALLBACK (query_factory),   HW_CLR_CALLBACK (ignore), HW_CLR_CALLBACK (ignore),
    HW_CLR_CALLBACK (create_profiler), HW_CLR_CALLBACK (ignore),
  };
  static HwClrObject factory = { slots };

  *result = class->first == HW_CORECLR_CLASS_FIRST ? &factory : NULL;
  return *result != NULL ? 0 : NO_INTERFACE;
}
