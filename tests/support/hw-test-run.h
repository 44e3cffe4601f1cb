/* Runs real programs from a test, and gives it a scratch folder. */
#pragma once

#include <glib.h>

typedef struct {
  int status; /* as a shell reports it: 128 plus the signal, if one ended it */
  char *out;
  char *err;
} HwTestRun;

/* Runs @argv to its end, looking on PATH. */
HwTestRun *hw_test_runv (const char *const *argv);
#define hw_test_run(...) hw_test_runv ((const char *const[]){ __VA_ARGS__, NULL })
void hw_test_run_free (HwTestRun *self);

/* The path of a file below the top of the build tree. It lasts as long as the test program. */
const char *hw_test_built (const char *relative);

/* The path of @name in a folder that any user may write to, which is removed when the test program
 * ends. It lasts until then. */
const char *hw_test_scratch (const char *name);
/* The same, after writing @text to it and making any folders in @name. */
const char *hw_test_scratch_write (const char *name, const char *text);

/* Returns whether @program is on PATH. If it is not, the test is skipped, or fails in CI. */
gboolean hw_test_need_program (const char *program);
/* The same, for being root. */
gboolean hw_test_need_root (void);
/* Skips the test for want of @what, or fails it in CI. */
void hw_test_missing (const char *what);

/* Builds tests/record/programs/@name.java, and returns the .jar's path. Without Java it returns
 * NULL, and the test is skipped, or fails in CI. */
const char *hw_test_build_jar (const char *name);

#define hw_assert_contains(text, part)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (!hw_test_contains ((text), (part)))                                                        \
      g_assertion_message (G_LOG_DOMAIN, __FILE__, __LINE__, G_STRFUNC, #text " lacks " #part);    \
  }                                                                                                \
  G_STMT_END

/* Prints @text when it lacks @part. */
gboolean hw_test_contains (const char *text, const char *part);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTestRun, hw_test_run_free)

/* Makes the locale "comma", with a decimal comma, in the scratch folder. FALSE means skipped. */
gboolean hw_test_make_comma_locale (void);
