#include "config.h"

#include "engine/symbols/common/hw-downloads.h"

#include "engine/base/hw-error.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

/* The client asks once a second whether to go on, but that of elfutils 0.192 only after a server
 * has answered. A transfer that does not end after a cancel is left to its time limit. */
#define TIME_TO_GIVE_UP (2 * G_TIME_SPAN_SECOND)
#define TIME_TO_END (5 * G_TIME_SPAN_SECOND)

struct _HwDownloads {
  GMutex lock;
  GCond changed;    /* a transfer has ended, or all were cancelled */
  GQueue transfers; /* the oldest first */
  gboolean cancelled;
};

/* Counted, since it may outlast whoever asked. */
typedef struct {
  HwDownloads *downloads;
  char *name;
  char *build_id;
  char *cache;
  gint64 received;
  gint64 size;
  gboolean has_ended;
  int result; /* 0 with a path, or a negative error number */
  char *path;
} Transfer;

/* Loaded on demand: it brings curl and TLS with it, which would slow every start. */
static struct {
  void *(*begin) (void);
  void (*end) (void *client);
  int (*find_debuginfo) (void *client, const guchar *build_id, int length, char **path);
  void (*set_progressfn) (void *client, int (*progress) (void *client, long done, long whole));
  void (*set_user_data) (void *client, void *data);
  void *(*get_user_data) (void *client);
  const char *(*get_url) (void *client);
} library;

static gpointer
load_library (gpointer unused)
{
  void *handle = dlopen ("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);

#define LOAD(name) ((library.name = dlsym (handle, "debuginfod_" #name)) != NULL)
  return GINT_TO_POINTER (handle != NULL && LOAD (begin) && LOAD (end) && LOAD (find_debuginfo) &&
                          LOAD (set_progressfn) && LOAD (set_user_data) && LOAD (get_user_data) &&
                          LOAD (get_url));
#undef LOAD
}

gboolean
hw_downloads_check (GError **error)
{
  static GOnce loaded = G_ONCE_INIT;
  const char *urls = g_getenv ("DEBUGINFOD_URLS");
  const char *problem = NULL;

  if (g_once (&loaded, load_library, NULL) == NULL)
    problem = _ ("Downloading debug information needs libdebuginfod, which is not installed.");
  else if (urls == NULL || urls[strspn (urls, " ")] == '\0')
    problem = _ (
        "No server for debug information is set. Put your distribution’s in DEBUGINFOD_URLS, and start Hotwick again.");

  if (problem != NULL)
    g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED, problem);
  return problem == NULL;
}

HwDownloads *
hw_downloads_new (void)
{
  HwDownloads *self = g_atomic_rc_box_new0 (HwDownloads);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

HwDownloads *
hw_downloads_ref (HwDownloads *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  HwDownloads *self = data;

  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
}

void
hw_downloads_unref (HwDownloads *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static int
note_progress (void *client, long done, long whole)
{
  Transfer *transfer = library.get_user_data (client);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&transfer->downloads->lock);

  /* Until a server has answered, the numbers count rounds of waiting, or files in the cache. */
  if (library.get_url (client) != NULL && whole > 0) {
    transfer->received = done;
    transfer->size = whole;
  }
  return transfer->downloads->cancelled;
}

/* Returns a descriptor, or a negative error number. */
static gpointer
ask_servers (gpointer data)
{
  void *client = library.begin ();
  Transfer *transfer = data;
  int result;

  if (client == NULL)
    return GINT_TO_POINTER (-ENOMEM);
  library.set_user_data (client, transfer);
  library.set_progressfn (client, note_progress);
  result = library.find_debuginfo (client, (const guchar *) transfer->build_id, 0, &transfer->path);
  library.end (client);
  return GINT_TO_POINTER (result);
}

static gboolean
enlist (HwDownloads *self, Transfer *transfer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->cancelled)
    g_queue_push_tail (&self->transfers, transfer);
  return !self->cancelled;
}

static char *
dup_cache_path (void)
{
  const char *chosen = g_getenv ("DEBUGINFOD_CACHE_PATH");

  return chosen != NULL ? g_strdup (chosen)
                        : g_build_filename (g_get_user_cache_dir (), "debuginfod_client", NULL);
}

/* The client of elfutils 0.188 takes a cancel to mean that no server has the file, and notes that
 * with an empty one, so that nobody asks again for ten minutes. */
static void
forget_miss (const char *cache, const char *build_id)
{
  g_autofree char *path = g_build_filename (cache, build_id, "debuginfo", NULL);
  struct stat info;

  if (lstat (path, &info) == 0 && info.st_size == 0)
    unlink (path);
}

static void
clear_transfer (gpointer data)
{
  Transfer *transfer = data;

  hw_downloads_unref (transfer->downloads);
  g_free (transfer->name);
  g_free (transfer->build_id);
  g_free (transfer->cache);
  g_free (transfer->path);
}

static void
transfer_unref (Transfer *transfer)
{
  g_atomic_rc_box_release_full (transfer, clear_transfer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Transfer, transfer_unref)

static gpointer
run_transfer (gpointer data)
{
  g_autoptr (Transfer) transfer = data;
  HwDownloads *self = transfer->downloads;
  /* The TLS library keeps state for each thread, and tears itself down at exit. Any other thread
   * could be ending at that very moment, while this one has ended by the time the transfer has. */
  int result = GPOINTER_TO_INT (g_thread_join (g_thread_new ("download", ask_servers, transfer)));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (result >= 0)
    close (result);
  if (self->cancelled)
    forget_miss (transfer->cache, transfer->build_id);
  transfer->result = MIN (result, 0);
  transfer->has_ended = TRUE;
  g_queue_remove (&self->transfers, transfer);
  g_cond_broadcast (&self->changed);
  return NULL;
}

static char *
wait_for_path (HwDownloads *self, Transfer *transfer, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline;

  while (!transfer->has_ended && !self->cancelled)
    g_cond_wait (&self->changed, &self->lock);
  deadline = g_get_monotonic_time () + TIME_TO_GIVE_UP;
  while (!transfer->has_ended && g_cond_wait_until (&self->changed, &self->lock, deadline))
    continue;

  if (transfer->has_ended && transfer->result == 0)
    return g_steal_pointer (&transfer->path);
  if (!self->cancelled && transfer->result != -ENOENT)
    g_set_error_literal (error, G_FILE_ERROR, g_file_error_from_errno (-transfer->result),
                         g_strerror (-transfer->result));
  return NULL;
}

char *
hw_downloads_fetch (HwDownloads *self, const char *name, const char *build_id, GError **error)
{
  g_autoptr (Transfer) transfer = g_atomic_rc_box_new (Transfer);

  *transfer = (Transfer){ hw_downloads_ref (self), g_strdup (name), g_strdup (build_id),
                          dup_cache_path () };
  if (!hw_downloads_check (error) || !enlist (self, transfer))
    return NULL;
  /* Of two clients that make their cache at once, one fails. */
  g_mkdir_with_parents (transfer->cache, 0700);
  g_thread_unref (g_thread_new ("transfer", run_transfer, g_atomic_rc_box_acquire (transfer)));
  return wait_for_path (self, transfer, error);
}

gboolean
hw_downloads_get_current (HwDownloads *self, HwDownload *download)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const Transfer *transfer = self->cancelled ? NULL : g_queue_peek_head (&self->transfers);

  if (transfer != NULL)
    *download =
        (HwDownload){ g_utf8_make_valid (transfer->name, -1), transfer->received, transfer->size };
  return transfer != NULL;
}

void
hw_downloads_cancel (HwDownloads *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->cancelled = TRUE;
  g_cond_broadcast (&self->changed);
}

void
hw_downloads_finish (HwDownloads *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = g_get_monotonic_time () + TIME_TO_END;

  self->cancelled = TRUE;
  g_cond_broadcast (&self->changed);
  while (self->transfers.length > 0 && g_cond_wait_until (&self->changed, &self->lock, deadline))
    continue;
}
