#include "config.h"

#include "engine/store/hw-backup.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-name-lock.h"
#include "engine/store/hw-chunk.h"
#include "engine/store/hw-store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".old"

typedef enum {
  CONTENTS_NONE,
  CONTENTS_SESSION,
  CONTENTS_OTHER,
  CONTENTS_UNKNOWN, /* errno says why */
} Contents;

static Contents
read_contents (const char *path)
{
  guint8 head[HW_FILE_HEADER_SIZE];
  struct stat status;
  ssize_t length;
  int fd;

  if (lstat (path, &status) != 0)
    return errno == ENOENT ? CONTENTS_NONE : CONTENTS_UNKNOWN;
  if (!S_ISREG (status.st_mode))
    return CONTENTS_OTHER;
  if (status.st_size == 0)
    return CONTENTS_NONE;

  fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0)
    return CONTENTS_UNKNOWN;
  length = read (fd, head, sizeof head);
  close (fd);
  return length > 0 && hw_store_sniff (head, length) ? CONTENTS_SESSION : CONTENTS_OTHER;
}

static gboolean
fail_to_keep (const char *path, const char *cause, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  /* Translators: a file's name, twice, and a reason. */
  g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
               _ ("Cannot keep the session in “%s” as “%s.old”: %s. Record to another file."), name,
               name, cause);
  return FALSE;
}

static gboolean
check_backup (const char *path, GError **error)
{
  g_autofree char *backup = g_strconcat (path, SUFFIX, NULL);
  Contents contents = read_contents (backup);

  if (contents == CONTENTS_UNKNOWN)
    return fail_to_keep (path, g_strerror (errno), error);
  if (contents == CONTENTS_OTHER)
    return fail_to_keep (path, _ ("that is not a Hotwick session, and would be lost"), error);
  if (hw_name_lock_is_held (backup))
    return fail_to_keep (path, _ ("another recording is being written there"), error);
  return TRUE;
}

static gboolean
check (const char *path, Contents *contents, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  *contents = read_contents (path);
  if (*contents == CONTENTS_UNKNOWN)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot see what “%s” holds: %s. Record to another file."), name,
                 g_strerror (errno));
  else if (*contents == CONTENTS_OTHER)
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("“%s” is not a Hotwick session, and would be lost. Record to another file, or remove it first."),
        name);
  else
    return *contents == CONTENTS_NONE || check_backup (path, error);
  return FALSE;
}

gboolean
hw_backup_check (const char *path, GError **error)
{
  Contents contents;

  return check (path, &contents, error);
}

gboolean
hw_backup_make (const char *path, char **backup, GError **error)
{
  g_autofree char *new_path = g_strconcat (path, SUFFIX, NULL);
  Contents contents;

  *backup = NULL;
  if (!check (path, &contents, error))
    return FALSE;
  if (contents == CONTENTS_NONE)
    return TRUE;
  if (rename (path, new_path) != 0)
    return fail_to_keep (path, g_strerror (errno), error);
  *backup = g_steal_pointer (&new_path);
  return TRUE;
}
