#include "engine/model/hw-function-names.h"

#include "engine/model/hw-method-names.h"

#include <string.h>

#define MAX_QUALIFIER_LENGTH 1024
/* A small file can stand for very many long names. Past these, the rest keep theirs. */
#define MAX_PATH_LENGTH 4096
#define MAX_NAMESAKES (2U * 1000 * 1000)
#define MAX_TOTAL_LENGTH (256U << 20)

typedef struct {
  const char *start;
  gsize length;
} Tail;

typedef struct {
  HwString name, module;
  Tail file;
  guint32 function;
  guint32 line; /* 0 unless one file may have several functions of the name */
} Namesake;

static gboolean
is_separator (char c)
{
  return c == '/' || c == '\\';
}

/* Compilers spell one header in many ways, such as "../sys/a.h" and "./lib/../sys/a.h". */
static Tail
get_tail (const char *path)
{
  gsize length = strnlen (path, MAX_PATH_LENGTH);
  const char *start = path + length - MIN (length, MAX_QUALIFIER_LENGTH);
  const char *up = g_strrstr_len (start, path + length - start, "../");

  if (up != NULL)
    start = up + strlen ("../");
  while (start + 1 < path + length && start[0] == '.' && start[1] == '/')
    start += strlen ("./");
  return (Tail){ start, path + length - start };
}

static char *
qualify (const char *name, Tail file, guint n_parts, guint32 line)
{
  const char *start = file.start + file.length;
  char place[sizeof ":4294967295"] = "";

  while (start > file.start && (!is_separator (start[-1]) || --n_parts > 0))
    start--;
  if (line != 0)
    g_snprintf (place, sizeof place, ":%u", line);
  return g_strdup_printf ("%s (%.*s%s)", name, (int) (file.start + file.length - start), start,
                          place);
}

static gsize
count_common_end (Tail a, Tail b)
{
  gsize n = 0;

  while (n < a.length && n < b.length && a.start[a.length - n - 1] == b.start[b.length - n - 1])
    n++;
  return n;
}

/* From the end, so that paths that end alike are neighbours. */
static int
compare_tails (Tail a, Tail b)
{
  gsize n = a.start == b.start ? a.length : count_common_end (a, b);

  return (n < a.length ? (guchar) a.start[a.length - n - 1] : 0) -
         (n < b.length ? (guchar) b.start[b.length - n - 1] : 0);
}

static int
compare_namesakes (gconstpointer first, gconstpointer second)
{
  const Namesake *a = first, *b = second;

  if (a->name != b->name)
    return a->name < b->name ? -1 : 1;
  if (a->module != b->module)
    return a->module < b->module ? -1 : 1;
  return compare_tails (a->file, b->file);
}

/* Returns how many parts of @self's path tell it from @other's, or 0 if their names do. */
static guint
count_needed_parts (const Namesake *self, const Namesake *other)
{
  guint n_parts = 1;

  if (self->name != other->name || self->module != other->module)
    return 0;
  for (gsize n = count_common_end (self->file, other->file); n > 0; n--)
    n_parts += is_separator (self->file.start[self->file.length - n]);
  return MIN (n_parts, HW_MAX_QUALIFIER_PARTS);
}

static gboolean
is_in_script (const HwFunction *function)
{
  return function->kind >= HW_CODE_PYTHON && function->kind <= HW_CODE_JAVASCRIPT_LIBRARY;
}

static GArray *
list_namesakes (HwBuilder *builder)
{
  guint32 n_files = hw_builder_count (builder, HW_TABLE_FILES);
  g_autofree Tail *tails = g_new (Tail, n_files + 1);
  GArray *list = g_array_new (FALSE, FALSE, sizeof (Namesake));

  for (guint32 i = 0; i < n_files; i++) {
    const HwSourceFile *file = hw_builder_get (builder, HW_TABLE_FILES, i);

    tails[i] = get_tail (hw_builder_get_string (builder, file->path));
  }
  for (guint32 i = 0;
       i < hw_builder_count (builder, HW_TABLE_FUNCTIONS) && list->len < MAX_NAMESAKES; i++) {
    const HwFunction *function = hw_builder_get (builder, HW_TABLE_FUNCTIONS, i);
    const HwModule *module = NULL;
    const HwSourceFile *file;

    /* A method's name has its type, whose parts may lie in several files. */
    if (function->file == HW_NONE || function->kind == HW_CODE_MANAGED ||
        function->kind == HW_CODE_MANAGED_LIBRARY)
      continue;
    file = hw_builder_get (builder, HW_TABLE_FILES, function->file);
    if (function->module != HW_NONE)
      module = hw_builder_get (builder, HW_TABLE_MODULES, function->module);

    /* A script that stands as its own module is only a file. */
    g_array_append_vals (
        list,
        &(Namesake){ function->name,
                     module != NULL && module->path != file->path ? module->name : 0,
                     tails[function->file], i, is_in_script (function) ? function->line : 0 },
        1);
  }
  g_array_sort (list, compare_namesakes);
  return list;
}

void
hw_function_names_qualify (HwBuilder *builder)
{
  g_autoptr (GArray) list = list_namesakes (builder);
  const Namesake *all = (const Namesake *) list->data;
  gsize total_length = 0;

  hw_method_names_qualify (builder);
  /* Coverage lists functions under their files. */
  if (g_strcmp0 (hw_builder_get_info (builder)->mode, "coverage") == 0)
    return;

  for (guint first = 0, end; first < list->len && total_length < MAX_TOTAL_LENGTH; first = end) {
    guint n_parts = first > 0 ? count_needed_parts (&all[first], &all[first - 1]) : 0;
    gboolean has_lines = FALSE;
    HwString name = 0;

    for (end = first + 1; end < list->len && compare_namesakes (&all[first], &all[end]) == 0; end++)
      has_lines |= all[end].line != all[first].line;
    if (end < list->len)
      n_parts = MAX (n_parts, count_needed_parts (&all[first], &all[end]));
    if (n_parts == 0 && !has_lines)
      continue;

    for (guint i = first; i < end && total_length < MAX_TOTAL_LENGTH; i++) {
      if (i == first || has_lines) {
        g_autofree char *text = qualify (hw_builder_get_string (builder, all[i].name), all[i].file,
                                         MAX (n_parts, 1), has_lines ? all[i].line : 0);

        total_length += strlen (text);
        name = hw_builder_intern_string (builder, text, -1);
      }
      ((HwFunction *) hw_builder_edit (builder, HW_TABLE_FUNCTIONS, all[i].function))->name = name;
    }
  }
}

static const char *
get_path (const HwProfile *profile, guint32 function)
{
  guint32 file = profile->functions[function].file;

  return file != HW_NONE ? profile->strings[profile->files[file].path] : "";
}

/* Returns where the qualifier starts whose path ends at @inside, or NULL if that does not fit. */
static const char *
match_path (const char *name, const char *inside, const char *path)
{
  for (const char *part = path + strlen (path);
       part > path && inside > name && inside[-1] == part[-1];) {
    inside--;
    part--;
    if ((part == path || is_separator (part[-1])) && inside > name + 2 && inside[-1] == '(' &&
        inside[-2] == ' ')
      return inside - 2;
  }
  return NULL;
}

/* Returns the length of @name without a qualifier that fits @path. */
static gsize
measure_plain (const char *name, const char *path)
{
  gsize length = strlen (name);
  const char *digits = name + length, *start;

  if (length == 0 || *--digits != ')')
    return length;
  if ((start = match_path (name, digits, path)) != NULL)
    return start - name;

  while (digits > name && g_ascii_isdigit (digits[-1]))
    digits--;
  if (*digits != ')' && digits > name && digits[-1] == ':')
    start = match_path (name, digits - 1, path);
  return start != NULL ? (gsize) (start - name) : length;
}

char *
hw_function_dup_plain_name (const HwProfile *profile, guint32 function)
{
  const char *name = hw_profile_get_function_name (profile, function);

  if (profile->functions[function].plain_name != 0)
    return g_strdup (profile->strings[profile->functions[function].plain_name]);
  return g_strndup (name, measure_plain (name, get_path (profile, function)));
}

gboolean
hw_function_is_qualified (const HwProfile *profile, guint32 function)
{
  const char *name = hw_profile_get_function_name (profile, function);

  return name[measure_plain (name, get_path (profile, function))] != '\0';
}

char *
hw_function_dup_qualified_name (const HwProfile *profile, guint32 function, guint n_parts)
{
  g_autofree char *plain = hw_function_dup_plain_name (profile, function);

  return qualify (plain, get_tail (get_path (profile, function)), n_parts, 0);
}

char *
hw_function_dup_name_without_line (const HwProfile *profile, guint32 function)
{
  const char *name = hw_profile_get_function_name (profile, function);

  if (!hw_function_is_qualified (profile, function) ||
      match_path (name, name + strlen (name) - 1, get_path (profile, function)) != NULL)
    return g_strdup (name);
  return g_strdup_printf ("%.*s)", (int) (strrchr (name, ':') - name), name);
}

/* A name with parameters finds a method that needed none here, but not its lambdas. */
static gboolean
method_answers_to (const HwProfile *profile, const HwFunction *method, const char *name)
{
  const char *plain = profile->strings[method->plain_name];
  gsize length = strlen (plain);

  return strncmp (name, plain, length) == 0 &&
         (name[length] == '\0' ||
          (method->lambda == 0 &&
           g_str_equal (name + length, profile->strings[method->parameters])));
}

gboolean
hw_function_answers_to (const HwProfile *profile, guint32 function, const char *name)
{
  const char *own = hw_profile_get_function_name (profile, function);
  gsize n = 0;

  while (own[n] != '\0' && own[n] == name[n])
    n++;
  if (own[n] == name[n])
    return TRUE;
  if (profile->functions[function].plain_name != 0)
    return method_answers_to (profile, &profile->functions[function], name);
  if (name[n] == '\0')
    return measure_plain (own, get_path (profile, function)) == n;
  return own[n] == '\0' && measure_plain (name, get_path (profile, function)) == n;
}
