#include "agent/coreclr/hw-clr-pipe.h"

#include "agent/coreclr/hw-clr-profiler.h"

#include <string.h>

#define MAX_NAME_LENGTH 64

static const HwClrChar names[HW_CLR_N_PROVIDERS][MAX_NAME_LENGTH] = {
  [HW_CLR_PROVIDER_RUNTIME] = u"Microsoft-Windows-DotNETRuntime",
  [HW_CLR_PROVIDER_TASKS] = u"System.Threading.Tasks.TplEventSource",
};

static HwClrProviderConfig asked[HW_CLR_N_PROVIDERS];
static uintptr_t handles[HW_CLR_N_PROVIDERS];
static uint64_t session;
static bool is_abandoned;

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
stop (void)
{
  uint64_t ending = __atomic_exchange_n (&session, 0, __ATOMIC_SEQ_CST);

  if (ending != 0 && !hw_clr_has_shut_down ())
    HW_CLR (EventPipeStopSession, ending);
}

static void *
run_stopper (void *unused)
{
  stop ();
  return NULL;
}

/* A program that runs on should not go on paying for events. To stop a session waits for those that
 * are being delivered, so it takes another thread. */
void
hw_clr_pipe_abandon (void)
{
  pthread_t stopper;

  if (!__atomic_exchange_n (&is_abandoned, true, __ATOMIC_SEQ_CST) &&
      hw_clr_start_thread (run_stopper, &stopper))
    pthread_detach (stopper);
}

static void
notify (HwNotice notice, uint32_t detail)
{
  const HwLink *link = hw_link_get ();

  if (link != NULL)
    hw_link_notice (link, notice, detail);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  static const HwClrGuid info12 = {
    0x27b24ccd, 0x1cb1, 0x47c5, { 0x96, 0xee, 0x98, 0x19, 0x0d, 0xc3, 0x09, 0x59 }
  };
  bool is_asked = false;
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

static void
started (void)
{
  HwClrProviderConfig providers[HW_CLR_N_PROVIDERS];
  uint32_t n_providers = 0;
  HwClrResult result;

  for (HwClrProvider provider = 0; provider < HW_CLR_N_PROVIDERS; provider++) {
    if (asked[provider].name != NULL)
      providers[n_providers++] = asked[provider];
  }
  result = HW_CLR (EventPipeStartSession, n_providers, providers, false, &session);
  if (result < 0)
    notify (HW_NOTICE_NO_EVENT_PIPE, (uint32_t) result);
}

const HwClrPart hw_clr_pipe_part = { .start = start, .started = started, .stop = stop };
