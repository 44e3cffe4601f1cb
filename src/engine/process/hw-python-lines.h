/* Reads the table of lines of a Python code object. Any thread. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 version; /* of Python */
  guint32 first_line;
  const guint8 *bytes;
  gsize size;
} HwPythonLines;

/* Returns the line of the instruction at @position, or 0 if the table does not reach it. One that
 * the compiler made up, such as a loop's jump back, has the line of the one before. */
guint32 hw_python_lines_find (const HwPythonLines *self, guint32 position);
