/* Compilation, exceptions, loading and transitions, as events. */

#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-events.h"
#include "agent/managed/hw-numbers.h"

#include <limits.h>
#include <string.h>

#define TRANSITION_CALL 0

static void
on_begin (HwClrId subject)
{
  hw_events_open ((const void *) subject);
}

/* Returns whether @event, which ends now, is wanted. Naming it is then not part of its time. */
static bool
end_span (HwEvent *event, HwEvents category, HwClrId subject)
{
  *event = (HwEvent){ category, hw_events_close ((const void *) subject), hw_events_now () };
  return hw_events_are_wanted (category);
}

static void
on_jit_started (HwClrId function)
{
  hw_events_set_work (HW_SAMPLE_COMPILING, hw_events_are_wanted (HW_EVENTS_JIT));
  on_begin (function);
}

static void
on_jit_finished (HwClrId function, HwClrResult status)
{
  HwEvent event;

  hw_events_set_work (HW_SAMPLE_COMPILING, false);
  if (end_span (&event, HW_EVENTS_JIT, function) && status >= 0) {
    event.method = hw_clr_announce_function (function);
    hw_events_send (&event);
  }
}

static void
on_exception_thrown (HwClrId object)
{
  HwClrId class = 0;

  /* A compilation that fails has no other end. */
  hw_events_set_work (HW_SAMPLE_COMPILING, false);
  if (hw_events_are_wanted (HW_EVENTS_EXCEPTIONS) &&
      HW_CLR (GetClassFromObject, object, &class) >= 0)
    hw_events_send (&(HwEvent){ HW_EVENTS_EXCEPTIONS, .type = hw_clr_announce_class (class),
                                .with_stack = true });
}

/* A path goes into the detail, and only its last part into the name. */
static void
send_load (const char *action, const HwClrChar *wide, HwEvent event)
{
  char subject[HW_CLR_NAME_LENGTH], name[2 * HW_CLR_NAME_LENGTH];
  size_t length = hw_clr_convert_text (wide, HW_CLR_NAME_LENGTH, subject, sizeof subject);
  size_t action_length = hw_text_length (action);
  size_t last = length;

  while (last > 0 && subject[last - 1] != '/')
    last--;
  memcpy (name, action, action_length);
  memcpy (name + action_length, subject + last, length - last + 1);
  event.name = name;
  event.detail = last > 0 ? subject : NULL;
  hw_events_send (&event);
}

static void
on_domain_created (HwClrId domain, HwClrResult status)
{
  HwClrChar wide[HW_CLR_NAME_LENGTH] = { 0 };
  uint32_t length;
  HwEvent event;

  if (end_span (&event, HW_EVENTS_LOADS, domain) && status >= 0) {
    HW_CLR (GetAppDomainInfo, domain, HW_CLR_NAME_LENGTH, &length, wide, NULL);
    send_load ("Load domain ", wide, event);
  }
}

static void
send_assembly (const char *action, HwClrId assembly, HwClrResult status)
{
  HwClrChar wide[HW_CLR_NAME_LENGTH] = { 0 };
  uint32_t length;
  HwEvent event;

  if (end_span (&event, HW_EVENTS_LOADS, assembly) && status >= 0) {
    HW_CLR (GetAssemblyInfo, assembly, HW_CLR_NAME_LENGTH, &length, wide, NULL, NULL);
    send_load (action, wide, event);
  }
}

/* The runtime gives no part of a path that does not fit. Of a long one, only the name is sent. */
static void
send_module (const char *action, HwClrId module, HwClrResult status)
{
  HwClrChar wide[PATH_MAX] = { 0 };
  const HwClrChar *subject = wide;
  uint32_t length = 0;
  HwEvent event;

  if (end_span (&event, HW_EVENTS_LOADS, module) && status >= 0) {
    HW_CLR (GetModuleInfo2, module, NULL, PATH_MAX, &length, wide, NULL, NULL);
    for (size_t i = 0; length > HW_CLR_NAME_LENGTH && wide[i] != 0; i++) {
      if (wide[i] == '/')
        subject = &wide[i + 1];
    }
    send_load (action, subject, event);
  }
}

static void
on_assembly_loaded (HwClrId assembly, HwClrResult status)
{
  send_assembly ("Load assembly ", assembly, status);
}

/* Names are read as an unloading begins, since they are gone when it ends. */
static void
on_assembly_unloading (HwClrId assembly)
{
  send_assembly ("Unload assembly ", assembly, 0);
}

static void
on_module_loaded (HwClrId module, HwClrResult status)
{
  send_module ("Load module ", module, status);
}

static void
on_module_unloading (HwClrId module)
{
  send_module ("Unload module ", module, 0);
}

static void
on_class_loaded (HwClrId class, HwClrResult status)
{
  HwEvent event;

  if (end_span (&event, HW_EVENTS_CLASSES, class) && status >= 0) {
    event.type = hw_clr_announce_class (class);
    hw_numbers_keep (HW_MANAGED_LOADED, class, event.type);
    hw_events_send (&event);
  }
}

/* A generic type can outlive the modules of its definition and its arguments, and to ask about
 * those then is fatal. So it has the name that it was loaded with, if that was reported. */
static void
on_class_unloading (HwClrId class)
{
  HwEvent event = { HW_EVENTS_CLASSES, .name = "Generic type", .detail = "Unloaded" };
  uint32_t token, n_arguments = 0;
  HwClrId module, parent;

  event.type = hw_managed_find (HW_MANAGED_LOADED, class);
  hw_managed_forget (HW_MANAGED_LOADED, class);
  if (event.type == 0 &&
      HW_CLR (GetClassIDInfo2, class, &module, &token, &parent, 0, &n_arguments, NULL) >= 0 &&
      n_arguments == 0)
    event.type = hw_clr_announce_class (class);
  hw_events_send (&event);
}

/* A call one way comes back as a return the other way. Calls through pointers have no function. */
static void
cross (HwClrId function, uint32_t reason, const char *direction)
{
  HwEvent event;

  if (reason == TRANSITION_CALL) {
    on_begin (function);
  } else if (end_span (&event, HW_EVENTS_TRANSITIONS, function)) {
    event.method = hw_clr_announce_function (function);
    event.name = "Function pointer";
    event.detail = direction;
    hw_events_send (&event);
  }
}

static void
on_unmanaged_to_managed (HwClrId function, uint32_t reason)
{
  cross (function, reason, "Managed to native");
}

static void
on_managed_to_unmanaged (HwClrId function, uint32_t reason)
{
  cross (function, reason, "Native to managed");
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  static const struct {
    HwEvents events;
    uint64_t mask;
  } needs[] = {
    { HW_EVENTS_JIT, HW_CLR_MONITOR_JIT_COMPILATION | HW_CLR_MONITOR_EXCEPTIONS },
    { HW_EVENTS_EXCEPTIONS, HW_CLR_MONITOR_EXCEPTIONS },
    { HW_EVENTS_LOADS, HW_CLR_MONITOR_APPDOMAIN_LOADS | HW_CLR_MONITOR_ASSEMBLY_LOADS |
                           HW_CLR_MONITOR_MODULE_LOADS },
    { HW_EVENTS_CLASSES, HW_CLR_MONITOR_CLASS_LOADS },
    { HW_EVENTS_TRANSITIONS, HW_CLR_MONITOR_CODE_TRANSITIONS },
  };

  for (size_t i = 0; i < sizeof needs / sizeof *needs; i++) {
    if ((settings->events & needs[i].events) != 0)
      *mask |= needs[i].mask;
  }
  return settings->events != 0;
}

const HwClrPart hw_clr_events_part = {
  .start = start,
  .domain_creation_started = on_begin,
  .domain_creation_finished = on_domain_created,
  .assembly_load_started = on_begin,
  .assembly_load_finished = on_assembly_loaded,
  .assembly_unload_started = on_assembly_unloading,
  .module_load_started = on_begin,
  .module_load_finished = on_module_loaded,
  .module_unload_started = on_module_unloading,
  .class_load_started = on_begin,
  .class_load_finished = on_class_loaded,
  .class_unload_started = on_class_unloading,
  .jit_started = on_jit_started,
  .jit_finished = on_jit_finished,
  .dynamic_jit_started = on_jit_started,
  .dynamic_jit_finished = on_jit_finished,
  .unmanaged_to_managed = on_unmanaged_to_managed,
  .managed_to_unmanaged = on_managed_to_unmanaged,
  .exception_thrown = on_exception_thrown,
};
