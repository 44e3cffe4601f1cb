#include "ui/views/heap/hw-heap-flame.h"

struct _HwHeapFlame {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  HwAnalysis *stacks;
  HwHeap *heap;
  HwFlameGraph *graph;
};

G_DEFINE_FINAL_TYPE (HwHeapFlame, hw_heap_flame, ADW_TYPE_BIN)

static void
stacks_changed (HwHeapFlame *self, guint parts)
{
  const HwCallTree *tree = hw_analysis_get_tree (self->stacks);
  guint32 node = hw_analysis_get_selected_node (self->stacks);
  const char *type = "";

  if (!(parts & HW_PART_SELECTION))
    return;
  for (guint32 i = 0; node != HW_NONE && i < self->heap->types.n_rows; i++) {
    if (g_str_equal (self->heap->types.rows[i].heading.name, hw_call_tree_get_name (tree, node)))
      type = self->heap->types.rows[i].heading.name;
  }
  hw_analysis_set_option (self->analysis, "heap-type", g_variant_new_string (type));
}

static void
forget_heap (HwHeapFlame *self)
{
  adw_bin_set_child (ADW_BIN (self), NULL);
  self->graph = NULL;
  if (self->stacks != NULL)
    g_signal_handlers_disconnect_by_data (self->stacks, self);
  g_clear_object (&self->stacks);
  g_clear_pointer (&self->heap, hw_heap_unref);
}

static void
show_heap (HwHeapFlame *self, const HwHeapResult *result)
{
  self->heap = hw_heap_ref (result->heap);
  self->stacks = result->stacks_before != NULL ? hw_analysis_new_comparison (result->stacks_before)
                                               : hw_analysis_new ();
  hw_analysis_set_profile (self->stacks, result->stacks);
  g_signal_connect_swapped (self->stacks, "changed", G_CALLBACK (stacks_changed), self);

  self->graph = HW_FLAME_GRAPH (hw_flame_graph_new (self->stacks));
  hw_flame_graph_set_menu (self->graph, "heap_menu");
  gtk_widget_insert_action_group (GTK_WIDGET (self->graph), "view",
                                  hw_analysis_get_actions (self->stacks));
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                                   GTK_POLICY_NEVER, "child", self->graph, NULL));
}

void
hw_heap_flame_update (HwHeapFlame *self)
{
  static const char *const followed[] = { "icicle", "search", "search-text", "search-regex" };
  const HwHeapResult *result = hw_analysis_get_heap (self->analysis);

  if (result == NULL)
    return;
  if (self->heap == NULL || self->heap->snapshot != result->heap->snapshot ||
      self->heap->baseline != result->heap->baseline) {
    forget_heap (self);
    show_heap (self, result);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (followed); i++)
    hw_analysis_set_option (self->stacks, followed[i],
                            hw_analysis_get_option (self->analysis, followed[i]));
}

HwFlameGraph *
hw_heap_flame_get_graph (HwHeapFlame *self)
{
  return self->graph;
}

static void
hw_heap_flame_dispose (GObject *object)
{
  forget_heap (HW_HEAP_FLAME (object));
  G_OBJECT_CLASS (hw_heap_flame_parent_class)->dispose (object);
}

static void
hw_heap_flame_class_init (HwHeapFlameClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hw_heap_flame_dispose;
}

static void
hw_heap_flame_init (HwHeapFlame *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "view");
}

GtkWidget *
hw_heap_flame_new (HwAnalysis *analysis)
{
  HwHeapFlame *self = g_object_new (HW_TYPE_HEAP_FLAME, NULL);

  self->analysis = analysis;
  return GTK_WIDGET (self);
}
