/* Finding a method by address and time. */

#include "engine/process/hw-code-map.h"

#include <string.h>

static const HwCode *
add (HwCodeMap *map, guint32 method, guint64 start, guint32 size, gint64 time)
{
  static const HwIlMapEntry entries[] = { { 40, 9 }, { 8, 0 }, { 60, -3 }, { 20, 5 }, { 20, 2 } };
  g_autofree HwCodeRecord *record = g_malloc (sizeof *record + sizeof entries);

  *record = (HwCodeRecord){ { sizeof *record + sizeof entries }, 0, start, size, method };
  memcpy (record->map, entries, sizeof entries);
  return hw_code_map_add (map, record, time);
}

static guint32
find (HwCodeMap *map, guint64 address, gint64 time)
{
  const HwCode *code = hw_code_map_find (map, address, time);

  return code != NULL ? code->method : 0;
}

static void
test_reuse (void)
{
  HwCodeMap *map = hw_code_map_new ();

  add (map, 1, 0x1f00, 0x200, 10);
  add (map, 2, 0x2080, 0x100, 20);
  add (map, 3, 0x2000, 0x100, 30);

  g_assert_cmpuint (find (map, 0x2090, 5), ==, 1);
  g_assert_cmpuint (find (map, 0x2090, 19), ==, 1);
  g_assert_cmpuint (find (map, 0x2090, 20), ==, 2);
  g_assert_cmpuint (find (map, 0x2090, 30), ==, 3);
  g_assert_cmpuint (find (map, 0x1f00, 15), ==, 1);
  g_assert_cmpuint (find (map, 0x1f00, 25), ==, 0);
  g_assert_cmpuint (find (map, 0x1eff, 15), ==, 0);
  g_assert_cmpuint (find (map, 0x2180, 25), ==, 0);
  hw_code_map_free (map);
}

static void
test_il_offsets (void)
{
  HwCodeMap *map = hw_code_map_new ();
  const HwCode *code = add (map, 1, 1000, 100, 0);

  g_assert_cmpint (hw_code_get_il_range (code, 1007).offset, ==, HW_NO_IL_OFFSET);
  g_assert_cmpint (hw_code_get_il_range (code, 1019).offset, ==, 0);
  g_assert_cmpint (hw_code_get_il_range (code, 1020).offset, ==, 5);
  g_assert_cmpint (hw_code_get_il_range (code, 1070).offset, ==, 9);
  g_assert_cmpuint (hw_code_get_il_range (code, 1019).end, ==, 2);
  g_assert_cmpuint (hw_code_get_il_range (code, 1020).end, ==, 9);
  g_assert_cmpuint (hw_code_get_il_range (code, 1070).end, ==, G_MAXUINT32);
  hw_code_map_free (map);
}

static void
test_nonsense (void)
{
  HwCodeMap *map = hw_code_map_new ();

  g_assert_null (add (map, 1, 1000, 0, 0));
  g_assert_null (add (map, 1, 1000, G_MAXUINT32, 0));
  g_assert_null (add (map, 1, G_MAXUINT64 - 10, 100, 0));
  hw_code_map_free (map);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/code-map/reuse", test_reuse);
  g_test_add_func ("/code-map/il-offsets", test_il_offsets);
  g_test_add_func ("/code-map/nonsense", test_nonsense);
  return g_test_run ();
}
