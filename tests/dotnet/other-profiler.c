/* Somebody else's profiler, which does nothing but stay loaded. */

#include <stddef.h>

#define N_SLOTS 128

typedef struct {
  void (**slots) (void);
} Object;

int DllGetClassObject (const void *class, const void *id, Object **result);

static void (*profiler_slots[N_SLOTS]) (void);
static Object profiler = { profiler_slots };

static int
ignore (void)
{
  return 0;
}

static int
query (Object *self, const void *id, Object **result)
{
  *result = self;
  return 0;
}

static int
create (Object *factory, Object *outer, const void *id, Object **result)
{
  for (size_t i = 0; i < N_SLOTS; i++)
    profiler_slots[i] = i == 0 ? (void (*) (void)) query : (void (*) (void)) ignore;
  return query (&profiler, id, result);
}

int
DllGetClassObject (const void *class, const void *id, Object **result)
{
  static void (*slots[]) (void) = { (void (*) (void)) query, (void (*) (void)) ignore,
                                    (void (*) (void)) ignore, (void (*) (void)) create };
  static Object factory = { slots };

  return query (&factory, id, result);
}
