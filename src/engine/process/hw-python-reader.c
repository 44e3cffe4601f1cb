#include "engine/process/hw-python-reader.h"

#include "engine/linux/hw-procfs.h"
#include "engine/process/hw-python-lines.h"
#include "engine/process/hw-python-threads.h"
#include "engine/process/hw-remote-memory.h"
#include "unwind/python/hw-python-thread-name.h"

#define FIRST_PAUSE_US 2000
#define LONGEST_PAUSE_US 1000000

struct _HwPythonReader {
  HwRemoteMemory remote;
  gint64 next_search;
  gint64 pause;
  guint n_mappings;

  char *path; /* NULL unless there is an interpreter */
  gboolean is_denied;
  gboolean has_own_ids; /* it is in a process namespace */
  HwPython python;
  GHashTable *threads;

  GArray *caught; /* of HwPythonFrame */
  gboolean is_cut;
};

HwPythonReader *
hw_python_reader_new (guint32 pid)
{
  HwPythonReader *self = g_new0 (HwPythonReader, 1);

  hw_remote_memory_init (&self->remote, pid);
  self->pause = FIRST_PAUSE_US;
  self->threads = g_hash_table_new (NULL, NULL);
  self->caught = g_array_new (FALSE, FALSE, sizeof (HwPythonFrame));
  return self;
}

void
hw_python_reader_free (HwPythonReader *self)
{
  hw_remote_memory_clear (&self->remote);
  g_free (self->path);
  g_hash_table_unref (self->threads);
  g_array_unref (self->caught);
  g_free (self);
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void
examine_mapping (HwPythonReader *self, const char *line, const char *program)
{
  const char *path = strchr (line, '/');
  gboolean is_named = path != NULL && hw_python_is_own_file (path);

  if (path == NULL || !(is_named || g_strcmp0 (path, program) == 0) ||
      g_strstr_len (line, path - line, "p 00000000 ") == NULL)
    return;

  if (hw_python_open (&self->python, &self->remote.memory, g_ascii_strtoull (line, NULL, 16)) ||
      (self->is_denied = is_named && self->remote.is_denied))
    self->path = g_strdup (path);
}

gboolean
hw_python_reader_search (HwPythonReader *self, guint32 tid)
{
  guint32 pid = self->remote.task.pid;
  g_autofree char *maps = NULL, *link = NULL, *program = NULL;

  if (self->path != NULL || g_get_monotonic_time () < self->next_search)
    return self->path != NULL;

  maps = hw_procfs_read_maps (pid);
  link = g_strdup_printf ("/proc/%u/exe", tid);
  program = g_file_read_link (link, NULL);
  hw_remote_memory_renew (&self->remote, tid);
  self->is_denied = FALSE;
  for (char *rest = maps; rest != NULL && self->path == NULL;)
    examine_mapping (self, strsep (&rest, "\n"), program);
  hw_remote_memory_renew (&self->remote, tid);

  self->has_own_ids = self->path != NULL && hw_procfs_get_own_pid (pid) != pid;
  self->next_search = g_get_monotonic_time () + self->pause;
  self->pause = MIN (2 * self->pause, LONGEST_PAUSE_US);
  return self->path != NULL;
}

static void
search_soon (HwPythonReader *self)
{
  self->next_search = 0;
  self->pause = FIRST_PAUSE_US;
}

void
hw_python_reader_note_mappings (HwPythonReader *self, guint n_mappings)
{
  if (n_mappings != self->n_mappings)
    search_soon (self);
  self->n_mappings = n_mappings;
}

guint64
hw_python_reader_get_code (const HwPythonReader *self)
{
  return self->python.code;
}

gboolean
hw_python_reader_is_own_lock (const HwPythonReader *self, guint64 address)
{
  return address - self->python.runtime < self->python.runtime_size;
}

void
hw_python_reader_catch (HwPythonReader *self, guint32 tid, guint max_frames)
{
  HwPythonMemory *memory = &self->remote.memory;
  HwPythonFrames frames;
  HwPythonFrame frame;
  guint64 thread;

  hw_remote_memory_renew (&self->remote, tid);
  g_array_set_size (self->caught, 0);
  self->is_cut = FALSE;
  if (self->is_denied || self->python.build != HW_PYTHON_KNOWN)
    return;

  thread = hw_python_find_thread (&self->python, memory, self->threads,
                                  self->has_own_ids ? hw_procfs_get_own_pid (tid) : tid);
  hw_python_frames_init (&frames, &self->python, memory, thread);
  while (hw_python_frames_next (&frames, &frame) &&
         !(self->is_cut = self->caught->len == max_frames))
    g_array_append_val (self->caught, frame);
  self->is_cut |= frames.is_lost;
}

/* Returns where it starts. */
static guint32
append_text (GByteArray *stack, const HwPythonText *text)
{
  guint32 start = stack->len;
  gsize size = hw_python_text_to_utf8 (text, NULL, 0);

  g_byte_array_set_size (stack, start + size);
  hw_python_text_to_utf8 (text, (char *) stack->data + start, size);
  return start;
}

static GByteArray *
begin_stack (HwPythonReader *self, guint32 tid, guint max_frames, HwPythonStackState state)
{
  gsize size = sizeof (HwPythonStack) + max_frames * sizeof (HwPythonStackFrame);
  GByteArray *stack = g_byte_array_set_size (g_byte_array_new (), size);

  memset (stack->data, 0, size);
  *(HwPythonStack *) stack->data = (HwPythonStack){
    .state = self->is_denied ? HW_PYTHON_STACK_DENIED : state,
    .tid = tid,
    .path = size,
    .version = self->python.version,
    .build = self->python.build,
    .code = self->python.code,
  };
  return g_byte_array_append (stack, (const guint8 *) self->path, strlen (self->path) + 1);
}

static HwPythonStack *
get_header (GByteArray *stack)
{
  return (HwPythonStack *) stack->data;
}

static HwPythonStack *
end_stack (GByteArray *stack)
{
  get_header (stack)->size = stack->len;
  return (HwPythonStack *) g_byte_array_free (stack, FALSE);
}

/* @seen maps a code object to the first frame that has it, plus one. */
static gboolean
append_frame (HwPythonReader *self, GByteArray *stack, GHashTable *seen, const HwPythonFrame *frame)
{
  HwPythonMemory *memory = &self->remote.memory;
  guint same = GPOINTER_TO_UINT (g_hash_table_lookup (seen, GSIZE_TO_POINTER (frame->code)));
  HwPythonLines lines = { self->python.version };
  HwPythonStackFrame named;
  HwPythonFrameState state;
  HwPythonCode code;
  guint32 position;

  if (!hw_python_code_read (&code, &self->python, memory, frame->code))
    return FALSE;
  if ((state = hw_python_frame_locate (frame, &self->python, &code, &position)) !=
      HW_PYTHON_FRAME_SHOWN)
    return state == HW_PYTHON_FRAME_HIDDEN;

  if (same != 0) {
    named = get_header (stack)->frames[same - 1];
  } else {
    named.name = append_text (stack, &code.name);
    named.path = append_text (stack, &code.path);
    g_hash_table_insert (seen, GSIZE_TO_POINTER (frame->code),
                         GUINT_TO_POINTER (get_header (stack)->n_frames + 1));
  }
  if (code.table_size > 0 &&
      (lines.bytes = memory->get (memory, code.table, code.table_size)) != NULL)
    lines.size = code.table_size;
  named.first_line = lines.first_line = code.first_line;
  named.line = hw_python_lines_find (&lines, position);
  named.anchor = frame->anchor;
  get_header (stack)->frames[get_header (stack)->n_frames++] = named;
  return TRUE;
}

HwPythonStack *
hw_python_reader_describe (HwPythonReader *self)
{
  const HwPythonFrame *frames = (const HwPythonFrame *) self->caught->data;
  guint32 tid = self->remote.task.tid, n_frames = self->caught->len, n_read = 0;
  GByteArray *stack = begin_stack (self, tid, n_frames, HW_PYTHON_STACK_WHOLE);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  HwPythonMemory *memory = &self->remote.memory;
  HwPythonText name;

  while (n_read < n_frames && append_frame (self, stack, seen, &frames[n_read]))
    n_read++;

  if (self->is_cut || n_read < n_frames) {
    get_header (stack)->state = HW_PYTHON_STACK_CUT;
  } else if (n_frames > 0 &&
             hw_python_find_thread_name (&self->python, memory, &frames[n_frames - 1], &name)) {
    guint32 text = append_text (stack, &name);

    get_header (stack)->thread_name = text;
  }

  /* It may have been unloaded, or have given way to another program. */
  if (n_frames == 0 && !self->is_denied && self->python.build == HW_PYTHON_KNOWN &&
      hw_python_read64 (memory, self->python.code_type + HW_PYTHON_TYPE_NAME) !=
          self->python.code_type_name) {
    g_clear_pointer (&self->path, g_free);
    search_soon (self);
  }
  hw_remote_memory_renew (&self->remote, tid);
  return end_stack (stack);
}

HwPythonStack *
hw_python_reader_miss (HwPythonReader *self, guint32 tid)
{
  return end_stack (begin_stack (self, tid, 0, HW_PYTHON_STACK_MISSED));
}
