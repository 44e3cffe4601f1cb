/* What is known of a module's file: whether it is the one that ran, and whose code it is. Any
 * thread. */
#pragma once

#include "engine/symbols/common/hw-image.h"
#include "wire/hw-code-paths.h"

/* A file that a target has mapped. The inode, size and time are what the target saw, or 0 if
 * unknown; they check a file that has no build id. */
typedef struct {
  const char *path;
  const char *build_id; /* hexadecimal, or NULL */
  int fd;               /* an open descriptor of the file, which stays the caller's; or -1 */
  guint64 inode;
  gint64 size;
  gint64 mtime_ns;

  /* May be NULL. Asked for a new descriptor, or -1, if the path does not lead to the file. */
  int (*rescue) (gconstpointer data);
  gconstpointer rescue_data;
} HwModuleFile;

/* Returns a new text that is the same for the same file, and differs between builds. */
char *hw_module_file_identify (const HwModuleFile *self);

/* Checks that @image, whose own id is @build_id or NULL, is the file that ran. An error's message
 * gives the cause alone. */
gboolean hw_module_file_check (const HwModuleFile *self, const HwImage *image, const char *build_id,
                               GError **error);

/* Whether a package manager or a runtime's installer looks after @path. */
gboolean hw_path_is_system (const char *path);

/* Whether @path is a program that only runs an assembly or a script, which is the real one. */
gboolean hw_path_is_runtime_program (const char *path);

/* If @path is in Python's standard library or an installed package, returns its part below that
 * folder, as in "numpy/__init__.py". Otherwise NULL. */
const char *hw_path_skip_python_library (const char *path);

/* Whether @path is part of a system or of a runtime, even one that is bundled with a program. */
gboolean hw_path_is_native_library (const char *path);
