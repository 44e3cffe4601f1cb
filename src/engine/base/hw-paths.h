/* Finds Hotwick's own files, in a build tree or under any install prefix. Any thread. */
#pragma once

#include <glib.h>

typedef enum {
  HW_PATH_PRIVATE, /* agents, the supervisor and other helper programs */
  HW_PATH_DATA,
  HW_PATH_LOCALE,
} HwPathKind;

/* Returns a new absolute path: @in_build_tree below the build folder when running from one, or
 * else @installed below the installed folder of @kind. The file may not exist. */
char *hw_paths_find (HwPathKind kind, const char *installed, const char *in_build_tree);

/* Sets the locale from the environment and binds the translations. Call it first in main(). */
void hw_paths_init_locale (void);
