/* A name is one byte of its folder, at an offset that is the name's hash. A folder cannot be opened
 * for writing, so the locks are all shared: each owner takes one, and then looks for another's. */

#include "engine/base/hw-name-lock.h"

#include <fcntl.h>
#include <unistd.h>

#define N_ATTEMPTS 8
#define LONGEST_RETREAT_US 10000
#define HASH_DIGITS 15

static int
open_folder (const char *path, off_t *offset)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);

  hash[HASH_DIGITS] = '\0';
  *offset = g_ascii_strtoll (hash, NULL, 16);
  return open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static void
set_lock (int folder, off_t offset, short type)
{
  fcntl (folder, F_OFD_SETLK, &(struct flock){ .l_type = type, .l_start = offset, .l_len = 1 });
}

static gboolean
has_other_owner (int folder, off_t offset)
{
  struct flock other = { .l_type = F_WRLCK, .l_start = offset, .l_len = 1 };

  return fcntl (folder, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
}

gboolean
hw_name_lock_take (const char *path, int *lock)
{
  off_t offset;
  int folder = open_folder (path, &offset);

  /* Two that come at once see each other. Both step back, for different times. */
  for (int i = 0; i < N_ATTEMPTS; i++) {
    set_lock (folder, offset, F_RDLCK);
    if (!has_other_owner (folder, offset)) {
      *lock = folder;
      return TRUE;
    }
    set_lock (folder, offset, F_UNLCK);
    g_usleep (g_random_int_range (0, LONGEST_RETREAT_US));
  }
  close (folder);
  return FALSE;
}

gboolean
hw_name_lock_is_held (const char *path)
{
  off_t offset;
  int folder = open_folder (path, &offset);
  gboolean held = has_other_owner (folder, offset);

  if (folder >= 0)
    close (folder);
  return held;
}
