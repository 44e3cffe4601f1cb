#include "engine/process/hw-perf-map.h"

#include "engine/process/hw-address-tree.h"
#include "engine/process/hw-jit-names.h"

#define MAX_LINE 4096
#define MAX_FILE_SIZE (512L << 20)
#define MAX_ENTRIES (4 << 20)
#define MAX_CODE_SIZE (256 << 20)

typedef struct {
  guint64 start;
  guint64 size;
  char name[];
} Entry;

struct _HwPerfMap {
  FILE *file;
  GTree *entries;
  long n_read;
  char line[MAX_LINE]; /* the start of one whose end has not been read yet */
  gsize length;
  gboolean is_damaged;
  gboolean has_java;
};

HwPerfMap *
hw_perf_map_new (FILE *file)
{
  HwPerfMap *self = g_new0 (HwPerfMap, 1);

  self->file = file;
  self->entries = hw_address_tree_new ();
  return self;
}

void
hw_perf_map_free (HwPerfMap *self)
{
  g_clear_pointer (&self->file, fclose);
  g_tree_unref (self->entries);
  g_free (self);
}

/* Code that has been collected leaves its room to other code. */
static void
remove_inside (HwPerfMap *self, guint64 start, guint64 size)
{
  GTreeNode *node;

  while ((node = g_tree_upper_bound (self->entries, &start)) != NULL &&
         ((const Entry *) g_tree_node_value (node))->start - start < size)
    g_tree_remove (self->entries, g_tree_node_key (node));
}

static gboolean
take_number (char **text, guint64 *number)
{
  *text += strspn (*text, " \t");
  if (!g_ascii_isxdigit (**text))
    return FALSE;
  *number = g_ascii_strtoull (*text, text, 16);
  return **text == '\0' || g_ascii_isspace (**text);
}

/* A line is "START SIZE NAME", with the numbers in hexadecimal. */
static gboolean
add_line (HwPerfMap *self, char *line)
{
  guint64 start, size;
  const char *name;
  Entry *entry;

  if (*g_strchomp (line) == '\0')
    return TRUE;
  if (!take_number (&line, &start) || !take_number (&line, &size) || size > MAX_CODE_SIZE ||
      start + size < start || g_tree_nnodes (self->entries) >= MAX_ENTRIES)
    return FALSE;
  if (size == 0 || *(name = g_strchug (line)) == '\0')
    return TRUE;

  entry = g_malloc (sizeof *entry + strlen (name) + 1);
  *entry = (Entry){ start, size };
  memcpy (entry->name, name, strlen (name) + 1);
  remove_inside (self, start, size);
  g_tree_replace (self->entries, entry, entry);
  self->has_java = self->has_java || hw_jit_name_is_java (name);
  return TRUE;
}

/* A last line without its end may be half written, and is never taken. */
void
hw_perf_map_read (HwPerfMap *self, gboolean is_final)
{
  int c;

  if (self->file == NULL)
    return;

  clearerr (self->file);
  for (; self->n_read < MAX_FILE_SIZE && (c = getc_unlocked (self->file)) != EOF; self->n_read++) {
    if (c == '\n') {
      self->line[self->length] = '\0';
      self->is_damaged |= strlen (self->line) < self->length || !add_line (self, self->line);
      self->length = 0;
    } else if (self->length < MAX_LINE - 1) {
      self->line[self->length++] = (char) c;
    }
  }
  self->is_damaged |= self->n_read == MAX_FILE_SIZE;
  if (is_final)
    g_clear_pointer (&self->file, fclose);
}

const char *
hw_perf_map_find (HwPerfMap *self, guint64 address)
{
  const Entry *entry = hw_address_tree_find_below (self->entries, address);

  return entry != NULL && address - entry->start < entry->size ? entry->name : NULL;
}

gboolean
hw_perf_map_is_damaged (const HwPerfMap *self)
{
  return self->is_damaged;
}

gboolean
hw_perf_map_has_java (const HwPerfMap *self)
{
  return self->has_java;
}
