#include "agent/core/hw-environment.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-link.h"
#include "agent/core/hw-seccomp.h"
#include "wire/hw-digits.h"
#include "wire/hw-prefix.h"

#include <limits.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/un.h>

/* Holds a letter for each variable that was added to, from 'a' on. */
#define NOTE "HOTWICK_ADDED="
#define NARROW_FOLDER "/" HW_32_BIT_PLATFORM
/* Follows the count of filters if one of them forbids the calls that marks need. */
#define NO_MARKS 'm'
#define MAX_DIGITS 11 /* with that */

typedef enum {
  SOCKET,
  FILTERS,
  PRELOAD,
  LIBRARY_PATH,
  SANITIZER,
  MONO,
  N_VARIABLES
} Which;

typedef struct {
  const char *start;
  bool is_list;
  bool is_added;   /* Mono reads its options after main() has begun, so those cannot be hidden */
  bool is_removed; /* the others do nothing by themselves */
} Variable;

static const Variable variables[N_VARIABLES] = {
  [SOCKET] = { HW_SOCKET_VARIABLE "=", .is_added = true, .is_removed = true },
  [FILTERS] = { HW_FILTERS_VARIABLE "=", .is_added = true },
  [PRELOAD] = { "LD_PRELOAD=", .is_list = true, .is_added = true, .is_removed = true },
  [LIBRARY_PATH] = { "LD_LIBRARY_PATH=", .is_list = true, .is_added = true },
  [SANITIZER] = { "ASAN_OPTIONS=", .is_list = true, .is_added = true },
  [MONO] = { "MONO_ENV_OPTIONS=", .is_list = true, .is_removed = true },
};

static char socket_name[sizeof (struct sockaddr_un)];
static char preload[PATH_MAX];
static char library_path[2 * PATH_MAX];
static const char *agent_file;

/* The copies here are loops, since a sanitizer's stand-ins for libc crash until it has started. */
static char *
append (char *next, const volatile char *text)
{
  while ((*next = *text++) != '\0')
    next++;
  return next;
}

static bool
ends_item (char c)
{
  return c == '\0' || c == ':' || c == ' ';
}

/* Returns Hotwick's part of the variable, which may be empty. */
static const char *
get_part (Which which, char digits[MAX_DIGITS + 1])
{
  const char *parts[N_VARIABLES] = {
    [SOCKET] = socket_name,       [PRELOAD] = preload,     [LIBRARY_PATH] = library_path,
    [SANITIZER] = HW_ASAN_OPTION, [MONO] = HW_MONO_OPTION,
  };
  char *next = digits + MAX_DIGITS;

  if (which != FILTERS)
    return parts[which];

  *next = '\0';
  if (hw_seccomp_get_count () > 0 && !hw_seccomp_allows_marks ())
    *--next = NO_MARKS;
  for (unsigned count = hw_seccomp_get_count (); count > 0; count /= 10)
    *--next = (char) ('0' + count % 10);
  return next;
}

static Which
identify (const char *variable)
{
  Which which = 0;

  while (which < N_VARIABLES && hw_prefix_skip (variable, variables[which].start) == NULL)
    which++;
  return which;
}

/* The loader takes the last of two with one name. */
static const char *
look_up (char *const *environment, const char *start)
{
  const char *value = NULL;

  for (; environment != NULL && *environment != NULL; environment++)
    value = hw_prefix_skip (*environment, start) ?: value;
  return value;
}

static const char *
find_part (const char *value, const char *part)
{
  for (const char *next = value; next != NULL && *next != '\0' && *part != '\0'; next++) {
    const char *end = next == value || ends_item (next[-1]) ? hw_prefix_skip (next, part) : NULL;

    if (end != NULL && ends_item (*end))
      return next;
  }
  return NULL;
}

/* Returns what is left of the value. */
static const char *
cut_part (char *variable, Which which)
{
  char digits[MAX_DIGITS + 1];
  const char *part = get_part (which, digits);
  char *value = (char *) hw_prefix_skip (variable, variables[which].start);
  char *found = (char *) find_part (value, part);
  const char *rest = found != NULL ? found + hw_text_length (part) : NULL;

  if (rest != NULL && *rest != '\0')
    append (found, rest + 1);
  else if (rest != NULL)
    found[found > value ? -1 : 0] = '\0';
  return value;
}

/* A sanitizer reads its options from the kernel's copy of the strings, so those stay as they are.
 */
static char *
restore (char *variable, Which which)
{
  char digits[MAX_DIGITS + 1];
  const char *value = hw_prefix_skip (variable, variables[which].start);
  const char *rest = hw_prefix_skip (value, get_part (which, digits));
  char *copy;

  if (!variables[which].is_list || (rest != NULL && *rest == '\0'))
    return NULL;

  copy = hw_map (NULL, hw_text_length (variable) + 1, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (rest == NULL || copy == NULL)
    return variable;
  append (append (copy, variables[which].start), rest + 1);
  return copy;
}

static bool
is_noted (const char *note, Which which)
{
  while (*note != '\0' && *note != (char) ('a' + which))
    note++;
  return which < N_VARIABLES && *note != '\0';
}

static void
hide_additions (char **environment)
{
  const char *note = look_up (environment, NOTE);
  char **kept = environment;

  for (char **next = environment; note != NULL && *next != NULL; next++) {
    char *variable = *next;
    Which which = identify (variable);

    *next = NULL;
    if (is_noted (note, which))
      variable = restore (variable, which);
    if (variable != NULL && hw_prefix_skip (variable, NOTE) == NULL)
      *kept++ = variable;
  }
}

static void
find_preload (const char *value)
{
  while (value != NULL && *value != '\0') {
    size_t length = 0;

    for (; !ends_item (value[length]) && length < sizeof preload - 1; length++)
      preload[length] = value[length];
    preload[length] = '\0';
    if (hw_prefix_skip (hw_prefix_skip_folders (preload), HW_AGENT_STEM) != NULL)
      return;
    value += length > 0 ? length : 1;
  }
  preload[0] = '\0';
}

/* Where LD_PRELOAD holds a bare name, the recorder has listed the folders of both word sizes. */
static void
find_library_path (void)
{
  char folder[PATH_MAX - sizeof NARROW_FOLDER];
  size_t length = hw_prefix_skip_folders (agent_file) - agent_file;

  if (sizeof (void *) == 4 && length > sizeof NARROW_FOLDER)
    length -= sizeof NARROW_FOLDER - 1;
  if (length == 0 || hw_text_length (agent_file) >= sizeof folder)
    return;

  append (folder, agent_file);
  folder[length - 1] = '\0';
  append (append (append (append (library_path, folder), ":"), folder), NARROW_FOLDER);
}

const char *
hw_environment_init (char **environment, unsigned *n_filters)
{
  const char *name = look_up (environment, variables[SOCKET].start);
  const char *filters = look_up (environment, variables[FILTERS].start) ?: "";
  struct dl_find_object object;

  if (name == NULL || *name == '\0' || hw_text_length (name) >= sizeof socket_name)
    return NULL;

  append (socket_name, name);
  *n_filters = (unsigned) hw_digits_read (filters, &filters);
  if (*filters == NO_MARKS)
    hw_seccomp_inherit_no_marks ();
  find_preload (look_up (environment, variables[PRELOAD].start));
  if (preload[0] != '\0' && _dl_find_object (preload, &object) == 0) {
    agent_file = object.dlfo_link_map->l_name;
    if (hw_prefix_skip_folders (preload) == preload)
      find_library_path ();
  }
  hide_additions (environment);
  return socket_name;
}

const char *
hw_environment_get_agent (void)
{
  return agent_file;
}

/* The two agents have one name, in folders that $PLATFORM or LD_LIBRARY_PATH chooses between. */
bool
hw_environment_serves_32_bit (void)
{
  const char *name = hw_prefix_skip_folders (preload);
  size_t length = sizeof "$PLATFORM/" - 1;

  return name == preload ||
         (name >= preload + length && hw_prefix_skip (name - length, "$PLATFORM/") != NULL);
}

bool
hw_environment_is_foreign (char *const *environment)
{
  const char *name = look_up (environment, variables[SOCKET].start);

  return name != NULL && *name != '\0' && find_part (name, socket_name) == NULL;
}

static bool
needs_edit (Which which, const char *value, HwEdit edit)
{
  char digits[MAX_DIGITS + 1];
  const char *part = get_part (which, digits);

  if (edit == HW_EDIT_REMOVE)
    return variables[which].is_removed && find_part (value, part) != NULL;
  return edit == HW_EDIT_ADD && variables[which].is_added && *part != '\0' &&
         find_part (value, part) == NULL;
}

/* With room for the variables that may be added, the note and the end. */
static size_t
count_slots (char *const *environment)
{
  size_t length = 0;

  while (environment != NULL && environment[length] != NULL)
    length++;
  return length + N_VARIABLES + 2;
}

size_t
hw_environment_measure (char *const *environment, HwEdit edit)
{
  size_t size = 0;

  for (Which which = 0; which < N_VARIABLES; which++) {
    const char *value = look_up (environment, variables[which].start);
    char digits[MAX_DIGITS + 1];

    if (needs_edit (which, value, edit))
      size += hw_text_length (variables[which].start) + hw_text_length (get_part (which, digits)) +
              hw_text_length (value ?: "") + sizeof ":";
  }
  return size == 0 ? 0
                   : size + sizeof NOTE + N_VARIABLES + count_slots (environment) * sizeof (char *);
}

/* Writes the new variable at @next, and returns its end, or @next if it is to go. */
static char *
write_variable (char *next, Which which, const char *value, HwEdit edit)
{
  char digits[MAX_DIGITS + 1];
  char *end = append (next, variables[which].start);

  if (edit == HW_EDIT_REMOVE) {
    end = append (end, value);
    return *cut_part (next, which) != '\0' ? end + 1 : next;
  }

  end = append (end, get_part (which, digits));
  if (value != NULL && variables[which].is_list)
    end = append (append (end, ":"), value);
  return end + 1;
}

char **
hw_environment_edit (char *const *environment, HwEdit edit, void *room)
{
  char **copy = room, **slot = copy;
  char *note = (char *) (copy + count_slots (environment));
  char *letter = append (note, NOTE), *next = note + sizeof NOTE + N_VARIABLES;
  char *edited[N_VARIABLES + 1] = { 0 };
  bool is_edited[N_VARIABLES + 1] = { 0 };

  for (Which which = 0; which < N_VARIABLES; which++) {
    const char *value = look_up (environment, variables[which].start);

    if ((is_edited[which] = needs_edit (which, value, edit))) {
      char *end = write_variable (next, which, value, edit);

      edited[which] = end != next ? next : NULL;
      next = end;
      *letter++ = (char) ('a' + which);
    }
  }
  *letter = '\0';

  /* Those that were there keep their places. */
  for (; environment != NULL && *environment != NULL; environment++) {
    Which which = identify (*environment);

    *slot = is_edited[which] ? edited[which] : *environment;
    slot += *slot != NULL;
    edited[which] = NULL;
  }
  for (Which which = 0; which < N_VARIABLES; which++) {
    if (edited[which] != NULL)
      *slot++ = edited[which];
  }
  if (edit == HW_EDIT_ADD)
    *slot++ = note;
  *slot = NULL;
  return copy;
}

bool
hw_environment_is_managed (const char *variable)
{
  return identify (variable) < N_VARIABLES || hw_prefix_skip (variable, NOTE) != NULL;
}

void
hw_environment_withdraw (char **environment)
{
  for (; environment != NULL && *environment != NULL; environment++) {
    Which which = identify (*environment);

    if (which < N_VARIABLES && variables[which].is_removed)
      cut_part (*environment, which);
  }
}
