#include "agent/coreclr/hw-clr-profiler.h"

#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/managed/hw-managed.h"
#include "agent/native/hw-next.h"

#include <pthread.h>

#define N_CALLBACK_SLOTS 95
#define NO_INTERFACE ((HwClrResult) 0x80004002)
/* The one failure that the runtime does not log. */
#define CANCEL_ACTIVATION ((HwClrResult) 0x80131375)
#define SECOND 1000000000

#define SLOT(function) ((void (*) (void)) (function))

/* Each callback goes to the parts in this order. */
static const HwClrPart *const all_parts[] = {
  /* clang-format off */
  &hw_clr_events_part, /* first, so that the work of the others is no part of a span */
  &hw_clr_code_part,
  &hw_clr_calls_part,
  &hw_clr_alloc_part,
  &hw_clr_barrier_part,
  &hw_clr_threads_part,
  &hw_clr_wall_part,
  /* clang-format on */
};

#define N_PARTS (sizeof all_parts / sizeof *all_parts)

HwClrObject *hw_clr_info;

static const HwClrPart *parts[N_PARTS + 1];
static unsigned n_inside;
static bool has_shut_down;

#define UNWRAP(...) __VA_ARGS__
#define DEFINE_CALLBACK(slot, member, parameters, arguments)                                       \
  static HwClrResult on_##member (HwClrObject *self, UNWRAP parameters)                            \
  {                                                                                                \
    for (const HwClrPart **part = parts; *part != NULL; part++) {                                  \
      if ((*part)->member != NULL)                                                                 \
        (*part)->member arguments;                                                                 \
    }                                                                                              \
    return 0;                                                                                      \
  }
HW_CLR_CALLBACKS (DEFINE_CALLBACK)

bool
hw_clr_start_thread (void *(*routine) (void *) )
{
  HwSignalMask mask = hw_change_mask (SIG_BLOCK, ~(HwSignalMask) 0);
  pthread_t thread;
  bool started = HW_NEXT (pthread_create) (&thread, NULL, routine, NULL) == 0;

  hw_change_mask (SIG_SETMASK, mask);
  if (started) {
    pthread_setname_np (thread, "hotwick");
    pthread_detach (thread);
  }
  return started;
}

bool
hw_clr_enter (void)
{
  __atomic_fetch_add (&n_inside, 1, __ATOMIC_SEQ_CST);
  if (!__atomic_load_n (&has_shut_down, __ATOMIC_SEQ_CST) && hw_link_get () != NULL)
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

/* The wait is bounded, since a thread inside may itself be waiting for the one that shuts down. */
static HwClrResult
shut_down (HwClrObject *self)
{
  uint64_t start = hw_read_clock (CLOCK_MONOTONIC);

  __atomic_store_n (&has_shut_down, true, __ATOMIC_SEQ_CST);
  for (uint64_t waited = 0; waited < SECOND && __atomic_load_n (&n_inside, __ATOMIC_SEQ_CST) > 0;)
    hw_clr_sleep_until (start + (waited += SECOND / 1000));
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
  hw_managed_say_hello (HW_RUNTIME_CORECLR, version);
}

static HwClrResult
initialize (HwClrObject *self, HwClrObject *unknown)
{
  static const HwClrGuid info10 = {
    0x2f1b5152, 0xc869, 0x40c9, { 0xaa, 0x5f, 0x3a, 0xbe, 0x02, 0x6b, 0xd7, 0x20 }
  };
  const HwLink *link = hw_link_get ();
  size_t n_parts = 0;
  uint64_t mask = 0;

  if (link == NULL || HW_CLR_ON (unknown, QueryInterface, &info10, &hw_clr_info) < 0)
    return CANCEL_ACTIVATION;

  for (size_t i = 0; i < N_PARTS; i++) {
    if (all_parts[i]->start (&link->settings, &mask))
      parts[n_parts++] = all_parts[i];
  }
  if (HW_CLR (SetEventMask2, (uint32_t) mask, (uint32_t) (mask >> 32)) < 0)
    return CANCEL_ACTIVATION;

  say_hello ();
  for (size_t i = 0; i < n_parts; i++) {
    if (parts[i]->started != NULL)
      parts[i]->started ();
  }
  return 0;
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
  static const uint32_t versions[] = { 0,          0x176fbed1, 0x8a8cc829, 0x4fd2ed52, 0x7b63b2e3,
                                       0x8dfba405, 0xfc13df4b, 0xf76a2dba, 0x5bed9b15, 0x27583ec3 };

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

  for (size_t i = 0; i < N_CALLBACK_SLOTS; i++)
    slots[i] = SLOT (ignore);
  slots[0] = SLOT (query_profiler);
  slots[3] = SLOT (initialize);
  slots[4] = SLOT (shut_down);
#define FILL_SLOT(slot, member, parameters, arguments) slots[slot] = SLOT (on_##member);
  HW_CLR_CALLBACKS (FILL_SLOT)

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
    SLOT (query_factory), SLOT (ignore), SLOT (ignore), SLOT (create_profiler), SLOT (ignore),
  };
  static HwClrObject factory = { slots };

  *result = class->first == HW_CORECLR_CLASS_FIRST ? &factory : NULL;
  return *result != NULL ? 0 : NO_INTERFACE;
}
