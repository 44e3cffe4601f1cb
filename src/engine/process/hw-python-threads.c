#include "engine/process/hw-python-threads.h"

#include "unwind/python/hw-python-frames.h"

#define MAX_INTERPRETERS 1024
#define MAX_THREADS 65536
/* In what glibc's pthread_t points to. */
#define HANDLE_SELF 16
#define HANDLE_TID 720

static guint64
follow (const HwPython *python, HwPythonMemory *memory, guint64 from, guint64 offset)
{
  if (python->layout->runtime.is_published)
    offset = hw_python_read64 (memory, python->runtime + offset);
  return hw_python_read64 (memory, from + offset);
}

/* 3.10 does not keep the id, and early releases of 3.11 keep the parent's after a fork. */
static guint32
get_tid (const HwPythonLayout *layout, HwPythonMemory *memory, guint64 thread)
{
  guint64 handle = hw_python_read64 (memory, thread + layout->thread.handle);

  if (layout->minor < 12 && handle != 0 &&
      hw_python_read64 (memory, handle + HANDLE_SELF) == handle)
    return hw_python_read32 (memory, handle + HANDLE_TID);
  return layout->thread.tid != 0 ? hw_python_read32 (memory, thread + layout->thread.tid) : 0;
}

/* Returns the anchor of its innermost frame, a higher number if that is lost, or 0. */
static guint64
get_anchor (const HwPython *python, HwPythonMemory *memory, guint64 thread)
{
  HwPythonFrames frames;
  HwPythonFrame frame;

  hw_python_frames_init (&frames, python, memory, thread);
  if (hw_python_frames_next (&frames, &frame))
    return frame.anchor;
  return frames.is_lost ? G_MAXUINT64 : 0;
}

/* A thread has a state in each interpreter that it has entered, and for a moment that of a thread
 * which it is starting. The one that is in use reaches furthest down the stack. */
guint64
hw_python_find_thread (const HwPython *python, HwPythonMemory *memory, GHashTable *known,
                       guint32 tid)
{
  const HwPythonLayout *layout = python->layout;
  guint64 interpreter = follow (python, memory, python->runtime, layout->runtime.first_interpreter);
  guint64 found = GPOINTER_TO_SIZE (g_hash_table_lookup (known, GUINT_TO_POINTER (tid)));
  guint64 lowest = 0;
  guint n_threads = 0;

  if (found != 0 && interpreter != 0 &&
      follow (python, memory, interpreter, layout->runtime.next_interpreter) == 0 &&
      get_tid (layout, memory, found) == tid && get_anchor (python, memory, found) - 1 < G_MAXINT64)
    return found;

  found = 0;
  g_hash_table_remove_all (known);
  for (guint i = 0; interpreter != 0 && i < MAX_INTERPRETERS; i++) {
    for (guint64 thread = follow (python, memory, interpreter, layout->runtime.first_thread);
         thread != 0 && n_threads++ < MAX_THREADS;
         thread = hw_python_read64 (memory, thread + HW_PYTHON_THREAD_NEXT)) {
      guint32 id = get_tid (layout, memory, thread);
      guint64 anchor = id == tid ? get_anchor (python, memory, thread) : 0;

      g_hash_table_insert (known, GUINT_TO_POINTER (id), GSIZE_TO_POINTER (thread));
      if (anchor != 0 && (found == 0 || anchor < lowest)) {
        found = thread;
        lowest = anchor;
      }
    }
    interpreter = follow (python, memory, interpreter, layout->runtime.next_interpreter);
  }
  return found;
}
