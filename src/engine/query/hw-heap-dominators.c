/* Dominators by the method of Lengauer and Tarjan, with path compression: O(m log n) for any graph.
 *
 * Vertex 0 stands for all the roots, and the objects are numbered from 1 in depth-first order. The
 * semidominator of w is the lowest vertex from which a path leads to w through vertices above w
 * only. It is found for each vertex from the last to the first, and the vertices that are done form
 * a forest in which the lowest semidominator among a vertex's ancestors can be looked up. That
 * either is the dominator, or names a vertex that has the same one. */
#include "engine/query/hw-heap-graph.h"

#include "engine/query/private/hw-result.h"

/* A vertex in the forest. */
typedef struct {
  guint32 ancestor; /* the parent, until compression moves it up */
  guint32 best;     /* the vertex with the lowest semidominator from here to below the ancestor */
  guint32 semi;     /* that semidominator */
} Link;

/* The arrays are by vertex, except where they say otherwise. */
typedef struct {
  const HwHeapGraph *graph;
  guint32 n_vertices;
  guint32 *objects;
  guint32 *vertices; /* by object; 0 until it is visited */
  Link *links;
  guint32 *semis;
  guint32 *first_source;
  guint32 *sources; /* of the references to each vertex */
  guint32 *path;
  GCancellable *cancellable;
} Work;

static guint32 *
new_zeros (gsize length)
{
  return memset (hw_renew_large (guint32, NULL, length), 0, length * sizeof (guint32));
}

static guint32
add_vertex (Work *self, guint32 object, guint32 parent, guint32 *cursors)
{
  guint32 vertex = self->n_vertices++;

  self->vertices[object] = vertex;
  self->objects[vertex] = object;
  self->links[vertex].ancestor = self->semis[vertex] = parent;
  cursors[vertex] = self->graph->first_reference[object];
  return vertex;
}

static void
visit_root (Work *self, guint32 root, guint32 *cursors)
{
  const HwHeapGraph *graph = self->graph;
  guint32 vertex = self->vertices[root] == 0 ? add_vertex (self, root, 0, cursors) : 0;

  self->semis[self->vertices[root]] = 0;
  while (vertex != 0) {
    if (cursors[vertex] == graph->first_reference[self->objects[vertex] + 1]) {
      vertex = self->links[vertex].ancestor;
    } else {
      guint32 target = graph->references[cursors[vertex]++].object;

      if (self->vertices[target] == 0)
        vertex = add_vertex (self, target, vertex, cursors);
    }
  }
}

static void
number_vertices (Work *self)
{
  const HwHeapGraph *graph = self->graph;
  g_autofree guint32 *cursors = hw_renew_large (guint32, NULL, graph->n_objects + 1);

  for (guint32 i = 0; i < graph->n_roots; i++)
    visit_root (self, graph->roots[i].object, cursors);
  for (guint32 i = graph->n_rooted; i < graph->n_objects; i++) {
    if (graph->holders[graph->order[i]] == HW_NONE)
      visit_root (self, graph->order[i], cursors);
  }
}

/* Counts the references to each vertex if @sources is NULL, and otherwise lists them. */
static void
turn_references (Work *self, guint32 *sources)
{
  const HwHeapGraph *graph = self->graph;
  guint32 n_references = graph->first_reference[graph->n_objects];

  for (guint32 object = 0; object < graph->n_objects; object++) {
    guint32 from = self->vertices[object];

    for (guint32 i = graph->first_reference[object]; i < graph->first_reference[object + 1]; i++) {
      guint32 to = self->vertices[graph->references[i].object];

      if (i + 2 * HW_HEAP_LOOK_AHEAD < n_references) {
        const HwHeapReference *later = &graph->references[i + HW_HEAP_LOOK_AHEAD];

        __builtin_prefetch (&self->vertices[later[HW_HEAP_LOOK_AHEAD].object]);
        __builtin_prefetch (&self->first_source[self->vertices[later->object]]);
        __builtin_prefetch (&self->semis[self->vertices[later->object]]);
      }
      /* A reference down the tree needs no forest, and one from garbage does not count. */
      if (from <= to)
        self->semis[to] = MIN (self->semis[to], from);
      else if (from > graph->n_rooted && to <= graph->n_rooted)
        continue;
      else if (sources == NULL)
        self->first_source[to]++;
      else
        sources[--self->first_source[to]] = from;
    }
  }
}

static void
list_sources (Work *self)
{
  self->first_source = new_zeros (self->n_vertices + 1);
  turn_references (self, NULL);
  for (guint32 vertex = 1; vertex <= self->n_vertices; vertex++)
    self->first_source[vertex] += self->first_source[vertex - 1];
  self->sources = hw_renew_large (guint32, NULL, self->first_source[self->n_vertices] + 1);
  turn_references (self, self->sources);
}

/* Returns @vertex's link, once that spans all its ancestors above @current. */
static const Link *
compress (Work *self, guint32 vertex, guint32 current)
{
  Link *links = self->links;
  guint32 length = 0;

  for (guint32 v = vertex; links[v].ancestor > current; v = links[v].ancestor)
    self->path[length++] = v;
  while (length > 0) {
    Link *link = &links[self->path[--length]];
    const Link *above = &links[link->ancestor];

    if (above->semi < link->semi)
      *link = *above;
    else
      link->ancestor = above->ancestor;
  }
  return &links[vertex];
}

/* Until a vertex's turn comes, its entry in @dominators links it to the next one that waits for the
 * same semidominator. */
static void
find_dominators (Work *self, guint32 *dominators)
{
  g_autofree guint32 *waiting = new_zeros (self->n_vertices);

  for (guint32 w = self->n_vertices - 1; w > 0; w--) {
    if (hw_is_cancelled_at (w, self->cancellable, NULL))
      return;
    for (guint32 v = waiting[w], next; v != 0; v = next) {
      const Link *link = compress (self, v, w);

      next = dominators[v];
      dominators[v] = link->semi < w ? link->best : w;
    }
    for (guint32 i = self->first_source[w]; i < self->first_source[w + 1]; i++) {
      guint32 semi = compress (self, self->sources[i], w)->semi;

      self->semis[w] = MIN (self->semis[w], semi);
      if (i >= 2 * HW_HEAP_LOOK_AHEAD) {
        __builtin_prefetch (&self->links[self->sources[i - 2 * HW_HEAP_LOOK_AHEAD]]);
        __builtin_prefetch (
            &self->links[self->links[self->sources[i - HW_HEAP_LOOK_AHEAD]].ancestor]);
      }
    }

    self->links[w].best = w;
    self->links[w].semi = self->semis[w];
    if (self->semis[w] == self->links[w].ancestor || self->semis[w] == 0) {
      dominators[w] = self->semis[w];
    } else {
      dominators[w] = waiting[self->semis[w]];
      waiting[self->semis[w]] = w;
    }
  }

  for (guint32 w = 1; w < self->n_vertices; w++) {
    if (dominators[w] != self->semis[w])
      dominators[w] = dominators[dominators[w]];
  }
}

guint32 *
hw_heap_graph_dup_dominators (const HwHeapGraph *self, GCancellable *cancellable, GError **error)
{
  gsize length = (gsize) self->n_objects + 1;
  g_autofree guint32 *objects = new_zeros (length);
  g_autofree Link *links = hw_renew_large (Link, NULL, length);
  g_autofree guint32 *semis = new_zeros (length);
  g_autofree guint32 *vertices = new_zeros (length);
  g_autofree guint32 *dominators = NULL;
  Work work = { self, 1, objects, vertices, links, semis, .cancellable = cancellable };

  number_vertices (&work);
  list_sources (&work);

  work.path = g_new (guint32, length);
  dominators = new_zeros (length);
  find_dominators (&work, dominators);
  g_free (work.path);
  g_free (work.sources);
  g_free (work.first_source);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  /* The vertices of the objects are no longer needed, so their room takes the result. */
  objects[0] = HW_NONE;
  for (guint32 vertex = 1; vertex < length; vertex++)
    vertices[objects[vertex]] = objects[dominators[vertex]];
  return g_steal_pointer (&vertices);
}
