/* Collections, exceptions, threads and loading, as events. */

#include "agent/managed/hw-events.h"
#include "agent/mono/hw-mono-names.h"
#include "agent/mono/hw-mono.h"
#include "wire/hw-event-records.h"

/* Of MonoProfilerGCEvent. */
enum {
  GC_START = 0,
  GC_END = 5,
  GC_PRE_STOP_WORLD = 6,
  GC_POST_START_WORLD = 9,
};

/* What happened since the world was stopped, with a bit for each generation. Mono holds a lock. */
static struct {
  uint64_t start;
  uint64_t last_end;
  uint64_t size; /* of the heap, at the start */
  unsigned started;
  unsigned ended;
} pause_so_far;

/* An event is one pause, or the part of it that one collection took. A concurrent collection has
 * two pauses, and counts where it ends. */
static void
send_pause (uint64_t end)
{
  unsigned started = pause_so_far.started, ended = pause_so_far.ended;
  HwEvent event = { HW_EVENTS_GC, pause_so_far.start, end };

  event.name = ended > 1 ? "Generation 1" : ended == 1 ? "Generation 0" : HW_EVENT_OTHER_PAUSE;
  if (ended != 0) {
    event.with_stack = true;
    event.values[HW_EVENT_SIZE_BEFORE] = pause_so_far.size;
    event.values[HW_EVENT_SIZE_AFTER] = pause_so_far.size = hw_mono.gc_get_heap_size ();
  }
  if ((started & ~ended) != 0)
    event.detail = "Starts a concurrent collection";
  else if ((ended & ~started) != 0)
    event.detail = "Ends a concurrent collection";
  hw_events_send (&event);
}

/* Sends the collection that has ended, when there is a second in its pause. */
static void
split_pause (void)
{
  unsigned others = pause_so_far.started & ~pause_so_far.ended;

  pause_so_far.started &= pause_so_far.ended;
  send_pause (pause_so_far.last_end);
  pause_so_far.start = pause_so_far.last_end;
  pause_so_far.started = others;
}

static void
on_gc (MonoProfiler *profiler, unsigned step, uint32_t generation, int32_t is_serial)
{
  unsigned bit = generation == 0 ? 1 : 2;

  if (step == GC_PRE_STOP_WORLD) {
    hw_events_set_work (HW_SAMPLE_COLLECTING, true);
    hw_events_set_pause (true);
    pause_so_far.start = hw_events_now ();
    pause_so_far.size = hw_mono.gc_get_heap_size ();
    pause_so_far.started = pause_so_far.ended = 0;
  } else if (step == GC_START) {
    pause_so_far.started |= bit;
  } else if (step == GC_END) {
    if (pause_so_far.ended != 0)
      split_pause ();
    pause_so_far.ended = bit;
    pause_so_far.last_end = hw_events_now ();
  } else if (step == GC_POST_START_WORLD) {
    hw_events_set_work (HW_SAMPLE_COLLECTING, false);
    hw_events_set_pause (false);
    send_pause (hw_events_now ());
  }
}

static void
on_exception (MonoProfiler *profiler, MonoObject *exception)
{
  if (hw_events_are_wanted (HW_EVENTS_EXCEPTIONS))
    hw_events_send (&(HwEvent){
        .category = HW_EVENTS_EXCEPTIONS,
        .type = hw_mono_announce_class (hw_mono.object_get_class (exception)),
        .with_stack = true,
    });
}

static void
on_thread_started (MonoProfiler *profiler, uintptr_t thread)
{
  hw_events_send (&(HwEvent){ .category = HW_EVENTS_THREADS, .name = "Thread started" });
}

static void
on_thread_stopped (MonoProfiler *profiler, uintptr_t thread)
{
  hw_events_send (&(HwEvent){ .category = HW_EVENTS_THREADS, .name = "Thread ended" });
}

static void
on_begin (MonoProfiler *profiler, void *subject)
{
  hw_events_open (subject);
}

static void
on_failed (MonoProfiler *profiler, void *subject)
{
  hw_events_close (subject);
}

static void
send_load (const char *action, const char *what, const char *path, uint64_t start)
{
  char name[HW_MONO_MAX_NAME] = "";

  hw_mono_append (name, action);
  hw_mono_append (name, what);
  hw_events_send (&(HwEvent){ HW_EVENTS_LOADS, start, .name = name, .detail = path });
}

static void
send_image (const char *action, MonoImage *image, uint64_t start)
{
  if (image != NULL)
    send_load (action, hw_mono.image_get_name (image), hw_mono.image_get_filename (image), start);
}

/* A domain has no name yet when it is reported as loaded. */
static void
on_domain_name (MonoProfiler *profiler, MonoDomain *domain, const char *name)
{
  send_load ("Load domain ", name, NULL, 0);
}

/* Names are read as an unloading begins, since they are gone when it ends. */
static void
on_domain_unloading (MonoProfiler *profiler, MonoDomain *domain)
{
  send_load ("Unload domain ", hw_mono.domain_get_friendly_name (domain), NULL, 0);
}

static void
on_assembly_loaded (MonoProfiler *profiler, MonoAssembly *assembly)
{
  send_image ("Load assembly ", hw_mono.assembly_get_image (assembly), hw_events_close (assembly));
}

static void
on_assembly_unloading (MonoProfiler *profiler, MonoAssembly *assembly)
{
  send_image ("Unload assembly ", hw_mono.assembly_get_image (assembly), 0);
}

static void
on_image_loaded (MonoProfiler *profiler, MonoImage *image)
{
  send_image ("Load module ", image, hw_events_close (image));
}

static void
on_image_unloading (MonoProfiler *profiler, MonoImage *image)
{
  send_image ("Unload module ", image, 0);
}

/* The loader is in the middle of its work, so it is asked for nothing that could load more. */
static void
on_class_loaded (MonoProfiler *profiler, MonoClass *klass)
{
  HwEvent event = { HW_EVENTS_CLASSES, hw_events_close (klass), hw_events_now () };
  char name[HW_MONO_MAX_NAME] = "";

  hw_mono_append (name, hw_mono.class_get_namespace (klass));
  hw_mono_append (name, name[0] != '\0' ? "." : NULL);
  hw_mono_append (name, hw_mono.class_get_name (klass));
  event.name = name;
  event.detail = hw_mono.image_get_name (hw_mono.class_get_image (klass));
  hw_events_send (&event);
}

void
hw_mono_events_start (MonoProfilerHandle handle, const HwLink *link)
{
  if (hw_events_are_wanted (HW_EVENTS_GC))
    hw_mono_on (handle, gc_event, on_gc);
  if (hw_events_are_wanted (HW_EVENTS_EXCEPTIONS))
    hw_mono_on (handle, exception_throw, on_exception);
  if (hw_events_are_wanted (HW_EVENTS_THREADS)) {
    hw_mono_on (handle, thread_started, on_thread_started);
    hw_mono_on (handle, thread_stopped, on_thread_stopped);
  }
  if (hw_events_are_wanted (HW_EVENTS_LOADS)) {
    hw_mono_on (handle, domain_name, on_domain_name);
    hw_mono_on (handle, domain_unloading, on_domain_unloading);
    hw_mono_on (handle, assembly_loading, on_begin);
    hw_mono_on (handle, assembly_loaded, on_assembly_loaded);
    hw_mono_on (handle, assembly_unloading, on_assembly_unloading);
    hw_mono_on (handle, image_loading, on_begin);
    hw_mono_on (handle, image_failed, on_failed);
    hw_mono_on (handle, image_loaded, on_image_loaded);
    hw_mono_on (handle, image_unloading, on_image_unloading);
  }
  if (hw_events_are_wanted (HW_EVENTS_CLASSES)) {
    hw_mono_on (handle, class_loading, on_begin);
    hw_mono_on (handle, class_failed, on_failed);
    hw_mono_on (handle, class_loaded, on_class_loaded);
  }
}
