#include "agent/coreclr/hw-clr-pipe.h"

#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-managed.h"

#include <errno.h>
#include <semaphore.h>
#include <string.h>

#define MAX_NAME_LENGTH 64
#define SECONDS_TO_START 2

static const HwClrChar names[HW_CLR_N_PROVIDERS][MAX_NAME_LENGTH] = {
  [HW_CLR_PROVIDER_RUNTIME] = u"Microsoft-Windows-DotNETRuntime",
  [HW_CLR_PROVIDER_TASKS] = u"System.Threading.Tasks.TplEventSource",
};

static HwClrProviderConfig asked[HW_CLR_N_PROVIDERS];
static uintptr_t handles[HW_CLR_N_PROVIDERS];
static uint64_t session;
static bool has_started;
static bool is_abandoned;

static uint64_t apart_keywords;
static uint64_t apart_session;

static const HwClrChar own_name[] = u"Hotwick";
static uint64_t late_keywords;
static uint64_t late_session;
static sem_t late_start;

void
hw_clr_pipe_ask (HwClrProvider provider, uint64_t keywords, HwClrLevel level)
{
  asked[provider].name = names[provider];
  asked[provider].keywords |= keywords;
  if (level > asked[provider].level)
    asked[provider].level = level;
}

uint32_t
hw_clr_pipe_read_number (const HwClrPipeEvent *event, uint32_t offset)
{
  uint32_t number = 0;

  if (event->size >= sizeof number && offset <= event->size - sizeof number)
    memcpy (&number, event->data + offset, sizeof number);
  return number;
}

HwClrProvider
hw_clr_pipe_identify (uintptr_t handle)
{
  HwClrProvider provider;

  for (provider = 0; provider < HW_CLR_N_PROVIDERS; provider++) {
    if (__atomic_load_n (&handles[provider], __ATOMIC_RELAXED) == handle)
      return provider;
  }

  for (provider = 0; provider < HW_CLR_N_PROVIDERS; provider++) {
    HwClrChar name[MAX_NAME_LENGTH] = { 0 };
    uint32_t length;

    if (HW_CLR (EventPipeGetProviderInfo, handle, MAX_NAME_LENGTH, &length, name) >= 0 &&
        memcmp (name, names[provider], sizeof name) == 0) {
      __atomic_store_n (&handles[provider], handle, __ATOMIC_RELAXED);
      break;
    }
  }
  return provider;
}

static void
stop_session (uint64_t *which)
{
  uint64_t ending = __atomic_exchange_n (which, 0, __ATOMIC_SEQ_CST);

  if (ending != 0 && !hw_clr_has_shut_down ())
    HW_CLR (EventPipeStopSession, ending);
}

static void *
run_stopper (void *unused)
{
  stop_session (&apart_session);
  stop_session (&session);
  stop_session (&late_session);
  return NULL;
}

typedef void *(*Routine) (void *unused);

static void *
run_managed (void *routine)
{
  hw_clr_prepare_managed_thread ();
  ((Routine) routine) (NULL);
  hw_thread_note_own_cpu ();
  return NULL;
}

/* To start or stop a session runs managed code, and a thread that has done so may ask the runtime
 * little else. */
static bool
run_aside (Routine routine, bool waits)
{
  pthread_t thread;

  if (!hw_managed_start_thread (run_managed, (void *) routine, &thread))
    return false;
  if (waits)
    pthread_join (thread, NULL);
  else
    pthread_detach (thread);
  return true;
}

static void
stop (void)
{
  run_aside (run_stopper, true);
}

/* A program that runs on should not go on paying for events. To stop a session waits for those that
 * are being delivered, so it takes another thread. */
void
hw_clr_pipe_abandon (void)
{
  if (!__atomic_exchange_n (&is_abandoned, true, __ATOMIC_SEQ_CST))
    run_aside (run_stopper, false);
}

void
hw_clr_pipe_ask_apart (uint64_t keywords)
{
  apart_keywords = keywords;
}

/* The runtime acts on a stopped session's keywords until the next session starts. */
static void *
run_apart_stopper (void *unused)
{
  uint64_t next = 0;

  stop_session (&apart_session);
  if (HW_CLR (EventPipeStartSession, 1, &asked[HW_CLR_PROVIDER_RUNTIME], false, &next) >= 0)
    apart_keywords = 0;
  stop_session (&next);
  return NULL;
}

bool
hw_clr_pipe_stop_apart (void)
{
  if (apart_keywords != 0)
    run_aside (run_apart_stopper, true);
  return apart_keywords == 0;
}

static void
notify (HwNotice notice, uint32_t detail)
{
  const HwLink *link = hw_link_get ();

  if (link != NULL)
    hw_link_notice (link, notice, detail);
}

static void
on_own_provider_changed (void)
{
  sem_post (&late_start);
}

void
hw_clr_pipe_ask_late (uint64_t keywords)
{
  static const HwClrGuid info14 = {
    0xf460e352, 0xd76d, 0x4fe9, { 0x83, 0x5f, 0xf6, 0xaf, 0x9d, 0x6e, 0x86, 0x2d }
  };
  HwClrObject *info;
  uintptr_t provider;

  sem_init (&late_start, 0, 0);
  if (!hw_clr_way.is_attached && HW_CLR (QueryInterface, &info14, &info) >= 0) {
    if (HW_CLR_ON (info, EventPipeCreateProvider2, own_name, on_own_provider_changed, &provider) >=
        0)
      late_keywords = keywords;
    HW_CLR_ON (info, Release);
  }
  if (late_keywords == 0)
    hw_clr_pipe_ask (HW_CLR_PROVIDER_RUNTIME, keywords, HW_CLR_LEVEL_INFORMATIONAL);
}

static void *
run_late_starter (void *unused)
{
  const HwClrProviderConfig providers[] = {
    { names[HW_CLR_PROVIDER_RUNTIME], late_keywords, HW_CLR_LEVEL_INFORMATIONAL },
    { own_name, 0, HW_CLR_LEVEL_INFORMATIONAL },
  };

  if (hw_clr_enter ()) {
    HwClrResult result = HW_CLR (EventPipeStartSession, 2, providers, false, &late_session);

    if (result < 0)
      notify (HW_NOTICE_NO_EVENT_PIPE, (uint32_t) result);
    hw_clr_leave ();
  }
  sem_post (&late_start);
  return NULL;
}

/* A new session tells its providers in the order in which they were made: the runtime's native one,
 * then ours, then the runtime's managed one. That last is the slow one, and cannot run within a
 * collection, so the wait is only for ours. */
void
hw_clr_pipe_start_late (void)
{
  static bool has_begun;
  struct timespec limit;

  if (late_keywords == 0 || __atomic_exchange_n (&has_begun, true, __ATOMIC_SEQ_CST) ||
      !run_aside (run_late_starter, false))
    return;

  clock_gettime (CLOCK_MONOTONIC, &limit);
  limit.tv_sec += SECONDS_TO_START;
  while (sem_clockwait (&late_start, CLOCK_MONOTONIC, &limit) != 0 && errno == EINTR)
    continue;
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  static const HwClrGuid info12 = {
    0x27b24ccd, 0x1cb1, 0x47c5, { 0x96, 0xee, 0x98, 0x19, 0x0d, 0xc3, 0x09, 0x59 }
  };
  bool is_asked = late_keywords != 0;
  HwClrObject *info;

  for (HwClrProvider provider = 0; provider < HW_CLR_N_PROVIDERS; provider++)
    is_asked |= asked[provider].name != NULL;
  if (!is_asked)
    return false;

  if (HW_CLR (QueryInterface, &info12, &info) < 0) {
    notify (HW_NOTICE_NO_EVENT_PIPE, 0);
    return false;
  }
  HW_CLR_ON (info, Release);
  *mask |= HW_CLR_MONITOR_EVENT_PIPE;
  return true;
}

static void *
run_starter (void *unused)
{
  HwClrProviderConfig providers[HW_CLR_N_PROVIDERS];
  uint32_t n_providers = 0;
  HwClrResult result;

  for (HwClrProvider provider = 0; provider < HW_CLR_N_PROVIDERS; provider++) {
    if (asked[provider].name != NULL)
      providers[n_providers++] = asked[provider];
  }
  if (n_providers > 0 &&
      (result = HW_CLR (EventPipeStartSession, n_providers, providers, false, &session)) < 0)
    notify (HW_NOTICE_NO_EVENT_PIPE, (uint32_t) result);

  providers[0] = (HwClrProviderConfig){ names[HW_CLR_PROVIDER_RUNTIME], apart_keywords,
                                        HW_CLR_LEVEL_INFORMATIONAL };
  if (apart_keywords != 0 &&
      (result = HW_CLR (EventPipeStartSession, 1, providers, false, &apart_session)) < 0)
    notify (HW_NOTICE_NO_EVENT_PIPE, (uint32_t) result);
  return NULL;
}

/* As the runtime starts, it has no managed providers yet. */
static void
started (void)
{
  if (hw_clr_way.is_attached)
    run_aside (run_starter, true);
  else
    run_starter (NULL);
  __atomic_store_n (&has_started, true, __ATOMIC_SEQ_CST);
}

bool
hw_clr_pipe_has_started (void)
{
  return __atomic_load_n (&has_started, __ATOMIC_SEQ_CST);
}

const HwClrPart hw_clr_pipe_part = { .start = start, .started = started, .stop = stop };
