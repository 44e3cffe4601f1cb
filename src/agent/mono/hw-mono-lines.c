/* The coverage of lines. Mono keeps the counters, and only its own threads may read them, so they
 * are copied into nodes when an assembly is about to go, and when the runtime shuts down. */

#include "agent/calls/hw-managed-calls.h"
#include "agent/calls/hw-tracer.h"
#include "agent/managed/hw-numbers.h"
#include "agent/mono/hw-mono-names.h"
#include "agent/mono/hw-mono.h"

#include <sys/mman.h>

#define TABLE_METHOD_DEF 0x06
/* Address space only. Past this many methods, lines are not counted. */
#define MAX_METHODS ((size_t) 1 << 20)
#define MAX_IMAGES 4096
#define N_RECENT_LINES 4096

/* MonoProfilerCoverageData */
typedef struct {
  MonoMethod *method;
  uint32_t il_offset;
  uint32_t counter;
  const char *file_name;
  uint32_t line;
  uint32_t column;
} Point;

typedef struct {
  MonoMethod *method; /* NULL once it may have been freed */
  uint32_t number;
} Method;

typedef struct {
  uint32_t method;
  uint32_t line;
  uint32_t il_offset; /* the first on that line */
} Line;

static struct {
  int32_t (*enable) (void);
  int32_t (*read) (MonoProfilerHandle, MonoMethod *, void (*) (MonoProfiler *, const Point *));
  MonoMethod *(*get_method) (MonoImage *, uint32_t token, MonoClass *);
  int (*count_rows) (MonoImage *, int table);
} api;

static MonoProfilerHandle own_handle;
static Method *methods;
static size_t n_methods;
static MonoImage *images[MAX_IMAGES];
static size_t n_images;
static bool has_shut_down;

/* These belong to the thread that has set `copying`. */
static bool copying;
static HwCallTable table;
static Line recent_lines[N_RECENT_LINES];
static uint32_t current_method;

/* Mono may ask twice about a method. */
static int32_t
choose (MonoProfiler *profiler, MonoMethod *method)
{
  uint32_t number;
  size_t row;

  if (!hw_mono_is_counted (method) || (number = hw_mono_announce_method (method)) == 0)
    return false;
  if (hw_managed_find (HW_MANAGED_COVERED, (uintptr_t) method) != 0)
    return true;

  row = __atomic_fetch_add (&n_methods, 1, __ATOMIC_RELAXED);
  if (row >= MAX_METHODS)
    return false;
  methods[row].number = number;
  __atomic_store_n (&methods[row].method, method, __ATOMIC_RELEASE);
  hw_numbers_keep (HW_MANAGED_COVERED, (uintptr_t) method, row + 1);
  return true;
}

static void
on_assembly_loaded (MonoProfiler *profiler, MonoAssembly *assembly)
{
  MonoImage *image = hw_mono.assembly_get_image (assembly);
  const char *path = hw_mono.image_get_filename (image);
  size_t row;

  if (path == NULL || !hw_calls_want_assembly (path))
    return;
  row = __atomic_fetch_add (&n_images, 1, __ATOMIC_RELAXED);
  if (row < MAX_IMAGES)
    __atomic_store_n (&images[row], image, __ATOMIC_RELEASE);
}

/* A line has run as often as its busiest statement. */
static void
copy_point (MonoProfiler *profiler, const Point *point)
{
  Line *line = &recent_lines[point->line % N_RECENT_LINES];
  HwFrameWord word;
  HwCallNode *node;
  uint32_t index;

  if (point->file_name == NULL || point->line == 0 || point->il_offset >= UINT16_MAX)
    return;
  if (line->method != current_method || line->line != point->line)
    *line = (Line){ current_method, point->line, point->il_offset };

  word = hw_method_word (current_method, (int32_t) line->il_offset);
  index = hw_call_table_probe (&table, 0, word)->node;
  node = &table.area->nodes[index != 0 ? index : hw_call_table_add (&table, 0, word, 1)];
  if (node->calls < point->counter)
    __atomic_store_n (&node->calls, point->counter, __ATOMIC_RELAXED);
}

static void
copy_method (MonoMethod *method, uint32_t number)
{
  current_method = number;
  if (number != 0)
    api.read (own_handle, method, copy_point);
}

static void
copy_methods_never_run (MonoImage *image)
{
  for (int row = 1; row <= api.count_rows (image, TABLE_METHOD_DEF); row++) {
    MonoMethod *method = api.get_method (image, TABLE_METHOD_DEF << 24 | row, NULL);

    if (method != NULL && hw_managed_find (HW_MANAGED_COVERED, (uintptr_t) method) == 0)
      copy_method (method, hw_mono_announce_method (method));
  }
}

/* An instance of a generic method may be freed with any assembly that its arguments come from. */
static bool
may_go_with (MonoMethod *method, MonoImage *going)
{
  MonoImage *image = hw_mono.class_get_image (hw_mono.method_get_class (method));

  return image == going ||
         api.get_method (image, hw_mono.method_get_token (method), NULL) != method;
}

/* It does not wait, since the other thread may have been stopped for a collection. */
static bool
begin_copying (void)
{
  const HwLink *link = hw_link_get ();

  return link != NULL && !__atomic_exchange_n (&copying, true, __ATOMIC_ACQUIRE) &&
         (table.edges != NULL || hw_call_table_init (&table, link));
}

static void
end_copying (void)
{
  __atomic_store_n (&copying, false, __ATOMIC_RELEASE);
}

/* Compiling a method for another domain starts its counters again, so those get a new number. */
static void
on_jit_begin (MonoProfiler *profiler, MonoMethod *method)
{
  uint32_t row = hw_managed_find (HW_MANAGED_COVERED, (uintptr_t) method);

  if (row == 0 || !begin_copying ())
    return;

  copy_method (method, methods[row - 1].number);
  hw_managed_forget (HW_MANAGED_METHOD, (uintptr_t) method);
  methods[row - 1].number = hw_mono_announce_method (method);
  end_copying ();
}

/* Copies the counts of what goes with @going, and forgets those methods whether or not it
 * @may_copy, since they are about to be freed. With NULL it copies all, and keeps the methods. */
static void
copy_lines (MonoImage *going, bool may_copy)
{
  for (size_t i = 0; i < __atomic_load_n (&n_images, __ATOMIC_RELAXED) && i < MAX_IMAGES; i++) {
    MonoImage *image = __atomic_load_n (&images[i], __ATOMIC_ACQUIRE);

    if (image == NULL || (going != NULL && image != going))
      continue;
    if (may_copy)
      copy_methods_never_run (image);
    __atomic_store_n (&images[i], NULL, __ATOMIC_RELEASE);
  }

  for (size_t i = 0; i < __atomic_load_n (&n_methods, __ATOMIC_RELAXED) && i < MAX_METHODS; i++) {
    MonoMethod *method = __atomic_load_n (&methods[i].method, __ATOMIC_ACQUIRE);

    if (method == NULL || (going != NULL && !may_go_with (method, going)))
      continue;
    if (may_copy)
      copy_method (method, methods[i].number);
    if (going != NULL) {
      __atomic_store_n (&methods[i].method, NULL, __ATOMIC_RELEASE);
      hw_managed_forget (HW_MANAGED_COVERED, (uintptr_t) method);
    }
  }
}

static void
on_assembly_unloading (MonoProfiler *profiler, MonoAssembly *assembly)
{
  bool may_copy;

  if (__atomic_load_n (&has_shut_down, __ATOMIC_ACQUIRE))
    return;
  may_copy = begin_copying ();
  copy_lines (hw_mono.assembly_get_image (assembly), may_copy);
  if (may_copy)
    end_copying ();
}

static void
on_shutdown_begin (MonoProfiler *profiler)
{
  if (begin_copying ()) {
    copy_lines (NULL, true);
    end_copying ();
  }
}

/* The last finalizers have run since the shutdown began. */
static void
on_shutdown_end (MonoProfiler *profiler)
{
  on_shutdown_begin (profiler);
  __atomic_store_n (&has_shut_down, true, __ATOMIC_RELEASE);
}

void
hw_mono_lines_start (MonoProfilerHandle handle, const HwLink *link)
{
  if (!hw_tracing.flat)
    return;

  api.enable = hw_mono_find ("mono_profiler_enable_coverage");
  api.read = hw_mono_find ("mono_profiler_get_coverage_data");
  api.get_method = hw_mono_find ("mono_get_method");
  api.count_rows = hw_mono_find ("mono_image_get_table_rows");
  methods = hw_map (NULL, MAX_METHODS * sizeof *methods, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (api.enable == NULL || api.read == NULL || api.get_method == NULL || api.count_rows == NULL ||
      methods == NULL || !api.enable ())
    return;

  own_handle = handle;
  hw_mono_on (handle, coverage_filter, choose);
  hw_mono_on (handle, jit_begin, on_jit_begin);
  hw_mono_on (handle, assembly_loaded, on_assembly_loaded);
  hw_mono_on (handle, assembly_unloading, on_assembly_unloading);
  hw_mono_on (handle, runtime_shutdown_begin, on_shutdown_begin);
  hw_mono_on (handle, runtime_shutdown_end, on_shutdown_end);
}
