/* The other window tests are worth nothing unless the harness's input arrives. */

#include "ui/harness/hw-ui-test.h"

static void
test_input (void)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *entry = gtk_entry_new ();
  GtkWidget *toggle = gtk_toggle_button_new_with_mnemonic ("_Toggle");
  GtkWindow *window;

  gtk_box_append (GTK_BOX (box), toggle);
  gtk_box_append (GTK_BOX (box), entry);
  window = hw_ui_show (box, 300, 200);

  hw_ui_click_label (window, "Toggle");
  hw_ui_wait_until (gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (toggle)));
  hw_ui_click (hw_ui_find_type (NULL, GTK_TYPE_ENTRY));
  hw_ui_type (entry, "--a/B c!");
  hw_ui_key (entry, "BackSpace");
  hw_ui_wait_until (g_str_equal (gtk_editable_get_text (GTK_EDITABLE (entry)), "--a/B c"));
  hw_ui_screenshot (window, "harness");

  gtk_widget_set_visible (toggle, FALSE);
  g_assert_false (hw_ui_shows (window, "Toggle"));
  gtk_window_destroy (window);
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/harness/input", test_input);
  return g_test_run ();
}
