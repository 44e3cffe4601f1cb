#include "agent/calls/hw-managed-calls.h"

#include "agent/calls/hw-tracer.h"
#include "wire/hw-code-paths.h"

#define BEGIN() hw_tracer_begin ((uintptr_t) __builtin_dwarf_cfa ())

void
hw_calls_enter (HwFrameWord word, uintptr_t pointer)
{
  HwTracer *self = BEGIN ();
  uintptr_t position;

  if (self == NULL)
    return;

  if (hw_tracing.flat) {
    hw_tracer_count (self, word);
  } else {
    position = pointer != 0 ? hw_tracer_locate (self, pointer) : self->top->position - 1;
    hw_tracer_drop_below (self, position + 1);
    hw_tracer_push (self, word, (HwOpenCall){ .key = word, .position = position });
  }
  hw_tracer_end (self);
}

void
hw_calls_leave (HwFrameWord word, uintptr_t pointer)
{
  HwTracer *self = hw_tracing.flat ? NULL : BEGIN ();
  HwOpenCall *call;

  if (self == NULL)
    return;

  if (pointer != 0) {
    hw_tracer_drop_below (self, hw_tracer_locate (self, pointer));
    call = self->top->key == word ? self->top : NULL;
  } else {
    call = hw_tracer_find_call (self, word);
  }
  if (call != NULL)
    self->top = call - 1;
  hw_tracer_switch (self);
  hw_tracer_end (self);
}

void
hw_calls_unwind_to (HwFrameWord word, bool caught)
{
  HwTracer *self = BEGIN ();
  HwOpenCall *call;

  if (self == NULL)
    return;

  call = hw_tracer_find_call (self, word);
  if (call != NULL) {
    call->unwinding = !caught;
    self->top = call;
    hw_tracer_switch (self);
  }
  hw_tracer_end (self);
}

void
hw_calls_finish_unwinding (void)
{
  HwTracer *self = BEGIN ();

  if (self == NULL)
    return;

  if (self->top->unwinding) {
    self->top--;
    hw_tracer_switch (self);
  }
  hw_tracer_end (self);
}

bool
hw_calls_want_assembly (const char *path)
{
  const HwLink *link = hw_link_get ();

  return link != NULL &&
         ((link->settings.flags & HW_SETTING_OWN_CODE) == 0 || !hw_path_is_managed_library (path));
}
