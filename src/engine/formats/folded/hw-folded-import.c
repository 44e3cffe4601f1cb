#include "engine/formats/folded/hw-folded.h"

#include "engine/formats/hw-import.h"

#include <string.h>

/* A title and warnings take no more lines than this. */
#define MAX_DOUBTFUL_LINES 100

typedef struct {
  const char *names;
  gsize length;
  HwDecimal weight;
} Line;

/* A line above the data that ends in a number but reads like a sentence. */
typedef struct {
  char *text;
  guint64 number;
} Doubtful;

/* One frame of the line before, which ended at @end. */
typedef struct {
  gsize end;
  guint32 stack;
} Level;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  guint32 thread, metric;
  GString *previous;
  Level *levels;
  gsize n_levels, max_levels;
} Reader;

static gboolean
is_blank (char c)
{
  return c == ' ' || c == '\t';
}

static gboolean
split_line (const char *text, gsize length, Line *line)
{
  const char *end = text + length, *number = end;

  while (number > text && !is_blank (number[-1]))
    number--;
  if (number == text || !hw_decimal_parse (number, end - number, &line->weight))
    return FALSE;

  while (text < number && is_blank (*text))
    text++;
  while (number > text && is_blank (number[-1]))
    number--;
  line->names = text;
  line->length = number - text;

  /* A comment has a blank after its sign, unlike a name such as "#private". */
  return text[0] != '#' || !is_blank (text[1]);
}

/* "Samples of run 3" and "Warning: lost 12" would parse, as would a thread called "DOM Worker". */
static gboolean
reads_like_prose (const Line *line)
{
  gsize n_words = 1;
  gboolean has_label = FALSE;

  for (gsize i = 0; i < line->length; i++) {
    if (strchr (";()<>[]", line->names[i]) != NULL)
      return FALSE;
    n_words += is_blank (line->names[i]);
    has_label |= line->names[i] == ':' && is_blank (line->names[i + 1]);
  }
  return n_words >= 3 || has_label;
}

gboolean
hw_folded_sniff (const char *head, gsize length)
{
  gsize n_stacks = 0, n_single = 0, n_other = 0;
  const char *text = head;

  for (gsize size; *text != '\0'; text += size + strspn (text + size, "\r\n")) {
    gsize trimmed = size = strcspn (text, "\r\n");
    gboolean has_callers = memchr (text, ';', size) != NULL;
    Line line;

    while (trimmed > 0 && is_blank (text[trimmed - 1]))
      trimmed--;
    /* A stack can be longer than the head. */
    if (has_callers && size >= HW_SNIFF_SIZE / 2)
      n_stacks++;
    else if (split_line (text, trimmed, &line) && line.length > 0 && !reads_like_prose (&line))
      *(has_callers ? &n_stacks : &n_single) += 1;
    else
      n_other += trimmed > 0 && text[0] != '#';
  }

  /* Some line of most texts ends in a number. */
  if (n_stacks == 0)
    return text == head + length && n_single > 0 && n_single >= n_other;
  return (n_stacks + n_single) * 20 >= n_other && (text == head + length || n_stacks > 1);
}

/* Rust's array types, as in "f<[u8; 32]>", reach us unescaped from some tools. */
static const char *
find_name_end (const char *name, const char *end)
{
  const char *next = name, *counted = name;
  int depth = 0;

  while ((next = memchr (next, ';', end - next)) != NULL) {
    if (next[1] != ' ')
      return next;
    for (; counted < next; counted++)
      depth += (*counted == '[') - (*counted == ']');
    if (depth <= 0)
      return next;
    next++;
  }
  return end;
}

static gsize
count_common_bytes (const char *a, const char *b, gsize length)
{
  gsize i = 0;

  while (i + sizeof (guint64) <= length && memcmp (a + i, b + i, sizeof (guint64)) == 0)
    i += sizeof (guint64);
  while (i < length && a[i] == b[i])
    i++;
  return i;
}

/* Neighbouring lines mostly start alike, and those frames are not looked up again. */
static guint32
intern_names (Reader *self, const Line *line)
{
  const char *name = line->names, *end = name + line->length;
  gsize common =
      count_common_bytes (name, self->previous->str, MIN (line->length, self->previous->len));
  guint32 stack = HW_NONE;

  while (self->n_levels > 0 && self->levels[self->n_levels - 1].end + 1 >= common)
    self->n_levels--;
  if (self->n_levels > 0) {
    stack = self->levels[self->n_levels - 1].stack;
    name += self->levels[self->n_levels - 1].end + 1;
  }

  for (const char *name_end; name < end; name = name_end + 1) {
    name_end = find_name_end (name, end);
    if (name_end == name)
      continue;

    stack = hw_builder_intern_stack (self->builder, stack,
                                     hw_import_named_frame (self->import, name, name_end - name));
    if (self->n_levels == self->max_levels) {
      if (self->n_levels > HW_MAX_STACK_DEPTH) {
        hw_import_refuse (self->import, HW_LIMIT_STACK_DEPTH);
        break;
      }
      self->max_levels = self->max_levels * 2 + 1;
      self->levels = g_renew (Level, self->levels, self->max_levels);
    }
    self->levels[self->n_levels++] = (Level){ name_end - line->names, stack };
  }

  g_string_append_len (g_string_truncate (self->previous, common), line->names + common,
                       (gssize) (line->length - common));
  return stack;
}

static void
add_line (Reader *self, const Line *line)
{
  guint32 sample = hw_import_untimed_sample (self->import, self->thread, intern_names (self, line));

  hw_import_weigh (self->import, sample, self->metric, line->weight);
}

/* Such a line is a stack after all if the data has a function of that name. */
static void
settle_doubtful (Reader *self, const GArray *doubtful)
{
  guint32 n_known = hw_builder_count_strings (self->builder);

  for (guint i = 0; i < doubtful->len; i++) {
    const Doubtful *entry = &g_array_index (doubtful, Doubtful, i);
    Line line;

    if (split_line (entry->text, strlen (entry->text), &line) &&
        hw_builder_intern_string (self->builder, line.names, (gssize) line.length) < n_known)
      add_line (self, &line);
    else
      hw_import_skip_line (self->import, entry->number, entry->text, strlen (entry->text));
    g_free (entry->text);
  }
}

HwProfile *
hw_folded_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "folded");
  g_autoptr (GArray) doubtful = g_array_new (FALSE, FALSE, sizeof (Doubtful));
  g_autoptr (GString) previous = g_string_new (NULL);
  Reader self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .thread = hw_import_thread (import, 0, 0),
    .metric = hw_import_metric (import, "samples", HW_UNIT_COUNT),
    .previous = previous,
  };
  gboolean above_data = TRUE;
  const char *text;
  gsize length;

  while ((text = hw_input_read_line (input, &length)) != NULL &&
         hw_import_count (import, HW_TALLY_LINES, 1)) {
    Line line;

    if (length == 0)
      continue;
    if (!split_line (text, length, &line)) {
      hw_import_skip_line (import, hw_input_get_line_number (input), text, length);
    } else if (above_data && doubtful->len < MAX_DOUBTFUL_LINES && reads_like_prose (&line)) {
      Doubtful entry = { g_strndup (text, length), hw_input_get_line_number (input) };

      g_array_append_val (doubtful, entry);
    } else {
      above_data = FALSE;
      add_line (&self, &line);
    }
  }
  settle_doubtful (&self, doubtful);
  g_free (self.levels);

  return hw_import_finish (import, error);
}
