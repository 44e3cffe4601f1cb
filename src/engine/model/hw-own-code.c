#include "engine/model/hw-own-code.h"

#include "wire/hw-code-paths.h"

#include <string.h>

/* Names and paths come from files, and many functions may share a long one. */
#define MAX_LOOKED_AT 1024

typedef enum {
  RANK_NONE,
  RANK_MODULE,
  RANK_FOLDER,
  RANK_NAMESPACE,
} Rank;

/* Rust's "<&mut Type as Trait>::f" belongs where the type does, or else, for a type with no path
 * such as u8 or T, where the trait does. */
static const char *
skip_to_scope (const char *name)
{
  static const char *const words[] = { "mut ", "const ", "dyn ", NULL };
  const char *scope, *trait;

  if (*name != '<')
    return name;
  name += strspn (name, "<&*[(");
  if (hw_text_starts_with_any (name, words))
    name = strchr (name, ' ') + 1;
  scope = g_strstr_len (name, MAX_LOOKED_AT, "::");
  trait = g_strstr_len (name, MAX_LOOKED_AT, " as ");
  return trait != NULL && trait < scope ? trait + strlen (" as ") : name;
}

/* Other tools keep the return type that a C++ template's name is mangled with. */
static const char *
skip_return_type (const char *name)
{
  const char *start = name;
  int depth = 0;

  for (const char *c = name; *c != '\0' && c < name + MAX_LOOKED_AT; c++) {
    if (depth == 0 && strncmp (c, "operator", strlen ("operator")) == 0)
      return start;
    if (depth == 0 && *c == '(')
      return c > name && c[-1] == '>' ? start : name;
    depth += (*c == '<') - (*c == '>');
    if (depth == 0 && *c == ' ')
      start = c + 1;
  }
  return depth > 0 ? start : name;
}

static gboolean
has_borrowed_name (const char *name)
{
  static const char *const starts[] = {
    "std::",  "__gnu_", "__cxa_",       "__cxxabiv1::",    "__libc_",
    "__rust", "__rdl_", "operator new", "operator delete", NULL,
  };
  static const char *const rust_crates[] = { "core::", "alloc::", NULL };
  const char *scope = skip_to_scope (skip_return_type (name));
  const char *end = name + strnlen (name, MAX_LOOKED_AT);

  /* C++ programs have namespaces of these names too, but their functions have parameters. */
  if (hw_text_starts_with_any (scope, rust_crates))
    return !g_str_has_suffix (end - 1, ")") && !g_str_has_suffix (name, ") const");
  return hw_text_starts_with_any (scope, starts) ||
         g_str_has_suffix (end - MIN (end - name, 4), "@plt");
}

static gboolean
is_in_borrowed_folder (const char *path)
{
  static const char *const roots[] = {
    "/rustc/",     "/rust/deps/", "/usr/src/rustc-", "/usr/lib/",
    "/usr/lib64/", "/nix/store/", "/gnu/store/",     NULL,
  };
  static const char *const folders[] = {
    "/usr/include/",
    "/usr/local/include/",
    "/include/c++/",
    "/lib/gcc/",
    "/lib/clang/",
    "/libstdc++-v3/",
    "/lib/rustlib/",
    "/library/std/src/",
    "/library/core/src/",
    "/library/alloc/src/",
    "/.cargo/registry/",
    "/.cargo/git/",
    "/cargo/registry/",
    "/.conan/",
    "/.conan2/",
    "/vcpkg_installed/",
    "/_deps/",
    "/site-packages/",
    "/dist-packages/",
    "/node_modules/",
    NULL,
  };

  if (hw_text_starts_with_any (path, roots))
    return TRUE;
  for (gsize i = 0; i < MAX_LOOKED_AT && path[i] != '\0'; i++) {
    if (path[i] == '/' && hw_text_starts_with_any (path + i, folders))
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_function_is_borrowed (const char *name, const char *path)
{
  /* Programs write functions of these names too, so where there is a file, that decides. Any other
   * such name is a toolchain's, wherever that was installed. */
  static const char *const customised[] = {
    "<", "operator ", "std::hash<", "std::formatter<", "std::less<", "std::equal_to<", NULL,
  };

  if (path != NULL && is_in_borrowed_folder (path))
    return TRUE;
  return has_borrowed_name (name) &&
         (path == NULL || *path != '/' || !hw_text_starts_with_any (name, customised));
}

void
hw_own_code_classify (HwBuilder *builder)
{
  /* Another tool may give a function the file of whatever was inlined into it. */
  const char *origin = hw_builder_get_info (builder)->origin;
  gboolean trusts_files = origin == NULL || g_str_equal (origin, "perf-data");

  for (guint32 i = 0; i < hw_builder_count (builder, HW_TABLE_FUNCTIONS); i++) {
    const HwFunction *function = hw_builder_get (builder, HW_TABLE_FUNCTIONS, i);
    const HwSourceFile *file = NULL;

    if (function->kind != HW_CODE_OWN && function->kind != HW_CODE_UNKNOWN)
      continue;
    if (trusts_files && function->file != HW_NONE)
      file = hw_builder_get (builder, HW_TABLE_FILES, function->file);
    if (hw_function_is_borrowed (hw_builder_get_string (builder, function->name),
                                 file != NULL ? hw_builder_get_string (builder, file->path) : NULL))
      ((HwFunction *) hw_builder_edit (builder, HW_TABLE_FUNCTIONS, i))->kind = HW_CODE_LIBRARY;
  }
}

static gsize
measure_separator (const char *text)
{
  return text[0] == ':' && text[1] == ':' ? 2 : text[0] == '.';
}

char *
hw_function_dup_namespace (const char *name, guint depth)
{
  const char *start = skip_to_scope (name), *end = start;

  for (guint i = 0; i < depth; i++) {
    gsize length = strcspn (end, ":.<({[ +");
    gsize separator = measure_separator (end + length);

    if (length == 0 || separator == 0)
      return NULL;
    end += length + separator;
  }
  return g_strndup (start, end - start);
}

static gboolean
is_in_namespace (const char *name, const char *place)
{
  gsize length = strlen (place);

  name = skip_to_scope (name);
  return strncmp (name, place, length) == 0 &&
         (place[length - 1] == ':' || place[length - 1] == '.' || name[length] == '<' ||
          measure_separator (name + length) > 0);
}

/* A relative @place may be at any depth. */
static gboolean
is_in_folder (const char *path, const char *place)
{
  gsize length = strlen (place);

  if (strchr (place, '/') == NULL)
    return FALSE;
  for (gsize i = 0; i < (*place == '/' ? 1 : MAX_LOOKED_AT) && path[i] != '\0'; i++) {
    if ((i == 0 || path[i - 1] == '/') && strncmp (path + i, place, length) == 0 &&
        (place[length - 1] == '/' || path[i + length] == '/' || path[i + length] == '\0'))
      return TRUE;
  }
  return FALSE;
}

static Rank
rank_for_module (const HwProfile *profile, const HwModule *module, const char *place)
{
  return g_str_equal (profile->strings[module->name], place) ||
                 is_in_folder (profile->strings[module->path], place)
             ? RANK_MODULE
             : RANK_NONE;
}

static Rank
rank_for_function (const HwProfile *profile, const HwFunction *function, const char *place,
                   gboolean as_own)
{
  const char *name = profile->strings[function->name];
  const char *path =
      function->file != HW_NONE ? profile->strings[profile->files[function->file].path] : NULL;
  const HwModule *module = function->module != HW_NONE ? &profile->modules[function->module] : NULL;

  if (is_in_namespace (name, place))
    return RANK_NAMESPACE;
  if (path != NULL && is_in_folder (path, place))
    return RANK_FOLDER;
  if (module == NULL || rank_for_module (profile, module, place) == RANK_NONE)
    return RANK_NONE;
  /* Owning a library is not owning the std:: code in it. */
  return as_own && function->kind == HW_CODE_LIBRARY && hw_function_is_borrowed (name, path)
             ? RANK_NONE
             : RANK_MODULE;
}

static HwCodeKind
change_owner (HwCodeKind kind, gboolean is_own)
{
  static const HwCodeKind pairs[][2] = {
    { HW_CODE_LIBRARY, HW_CODE_OWN },           { HW_CODE_MANAGED_LIBRARY, HW_CODE_MANAGED },
    { HW_CODE_PYTHON_LIBRARY, HW_CODE_PYTHON }, { HW_CODE_JAVASCRIPT_LIBRARY, HW_CODE_JAVASCRIPT },
    { HW_CODE_JAVA_LIBRARY, HW_CODE_JAVA },     { HW_CODE_GO_LIBRARY, HW_CODE_GO },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    if (kind == pairs[i][0] || kind == pairs[i][1] || kind == HW_CODE_UNKNOWN)
      return pairs[i][is_own];
  }
  return kind;
}

/* @table is that of the functions or of the modules. */
static HwCodeKind
correct_kind (const HwProfile *profile, HwTable table, guint32 row, const char *const *corrections)
{
  gboolean is_function = table == HW_TABLE_FUNCTIONS;
  HwCodeKind kind = is_function ? profile->functions[row].kind : profile->modules[row].kind;
  const char *best = NULL;
  Rank best_rank = RANK_NONE;

  for (const char *const *at = corrections; *at != NULL; at++) {
    Rank rank;

    if (strlen (*at) < 2)
      continue;
    rank = is_function ? rank_for_function (profile, &profile->functions[row], *at + 1,
                                            **at == HW_CORRECTION_OWN)
                       : rank_for_module (profile, &profile->modules[row], *at + 1);
    if (rank > best_rank || (rank == best_rank && best != NULL && strlen (*at) >= strlen (best))) {
      best = *at;
      best_rank = rank;
    }
  }
  return best != NULL ? change_owner (kind, *best == HW_CORRECTION_OWN) : kind;
}

HwProfile *
hw_own_code_correct (HwProfile *profile, const char *const *corrections)
{
  HwProfile *original = hw_profile_get_original (profile);
  HwFunction *functions;
  HwModule *modules;

  if (corrections == NULL || *corrections == NULL)
    return hw_profile_ref (original);

  functions = g_memdup2 (original->functions, original->n_functions * sizeof *functions);
  modules = g_memdup2 (original->modules, original->n_modules * sizeof *modules);
  for (guint32 i = 0; i < original->n_functions; i++)
    functions[i].kind = correct_kind (original, HW_TABLE_FUNCTIONS, i, corrections);
  for (guint32 i = 0; i < original->n_modules; i++)
    modules[i].kind = correct_kind (original, HW_TABLE_MODULES, i, corrections);
  return hw_profile_new_corrected (original, modules, functions);
}

gboolean
hw_own_code_has_place (const HwProfile *profile, const char *place)
{
  for (guint32 i = 0; *place != '\0' && i < profile->n_functions; i++) {
    if (rank_for_function (profile, &profile->functions[i], place, FALSE) != RANK_NONE)
      return TRUE;
  }
  return FALSE;
}
