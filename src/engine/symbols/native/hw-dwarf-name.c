#include "engine/symbols/native/hw-dwarf-name.h"

#include "engine/model/hw-function-names.h"

#include <dwarf.h>
#include <string.h>

/* Types and scopes refer to each other, in a damaged file without end. These bound the walk. */
#define MAX_DEPTH 24
#define MAX_STEPS 512
#define MAX_LINKS 8

typedef struct {
  GString *text;
  guint depth;
  guint steps;
} Speller;

/* The functions below call each other, within MAX_DEPTH. */

static void append_type (Speller *self, Dwarf_Die *owner);
static void append_function (Speller *self, Dwarf_Die *function);

static gboolean
follow (Dwarf_Die *die, guint name, Dwarf_Die *target)
{
  Dwarf_Attribute attribute;
  Dwarf_Die found;

  if (dwarf_attr (die, name, &attribute) == NULL || dwarf_formref_die (&attribute, &found) == NULL)
    return FALSE;
  *target = found;
  return TRUE;
}

void
hw_dwarf_die_find_origin (Dwarf_Die *die, gboolean to_declaration)
{
  for (guint i = 0; i < MAX_LINKS; i++) {
    if (!follow (die, DW_AT_abstract_origin, die) &&
        !(to_declaration && follow (die, DW_AT_specification, die)))
      break;
  }
}

/* An entry has no link to its parent, but lies between that one and its next sibling. */
static guint
find_ancestors (Dwarf_Die *die, Dwarf_Die *ancestors)
{
  Dwarf_Die at, next;
  guint count = 0;

  if (dwarf_diecu (die, &at, NULL, NULL) == NULL)
    return 0;
  while (count < MAX_DEPTH && dwarf_child (&at, &next) == 0) {
    do
      at = next;
    while (at.addr < die->addr && dwarf_siblingof (&at, &next) == 0 && next.addr <= die->addr);
    if (at.addr >= die->addr)
      break;
    ancestors[count++] = at;
  }
  return count;
}

static gboolean
is_closure (Dwarf_Die *type)
{
  Dwarf_Die child;

  for (int end = dwarf_child (type, &child); end == 0; end = dwarf_siblingof (&child, &child)) {
    const char *name = dwarf_diename (&child);

    if (name != NULL && g_str_has_prefix (name, "operator()"))
      return TRUE;
  }
  return FALSE;
}

/* The demangler numbers a function's lambdas, but DWARF has only their lines to tell them apart. */
static void
append_own_name (Speller *self, Dwarf_Die *die)
{
  const char *name = dwarf_diename (die);
  Dwarf_Attribute attribute;
  Dwarf_Word line;

  if (name != NULL)
    g_string_append (self->text, name);
  else if (dwarf_tag (die) == DW_TAG_namespace)
    g_string_append (self->text, "(anonymous namespace)");
  else if (is_closure (die) &&
           dwarf_formudata (dwarf_attr (die, DW_AT_decl_line, &attribute), &line) == 0)
    g_string_append_printf (self->text, "{lambda at line %u}", (guint) line);
  else
    g_string_append (self->text, "{unnamed type}");
}

static gboolean
enter (Speller *self)
{
  if (self->depth == MAX_DEPTH || self->steps == MAX_STEPS) {
    g_string_append_c (self->text, '?');
    return FALSE;
  }
  self->depth++;
  self->steps++;
  return TRUE;
}

static void
append_qualified_name (Speller *self, Dwarf_Die *die)
{
  Dwarf_Die ancestors[MAX_DEPTH];
  guint count = find_ancestors (die, ancestors);

  for (guint i = 0; i < count; i++) {
    int tag = dwarf_tag (&ancestors[i]);

    if (tag == DW_TAG_lexical_block)
      continue;
    if (tag != DW_TAG_subprogram)
      append_own_name (self, &ancestors[i]);
    else if (i == 0)
      append_function (self, &ancestors[i]); /* which may be declared in other scopes */
    else
      g_string_append_printf (self->text, "%s()", dwarf_diename (&ancestors[i]) ?: "?");
    g_string_append (self->text, "::");
  }
  append_own_name (self, die);
}

static gboolean
find_type (Dwarf_Die *owner, Dwarf_Die *type)
{
  if (!follow (owner, DW_AT_type, type))
    return FALSE;
  follow (type, DW_AT_signature, type);
  return TRUE;
}

static gboolean
is_qualifier (int tag)
{
  return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type;
}

/* Moves @owner past typedefs, and past the qualifiers that are no part of a signature. */
static void
skip_outer_qualifiers (Dwarf_Die *owner)
{
  Dwarf_Die type, inner;

  for (guint i = 0; i < MAX_DEPTH && find_type (owner, &type); i++) {
    int tag = dwarf_tag (&type);

    if (!is_qualifier (tag) &&
        (tag != DW_TAG_typedef || !find_type (&type, &inner) || !is_qualifier (dwarf_tag (&inner))))
      break;
    *owner = type;
  }
}

static gboolean
points_to_const (Dwarf_Die *parameter)
{
  Dwarf_Die type;

  skip_outer_qualifiers (parameter);
  return find_type (parameter, &type) && find_type (&type, &type) &&
         dwarf_tag (&type) == DW_TAG_const_type;
}

static void
append_parameters (Speller *self, Dwarf_Die *function)
{
  const char *separator = "";
  gboolean is_const = FALSE;
  Dwarf_Die child;

  g_string_append_c (self->text, '(');
  for (int end = dwarf_child (function, &child); end == 0; end = dwarf_siblingof (&child, &child)) {
    Dwarf_Die parameter = child;
    int tag = dwarf_tag (&child);

    if (tag != DW_TAG_formal_parameter && tag != DW_TAG_unspecified_parameters)
      continue;
    if (dwarf_hasattr (&child, DW_AT_artificial)) {
      is_const |= points_to_const (&parameter);
      continue;
    }
    g_string_append (self->text, separator);
    separator = ", ";
    skip_outer_qualifiers (&parameter);
    if (tag == DW_TAG_formal_parameter)
      append_type (self, &parameter);
    else
      g_string_append (self->text, "...");
  }
  g_string_append (self->text, is_const ? ") const" : ")");
}

static const char *
respell_base_type (const char *name)
{
  static const char *const spellings[][2] = {
    { "short int", "short" },
    { "short unsigned int", "unsigned short" },
    { "long int", "long" },
    { "long unsigned int", "unsigned long" },
    { "long long int", "long long" },
    { "long long unsigned int", "unsigned long long" },
    { "__int128 unsigned", "unsigned __int128" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++) {
    if (g_strcmp0 (name, spellings[i][0]) == 0)
      return spellings[i][1];
  }
  return name != NULL ? name : "?";
}

static const char *
get_suffix (int tag)
{
  switch (tag) {
  case DW_TAG_pointer_type:
    return "*";
  case DW_TAG_reference_type:
    return "&";
  case DW_TAG_rvalue_reference_type:
    return "&&";
  case DW_TAG_const_type:
    return " const";
  case DW_TAG_volatile_type:
    return " volatile";
  case DW_TAG_array_type:
    return " []";
  case DW_TAG_restrict_type:
  case DW_TAG_typedef:
    return "";
  default:
    return NULL;
  }
}

/* As in "typedef struct { … } name". */
static gboolean
names_its_type (Dwarf_Die *type, Dwarf_Die *inner)
{
  return dwarf_tag (type) == DW_TAG_typedef && dwarf_diename (inner) == NULL &&
         get_suffix (dwarf_tag (inner)) == NULL && dwarf_tag (inner) != DW_TAG_subroutine_type;
}

static void
append_type (Speller *self, Dwarf_Die *owner)
{
  Dwarf_Die type, inner;
  const char *suffix;
  gboolean has_inner;

  if (!find_type (owner, &type)) {
    g_string_append (self->text, "void");
    return;
  }
  if (!enter (self))
    return;

  suffix = get_suffix (dwarf_tag (&type));
  has_inner = find_type (&type, &inner);
  if (dwarf_tag (&type) == DW_TAG_base_type) {
    g_string_append (self->text, respell_base_type (dwarf_diename (&type)));
  } else if (suffix == NULL || (has_inner && names_its_type (&type, &inner))) {
    append_qualified_name (self, &type);
  } else if (has_inner && dwarf_tag (&inner) == DW_TAG_subroutine_type) {
    append_type (self, &inner);
    g_string_append_printf (self->text, " (%s)", suffix);
    append_parameters (self, &inner);
  } else {
    append_type (self, &type);
    g_string_append (self->text, suffix);
  }
  self->depth--;
}

static void
append_function (Speller *self, Dwarf_Die *function)
{
  Dwarf_Die declaration = *function;

  if (!enter (self))
    return;
  hw_dwarf_die_find_origin (&declaration, TRUE);
  append_qualified_name (self, &declaration);
  if (g_strcmp0 (dwarf_diename (&declaration), "main") != 0)
    append_parameters (self, &declaration);
  self->depth--;
}

char *
hw_dwarf_name_spell (Dwarf_Die *function)
{
  Speller speller = { 0 };

  if (dwarf_diename (function) == NULL)
    return NULL;
  speller.text = g_string_new (NULL);
  append_function (&speller, function);
  return g_string_free (speller.text, FALSE);
}

char *
hw_dwarf_name_number_closures (Dwarf_Die *function, const char *name)
{
  GString *text = g_string_new (name);
  Dwarf_Die scopes[MAX_DEPTH + 1];
  guint count = find_ancestors (function, scopes);

  scopes[count++] = *function;
  for (guint i = 0; i < count; i++) {
    const char *own = dwarf_diename (&scopes[i]);
    g_autofree char *numbered = NULL;

    if (own == NULL || (!g_str_has_prefix (own, "{closure#") && !g_str_has_prefix (own, "{async_")))
      continue;
    numbered = g_strndup (own, strcspn (own, "<"));
    g_string_replace (text, HW_RUST_CLOSURE, numbered, 1);
  }
  return g_string_free (text, FALSE);
}
