/* Paths as people write them, with ~ for the home folder. Any thread. Results are new. */
#pragma once

#include <glib.h>

/* Replaces a leading ~. */
char *hw_user_path_expand (const char *text);
/* Returns valid UTF-8. */
char *hw_user_path_shorten (const char *path);
/* Returns valid UTF-8 that a shell, or the Arguments field, reads back as @words. */
char *hw_user_path_join_words (const char *const *words);
