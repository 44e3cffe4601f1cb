#include "config.h"

#include "engine/formats/callgrind/hw-callgrind.h"

#include "engine/formats/callgrind/hw-call-graph.h"
#include "engine/formats/hw-function-files.h"
#include "engine/formats/hw-pairs.h"
#include "engine/formats/hw-units.h"

#include <glib/gi18n.h>
#include <string.h>

#define BLANKS " \t"
#define MAX_POSITIONS 3 /* instr, bb and line */

/* Each kind of name has its own numbering. */
typedef enum {
  NAMES_OBJECT,
  NAMES_FILE,
  NAMES_FUNCTION,
} NameKind;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  HwCallGraph *graph;
  HwFunctionFiles *functions;

  HwPairs name_keys;
  GArray *names; /* HwString for each key */
  GHashTable *long_names;

  GArray *columns; /* guint32: the metric of each cost on a line */
  int exponents[HW_MAX_METRICS];
  guint64 sums[HW_MAX_METRICS]; /* since the last "totals:" line */
  guint n_positions, line_position;
  guint64 positions[MAX_POSITIONS];

  guint32 pid, tid;
  guint32 module, function_file, file, function;
  guint32 callee_module, callee_file, callee;
  gboolean has_callee_module, has_callee_file;
  gboolean in_call; /* the next costs are a call's */
  guint64 n_calls;
  gboolean has_callgrind_header; /* a line that Cachegrind does not write */
  gboolean is_ours;              /* its counts are either made up or also an event */
} Reader;

static gboolean
has_line (const char *head, const char *start)
{
  for (const char *found = head; (found = strstr (found, start)) != NULL; found++) {
    const char *before = found;

    while (before > head && strchr (BLANKS, before[-1]) != NULL)
      before--;
    if (before == head || before[-1] == '\n' || before[-1] == '\r')
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_callgrind_sniff (const char *head, gsize length)
{
  return has_line (head, "# callgrind format") ||
         (has_line (head, "events:") && (has_line (head, "fn=") || has_line (head, "fl=")));
}

/* Decimal, or hexadecimal after "0x". Takes the blanks that follow. */
static gboolean
take_number (const char **text, guint64 *value)
{
  gboolean hexadecimal = (*text)[0] == '0' && g_ascii_tolower ((*text)[1]) == 'x';
  const char *start = *text + (hexadecimal ? 2 : 0), *next = start;
  int base = hexadecimal ? 16 : 10, digit;

  for (*value = 0; (digit = g_ascii_xdigit_value (*next)) >= 0 && digit < base; next++) {
    if (__builtin_mul_overflow (*value, base, value) ||
        __builtin_add_overflow (*value, digit, value))
      return FALSE;
  }
  if (next == start || (*next != '\0' && *next != ' ' && *next != '\t'))
    return FALSE;

  while (*next == ' ' || *next == '\t')
    next++;
  *text = next;
  return TRUE;
}

static gboolean
take_sign (const char **text, char sign)
{
  if (**text != sign || ((*text)[1] != '\0' && (*text)[1] != ' ' && (*text)[1] != '\t'))
    return FALSE;
  *text += 1 + strspn (*text + 1, BLANKS);
  return TRUE;
}

static gboolean
take_position (const char **text, guint64 *position)
{
  char sign = **text;
  guint64 value;

  if (take_sign (text, '*'))
    return TRUE;
  *text += sign == '+' || sign == '-';
  if (!take_number (text, &value))
    return FALSE;

  *position = sign == '+' ? *position + value : sign == '-' ? *position - value : value;
  return TRUE;
}

/* Fills @costs by metric. Cachegrind writes "." for nothing, and Xdebug's memory can shrink. */
static gboolean
parse_costs (Reader *self, const char *text, gint64 *costs)
{
  memset (costs, 0, HW_MAX_METRICS * sizeof *costs);

  for (guint i = 0; *text != '\0'; i++) {
    gboolean negative = *text == '-';
    guint64 value = 0;

    text += negative;
    if (i >= self->columns->len || (!take_sign (&text, '.') && !take_number (&text, &value)) ||
        value > G_MAXINT64)
      return FALSE;
    if (g_array_index (self->columns, guint32, i) != HW_NONE)
      costs[g_array_index (self->columns, guint32, i)] =
          negative ? -(gint64) value : (gint64) value;
  }
  return TRUE;
}

static guint32
find_place (Reader *self, const HwLocation *location, guint32 callee)
{
  guint32 thread =
      hw_import_thread (self->import, self->pid, self->tid != 0 ? self->tid : self->pid);
  const HwFunction *function =
      hw_builder_get (self->builder, HW_TABLE_FUNCTIONS, location->function);
  HwFrame frame = { 0, function->module, hw_builder_intern_location (self->builder, location) };
  guint32 node = hw_call_graph_node (self->graph, thread, location->function);

  return hw_call_graph_entry (self->graph, node, hw_builder_intern_frame (self->builder, &frame),
                              callee != HW_NONE ? hw_call_graph_node (self->graph, thread, callee)
                                                : HW_NONE);
}

static void
count_calls (Reader *self, guint32 call)
{
  HwLocation start = { self->callee, HW_NONE, 0, HW_NONE };

  if (self->n_calls > G_MAXINT64 ||
      !hw_call_graph_count (self->graph, call, find_place (self, &start, HW_NONE),
                            (gint64) self->n_calls))
    hw_import_fail (self->import, _ ("Its calls add up to more than 64 bits can hold."));
}

static guint32
find_entry (Reader *self, gboolean is_call)
{
  guint64 line = self->line_position < MAX_POSITIONS ? self->positions[self->line_position] : 0;
  HwLocation location = { self->function, self->file, line <= G_MAXINT32 ? line : 0, HW_NONE };

  return find_place (self, &location, is_call ? self->callee : HW_NONE);
}

static gboolean
read_costs (Reader *self, const char *text)
{
  gboolean is_call = self->in_call;
  gint64 costs[HW_MAX_METRICS];
  guint32 entry;

  self->in_call = FALSE;
  if (self->columns->len == 0 || self->function == HW_NONE || (is_call && self->callee == HW_NONE))
    return FALSE;
  for (guint i = 0; i < self->n_positions; i++) {
    if (!take_position (&text, &self->positions[i]))
      return FALSE;
  }
  if (!parse_costs (self, text, costs))
    return FALSE;

  entry = find_entry (self, is_call);
  for (guint32 metric = 0; metric < HW_MAX_METRICS; metric++) {
    if (costs[metric] == 0)
      continue;
    if (!hw_call_graph_add (self->graph, entry, metric, costs[metric]))
      hw_import_fail (self->import, _ ("Its costs add up to more than 64 bits can hold."));
    self->sums[metric] += is_call ? 0 : costs[metric];
  }
  if (is_call && self->n_calls > 0 && !self->is_ours)
    count_calls (self, entry);
  if (is_call)
    self->has_callee_module = self->has_callee_file = FALSE;
  return TRUE;
}

/* "(7) name" gives the number 7 a name, and "(7)" uses it. */
static HwString
resolve_name (Reader *self, NameKind kind, const char *text)
{
  gsize n_digits = text[0] == '(' ? strspn (text + 1, "0123456789") : 0;
  const char *name;
  guint32 key;

  if (n_digits == 0 || text[n_digits + 1] != ')')
    return hw_builder_intern_string (self->builder, text, -1);

  key = hw_pairs_intern (&self->name_keys, kind, (guint32) g_ascii_strtoull (text + 1, NULL, 10));
  name = text + n_digits + 2;
  name += strspn (name, BLANKS);
  if (key == self->names->len) {
    g_array_set_size (self->names, key + 1);
    if (name[0] == '\0')
      hw_import_warn (self->import,
                      _ ("Some names are used before they are defined, and show as unknown."));
  }
  if (name[0] != '\0')
    g_array_index (self->names, HwString, key) = hw_builder_intern_string (self->builder, name, -1);
  return g_array_index (self->names, HwString, key);
}

static guint32
resolve_path (Reader *self, NameKind kind, const char *text)
{
  const char *path = hw_import_reuse_name (self->import, resolve_name (self, kind, text));

  if (g_str_equal (path, HW_CALLGRIND_UNKNOWN))
    return HW_NONE;
  return kind == NAMES_FILE ? hw_builder_intern_file (self->builder, path)
                            : hw_import_module (self->import, path, -1, NULL);
}

static void
start_function (Reader *self, HwString name)
{
  self->file = self->function_file;
  self->function = hw_function_files_find (self->functions, self->module, name, self->file);

  /* Cachegrind's "fl=" is the file of the lines that follow, not of their function. */
  if (!self->has_callgrind_header && hw_builder_get_info (self->builder)->command != NULL)
    hw_function_files_declare_source (self->functions, self->function);
  else if (self->file != HW_NONE)
    hw_function_files_declare (self->functions, self->function);
}

static gboolean
read_position_name (Reader *self, const char *key, const char *value)
{
  if (g_str_equal (key, "ob")) {
    self->module = resolve_path (self, NAMES_OBJECT, value);
  } else if (g_str_equal (key, "fl")) {
    self->file = self->function_file = resolve_path (self, NAMES_FILE, value);
  } else if (g_str_equal (key, "fi") || g_str_equal (key, "fe")) {
    self->file = resolve_path (self, NAMES_FILE, value);
  } else if (g_str_equal (key, "fn")) {
    start_function (self, resolve_name (self, NAMES_FUNCTION, value));
  } else if (g_str_equal (key, "cob")) {
    self->callee_module = resolve_path (self, NAMES_OBJECT, value);
    self->has_callee_module = TRUE;
  } else if (g_str_equal (key, "cfi") || g_str_equal (key, "cfl")) {
    self->callee_file = resolve_path (self, NAMES_FILE, value);
    self->has_callee_file = TRUE;
  } else if (g_str_equal (key, "cfn")) {
    self->callee = hw_function_files_find (
        self->functions, self->has_callee_module ? self->callee_module : self->module,
        resolve_name (self, NAMES_FUNCTION, value),
        self->has_callee_file ? self->callee_file : self->file);
  } else if (g_str_equal (key, "calls")) {
    self->in_call = TRUE;
    if (!take_number (&value, &self->n_calls)) {
      self->n_calls = 0;
      return FALSE;
    }
  } else if (g_str_equal (key, "jfi") || g_str_equal (key, "jfn")) {
    /* Jumps cost nothing, but their lines may define a name. */
    resolve_name (self, g_str_equal (key, "jfi") ? NAMES_FILE : NAMES_FUNCTION, value);
  } else {
    return g_str_equal (key, "jump") || g_str_equal (key, "jcnd");
  }
  return TRUE;
}

/* The format has no units, but writers put them in brackets: "Time_(10ns)". */
static HwScale
find_scale (const char *name)
{
  const char *bracket = strrchr (name, '(');
  g_autofree char *unit =
      bracket != NULL ? g_strndup (bracket + 1, strcspn (bracket + 1, ")")) : NULL;

  return hw_scale_parse (unit != NULL ? unit : "");
}

static void
read_events (Reader *self, GStrv words)
{
  g_array_set_size (self->columns, 0);

  for (; *words != NULL; words++) {
    const char *long_name = g_hash_table_lookup (self->long_names, *words);
    HwScale scale = find_scale (long_name != NULL ? long_name : *words);
    guint32 metric;

    if (**words == '\0')
      continue;
    metric = hw_import_metric (self->import, *words, scale.unit);
    if (metric != HW_NONE)
      self->exponents[metric] = scale.exponent;
    g_array_append_val (self->columns, metric);
  }
}

static void
read_positions (Reader *self, GStrv words)
{
  self->n_positions = 0;
  self->line_position = MAX_POSITIONS;

  for (; *words != NULL && self->n_positions < MAX_POSITIONS; words++) {
    if (g_str_equal (*words, "line"))
      self->line_position = self->n_positions;
    self->n_positions += **words != '\0';
  }
}

static void
check_totals (Reader *self, const char *text)
{
  gint64 totals[HW_MAX_METRICS];

  if (parse_costs (self, text, totals) && memcmp (totals, self->sums, sizeof totals) != 0)
    hw_import_warn (self->import,
                    _ ("The file’s costs do not add up to the totals that it states."));
  memset (self->sums, 0, sizeof self->sums);
}

static gboolean
read_header (Reader *self, const char *key, const char *value)
{
  static const char *const without_effect[] = { "version", "part", "desc", "summary", NULL };
  static const char *const in_cachegrind[] = { "desc", "cmd", "events", "summary", NULL };
  g_autofree char *text = g_utf8_make_valid (value, -1);
  g_auto (GStrv) words = g_strsplit_set (text, BLANKS, -1);
  HwInfo *info = hw_builder_get_info (self->builder);

  self->has_callgrind_header |= !g_strv_contains (in_cachegrind, key);
  if (g_str_equal (key, "events")) {
    read_events (self, words);
  } else if (g_str_equal (key, "event")) {
    g_hash_table_insert (self->long_names, g_strndup (text, strcspn (text, BLANKS ":=")),
                         g_strdup (text));
  } else if (g_str_equal (key, "positions")) {
    read_positions (self, words);
  } else if (g_str_equal (key, "pid") || g_str_equal (key, "thread")) {
    *(key[0] == 'p' ? &self->pid : &self->tid) = (guint32) g_ascii_strtoull (value, NULL, 10);
  } else if (g_str_equal (key, "creator")) {
    self->is_ours = g_ascii_strncasecmp (value, "hotwick", strlen ("hotwick")) == 0;
  } else if (g_str_equal (key, "totals")) {
    check_totals (self, value);
  } else if (g_str_equal (key, "cmd")) {
    g_strfreev (info->command);
    info->command = words[0] != NULL ? g_steal_pointer (&words) : NULL;
  } else {
    return g_strv_contains (without_effect, key);
  }
  return TRUE;
}

static gboolean
read_line (Reader *self, const char *text)
{
  char key[sizeof "positions"];
  gsize length = 0;
  const char *value;

  text += strspn (text, BLANKS);
  if (text[0] == '\0' || text[0] == '#')
    return TRUE;
  if (!g_ascii_islower (text[0]))
    return read_costs (self, text);

  for (; g_ascii_islower (text[length]) && length + 1 < sizeof key; length++)
    key[length] = text[length];
  key[length] = '\0';
  if (text[length] != '=' && text[length] != ':')
    return FALSE;

  value = text + length + 1 + strspn (text + length + 1, BLANKS);
  return text[length] == '=' ? read_position_name (self, key, value)
                             : read_header (self, key, value);
}

static void
name_threads (Reader *self)
{
  const HwInfo *info = hw_builder_get_info (self->builder);
  g_autofree char *name = info->command != NULL ? g_path_get_basename (info->command[0]) : NULL;

  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_THREADS); i++)
    hw_import_name_thread (self->import, i, name, -1);
}

HwProfile *
hw_callgrind_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "callgrind");
  g_autoptr (HwCallGraph) graph = hw_call_graph_new (import);
  g_autoptr (HwFunctionFiles) functions = hw_function_files_new (import);
  g_autofree guint32 *becomes = NULL;
  g_autoptr (GArray) names = g_array_new (FALSE, TRUE, sizeof (HwString));
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GHashTable) long_names =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Reader self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .graph = graph,
    .functions = functions,
    .names = names,
    .long_names = long_names,
    .columns = columns,
    .n_positions = 1,
    .module = HW_NONE,
    .function_file = HW_NONE,
    .file = HW_NONE,
    .function = HW_NONE,
    .callee = HW_NONE,
  };
  const char *text;
  gsize length;

  while ((text = hw_input_read_line (input, &length)) != NULL &&
         hw_import_count (import, HW_IMPORT_LINES, 1)) {
    if (G_UNLIKELY (length > HW_MAX_NAME_LENGTH))
      hw_import_refuse (import, HW_LIMIT_NAME_LENGTH);
    else if (!read_line (&self, text))
      hw_import_skip_line (import, hw_input_get_line_number (input), text, length);
  }
  hw_pairs_clear (&self.name_keys);

  becomes = hw_function_files_settle (functions);
  hw_call_graph_merge (graph, becomes);
  name_threads (&self);
  hw_call_graph_unfold (graph, self.exponents, hw_input_get_cancellable (input));
  hw_import_warn (
      import,
      _ ("The stacks are estimates: a callgrind file records callers and callees, not whole stacks. Each function’s self cost is exact, but the total of one in a cycle of calls can be far too low."));
  return hw_import_finish (import, error);
}
