#include "unwind/python/hw-python.h"

#define MAX_MEMBERS 64
#define MEMBER_SIZE 40
#define MEMBER_OFFSET 16

static uint64_t
find (const HwPython *self, HwPythonMemory *memory, const char *name)
{
  return hw_python_symbols_find (&self->symbols, memory, name, NULL);
}

static uint32_t
find_version (const HwPython *self, HwPythonMemory *memory)
{
  /* Older ones do not state it. Each of these functions first came in its version. */
  static const struct {
    const char *function;
    uint32_t version;
  } arrivals[] = {
    { "Py_NewRef", HW_PYTHON_VERSION (3, 10) },     { "PyCMethod_New", HW_PYTHON_VERSION (3, 9) },
    { "PyConfig_Clear", HW_PYTHON_VERSION (3, 8) }, { "PyContext_New", HW_PYTHON_VERSION (3, 7) },
    { "PyOS_FSPath", HW_PYTHON_VERSION (3, 6) },    { "PyInt_FromLong", HW_PYTHON_VERSION (2, 7) },
  };
  uint64_t stated = find (self, memory, "Py_Version");

  if (stated != 0)
    return hw_python_read32 (memory, stated);
  for (size_t i = 0; i < sizeof arrivals / sizeof *arrivals; i++) {
    if (find (self, memory, arrivals[i].function) != 0)
      return arrivals[i].version;
  }
  return 0;
}

static bool
has_member (const HwPython *self, HwPythonMemory *memory, const char *name, unsigned offset)
{
  uint64_t member = hw_python_read64 (memory, self->code_type + HW_PYTHON_TYPE_MEMBERS), text;

  for (size_t i = 0; i < MAX_MEMBERS && (text = hw_python_read64 (memory, member)) != 0;
       i++, member += MEMBER_SIZE) {
    if (hw_python_has_string (memory, text, name))
      return hw_python_read64 (memory, member + MEMBER_OFFSET) == offset;
  }
  return false;
}

/* The type of code objects says where their members are, which shows up a build with other objects.
 */
static bool
fits_layout (const HwPython *self, HwPythonMemory *memory)
{
  const HwPythonLayout *layout = self->layout;
  bool is_oldest = layout->code.bytecode == 0;

  return hw_python_has_string (memory, self->code_type_name, "code") &&
         has_member (self, memory, "co_firstlineno", layout->code.first_line) &&
         has_member (self, memory, "co_filename", layout->code.path) &&
         has_member (self, memory, is_oldest ? "co_name" : "co_qualname", layout->code.name) &&
         has_member (self, memory, "co_linetable", layout->code.line_table) &&
         (is_oldest || hw_python_read64 (memory, self->code_type + HW_PYTHON_TYPE_BASIC_SIZE) ==
                           layout->code.bytecode);
}

bool
hw_python_open (HwPython *self, HwPythonMemory *memory, uint64_t start)
{
  *self = (HwPython){ .build = HW_PYTHON_OTHER_BUILD };
  if (!hw_python_symbols_open (&self->symbols, memory, start) ||
      (self->code = find (self, memory, "PyEval_EvalCode")) == 0 ||
      (self->code_type = find (self, memory, "PyCode_Type")) == 0)
    return false;

  self->version = find_version (self, memory);
  self->layout = hw_python_layout_find (self->version);
  if (self->layout == NULL)
    self->build = HW_PYTHON_OTHER_VERSION;
  else if (find (self, memory, "_Py_DecRefShared") != 0)
    self->build = HW_PYTHON_FREE_THREADED;
  if (self->build != HW_PYTHON_OTHER_BUILD || sizeof (void *) != sizeof (uint64_t))
    return true;

  self->code_type_name = hw_python_read64 (memory, self->code_type + HW_PYTHON_TYPE_NAME);
  if (memory->get (memory, self->code_type_name, 1) == NULL)
    return false;

  self->runtime =
      hw_python_symbols_find (&self->symbols, memory, "_PyRuntime", &self->runtime_size);
  self->string_type = find (self, memory, "PyUnicode_Type");
  self->bytes_type = find (self, memory, "PyBytes_Type");
  if (self->runtime != 0 && fits_layout (self, memory))
    self->build = HW_PYTHON_KNOWN;
  return true;
}

size_t
hw_python_fold (HwFrameWord *frames, size_t n_frames, uint32_t module, bool is_own_file)
{
  bool has_python = false, follows_python = false;
  size_t n_kept = 0;

  for (size_t i = 0; i < n_frames; i++)
    has_python |= hw_frame_word_is_python (frames[i]);
  if (!has_python)
    return n_frames;

  /* The outermost stays, so that the stacks of starting and ending have the same root. */
  for (size_t i = 0; i < n_frames; i++) {
    HwFrameWord word = frames[i];

    if (hw_frame_word_module (word) != module || !(is_own_file || follows_python) ||
        i == n_frames - 1)
      frames[n_kept++] = word;
    follows_python = hw_frame_word_is_python (word);
  }
  return n_kept;
}
