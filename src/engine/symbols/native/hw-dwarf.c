#include "engine/symbols/native/hw-dwarf.h"

#include "engine/model/hw-function-names.h"
#include "engine/symbols/native/hw-debug-files.h"
#include "engine/symbols/native/hw-demangle.h"
#include "engine/symbols/native/hw-dwarf-file.h"
#include "engine/symbols/native/hw-dwarf-name.h"
#include "engine/symbols/native/hw-dwarf-package.h"
#include "engine/symbols/native/hw-ranges.h"

#include <dwarf.h>
#include <string.h>

#define MAX_NESTING 1024
#define TEXT_BLOCK_SIZE 16384

/* A function's code, or a call that was inlined into it. */
typedef struct {
  Dwarf_Die die;
  guint32 caller; /* a lower-numbered scope, or HW_NONE */
} Scope;

typedef struct {
  Dwarf_Die die;
  GArray *scopes; /* Scope; NULL until the unit is read */
  GArray *ranges; /* whose values are indices into scopes */
  guint64 base;   /* where its lists of ranges start from, if libdw does not know */
} Unit;

struct _HwDwarf {
  HwDwarfFile *file;
  const HwSymbolTable *symbols;
  HwSourceFiles *sources;
  guint64 code_start;

  HwElf *elf;
  GStrv package_paths; /* until a split unit is met */
  GPtrArray *packages;
  GHashTable *skeletons; /* the Dwarf_CU of a unit in a package → its Unit */
  gboolean lacks_split_units;

  GArray *units;  /* Unit */
  GArray *ranges; /* whose values are indices into units */

  /* Both by the address of the entry that a function's copies are made from. */
  GHashTable *functions;   /* → HwPlace with no line */
  GHashTable *out_of_line; /* → the guint64 address of such a copy */
  GStringChunk *names;
};

/* Returns the start of one of the ranges, or 0 if there is none. */
static guint64
add_ranges (HwDwarf *self, Dwarf_Die *die, guint64 unit_base, GArray *ranges, guint32 value)
{
  Dwarf_Addr base = 0, start, end;
  guint64 found = 0;

  for (ptrdiff_t next = 0; (next = dwarf_ranges (die, next, &base, &start, &end)) > 0;) {
    if (base == 0 && unit_base != 0 && dwarf_hasattr (die, DW_AT_ranges)) {
      start += unit_base;
      end += unit_base;
    }
    /* Linkers move the code that they discard to about address 0, where it can overlap the rest. */
    if (start >= self->code_start && start < end) {
      hw_ranges_add (ranges, start, end, value);
      found = start;
    }
  }
  return found;
}

static void
clear_unit (gpointer data)
{
  Unit *unit = data;

  g_clear_pointer (&unit->scopes, g_array_unref);
  g_clear_pointer (&unit->ranges, g_array_unref);
}

HwDwarf *
hw_dwarf_new (const HwElf *module, HwElf *file, const char *const *debug_folders,
              const HwSymbolTable *symbols, HwSourceFiles *sources)
{
  HwDwarfFile *opened = hw_dwarf_file_open (file, debug_folders);
  Unit unit = { 0 };
  HwDwarf *self;
  guint8 type;

  if (opened == NULL)
    return NULL;

  self = g_new0 (HwDwarf, 1);
  self->file = opened;
  self->elf = file;
  self->package_paths = hw_debug_files_list_packages (module, file, debug_folders);
  self->packages = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_dwarf_package_free);
  self->skeletons = g_hash_table_new (NULL, NULL);
  self->symbols = symbols;
  self->sources = sources;
  self->code_start = hw_elf_get_code_start (file);
  self->units = g_array_new (FALSE, FALSE, sizeof (Unit));
  g_array_set_clear_func (self->units, clear_unit);
  self->ranges = hw_ranges_new ();
  self->functions = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->out_of_line = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->names = g_string_chunk_new (TEXT_BLOCK_SIZE);

  /* Each unit's own ranges are used, since Clang writes no .debug_aranges. */
  for (Dwarf_CU *at = NULL;
       dwarf_get_units (opened->dwarf, at, &at, NULL, &type, &unit.die, NULL) == 0;) {
    if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
        add_ranges (self, &unit.die, 0, self->ranges, self->units->len) != 0)
      g_array_append_val (self->units, unit);
  }
  hw_ranges_sort (self->ranges);

  if (self->units->len == 0)
    g_clear_pointer (&self, hw_dwarf_free);
  return self;
}

void
hw_dwarf_free (HwDwarf *self)
{
  g_array_unref (self->units);
  g_array_unref (self->ranges);
  g_hash_table_unref (self->functions);
  g_hash_table_unref (self->out_of_line);
  g_string_chunk_free (self->names);
  g_strfreev (self->package_paths);
  g_ptr_array_unref (self->packages);
  g_hash_table_unref (self->skeletons);
  hw_dwarf_file_free (self->file);
  g_free (self);
}

/* Returns the scope that the children of @die are in. */
static guint32
add_scope (HwDwarf *self, Unit *unit, Dwarf_Die *die, guint32 around)
{
  gboolean is_inlined = dwarf_tag (die) == DW_TAG_inlined_subroutine;
  Scope scope = { *die, is_inlined ? around : HW_NONE };
  guint64 address;

  if (is_inlined && around == HW_NONE)
    return HW_NONE;
  if ((address = add_ranges (self, die, unit->base, unit->ranges, unit->scopes->len)) == 0)
    return is_inlined ? around : HW_NONE;
  g_array_append_val (unit->scopes, scope);

  if (!is_inlined && dwarf_hasattr (die, DW_AT_abstract_origin)) {
    hw_dwarf_die_find_origin (&scope.die, FALSE);
    g_hash_table_insert (self->out_of_line, scope.die.addr, g_memdup2 (&address, sizeof address));
  }
  return unit->scopes->len - 1;
}

static gboolean
may_hold_code (int tag)
{
  switch (tag) {
  case DW_TAG_subprogram:
  case DW_TAG_inlined_subroutine:
  case DW_TAG_lexical_block:
  case DW_TAG_try_block:
  case DW_TAG_catch_block:
  case DW_TAG_namespace:
  case DW_TAG_module:
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
    return TRUE;
  default:
    return FALSE;
  }
}

static void
open_packages (HwDwarf *self)
{
  g_auto (GStrv) paths = g_steal_pointer (&self->package_paths);

  for (gsize i = 0; paths != NULL && paths[i] != NULL; i++) {
    HwElf *file = hw_elf_new (hw_image_open (paths[i], -1, NULL), NULL);
    HwDwarfPackage *package = file != NULL ? hw_dwarf_package_new (file, self->elf) : NULL;

    if (package != NULL)
      g_ptr_array_add (self->packages, package);
  }
}

/* Returns the entry that has the unit's functions below it. */
static Dwarf_Die
find_root (HwDwarf *self, Unit *unit)
{
  Dwarf_Addr base;
  Dwarf_Die split;
  guint8 type;

  if (dwarf_cu_info (unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
      type != DW_UT_skeleton)
    return unit->die;
  if (split.cu != NULL)
    return split;

  open_packages (self);
  for (guint i = 0; i < self->packages->len; i++) {
    if (hw_dwarf_package_find_unit (self->packages->pdata[i], &unit->die, &split)) {
      unit->base = dwarf_lowpc (&unit->die, &base) == 0 ? base : 0;
      g_hash_table_insert (self->skeletons, split.cu, unit);
      return split;
    }
  }
  self->lacks_split_units = TRUE;
  return unit->die;
}

static void
read_unit (HwDwarf *self, Unit *unit)
{
  /* At each depth: the next entry to visit, and the scope that it is in. */
  g_autofree Scope *path = g_new (Scope, MAX_NESTING);
  Dwarf_Die root = find_root (self, unit);
  const void *last = NULL;
  guint depth = 0;

  unit->scopes = g_array_new (FALSE, FALSE, sizeof (Scope));
  unit->ranges = hw_ranges_new ();

  path[0].caller = HW_NONE;
  if (dwarf_child (&root, &path[0].die) == 0)
    depth++;
  /* Entries lie in the order of this walk, unless the file is damaged. */
  while (depth > 0 && (const void *) path[depth - 1].die.addr > last) {
    Scope here = path[depth - 1];
    int tag = dwarf_tag (&here.die);

    last = here.die.addr;
    if (dwarf_siblingof (&here.die, &path[depth - 1].die) != 0)
      depth--;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
      here.caller = add_scope (self, unit, &here.die, here.caller);
    if (may_hold_code (tag) && depth < MAX_NESTING &&
        dwarf_child (&here.die, &path[depth].die) == 0)
      path[depth++].caller = here.caller;
  }
  hw_ranges_sort (unit->ranges);
}

static const char *
get_string (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;

  return dwarf_formstring (dwarf_attr_integrate (die, name, &attribute));
}

static guint32
get_number (Dwarf_Attribute *attribute)
{
  Dwarf_Word number;

  return dwarf_formudata (attribute, &number) == 0 ? number : 0;
}

static HwSourcePath
resolve_path (HwDwarf *self, Dwarf_Die *unit, const char *path)
{
  return hw_source_files_resolve (self->sources, get_string (unit, DW_AT_comp_dir), path);
}

/* The number is into the files of the attribute's unit, which may not be that of the code. */
static HwSourcePath
resolve_file (HwDwarf *self, Dwarf_Attribute *attribute)
{
  const Unit *skeleton =
      attribute != NULL ? g_hash_table_lookup (self->skeletons, attribute->cu) : NULL;
  Dwarf_Files *files;
  Dwarf_Half version;
  Dwarf_Word number;
  Dwarf_Die unit;
  size_t n_files;

  if (attribute == NULL || dwarf_formudata (attribute, &number) != 0 ||
      dwarf_cu_die (skeleton != NULL ? skeleton->die.cu : attribute->cu, &unit, &version, NULL,
                    NULL, NULL, NULL, NULL) == NULL ||
      (number == 0 && version < 5) || dwarf_getsrcfiles (&unit, &files, &n_files) != 0 ||
      number >= n_files)
    return (HwSourcePath){ NULL, NULL };
  return resolve_path (self, &unit, dwarf_filesrc (files, number, NULL, NULL));
}

static gboolean
is_cplusplus (Dwarf_Die *die)
{
  Dwarf_Die unit;
  int language = dwarf_diecu (die, &unit, NULL, NULL) != NULL ? dwarf_srclang (&unit) : -1;

  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
         language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static char *
name_local_cplusplus (HwDwarf *self, Dwarf_Die *origin, const char *own_name)
{
  const guint64 *address = g_hash_table_lookup (self->out_of_line, origin->addr);
  g_autofree char *bare = g_strndup (own_name, strcspn (own_name, "<"));
  g_autofree char *name = address ? hw_symbol_table_find_name (self->symbols, *address) : NULL;

  /* The linker may have folded that copy into some other function with the same code. */
  if (name != NULL && strstr (name, bare) != NULL && !hw_name_is_mangled (name))
    return g_steal_pointer (&name);
  return hw_dwarf_name_spell (origin);
}

static char *
name_by_symbol (HwDwarf *self, Dwarf_Die *origin, const char *symbol)
{
  g_autofree char *name = hw_symbol_table_translate (self->symbols, symbol);
  char *spelt = hw_name_is_mangled (name) ? hw_dwarf_name_spell (origin) : NULL;

  if (g_str_has_suffix (name, HW_RUST_CLOSURE) && spelt == NULL)
    return hw_dwarf_name_number_closures (origin, name);
  return spelt != NULL ? spelt : g_steal_pointer (&name);
}

static char *
name_function (HwDwarf *self, Dwarf_Die *origin, Dwarf_Die *copy, gboolean is_local)
{
  const char *symbol = get_string (origin, DW_AT_linkage_name);
  const char *name = dwarf_diename (origin);
  Dwarf_Die declaration = *origin;

  if (symbol == NULL)
    symbol = get_string (origin, DW_AT_MIPS_linkage_name);
  if (symbol != NULL || name == NULL)
    return symbol != NULL ? name_by_symbol (self, origin, symbol) : NULL;

  /* A public C++ function with no symbol on record is extern "C", unless it is a member. */
  hw_dwarf_die_find_origin (&declaration, TRUE);
  if ((is_cplusplus (origin) ||
       (dwarf_cu_getdwarf (origin->cu) != self->file->dwarf && is_cplusplus (copy))) &&
      (is_local || declaration.addr != origin->addr))
    return name_local_cplusplus (self, origin, name);
  return hw_symbol_table_translate (self->symbols, name);
}

static const HwPlace *
describe_function (HwDwarf *self, Dwarf_Die *copy)
{
  g_autofree char *name = NULL;
  Dwarf_Attribute attribute;
  Dwarf_Die origin = *copy;
  HwPlace *place;

  hw_dwarf_die_find_origin (&origin, FALSE);
  if ((place = g_hash_table_lookup (self->functions, origin.addr)) != NULL)
    return place;

  place = g_new0 (HwPlace, 1);
  place->is_local = !dwarf_hasattr_integrate (&origin, DW_AT_external);
  place->declared_in =
      resolve_file (self, dwarf_attr_integrate (&origin, DW_AT_decl_file, &attribute));
  place->declared_at = get_number (dwarf_attr_integrate (&origin, DW_AT_decl_line, &attribute));
  if ((name = name_function (self, &origin, copy, place->is_local)) != NULL && *name != '\0')
    place->name = g_string_chunk_insert (self->names, name);
  g_hash_table_insert (self->functions, origin.addr, place);
  return place;
}

static void
find_line (HwDwarf *self, Unit *unit, guint64 address, HwPlace *place)
{
  Dwarf_Line *line = dwarf_getsrc_die (&unit->die, address);
  int number;

  if (line != NULL && dwarf_lineno (line, &number) == 0) {
    place->file = resolve_path (self, &unit->die, dwarf_linesrc (line, NULL, NULL));
    place->line = MAX (number, 0);
  }
}

void
hw_dwarf_find_places (HwDwarf *self, guint64 address, GArray *places)
{
  const HwRange *range = hw_ranges_find (self->ranges, address);
  HwPlace here = { 0 };
  Unit *unit;

  g_array_set_size (places, 0);
  if (range == NULL)
    return;
  unit = &g_array_index (self->units, Unit, range->value);
  if (unit->scopes == NULL)
    read_unit (self, unit);

  find_line (self, unit, address, &here);
  if ((range = hw_ranges_find (unit->ranges, address)) == NULL) {
    /* Assembly code has lines and no more. */
    if (here.file.path != NULL)
      g_array_append_val (places, here);
    return;
  }

  for (guint32 index = range->value; index != HW_NONE;) {
    Scope *scope = &g_array_index (unit->scopes, Scope, index);
    HwPlace place = *describe_function (self, &scope->die);
    Dwarf_Attribute attribute;

    place.file = here.file;
    place.line = here.line;
    g_array_prepend_val (places, place);
    here.file = resolve_file (self, dwarf_attr (&scope->die, DW_AT_call_file, &attribute));
    here.line = get_number (dwarf_attr (&scope->die, DW_AT_call_line, &attribute));
    index = scope->caller;
  }
}

gboolean
hw_dwarf_lacks_split_units (const HwDwarf *self)
{
  return self->lacks_split_units;
}
