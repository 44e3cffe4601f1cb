/* Tells ThreadSanitizer how GLib orders threads, which it cannot see in a library built without it.
 * The linker sends the engine's calls here; see meson.build. */

#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define WRAP(name)                                                                                 \
  __typeof__ (name) __real_##name;                                                                 \
  __typeof__ (name) __wrap_##name

WRAP (g_mutex_lock);
WRAP (g_mutex_unlock);
WRAP (g_async_queue_push);
WRAP (g_async_queue_try_pop);
WRAP (g_async_queue_timeout_pop);
WRAP (g_thread_pool_new);
WRAP (g_thread_pool_push);
WRAP (g_atomic_rc_box_release_full);
WRAP (g_once_init_enter);
WRAP (g_once_init_leave);

const char *__tsan_default_suppressions (void);

typedef struct {
  GFunc func;
  gpointer data;
} Worker;

static __thread GDestroyNotify clear_box;

/* A pool's queue is wholly inside GLib. */
const char *
__tsan_default_suppressions (void)
{
  return "race:g_queue_pop_tail\n";
}

void
__wrap_g_mutex_lock (GMutex *mutex)
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

void
__wrap_g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

static gpointer
receive (gpointer item)
{
  if (item != NULL)
    __tsan_acquire (item);
  return item;
}

void
__wrap_g_async_queue_push (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (item);
  __real_g_async_queue_push (queue, item);
}

gpointer
__wrap_g_async_queue_try_pop (GAsyncQueue *queue)
{
  return receive (__real_g_async_queue_try_pop (queue));
}

gpointer
__wrap_g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  return receive (__real_g_async_queue_timeout_pop (queue, timeout));
}

static void
work (gpointer item, gpointer data)
{
  const Worker *worker = data;

  receive (item);
  worker->func (item, worker->data);
}

/* The Worker is never freed, since a pool's threads may outlast it. */
GThreadPool *
__wrap_g_thread_pool_new (GFunc func, gpointer data, int n_threads, gboolean exclusive,
                          GError **error)
{
  return __real_g_thread_pool_new (work, g_memdup2 (&(Worker){ func, data }, sizeof (Worker)),
                                   n_threads, exclusive, error);
}

gboolean
__wrap_g_thread_pool_push (GThreadPool *pool, gpointer item, GError **error)
{
  __tsan_release (item);
  return __real_g_thread_pool_push (pool, item, error);
}

static void
clear_last (gpointer box)
{
  receive (box);
  if (clear_box != NULL)
    clear_box (box);
}

void
__wrap_g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  clear_box = clear;
  __tsan_release (box);
  __real_g_atomic_rc_box_release_full (box, clear_last);
}

gboolean
__wrap_g_once_init_enter (volatile void *location)
{
  gboolean is_first = __real_g_once_init_enter (location);

  receive ((gpointer) location);
  return is_first;
}

void
__wrap_g_once_init_leave (volatile void *location, gsize value)
{
  __tsan_release ((gpointer) location);
  __real_g_once_init_leave (location, value);
}
