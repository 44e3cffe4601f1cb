#include "engine/formats/nettrace/hw-nettrace-code.h"

#include "engine/base/hw-compare.h"
#include "engine/formats/nettrace/hw-nettrace-names.h"
#include "wire/hw-code-paths.h"

/* The runtime keeps this many frames of a stack, the innermost. */
#define RUNTIME_DEPTH 100
#define TOKEN_ROW_MASK 0xffffff
/* Towards the limit on values, a search for an address costs as much as reading this many. */
#define SEARCH_COST 8

typedef struct _Method Method;

/* The methods of one name in one module. */
typedef struct {
  Method *member; /* one that is no state machine */
  guint n_members, n_state_machines, n_used;
} Namesakes;

/* All the tiers and instantiations of one method. */
struct _Method {
  HwNettraceName name;
  Namesakes *namesakes;
  guint32 module, token;
  guint32 function, frame; /* HW_NONE until it is in a stack */
};

/* What an event says of a module, or of a method's machine code. */
typedef struct {
  gint64 time;
  guint64 module_id;
  guint64 start, size;
  guint32 token;
  gboolean is_module;
  const char *texts[3]; /* a module's path; or a method's type, name and signature */
  Method *method;
} Load;

typedef struct {
  guint32 stack;      /* the profile's */
  guint32 generation; /* of the code when that was found */
  guint32 depth;
} Found;

struct _HwNettraceCode {
  HwImport *import;
  HwBuilder *builder;
  const HwNettraceStream *stream;

  GArray *loads; /* Load */
  GStringChunk *texts;
  GHashTable *methods;   /* text → Method */
  GHashTable *namesakes; /* text → Namesakes */
  GPtrArray *used;       /* Method */

  GTree *code; /* Load, none of which overlap */
  guint n_applied;
  guint32 generation; /* grows when an address changes its method */
  Found *found;       /* for each of the stream's stacks */
  GArray *path;
  gboolean has_unknown;
};

static void
free_method (gpointer method)
{
  hw_nettrace_name_clear (&((Method *) method)->name);
  g_free (method);
}

/* Code that overlaps is equal. */
static int
compare_places (gconstpointer first, gconstpointer second)
{
  const Load *a = first, *b = second;

  return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

HwNettraceCode *
hw_nettrace_code_new (HwImport *import, const HwNettraceStream *stream)
{
  HwNettraceCode *self = g_new0 (HwNettraceCode, 1);

  self->import = import;
  self->builder = hw_import_get_builder (import);
  self->stream = stream;
  self->loads = g_array_new (FALSE, FALSE, sizeof (Load));
  self->texts = g_string_chunk_new (1 << 16);
  self->methods = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_method);
  self->namesakes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->used = g_ptr_array_new ();
  self->code = g_tree_new (compare_places);
  self->path = g_array_new (FALSE, FALSE, sizeof (guint32));
  return self;
}

void
hw_nettrace_code_free (HwNettraceCode *self)
{
  g_array_unref (self->loads);
  g_string_chunk_free (self->texts);
  g_hash_table_unref (self->methods);
  g_hash_table_unref (self->namesakes);
  g_ptr_array_unref (self->used);
  g_tree_unref (self->code);
  g_array_unref (self->path);
  g_free (self->found);
  g_free (self);
}

static void
add_load (HwNettraceCode *self, HwNettraceEvent *event, Load *load, guint n_texts)
{
  for (guint i = 0; i < n_texts; i++) {
    g_autofree char *text = hw_nettrace_read_text (&event->payload);

    load->texts[i] = g_string_chunk_insert_const (self->texts, text);
  }
  if (hw_import_count (self->import, HW_IMPORT_DEFINITIONS, 1))
    g_array_append_vals (self->loads, load, 1);
}

void
hw_nettrace_code_add_module (HwNettraceCode *self, HwNettraceEvent *event)
{
  Load load = { event->time, hw_nettrace_read_wide (&event->payload, 8), .is_module = TRUE };

  hw_byte_reader_take (&event->payload, 16); /* the assembly, flags and a spare word */
  add_load (self, event, &load, 1);
}

void
hw_nettrace_code_add_method (HwNettraceCode *self, HwNettraceEvent *event)
{
  Load load = { event->time };

  hw_byte_reader_take (&event->payload, 8); /* the method's id */
  load.module_id = hw_nettrace_read_wide (&event->payload, 8);
  load.start = hw_nettrace_read_wide (&event->payload, 8);
  load.size = hw_byte_reader_read (&event->payload, 4);
  load.token = hw_byte_reader_read (&event->payload, 4);
  hw_byte_reader_take (&event->payload, 4); /* flags */
  if (load.size > 0 && load.start + load.size > load.start)
    add_load (self, event, &load, 3);
}

static guint32
intern_module (HwNettraceCode *self, const char *path)
{
  /* The trace may come from Windows. */
  g_autofree char *slashed = g_strdelimit (g_strdup (path), "\\", '/');
  HwModule module = {
    .name = hw_builder_intern_string (self->builder, hw_path_get_name (slashed), -1),
    .path = hw_builder_intern_string (self->builder, path, -1),
    .kind = hw_path_is_managed_library (slashed) ? HW_CODE_MANAGED_LIBRARY : HW_CODE_MANAGED,
  };

  return module.name != 0 ? hw_builder_intern_module (self->builder, &module) : HW_NONE;
}

static Method *
intern_method (HwNettraceCode *self, const Load *load, guint32 module)
{
  Method new = { .module = module, .token = load->token, .function = HW_NONE, .frame = HW_NONE };
  g_autofree char *shared = NULL, *key = NULL;
  Method *method;

  hw_nettrace_name_init (&new.name, load->texts[0], load->texts[1], load->texts[2]);
  shared = g_strdup_printf ("%u %s", module, new.name.name);
  key = new.name.number != NULL
            ? g_strdup_printf ("%s#%s", shared, new.name.number)
            : g_strdup_printf ("%s%s%u", shared, new.name.parameters, new.token);
  method = g_hash_table_lookup (self->methods, key);
  if (method != NULL) {
    hw_nettrace_name_clear (&new.name);
    return method;
  }

  new.namesakes = g_hash_table_lookup (self->namesakes, shared);
  if (new.namesakes == NULL) {
    new.namesakes = g_new0 (Namesakes, 1);
    g_hash_table_insert (self->namesakes, g_steal_pointer (&shared), new.namesakes);
  }
  method = g_memdup2 (&new, sizeof new);
  g_hash_table_insert (self->methods, g_steal_pointer (&key), method);
  if (g_hash_table_size (self->methods) > HW_MAX_IMPORTED_NAMES)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_NAMES);

  if (new.name.is_state_machine) {
    new.namesakes->n_state_machines++;
  } else {
    new.namesakes->n_members++;
    new.namesakes->member = method;
  }
  return method;
}

static void
place (HwNettraceCode *self, Load *load)
{
  const Load *old;

  if (load->method == NULL)
    return;
  while ((old = g_tree_lookup (self->code, load)) != NULL) {
    self->generation +=
        old->method != load->method || old->start != load->start || old->size != load->size;
    g_tree_remove (self->code, old);
    if (old->start == load->start && old->size == load->size)
      break;
  }
  self->generation += old == NULL;
  g_tree_insert (self->code, load, load);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE (((const Load *) a)->time, ((const Load *) b)->time);
}

/* A trace that began late has no event for a load. So modules and addresses start as the first
 * thing that is ever said of them, which is found by going through the events backwards. */
void
hw_nettrace_code_start (HwNettraceCode *self)
{
  g_autoptr (GHashTable) modules = g_hash_table_new (g_int64_hash, g_int64_equal);
  const HwPairs *stacks = &self->stream->stacks;
  Load *loads;

  g_array_sort (self->loads, compare_times);
  loads = (Load *) (gpointer) self->loads->data;
  for (gint64 i = 1 - (gint64) self->loads->len; i < self->loads->len; i++) {
    Load *load = &loads[ABS (i)];

    if (hw_import_has_failed (self->import))
      return;
    if (load->is_module)
      g_hash_table_insert (modules, &load->module_id,
                           GUINT_TO_POINTER (intern_module (self, load->texts[0]) + 1));
    else if (i >= 0)
      load->method = intern_method (
          self, load, GPOINTER_TO_UINT (g_hash_table_lookup (modules, &load->module_id)) - 1);
  }
  for (guint i = self->loads->len; i-- > 0;)
    place (self, &loads[i]);

  self->generation++;
  self->found = g_new0 (Found, stacks->length + 1);
  for (guint32 i = 0; i < stacks->length; i++) {
    guint32 parent = stacks->pairs[i].first;

    self->found[i].depth = parent != HW_NONE ? self->found[parent].depth + 1 : 1;
  }
}

/* The function is added and not interned, since its name may yet change. */
static guint32
get_frame (HwNettraceCode *self, Method *method)
{
  Namesakes *namesakes = method->namesakes;
  g_autofree char *signature = NULL;
  HwFunction function;
  HwLocation location = { .file = HW_NONE, .caller = HW_NONE };

  /* Where there are overloads, nothing in the trace says whose body a state machine is. */
  if (namesakes->n_members == 1 && namesakes->n_state_machines == 1)
    method = namesakes->member;
  if (method->frame != HW_NONE)
    return method->frame;

  signature =
      g_strconcat (method->name.result, " ", method->name.name, method->name.parameters, NULL);
  function = (HwFunction){
    .name = hw_builder_intern_string (self->builder, method->name.name, -1),
    .signature = hw_builder_intern_string (self->builder, g_strchug (signature), -1),
    .module = method->module,
    .file = HW_NONE,
    .kind = HW_CODE_MANAGED,
  };
  if (method->module != HW_NONE)
    function.kind = hw_import_guess_kind (self->import, function.name, method->module);
  location.function = method->function =
      hw_builder_add (self->builder, HW_TABLE_FUNCTIONS, &function);
  method->frame = hw_builder_intern_frame (
      self->builder,
      &(HwFrame){ 0, method->module, hw_builder_intern_location (self->builder, &location) });
  namesakes->n_used++;
  g_ptr_array_add (self->used, method);
  return method->frame;
}

static guint32
find_frame (HwNettraceCode *self, guint32 address)
{
  const HwPair *halves = &self->stream->addresses.pairs[address];
  Load byte = { .start = (guint64) halves->first << 32 | halves->second, .size = 1 };
  const Load *load = byte.start < G_MAXUINT64 ? g_tree_lookup (self->code, &byte) : NULL;

  if (load != NULL)
    return get_frame (self, load->method);
  self->has_unknown = TRUE;
  return hw_import_named_frame (self->import, HW_NAME_UNKNOWN, -1);
}

gboolean
hw_nettrace_code_is_truncated (HwNettraceCode *self, guint32 stack)
{
  return stack != HW_NONE && self->found[stack].depth == RUNTIME_DEPTH;
}

guint32
hw_nettrace_code_intern_stack (HwNettraceCode *self, guint32 stack, gint64 time)
{
  const HwPair *stacks = self->stream->stacks.pairs;
  guint32 result = HW_NONE;

  for (; self->n_applied < self->loads->len; self->n_applied++) {
    Load *load = &g_array_index (self->loads, Load, self->n_applied);

    if (load->time > time)
      break;
    place (self, load);
  }
  if (stack == HW_NONE)
    return HW_NONE;
  if (self->found[stack].generation == self->generation)
    return self->found[stack].stack;
  if (!hw_import_count (self->import, HW_IMPORT_VALUES,
                        (gsize) self->found[stack].depth * SEARCH_COST))
    return HW_NONE;

  g_array_set_size (self->path, 0);
  for (guint32 at = stack; at != HW_NONE; at = stacks[at].first)
    g_array_append_val (self->path, stacks[at].second);
  if (hw_nettrace_code_is_truncated (self, stack))
    result = hw_builder_intern_stack (self->builder, HW_NONE,
                                      hw_import_named_frame (self->import, HW_NAME_TRUNCATED, -1));
  for (guint i = self->path->len; i-- > 0;)
    result = hw_builder_intern_stack (self->builder, result,
                                      find_frame (self, g_array_index (self->path, guint32, i)));
  self->found[stack].stack = result;
  self->found[stack].generation = self->generation;
  return result;
}

gboolean
hw_nettrace_code_has_unknown (HwNettraceCode *self)
{
  return self->has_unknown;
}

static char *
qualify (const Method *method)
{
  const HwNettraceName *name = &method->name;

  return name->number != NULL ? g_strconcat (name->name, "#", name->number, NULL)
                              : g_strconcat (name->name, name->parameters, NULL);
}

/* Parameters can read alike too, if their types differ only in the namespace. */
void
hw_nettrace_code_finish (HwNettraceCode *self)
{
  g_auto (HwPairs) taken = { 0 };

  for (guint i = 0; i < self->used->len; i++) {
    const Method *method = self->used->pdata[i];
    g_autofree char *text = method->namesakes->n_used > 1 ? qualify (method) : NULL;
    HwString name = hw_builder_intern_string (self->builder, text, -1);

    if (text == NULL)
      continue;
    if (hw_pairs_find (&taken, method->module, name) != HW_NONE) {
      g_autofree char *longer = g_strdup_printf ("%s#%u", text, method->token & TOKEN_ROW_MASK);

      name = hw_builder_intern_string (self->builder, longer, -1);
    }
    hw_pairs_intern (&taken, method->module, name);
    ((HwFunction *) hw_builder_edit (self->builder, HW_TABLE_FUNCTIONS, method->function))->name =
        name;
  }
}
